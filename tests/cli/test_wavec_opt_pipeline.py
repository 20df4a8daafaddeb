"""`wavec opt --print-pipeline`, `--stop-after` and `--check-analyses`."""

from pathlib import Path

import pytest

import wavec

BLUR = Path(__file__).parents[2] / "examples" / "gaussian_blur.comp.spv"


def printed(run, *flags):
    result = run("opt", "--print-pipeline", *flags)
    assert (result.status, result.err, result.out.count(b"\n")) == (0, "", 1)
    return result.out.decode().strip()


def output(run, *flags):
    result = run("opt", str(BLUR), "-o", "-", *flags)
    assert result.status == 0
    return result.out


@pytest.mark.parametrize("flags", [[], ["-Os"], ["--strip-debug"], ["--ssa-rewrite", "--loop-unroll-partial=2", "-O"]])
def test_the_line_stands_for_the_flags(run, flags):
    assert output(run, "--passes", printed(run, *flags)) == output(run, *flags)


def test_an_input_changes_nothing_and_an_output_is_written_too(run):
    assert printed(run) == printed(run, "a.spv") == printed(run, "a.spv", "-o", "b.spv")
    assert Path("b.spv").read_bytes() == wavec.optimize(Path("a.spv").read_bytes())


def test_stop_after_runs_a_prefix_of_the_line(run):
    steps = printed(run).split(",")
    outputs = set()
    for count in (0, 7, 18, 1000):
        assert printed(run, "--stop-after", str(count)) == ",".join(steps[:count])
        spirv = output(run, "--stop-after", str(count))
        assert spirv == output(run, "--passes", ",".join(steps[:count]))
        outputs.add(spirv)
    assert len(outputs) >= 3


def test_checking_the_analyses_changes_no_byte(run):
    assert output(run, "--check-analyses", "--target", "gfx9") == output(run, "--target", "gfx9")


def test_the_flag_reports_a_stale_analysis(run, monkeypatch):
    monkeypatch.setattr("wavec.driver.job.stale_analysis", lambda function: "dominator tree")
    result = run("opt", "a.spv", "-o", "b.spv", "--passes", "ssa", "--check-analyses")
    assert result.status == 1 and "the ssa pass left a stale dominator tree" in result.err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "-o is required"),
        (["--print-pipeline", "-o", "-"], "cannot share standard output"),
        (["-o", "b.spv", "--stop-after", "-1"], "0 or more, not -1"),
        (["-o", "b.spv", "--passes", "licm<policy=tuned,rounds=2>"], "';' between them, not ','"),
    ],
)
def test_wrong_commands(run, flags, message):
    result = run("opt", "a.spv", *flags)
    assert (result.status, result.out) == (2, b"") and message in result.err
