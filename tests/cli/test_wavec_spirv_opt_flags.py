"""`wavec opt` takes the flags of spirv-opt."""

import re
import subprocess
from pathlib import Path

import pytest

import wavec
from support import tools
from wavec.cli import spirv_opt_flags
from wavec.cli.arguments import parse_arguments
from wavec.cli.settings import passes_of

TAKEN = """
-O -Os --ccp --cfg-cleanup --convert-local-access-chains --copy-propagate-arrays --eliminate-dead-branches
--eliminate-dead-code-aggressive --eliminate-dead-const --eliminate-dead-functions --eliminate-dead-inserts
--eliminate-dead-variables --eliminate-insert-extract --eliminate-local-multi-store --eliminate-local-single-block
--eliminate-local-single-store --if-conversion --inline-entry-points-exhaustive --local-redundancy-elimination
--loop-fission=9 --loop-fusion=9 --loop-invariant-code-motion --loop-peeling --loop-peeling-threshold=9 --loop-unroll
--loop-unroll-partial=2 --merge-blocks --private-to-local --redundancy-elimination --scalar-replacement=0
--simplify-instructions --ssa-rewrite --vector-dce --strip-debug --preserve-bindings --preserve-interface
--preserve-spec-constants --relax-block-layout --scalar-block-layout --skip-block-layout --validate-after-all
--workgroup-scalar-block-layout --print-all --time-report --target-env=vulkan1.3 --legalize-hlsl --compact-ids
--set-spec-const-default-value=1:2 --freeze-spec-const --strip-nonsemantic --strip-reflect --trim-capabilities
""".split()


def test_both_tools_take_all_these_flags(run):
    assert set(spirv_opt_flags.PASSES) <= {flag.partition("=")[0] for flag in TAKEN}
    subprocess.run([tools.find("spirv-opt"), *TAKEN, "a.spv", "-o", "theirs.spv"], check=True, capture_output=True)
    assert run("opt", *TAKEN, "a.spv", "-o", "ours.spv").status == 0
    tools.assert_valid(Path("ours.spv").read_bytes())


SPECIALIZED = """#version 450
layout(constant_id = 1) const int length = 4;
layout(constant_id = 2) const float scale = 1.0;
layout(constant_id = 3) const bool doubles = true;
layout(binding = 0) buffer B { float v[]; };
shared float tile[length];
void main() { tile[0] = doubles ? float(sqrt(double(v[1]))) : scale; barrier(); v[0] = tile[0]; }
"""
DEFAULTS = "--set-spec-const-default-value"


@pytest.mark.parametrize("more", [[], ["--freeze-spec-const"], ["--freeze-spec-const", "-O", "--trim-capabilities"]])
def test_constants_and_capabilities_end_as_with_spirv_opt(run, more):
    def declarations(spirv):
        return set(
            re.findall(
                r"OpCapability .*|SpecId .*|Op\w*Constant\w* %(?:float .*|int 16|bool)", wavec.disassemble(spirv)
            )
        )

    spirv, values = tools.glslang(SPECIALIZED), " 1:0x10  2:-2.5 3:false 7:1"
    theirs = tools.run("spirv-opt", DEFAULTS, values, *more, "-", "-o", "-", stdin=spirv)
    ours = run("opt", DEFAULTS, values, *more, "-o", "-", stdin=spirv).out
    assert declarations(ours) == declarations(theirs) != declarations(spirv)
    Path("flags.cfg").write_text(f'{DEFAULTS} "{values}"\n' + "\n".join(more))
    assert run("opt", "-Oconfig=flags.cfg", "-o", "-", stdin=spirv).out == ours


@pytest.mark.parametrize(("value", "cause"), [("1:2.5", "constant 1 is wrong"), ("1:0", "after "), ("3:2", "true or")])
def test_a_default_that_the_module_cannot_take(run, value, cause):
    result = run("opt", DEFAULTS, value, "--freeze-spec-const", "-o", "-", stdin=tools.glslang(SPECIALIZED))
    assert result.status and not result.out and cause in result.err


