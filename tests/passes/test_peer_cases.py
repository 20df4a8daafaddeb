"""Where one flag of spirv-opt changes a case of its own test suite, our matching pass makes that change too.

It must take away as much as the peer does of what the pass is for. Changing the module in some other way is not enough.
"""

import re

import pytest

from passes.case_files import optimized
from support import corpus, tools
from support.counting import count_instructions


def matches(pattern, spirv):
    return len(re.findall(pattern, tools.disassemble(spirv)))


def accesses(spirv, _):
    """Loads and stores, and variables that a debugger must find in memory."""
    text = tools.disassemble(spirv)
    in_memory = set(re.findall(r"(%\w+) = OpVariable", text)) & set(re.findall(r"DebugValue %\w+ (%\w+)", text))
    return len(re.findall(r"OpLoad|OpStore", text)) + len(in_memory)


def loads(spirv, _):
    return matches("OpLoad", spirv)


def local_reads(spirv, _):
    text = tools.disassemble(spirv)
    local = set(re.findall(r"(%\w+) = Op\w+ %_ptr_Function", text))
    return sum(pointer in local for pointer in re.findall(r"OpLoad %\w+ (%\w+)", text))


def needed_code(spirv, env):
    """The peer's vector-dce leaves the code that it has cut off to its ADCE."""
    return count_instructions(tools.optimize(spirv, env, ["--eliminate-dead-code-aggressive"]))


def code(spirv, _):
    return count_instructions(spirv)


def declarations(spirv, _):
    return matches(r"= Op(Type|Constant|SpecConstant|Variable|Undef)", spirv)


# The pass, how many cases the peer changes, and measures. The first that the peer lowers is its change.
PASSES = {
    "--vector-dce": ("vector-dce", 7, [needed_code]),
    "--copy-propagate-arrays": ("copy-prop-arrays", 2, [local_reads]),
    "--eliminate-dead-code-aggressive": ("adce", 36, [code, declarations]),
    "--eliminate-local-single-block": ("local-single-block", 11, [accesses]),
    "--eliminate-local-single-store": ("local-single-store", 8, [accesses]),
    "--ssa-rewrite": ("ssa", 17, [loads]),
}

# In these the peer removes no code, only something unused that the application can see. That breaks stage matching and
# reflection, so `adce` never does. `strip-unused` removes the variables on request.
KEPT_BY_ADCE = {
    "RemoveVariableAndDecorations": "a buffer binding",
    "KeepCopyLogical": "a uniform block",
    "PreserveBindings": "a sampler binding",
    "DebugInfoElimUnusedTextureKeepGlobalVariable": "a texture binding",
    "PreserveInterface": "an acceleration structure binding",
    "DeadInputInterfaceV14": "an input",
    "PreserveSpecConstants": "a specialisation constant",
}


def changed_by(flag):
    cases = corpus.suite("opt", valid=True)
    return [case for case in cases if case.peer and case.peer["flag"] == flag and case.peer.get("changed")]


def makes_the_change(case, passes):
    flag = case.peer["flag"]
    before = case.spirv()
    ours, peers = optimized(before, case.env, passes), tools.optimize(before, case.env, [flag])
    for measure in PASSES[flag][2]:
        if measure(peers, case.env) < measure(before, case.env):
            return measure(ours, case.env) <= measure(peers, case.env)
    raise AssertionError(f"no measure shows what the peer changes in {case.name}")


@pytest.mark.parametrize("flag", PASSES)
def test_the_pass_alone_makes_each_change_that_is_not_explained(flag):
    name, count, _ = PASSES[flag]
    cases = changed_by(flag)
    missed = {case.name.partition(".")[2] for case in cases if not makes_the_change(case, [name])}
    print(f"{name}: {count - len(missed)} of {count}")
    assert len(cases) == count
    assert missed == (set(KEPT_BY_ADCE) if name == "adce" else set())


def test_adce_makes_nine_in_ten_of_the_changes_when_asked_to_strip_the_interface():
    cases = changed_by("--eliminate-dead-code-aggressive")
    missed = [case.name for case in cases if not makes_the_change(case, ["adce", "strip-unused", "adce"])]
    assert missed == ["aggressive_dead_code_elim_test.PreserveSpecConstants"]
    assert len(missed) <= 0.1 * len(cases)
