"""Every algebraic rule holds on edge values, by NumPy's arithmetic, and fires in a real module."""

import itertools
import re

import numpy as np
import pytest

import wavec
from passes import case_files
from support import tools
from wavec.passes.fold.patterns import all_rules

RULES = [rule.text for rule in all_rules()]
each_rule = pytest.mark.parametrize("rule", RULES)
CAPABILITIES = [f"OpCapability {name}" for name in ("Int8", "Int16", "Int64", "Float16", "Float64")]
INTEGERS = [prefix + name for name in ("char", "short", "int", "long") for prefix in ("u", "")]
FLOATS = ["half", "float", "double"]

_ORDERINGS = {
    "LessThan": np.less,
    "LessThanEqual": np.less_equal,
    "GreaterThan": np.greater,
    "GreaterThanEqual": np.greater_equal,
}


def signed(operation):
    return lambda *operands: operation(*[value.view(f"i{value.itemsize}") for value in operands])


OPERATIONS = {
    **dict.fromkeys(["IAdd", "FAdd"], np.add),
    **dict.fromkeys(["ISub", "FSub"], np.subtract),
    **dict.fromkeys(["IMul", "FMul", "VectorTimesScalar"], np.multiply),
    **dict.fromkeys(["SNegate", "FNegate"], np.negative),
    **dict.fromkeys(["BitwiseAnd", "LogicalAnd"], np.bitwise_and),
    **dict.fromkeys(["BitwiseOr", "LogicalOr"], np.bitwise_or),
    **dict.fromkeys(["Not", "LogicalNot"], np.invert),
    **dict.fromkeys(["IEqual", "LogicalEqual"], np.equal),
    **dict.fromkeys(["INotEqual", "LogicalNotEqual"], np.not_equal),
    **{f"U{name}": test for name, test in _ORDERINGS.items()},
    **{f"S{name}": signed(test) for name, test in _ORDERINGS.items()},
    "Dot": lambda a, b: a * b + np.roll(a, 1) * b,
    "BitwiseXor": np.bitwise_xor,
    "UDiv": np.floor_divide,
    "UMod": np.mod,
    "SDiv": signed(lambda a, b: (a - np.fmod(a, b)) // b),
    "FDiv": np.divide,
    "ShiftLeftLogical": np.left_shift,
    "ShiftRightLogical": np.right_shift,
    "ShiftRightArithmetic": signed(np.right_shift),
    "Select": np.where,
}


def parse(rule):
    """The pattern and the result as nested lists, and the freedoms."""
    rewrite, _, needs = rule.partition(" : ")
    stack = [[]]
    for token in re.findall(r"[()]|[^\s()]+", rewrite.replace(" -> ", " ")):
        if token == "(":
            stack.append([])
        elif token == ")":
            done = stack.pop()
            stack[-1].append(done)
        else:
            stack[-1].append(token)
    return *stack[0], set(needs.split())


def is_variable(node):
    return node in ("a", "b", "c", "#a", "#b", "#c")


def compares(name):
    return bool(re.match(r"I(Not)?Equal|[US](Less|Greater)Than", name))


def is_boolean(node):
    if isinstance(node, str):
        return node in ("true", "false")
    if node[0] == "Select":
        return is_boolean(node[2]) or is_boolean(node[3]) or (node[1] in node[2:] and is_variable(node[1]))
    return node[0].startswith("Logical") or compares(node[0])


def operand_kinds(node, boolean):
    """Whether each operand is a boolean, given whether the result is."""
    return [True, boolean, boolean] if node[0] == "Select" else [node[0].startswith("Logical")] * (len(node) - 1)


def variables(node, boolean):
    if isinstance(node, str):
        return {node[-1]: boolean} if is_variable(node) else {}
    found = {}
    for operand, kind in zip(node[1:], operand_kinds(node, boolean), strict=True):
        found |= variables(operand, kind)
    return found


def edge_values(dtype, freedoms):
    if dtype.kind == "u":
        top = np.iinfo(dtype).max
        return np.array([0, 1, 2, 3, 7, top // 3, top // 2, top // 2 + 1, top // 2 + 2, top - 1, top], dtype)
    limits = np.finfo(dtype)
    values = [0, 1, 0.5, 3]  # No sum or product of three of these is rounded.
    if "reassoc" not in freedoms:
        values += [0.1, limits.max, limits.tiny, limits.smallest_subnormal]
    values += [value for value, freedom in ((np.inf, "ninf"), (np.nan, "nnan")) if freedom not in freedoms]
    return np.array([*values, *[-float(value) for value in values]], dtype)


def evaluate(node, values, dtype):
    if is_variable(node):
        return values[node[-1]]
    if node in ("true", "false"):
        return np.array([node == "true"])
    if isinstance(node, str):
        return np.array([float(node) if "." in node else int(node)]).astype(dtype)
    result = OPERATIONS[node[0]](*[evaluate(operand, values, dtype) for operand in node[1:]])
    return result.view(dtype) if result.dtype.kind == "i" else result


def holds(rule, dtype):
    pattern, result, freedoms = parse(rule)
    kinds = variables(pattern, is_boolean(pattern))
    domains = [np.array([False, True]) if boolean else edge_values(dtype, freedoms) for boolean in kinds.values()]
    values = dict(zip(kinds, [grid.ravel() for grid in np.meshgrid(*domains)], strict=True))
    with np.errstate(all="ignore"):
        left, right = evaluate(pattern, values, dtype), evaluate(result, values, dtype)
    same = left == right
    if dtype.kind == "f":
        same &= (np.signbit(left) == np.signbit(right)) | ("nsz" in freedoms)
        same |= np.isnan(left) & np.isnan(right)
    return bool(same.all())


@each_rule
def test_both_sides_agree(rule):
    for dtype in ("f2", "f4", "f8") if " : " in rule else ("u1", "u2", "u4", "u8"):
        assert holds(rule, np.dtype(dtype)), dtype


@pytest.mark.parametrize(
    ("rule", "dtype"),
    [
        ("(FAdd a 0.0) -> a : ordinary", "f4"),
        ("(FMul a 0.0) -> 0.0 : nnan nsz", "f4"),
        ("(FAdd (FAdd a #b) #c) -> (FAdd a (FAdd b c)) : nsz", "f4"),
        ("(SDiv (SNegate a) #b) -> (SDiv a (SNegate b))", "u4"),
        ("(SLessThan a 0) -> false", "u1"),
    ],
)
def test_a_wrong_rule_is_noticed(rule, dtype):
    assert not holds(rule, np.dtype(dtype))


def module_for(pattern, scalars, lanes, decorations=()):
    """A module that stores the pattern's value. Operands and results take their types from `scalars` in turn."""
    head, code, known = [*CAPABILITIES, *decorations], [], {}
    names, next_scalar = (f"%t{number}" for number in itertools.count()), itertools.cycle(scalars)

    def emit(node, boolean, lanes, scalar):
        scalar = "bool" if boolean else scalar
        type_name = scalar if lanes == 1 else f"v{lanes}{scalar}"
        if isinstance(node, str) and (node, type_name) in known:
            return known[node, type_name]
        if isinstance(node, list):
            operands = [
                emit(
                    operand,
                    kind,
                    3 if node[0] == "Dot" else 1 if (node[0], slot) == ("VectorTimesScalar", 1) else lanes,
                    scalar if node[0] == "Select" else scalars[0] if is_variable(operand) else next(next_scalar),
                )
                for slot, (operand, kind) in enumerate(zip(node[1:], operand_kinds(node, boolean), strict=True))
            ]
            name = "%root" if node is pattern else next(names)
            code.append(f"{name} = Op{node[0]} %{type_name} {' '.join(operands)}")
            return name
        name = known[node, type_name] = next(names)
        if node in ("a", "b", "c"):
            head.append(f"{name}_source = OpVariable %_ptr_Private_{type_name} Private")
            code.append(f"{name} = OpLoad %{type_name} {name}_source")
            return name
        number = {"#a": "3", "#b": "5", "#c": "9"}.get(node, node)
        if number == "-1" and scalar.startswith("u"):
            number = str(2 ** (8 << INTEGERS.index(scalar) // 2) - 1)
        definition = f"OpConstant{node.title()} %bool" if boolean else f"OpConstant %{scalar} {number}"
        if lanes > 1:
            head.append(f"{name}_lane = {definition}")
            definition = f"OpConstantComposite %{type_name}" + f" {name}_lane" * lanes
        head.append(f"{name} = {definition}")
        return name

    emit(pattern, is_boolean(pattern), 1 if pattern[0] == "Dot" else lanes, scalars[-1])
    head.append(f"%sink = OpVariable %_ptr_Private_{code[-1].split()[3][1:]} Private")
    body = ["%entry = OpLabel", *code, "OpStore %sink %root", "OpReturn"]
    return case_files.build(head + body)


def root_of(spirv):
    """The opcode of the stored value, and its operands."""
    text = tools.disassemble(spirv)
    stored = re.search(r"OpStore %sink (\S+)", text)[1]
    opcode, _, *operands = re.search(rf"{stored} = Op(.*)", text)[1].split()
    return opcode, operands


@each_rule
def test_the_rule_fires(rule):
    pattern, result, _ = parse(rule)
    scalars = [[name] for name in (FLOATS if " : " in rule else INTEGERS)]
    if pattern[0] in ("UDiv", "UMod"):
        scalars = scalars[::2]
    elif " : " not in rule:
        scalars += [["int", "uint"], ["uchar", "char"]]
    for position, types in enumerate(scalars):
        lanes = 3 if pattern[0] == "VectorTimesScalar" else (1, 3, 2)[position % 3]
        before = module_for(pattern, types, lanes)
        after = wavec.optimize(before, passes=["fold"], env="vulkan1.1")
        tools.assert_valid(after, "vulkan1.1")
        opcode, operands = root_of(after)
        assert (opcode, operands) != root_of(before), types
        if isinstance(result, list):
            assert opcode == result[0], types
        else:
            assert opcode in ("Load", "Bitcast") if is_variable(result) else opcode.startswith("Constant"), types


@pytest.mark.parametrize("rule", [rule for rule in RULES if parse(rule)[2] - {"ordinary"}])
def test_no_contraction_stops_a_rule_that_needs_a_freedom(rule):
    before = module_for(parse(rule)[0], ["float"], 2, ["OpDecorate %root NoContraction"])
    assert root_of(wavec.optimize(before, passes=["fold"], env="vulkan1.1")) == root_of(before)
