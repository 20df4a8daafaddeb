"""Seeded random compute shaders in assembly that mix uniform, affine and divergent values in structured control flow.

They keep their state in variables, and use every kind of exit that SPIR-V has, also those that glslang never writes.
Each invocation folds values into its own word of the buffer at binding 0. All loops end, and nothing is undefined.
"""

import math
import random

_SHAPES = ((32, 1, 1), (64, 1, 1), (37, 1, 1), (8, 4, 1), (4, 3, 3), (6, 5, 1), (1, 8, 4), (32, 2, 1), (2, 2, 9))
_CONSTANTS = (0, 1, 2, 3, 4, 5, 7, 31, 0x40000000, 0x80000000, 0xFFFFFFFF)
_MAX_DEPTH = 4
GROUPS = (2, 1, 1)
OUTPUT_BYTES = 4 * 64 * math.prod(GROUPS)

_PRELUDE = """OpCapability Shader
OpCapability GroupNonUniformArithmetic
OpCapability GroupNonUniformBallot
OpCapability GroupNonUniformClustered
OpCapability GroupNonUniformShuffle
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %index %local %global %group %lane %buffer
OpExecutionMode %main LocalSize {} {} {}
OpDecorate %index BuiltIn LocalInvocationIndex
OpDecorate %local BuiltIn LocalInvocationId
OpDecorate %global BuiltIn GlobalInvocationId
OpDecorate %group BuiltIn WorkgroupId
OpDecorate %lane BuiltIn SubgroupLocalInvocationId
OpDecorate %words ArrayStride 4
OpDecorate %Buffer Block
OpMemberDecorate %Buffer 0 Offset 0
OpDecorate %buffer DescriptorSet 0
OpDecorate %buffer Binding 0
%void = OpTypeVoid
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%uvec3 = OpTypeVector %uint 3
%uvec4 = OpTypeVector %uint 4
%words = OpTypeRuntimeArray %uint
%Buffer = OpTypeStruct %words
%main_type = OpTypeFunction %void
%helper_type = OpTypeFunction %uint %uint %uint
%in_uint = OpTypePointer Input %uint
%in_uvec3 = OpTypePointer Input %uvec3
%own_uint = OpTypePointer Function %uint
%own_bool = OpTypePointer Function %bool
%to_word = OpTypePointer StorageBuffer %uint
%to_Buffer = OpTypePointer StorageBuffer %Buffer
%index = OpVariable %in_uint Input
%lane = OpVariable %in_uint Input
%local = OpVariable %in_uvec3 Input
%global = OpVariable %in_uvec3 Input
%group = OpVariable %in_uvec3 Input
%buffer = OpVariable %to_Buffer StorageBuffer
%c64 = OpConstant %uint 64
"""


def generate(seed: int) -> str:
    return _Generator(seed).module()