def test_compact_ids_closes_the_gaps(run):
    spirv = tools.optimize(tools.glslang(SPECIALIZED))
    ours, theirs = (
        run("opt", "--compact-ids", "-o", "-", stdin=spirv).out,
        tools.optimize(spirv, flags=["--compact-ids"]),
    )
    assert len(ours) == len(spirv) and ours[12:16] == theirs[12:16] != spirv[12:16]


def test_strip_nonsemantic_leaves_no_debug_information(run):
    spirv = run("opt", "-O", "--strip-nonsemantic", "-o", "-", stdin=tools.glslang(SPECIALIZED, "-gVS")).out
    tools.assert_valid(spirv)
    assert b"NonSemantic" not in spirv and b"void main" not in spirv


def test_os_leaves_a_loop_that_o_unrolls(run):
    loop = "[[unroll]] for (int i = 0; i < 16; i++) v[i] += sin(v[i + 1]);"
    head = "#version 450\n#extension GL_EXT_control_flow_attributes : require\n"
    spirv = tools.glslang(head + "layout(binding = 0) buffer B { float v[]; };\nvoid main() {" + loop + "}")
    small, fast = (run("opt", flag, "-o", "-", stdin=spirv).out for flag in ("-Os", "-O"))
    assert small == wavec.optimize(spirv, passes=["Os"])
    assert len(small) < len(spirv) < len(fast)


def test_every_other_flag_of_spirv_opt_is_named_in_the_error(run):
    manual = subprocess.check_output([tools.find("spirv-opt"), "--help"], text=True)
    flags = set(re.findall(r"^  (--[a-z0-9-]+)", manual, re.MULTILINE)) - {flag.partition("=")[0] for flag in TAKEN}
    assert len(flags) > 30
    for flag in flags:
        result = run("opt", flag, "a.spv", "-o", "b.spv")
        assert result.status == 2 and f"no pass or option {flag};" in result.err


@pytest.mark.parametrize(
    ("flags", "passes"),
    [
        ("--ssa-rewrite --passes inline -O --ccp --ssa-rewrite", "ssa inline O fold ssa"),
        ("-Os --strip-debug --eliminate-dead-code-aggressive", "Os strip-debug adce"),
        ("-O --strip-debug", "strip-debug O"),
        ("--loop-fusion=64 --loop-fission=8 --loop-unroll-partial=4", "loop-fusion=64 loop-fission=8 loop-unroll=4"),
        ("--loop-peeling --loop-peeling-threshold=50 --scalar-replacement=100", "loop-peel=50 sroa"),
        ("--scalar-replacement", "sroa"),
        ("--preserve-bindings", "O"),
        ("--ccp -Oconfig=flags.cfg --vector-dce", "fold merge-blocks strip-debug O vector-dce"),
    ],
)
def test_passes_run_in_the_order_given(sample, flags, passes):
    Path("flags.cfg").write_bytes("\ufeff# é\r\n--merge-blocks --strip-debug\r\n\r\n-O\r\n".encode())
    arguments = parse_arguments(["opt", *flags.split(), "a.spv", "-o", "b.spv"])
    assert (passes_of(arguments), arguments.inputs) == (passes.split(), ["a.spv"])


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--loop-fusion=many", "--loop-fusion needs a whole number"),
        ("--loop-unroll-partial", "needs a whole number"),
        ("--set-spec-const-default-value=1", "needs pairs of an id and a value"),
        ("--set-spec-const-default-value=n:1", "takes the ids"),
        ("--set-spec-const-default-value=1:2 0x1:3", "exactly one value"),
        ("--ccp=3", "takes no value"),
        ("--eliminate-dead-code-agressive", "did you mean --eliminate-dead-code-aggressive?"),
        ("-Oconfig=missing.cfg", "missing.cfg: error: cannot read"),
        ("-Oconfig=a.spvasm", "only flags"),
        ("-O3", "-O"),
    ],
)
def test_a_wrong_flag(run, flag, cause):
    result = run("opt", flag, "a.spv", "-o", "b.spv")
    assert result.status == 2 and cause in result.err
