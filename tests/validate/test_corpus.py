"""The validator against spirv-val's verdicts on the corpus. `pytest -s` prints the shares."""

import re

import pytest

import wavec
from support import corpus


def refusals(named_modules):
    found = {name: wavec.validate(spirv, env=env) for name, spirv, env in named_modules}
    return {name: str(diagnostics[0]) for name, diagnostics in found.items() if diagnostics}


def share_refused(title, cases):
    missed = [case.name for case in cases if not wavec.validate(case.spirv(), env=case.env)]
    share = 1 - len(missed) / len(cases)
    print(f"\n{title}: {len(cases) - len(missed)} of {len(cases)} refused ({share:.1%})")
    return share, missed


@pytest.mark.parametrize("folder", ["real/", "asm/"])
def test_no_valid_module_is_refused(folder):
    modules = corpus.modules(folder, valid=True)
    assert modules
    assert refusals((module.path, module.spirv(), module.env) for module in modules) == {}


@pytest.mark.parametrize("suite", ["val", "opt", "mutants"])
def test_no_valid_case_is_refused(suite):
    cases = corpus.suite(suite, valid=True)
    assert cases
    assert refusals((case.name, case.spirv(), case.env) for case in cases) == {}


def test_invalid_modules_are_refused():
    modules = corpus.modules(valid=False)
    refused = refusals((module.path, module.spirv(), "spv1.6") for module in modules)
    # Outside Vulkan, SPIRV-Tools has stopped asking for an explicit layout since it judged the corpus.
    assert [module.path for module in modules if module.path not in refused] == ["asm/naga/globals.spvasm"]


@pytest.mark.parametrize(("suite", "least"), [("val", 1.0), ("mutants", 1.0), ("opt", 0.98)])
def test_invalid_cases_are_refused(suite, least):
    share, missed = share_refused(suite, corpus.suite(suite, valid=False))
    assert share >= least, missed


def test_vulkan_rule_ids_match():
    """Where spirv-val names a Vulkan rule, a refusal for the same fault names it too."""
    agreed, differing = 0, []
    for case in corpus.suite("val", valid=False) + corpus.suite("mutants", valid=False):
        if rule := re.search(r"\[(VUID-[\w-]+)", case.message):
            if rule[1] in {diagnostic.vuid for diagnostic in wavec.validate(case.spirv(), env=case.env)}:
                agreed += 1
            else:
                differing.append((case.name, rule[1]))
    print(f"\nVulkan rule ids: {agreed} of {agreed + len(differing)} match")
    assert agreed >= 0.9 * (agreed + len(differing)), differing