class _Generator:
    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.divergence = self.rng.choice((0.1, 0.25, 0.5))
        self.names = 0
        self.helpers: list[str] = []

    def module(self) -> str:
        lines = [_PRELUDE.format(*self.rng.choice(_SHAPES))]
        lines += [f"%c{value} = OpConstant %uint {value}" for value in _CONSTANTS]
        for _ in range(self.rng.randint(0, 2)):
            name = self.fresh()
            lines += self.function(name, 6)
            self.helpers.append(name)
        return "\n".join(lines + self.function("%main", 18)) + "\n"

    def function(self, name: str, statements: int) -> list[str]:
        self.is_main, self.statements_left, self.calls_left = name == "%main", statements, 2
        self.declarations: list[str] = []
        self.code: list[str] = []
        self.variables: list[tuple[str, str]] = []
        self.counters: list[str] = []
        parameters = [] if self.is_main else [self.fresh(), self.fresh()]
        for value in [*parameters, self.uniform(), self.uniform(), self.lane_value()]:
            self.declare("uint", value)
        self.declare("bool", self.condition())
        self.note("%c1")
        while self.statements_left > 0:
            self.statement([], 0)
        self.note_variables()
        self.leave_function()
        signature = "%void None %main_type" if self.is_main else "%uint None %helper_type"
        head = [f"{name} = OpFunction {signature}", *(f"{each} = OpFunctionParameter %uint" for each in parameters)]
        return [*head, f"{self.fresh()} = OpLabel", *self.declarations, *self.code, "OpFunctionEnd"]

    # Statements. `exits` holds the labels that a break or a continue may go to.

    def statement(self, exits: list[str], depth: int) -> None:
        self.statements_left -= 1
        kinds = ["assign"] * 4 + ["note"] + ["exit"] * (3 if exits else 0)
        if depth < _MAX_DEPTH and self.statements_left > 0:
            kinds += ["selection", "selection", "loop", "loop", "switch"]
        kind = self.rng.choice(kinds)
        if kind == "assign":
            variable, type_ = self.variables[max(self.rng.randrange(len(self.variables)) for _ in range(2))]
            self.code.append(f"OpStore {variable} {self.number(2) if type_ == 'uint' else self.condition()}")
        elif kind == "note":
            self.note(self.number(1))
        elif kind == "exit":
            self.branch_to_new_block(self.condition(), self.rng.choice(exits))
        else:
            visible = len(self.variables)
            self.declare("uint", self.uniform() if self.chance(0.7) else self.lane_value())
            getattr(self, kind)(exits, depth + 1)
            self.note_variables(visible)
            if self.chance(0.5):
                del self.variables[visible:]

    def arm(self, label: str, end: str, exits: list[str], depth: int) -> None:
        self.label(label)
        visible = len(self.variables)
        for _ in range(self.rng.randint(1, 3)):
            self.statement(exits, depth)
        del self.variables[visible:]
        if self.chance(0.04 if self.is_main else 0.2):
            self.leave_function()
        else:
            self.code.append(f"OpBranch {self.rng.choice(exits) if exits and self.chance(0.2) else end}")

    def selection(self, exits: list[str], depth: int) -> None:
        merge = self.fresh()
        targets = [self.fresh(), self.rng.choice((merge, self.fresh()))]
        self.rng.shuffle(targets)
        condition = self.condition()
        self.code += [f"OpSelectionMerge {merge} None", f"OpBranchConditional {condition} {' '.join(targets)}"]
        for target in targets:
            if target != merge:
                self.arm(target, merge, exits, depth)
        self.label(merge)

    def switch(self, exits: list[str], depth: int) -> None:
        merge, cases = self.fresh(), [self.fresh() for _ in range(self.rng.randint(1, 3))]
        selector = self.value("uint", f"OpBitwiseAnd {self.operand()} %c3")
        labels = " ".join(f"{value} {case}" for value, case in enumerate(cases))
        default = self.rng.choice((merge, cases[-1]))
        self.code += [f"OpSelectionMerge {merge} None", f"OpSwitch {selector} {default} {labels}"]
        loop_exits = exits[:2] if self.counters else []
        for case, following in zip(cases, [*cases[1:], merge], strict=True):
            self.arm(case, self.rng.choice((merge, following)), [*loop_exits, merge], depth)
        self.label(merge)

    def loop(self, _exits: list[str], depth: int) -> None:
        header, body, latch, merge = (self.fresh() for _ in range(4))
        counter = self.declare("uint", "%c0")
        self.variables.pop()
        limit = self.value("uint", f"OpBitwiseAnd {self.operand()} %c3")
        tests_first = self.chance(0.5)
        self.code.append(f"OpBranch {header}")
        self.label(header)
        goes_on = self.value("bool", f"OpULessThanEqual {self.value('uint', f'OpLoad {counter}')} {limit}")
        self.code.append(f"OpLoopMerge {merge} {latch} None")
        self.code.append(f"OpBranchConditional {goes_on} {body} {merge}" if tests_first else f"OpBranch {body}")
        self.counters.append(counter)
        self.arm(body, latch, [merge, latch], depth)
        self.counters.pop()
        self.label(latch)
        following = self.value("uint", f"OpIAdd {self.value('uint', f'OpLoad {counter}')} %c1")
        self.code.append(f"OpStore {counter} {following}")
        self.code.append(f"OpBranch {header}" if tests_first else f"OpBranchConditional {goes_on} {header} {merge}")
        self.label(merge)
        self.note(self.value("uint", f"OpLoad {counter}"))

    def branch_to_new_block(self, condition: str, other: str) -> None:
        following = self.fresh()
        self.code.append(f"OpBranchConditional {condition} {' '.join(self.rng.sample((other, following), 2))}")
        self.label(following)

    def leave_function(self) -> None:
        self.code.append("OpReturn" if self.is_main else f"OpReturnValue {self.operand()}")

    def note_variables(self, first: int = 0) -> None:
        for variable, type_ in self.variables[first:]:
            value = self.value(type_, f"OpLoad {variable}")
            self.note(value if type_ == "uint" else self.value("uint", f"OpSelect {value} %c1 %c2"))

    def note(self, value: str) -> None:
        first = self.value("uint", f"OpIMul {self.component('%group', 0)} %c64")
        index = self.value("uint", f"OpIAdd {first} {self.value('uint', 'OpLoad %index')}")
        word = self.value("to_word", f"OpAccessChain %buffer %c0 {index}")
        scaled = self.value("uint", f"OpIMul {self.value('uint', f'OpLoad {word}')} %c31")
        self.code.append(f"OpStore {word} {self.value('uint', f'OpIAdd {scaled} {value}')}")

    # Values

    def uniform(self) -> str:
        if self.counters and self.chance(0.6):
            return self.value("uint", f"OpLoad {self.rng.choice(self.counters)}")
        return self.component("%group", 0) if self.chance(0.5) else f"%c{self.rng.choice(_CONSTANTS)}"

    def lane_value(self) -> str:
        source = self.rng.choice(("%index", "%lane", "%local", "%global"))
        if source in ("%index", "%lane"):
            return self.value("uint", f"OpLoad {source}")
        return self.component(source, self.rng.choice((0, 0, 1, 2)))

    def component(self, variable: str, index: int) -> str:
        if self.chance(0.5):
            return self.value("uint", f"OpLoad {self.value('in_uint', f'OpAccessChain {variable} %c{index}')}")
        return self.value("uint", f"OpCompositeExtract {self.value('uvec3', f'OpLoad {variable}')} {index}")

    def operand(self) -> str:
        if self.chance(self.divergence):
            return self.lane_value()
        return self.uniform() if self.chance(0.5) else self.variable("uint")

    def variable(self, type_: str) -> str:
        names = [name for name, each in self.variables if each == type_]
        return self.value(type_, f"OpLoad {self.rng.choice(names)}")

    def condition(self) -> str:
        if self.chance(0.2) and any(type_ == "bool" for _, type_ in self.variables):
            return self.variable("bool")
        if self.chance(0.2):
            comparison = self.rng.choice(("OpIEqual", "OpINotEqual", "OpULessThan"))
            return self.value("bool", f"{comparison} {self.number(1)} {self.operand()}")
        bits = self.value("uint", f"OpBitwiseAnd {self.number(1)} %c{self.rng.choice((1, 2, 3))}")
        return self.value("bool", f"OpIEqual {bits} %c0")

    def number(self, depth: int) -> str:
        if depth == 0 or self.chance(0.3):
            return self.operand()
        first = self.number(depth - 1)
        if self.helpers and self.calls_left and self.chance(0.2):
            self.calls_left -= 1
            return self.value("uint", f"OpFunctionCall {self.rng.choice(self.helpers)} {first} {self.operand()}")
        if self.chance(0.12):
            return self.group_operation(first)
        if self.chance(0.1):
            vector = self.value("uvec3", f"OpCompositeConstruct {first} {self.operand()} {self.operand()}")
            order = " ".join(str(self.rng.randrange(6)) for _ in range(3))
            mixed = self.value("uvec3", f"OpVectorShuffle {vector} {self.value('uvec3', 'OpLoad %local')} {order}")
            total = self.value("uvec3", f"{self.rng.choice(('OpIAdd', 'OpISub', 'OpIMul'))} {mixed} {vector}")
            return self.value("uint", f"OpCompositeExtract {total} {self.rng.randrange(3)}")
        if self.chance(0.1):
            return self.value("uint", f"OpSelect {self.condition()} {first} {self.operand()}")
        if self.chance(0.3):
            form = self.rng.choice(("OpShiftLeftLogical {} %c31", "OpShiftLeftLogical {} %c2", "OpIMul {} %c3"))
            form = self.rng.choice((form, form, "OpShiftRightLogical {} %c1", "OpNot {}", "OpSNegate {}"))
            return self.value("uint", form.format(first))
        opcode = self.rng.choice(("OpIAdd", "OpIAdd", "OpISub", "OpIMul", "OpBitwiseXor"))
        return self.value("uint", f"{opcode} {first} {self.operand()}")

    def group_operation(self, operand: str) -> str:
        if self.chance(0.2):
            ballot = self.value("uvec4", f"OpGroupNonUniformBallot %c3 {self.condition()}")
            operation = self.rng.choice(("Reduce", "InclusiveScan"))
            return self.value("uint", f"OpGroupNonUniformBallotBitCount %c3 {operation} {ballot}")
        if self.chance(0.2):
            lane = self.value("uint", "OpLoad %lane")
            index = self.rng.choice((lane, self.value("uint", f"OpGroupNonUniformUMax %c3 Reduce {lane}")))
            return self.value("uint", f"OpGroupNonUniformShuffle %c3 {operand} {index}")
        form = self.rng.choice(("Reduce {}", "InclusiveScan {}", "ExclusiveScan {}", "ClusteredReduce {} %c4"))
        form = self.rng.choice((f"IAdd %c3 {form}", f"UMin %c3 {form}", "BroadcastFirst %c3 {}"))
        return self.value("uint", "OpGroupNonUniform" + form.format(operand))

    # Text

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def fresh(self) -> str:
        self.names += 1
        return f"%n{self.names}"

    def label(self, name: str) -> None:
        self.code.append(f"{name} = OpLabel")

    def value(self, type_: str, text: str) -> str:
        name = self.fresh()
        opcode, operands = text.split(" ", 1)
        self.code.append(f"{name} = {opcode} %{type_} {operands}")
        return name

    def declare(self, type_: str, value: str) -> str:
        name = self.fresh()
        self.declarations.append(f"{name} = OpVariable %own_{type_} Function")
        self.code.append(f"OpStore {name} {value}")
        self.variables.append((name, type_))
        return name
