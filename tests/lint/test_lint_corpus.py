"""The lint on the corpus, against spirv-lint, whose one rule is the derivative rule."""

import os
import re
import subprocess
from itertools import islice

import wavec
from support import corpus, tools
from wavec.linter.control_rules import has_branch_and_derivative
from wavec.linter.outline import Outline

FULL = bool(os.environ.get("WAVEMILL_FULL"))

_LOCAL_COUNTER = "spirv-lint takes every load of a local variable to be divergent, even a loop's uniform counter"
_PER_PRIMITIVE = "a quad lies in one primitive, so FrontFacing and flat inputs are the same in all its lanes"
# By shader, in any of its source languages. The reasons are model-labelled, from the chains that spirv-lint prints.
FALSE_WARNINGS = {
    "bloom/gaussblur": _LOCAL_COUNTER,
    "hdr/bloom": _LOCAL_COUNTER,
    "pbribl/irradiancecube": _LOCAL_COUNTER,
    "pbrtexture/irradiancecube": _LOCAL_COUNTER,
    "radialblur/radialblur": _LOCAL_COUNTER,
    "ssao/blur": _LOCAL_COUNTER,
    "ssao/ssao": _LOCAL_COUNTER,
    "terraintessellation/terrain": _LOCAL_COUNTER,
    "offscreen/mirror": _PER_PRIMITIVE,
    "particlesystem/particle": _PER_PRIMITIVE,
}
_MAX_PEER_LINES = 2000  # On one module its explanation goes round a loop for ever.


def blocks_that_spirv_lint_blames(path):
    with subprocess.Popen([tools.find("spirv-lint"), path], stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as peer:
        output = b"".join(islice(peer.stdout, _MAX_PEER_LINES)).decode()
        peer.kill()
    # A block that has a name is shown as %name[id].
    return set(map(int, re.findall(r"divergent control flow located in block %(?:\S*\[)?(\d+)", output)))


def block_at(spirv, offset):
    words, position, label = memoryview(spirv).cast("I"), 5, None
    while position < offset:
        label = words[position + 1] if words[position] & 0xFFFF == 248 else label  # OpLabel
        position += words[position] >> 16
    return label


def test_every_true_warning_of_spirv_lint_is_found(tmp_path):
    agreed, explained = 0, set()
    for module in corpus.modules(valid=True):
        if "fragment" not in module.stages:
            continue
        spirv = module.spirv()
        # Without a branch the peer has nothing to say, which the full form checks too.
        if not FULL and not has_branch_and_derivative(Outline(spirv)):
            continue
        (tmp_path / "module.spv").write_bytes(spirv)
        theirs = blocks_that_spirv_lint_blames(tmp_path / "module.spv")
        findings = [finding for finding in wavec.lint(spirv, env=module.env) if finding.code == "divergent-derivative"]
        ours = {block_at(spirv, finding.offset) for finding in findings}
        assert ours <= theirs, module.path
        # A finding counts the other instructions that have its cause.
        covered = len(ours) + sum(map(int, re.findall(r"and (\d+) more", " ".join(each.message for each in findings))))
        agreed += min(covered, len(theirs))
        if len(theirs) > covered:
            shader = "/".join(module.path.removesuffix(".frag.spv").split("/")[-2:])
            assert shader in FALSE_WARNINGS, module.path
            explained.add(shader)
    assert explained == FALSE_WARNINGS.keys()
    assert agreed >= 40


def test_no_module_breaks_the_lint():
    modules = [*corpus.modules(valid=True), *corpus.suite("opt", valid=True)]
    for module in modules if FULL else modules[::23]:
        spirv = module.spirv()
        for finding in wavec.lint(spirv, env=module.env):
            assert finding.causes
            assert all(5 <= item.offset < len(spirv) // 4 for item in (finding, *finding.causes))
