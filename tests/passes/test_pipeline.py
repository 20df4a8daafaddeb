"""The options and conditions of steps, the printed pipeline, and the check of cached analyses."""

from pathlib import Path

import pytest

import wavec
from passes import case_files
from support import corpus
from support.checked import optimize_checked
from support.sampling import FULL
from wavec.analysis.cfg import Cfg, cfg_of
from wavec.analysis.constructs import constructs_of
from wavec.analysis.dominators import dominators_of
from wavec.cli import main
from wavec.driver.job import Job
from wavec.passes.registry import CHOICES, PASSES
from wavec.targets.environment import parse_environment
from wavemill.model.options import check_pass_list

EXAMPLES = Path(__file__).parents[2] / "examples"
BLUR = (EXAMPLES / "gaussian_blur.comp.spv").read_bytes()
each_target = pytest.mark.parametrize("target", [None, "gfx10-wave32"])


@pytest.fixture
def printed(target, capfd):
    assert main(["opt", "--print-pipeline", *(["--target", target] if target else [])]) == 0
    (line,) = capfd.readouterr().out.splitlines()
    return line.split(",")


def names_run(spirv, passes, target=None):
    return [phase.name for phase in wavec.compile(spirv, passes=passes, target=target).phases]


@each_target
def test_the_printed_pipeline_gives_the_bytes_of_the_examples(printed, target):
    for path in sorted(EXAMPLES.glob("*.spv"))[:: 1 if FULL else 3]:
        spirv = path.read_bytes()
        assert wavec.optimize(spirv, passes=printed, target=target) == wavec.optimize(spirv, target=target), path


@each_target
def test_the_printed_pipeline_gives_the_bytes_of_the_corpus(printed, target):
    for row in corpus.modules(valid=True)[:: 1 if FULL else 40]:
        spirv = row.spirv()
        replayed = wavec.optimize(spirv, env=row.env, passes=printed, target=target)
        assert replayed == wavec.optimize(spirv, env=row.env, target=target), row.path


@each_target
def test_the_printed_pipeline_runs_the_same_phases_under_bare_names(printed, target):
    names = names_run(BLUR, printed, target)
    assert names == names_run(BLUR, None, target)
    assert set(names) - set(PASSES) == {"read", "validate", "write", "free", "select", "allocate"}


@each_target
def test_the_service_takes_the_printed_pipeline(printed):
    check_pass_list(printed)


def test_a_condition_skips_a_step_until_one_of_its_passes_makes_a_change():
    step = "adce<after=ssa+inline>"
    assert names_run(BLUR, [step, "ssa", step, step, "ssa", step])[2:-4] == ["ssa", "adce", "ssa"]


def test_a_policy_decides_which_loops_are_unrolled():
    def unrolls(step):
        remarks = wavec.compile(BLUR, passes=["inline", step], remarks=True).remarks
        return any(remark.message.startswith("unrolled") for remark in remarks)

    assert unrolls("loop-unroll") and unrolls("loop-unroll<policy=tuned>")
    assert not unrolls("loop-unroll<policy=hinted>") and not unrolls("loop-unroll<rounds=0>")


@pytest.mark.parametrize(
    "step",
    [
        "adce<functions=keep>",
        "copy-prop-arrays<copies=dynamic>",
        "licm<cleanup=light>",
        "local-single-store<debug=keep>",
        "loop-peel<policy=hinted>",
        "vector-dce<search=quick>",
    ],
)
def test_an_option_changes_some_case_and_its_default_changes_none(step):
    name, _, setting = step.partition("<")
    key = setting.partition("=")[0]
    default = f" {name.upper()} < {key} = {CHOICES[name][key][0]} > "
    differs = False
    for path in (case_files.FOLDER / ("dead-functions" if name == "adce" else name)).iterdir():
        case = case_files.Case(path)
        bare, spelt, changed = (wavec.optimize(case.spirv(), env=case.env, passes=[s]) for s in (name, default, step))
        assert spelt == bare
        differs |= changed != bare
    assert differs


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("loop-unroll<speed=high>", "loop-unroll has no option 'speed'; it takes policy, rounds, cleanup, after"),
        ("ssa<policy=tuned>", "ssa has no option 'policy'; it takes after"),
        ("licm<policy=hinted>", "the option policy of licm must be always or tuned, not 'hinted'"),
        ("licm<policy>", "must be always or tuned, not ''"),
        ("licm<rounds=13>", "from 0 to 12, not '13'"),
        ("licm<rounds=1;rounds=2>", "gives the option rounds twice"),
        ("licm<policy=tuned", "must end with '>'"),
        ("loop-unroll=4<policy=hinted>", "either =N or a policy"),
        ("adce<after=fold+nothing>", "unknown pass 'nothing'"),
        ("adce<after=>", "unknown pass ''"),
    ],
)
def test_a_wrong_option_is_named(step, message):
    with pytest.raises(wavec.UsageError, match=message):
        wavec.optimize(BLUR, passes=[step])


@pytest.mark.parametrize(
    ("cache", "analyse", "name"),
    [
        ("cached_cfg", cfg_of, "control-flow graph"),
        ("cached_dominators", dominators_of, "dominator tree"),
        ("cached_constructs", constructs_of, "nest of constructs"),
    ],
)
def test_a_stale_analysis_is_caught_and_its_pass_named(cache, analyse, name):
    def forgetful(context, options):
        kept = {function: analyse(function) for function in context.module.functions}
        changed = PASSES["merge-blocks"](context, options)
        for function, analysis in kept.items():
            if not isinstance(analysis, Cfg):
                cfg_of(function)
            setattr(function, cache, analysis)
        return changed

    assert optimize_checked(BLUR, None, ["merge-blocks"]) != BLUR
    job = Job(parse_environment(None), ["merge-blocks"], check_analyses=True)
    job.steps[0]._pass = forgetful
    with pytest.raises(wavec.InternalError, match=f"the merge-blocks pass left a stale {name}"):
        job.run(BLUR)
