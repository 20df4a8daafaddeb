"""Deep or long input overflows no stack, and calls cannot multiply without bound."""

import threading

import pytest

import wavec
from passes import case_files
from support import tools
from support.counting import count_instructions
from wavec.backend.lower import lower
from wavec.targets.lookup import find_target

LENGTH = 3000  # Well past Python's recursion limit.
DEPTH = 1000  # SPIR-V allows 1023.


def function(name, body):
    return [f"%{name} = OpFunction %uint None %Unary", f"%{name}_x = OpFunctionParameter %uint", *body, "OpFunctionEnd"]


def calling(name):
    return ["%entry = OpLabel", f"%r = OpFunctionCall %uint %{name} %x", "OpStore %out %r", "OpReturn"]


def call_tree(levels, calls_each, bottom):
    lines = function("f0", ["%b0 = OpLabel", f"%r0 = {bottom} %f0_x", "OpReturnValue %r0"])
    for level in range(1, levels):
        values = [f"%f{level}_x", *[f"%r{level}_{call}" for call in range(calls_each)]]
        calls = [
            f"{values[call + 1]} = OpFunctionCall %uint %f{level - 1} {values[call]}" for call in range(calls_each)
        ]
        lines += function(f"f{level}", [f"%b{level} = OpLabel", *calls, f"OpReturnValue {values[-1]}"])
    return lines + calling(f"f{levels - 1}")


def chain_of_calls():
    return call_tree(LENGTH, 1, "OpNot %uint")


def chain_of_blocks_and_values():
    lines = ["%entry = OpLabel", "%v = OpVariable %_ptr_Function_uint Function", "OpStore %v %x"]
    for i in range(LENGTH):
        lines += [f"%a{i} = OpLoad %uint %v", f"%m{i} = OpIMul %uint %a{i} %x", f"OpStore %v %m{i}"]
        lines += [f"OpBranch %b{i}", f"%b{i} = OpLabel"]
    return [*lines, "%r = OpLoad %uint %v", "OpStore %out %r", "OpReturn"]


def nested_selections_with_a_return():
    body = ["%start = OpLabel", "%c = OpULessThan %bool %f_x %uint_4"]
    for i in range(DEPTH):
        body += [f"OpSelectionMerge %m{i} None", f"OpBranchConditional %c %t{i} %m{i}", f"%t{i} = OpLabel"]
    body += ["OpReturnValue %uint_1"]
    for i in reversed(range(DEPTH)):
        body += [f"%m{i} = OpLabel", f"OpBranch %m{i - 1}" if i else "OpReturnValue %f_x"]
    return function("f", body) + calling("f")


def nested_types():
    types = [f"%T{i + 1} = OpTypeArray %T{i} %uint_1" for i in range(LENGTH)]
    code = [f"%v = OpVariable %_ptr_Function_T{LENGTH} Function"]
    code += [
        f"%p{i} = OpAccessChain %_ptr_Function_T{i} {f'%p{i + 1}' if i + 1 < LENGTH else '%v'} %uint_0"
        for i in reversed(range(LENGTH))
    ]
    code += ["%p = OpAccessChain %_ptr_Function_uint %p0 %uint_0", "OpStore %p %x", "%r = OpLoad %uint %p"]
    return ["%T0 = OpTypeArray %uint %uint_1", *types, "%entry = OpLabel", *code, "OpStore %out %r", "OpReturn"]


def on_a_small_stack(job):
    """Compiled code has no recursion limit, so its recursion shows only when the stack runs out."""
    results = []
    previous = threading.stack_size(256 * 1024)
    try:
        thread = threading.Thread(target=lambda: results.append(job()))
        thread.start()
    finally:
        threading.stack_size(previous)
    thread.join()
    return results[0]


@pytest.mark.parametrize(
    "shape", [chain_of_calls, chain_of_blocks_and_values, nested_selections_with_a_return, nested_types]
)
def test_no_stack_overflow(shape):
    before = case_files.build(shape())
    after = on_a_small_stack(lambda: wavec.optimize(before))
    assert after != before
    assert wavec.validate(after) == []


def test_an_exponential_call_tree_stays_within_the_growth_budget():
    after = wavec.optimize(case_files.build(call_tree(60, 2, "OpBitReverse %uint")))
    tools.assert_valid(after)
    assert 1000 < count_instructions(after) < 210_000


def test_the_back_end_refuses_an_exponential_call_tree_before_it_selects():
    (program,) = lower(case_files.build(call_tree(60, 2, "OpBitReverse %uint")), find_target(None))
    assert "with its calls inlined it has over" in program.unsupported


@pytest.mark.parametrize("length", [30, 300])
def test_structs_that_are_passed_through_nested_calls_become_values(length):
    source = f"""#version 450
    layout(binding = 0) buffer B {{ vec4 a[]; }};
    struct S {{ vec4 v[{length}]; }};
    S f(S s) {{ s.v[3] += s.v[5]; return s; }}
    S g(S s) {{ return f(f(f(f(s)))); }}
    S h(S s) {{ return g(g(g(g(s)))); }}
    void main() {{ S s; s.v[3] = a[0]; s.v[5] = a[1]; a[0] = h(h(h(h(s)))).v[3]; }}"""
    assert count_instructions(wavec.optimize(tools.glslang(source))) <= 64 + 8


def test_mutual_recursion_is_not_unrolled():
    before = case_files.build(call_tree(8, 2, "OpFunctionCall %uint %f7"))
    after = wavec.optimize(before, env="spv1.3")
    tools.assert_valid(after, "spv1.3")
    assert count_instructions(after) < 2**8
