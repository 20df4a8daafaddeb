"""Time wavec against SPIRV-Tools, both in process. Exit status: 0 all targets met, 1 one missed, 2 cannot run."""

import argparse
import sys
from pathlib import Path
from unittest import SkipTest

from benchmarks import (
    amber_cases,
    builds,
    dashboard,
    divergence,
    driver_figures,
    gate_rates,
    large_shaders,
    lavapipe_agreement,
    model_error,
    mutants,
    pass_worth,
    real_shaders,
    reduction,
    replay,
    service_overhead,
    service_scale,
    sources,
    startup,
    throughput,
    tuning,
    verdicts,
)
from benchmarks.report import Check, show_checks
from benchmarks.shapes import SHAPES
from support import tools
from wavec.build import is_compiled


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "--only",
        choices=(
            "real",
            "large",
            "startup",
            "builds",
            "verdicts",
            "simulator",
            "divergence",
            "gate",
            "scale",
            "overhead",
            "dashboard",
            "sources",
            "mutants",
            "lavapipe",
        ),
        help="run one part; gate, scale, overhead, dashboard, sources, mutants and lavapipe run only if named",
    )
    parser.add_argument("--rounds", type=int, default=5, help="timed passes over the real shaders (default 5)")
    parser.add_argument("--modules-in", type=Path, metavar="DIR", help="for real: these modules, not the corpus's")
    parser.add_argument("--drivers", nargs="*", type=Path, metavar="DIR", help="only measure drivers' figures")
    parser.add_argument("--verdicts", nargs="*", type=Path, metavar="DIR", help="only verify these folders, or real/")
    parser.add_argument("--reduce", nargs="*", type=Path, metavar="DIR", help="only reduce planted miscompiles")
    parser.add_argument("--reductions", type=int, default=10, help="for --reduce (default 10)")
    parser.add_argument("--amber", type=Path, metavar="DIR", help="only run this folder's Amber scripts")
    parser.add_argument("--gpu", default="navi21", help="for --drivers and --tune (default navi21)")
    parser.add_argument("--model", nargs="*", type=Path, metavar="DIR", help="only compare the model with RADV")
    parser.add_argument("--tune", nargs="*", type=Path, metavar="DIR", help="only measure what tuning gains")
    parser.add_argument("--worth", nargs="*", type=Path, metavar="DIR", help="only measure the passes by RADV")
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--sizes", nargs="+", type=int, default=[4_000, 40_000, 400_000], help="in instructions")
    parser.add_argument("--rebuild-gates", type=int, default=50, help="gates of a copy, each way (default 50)")
    parser.add_argument("--gate-shaders", type=int, default=120, help="in each of those gates (default 120)")
    parser.add_argument("--slow-gates", type=int, default=10, help="gates of each slower toolchain (default 10)")
    parser.add_argument("--modules", type=int, default=100_000, help="in the larger run of scale (default 100,000)")
    parser.add_argument("--seconds", type=float, default=60, help="of work for overhead (default 60)")
    parser.add_argument("--replay", type=Path, help="only gate the COMMIT/base and COMMIT/head in this folder")
    parser.add_argument(
        "--shaders", type=Path, help="a folder of GLSL for sources or builds, or of .spv files for mutants or lavapipe"
    )
    parser.add_argument("--sample", type=int, default=40, help="shaders for glslc, or of each stage (default 40)")
    parser.add_argument("--mutants", type=int, default=2, help="of each kind for each shader (default 2)")
    parser.add_argument("--seed", type=int, default=0, help="for mutants, lavapipe and --reduce (default 0)")
    parser.add_argument(
        "--verbose", action="store_true", help="list what is not verified, and mutants that do not differ"
    )
    arguments = parser.parse_args()
    if min(arguments.rounds, arguments.sample, *arguments.sizes) < 1:
        parser.error("rounds, sample and sizes must be positive")
    if arguments.only == "sources" and not arguments.shaders:
        parser.error("sources takes a folder in --shaders")
    if arguments.drivers is not None:
        arguments.only = "drivers"
    if arguments.verdicts is not None:
        arguments.only = "verdicts"
    if arguments.reduce is not None:
        arguments.only = "reduce"
    if arguments.amber:
        arguments.only = "amber"
    if arguments.model is not None:
        arguments.only = "model"
    if arguments.tune is not None:
        arguments.only = "tune"
    if arguments.worth is not None:
        arguments.only = "worth"
    gates = arguments.rebuild_gates, arguments.slow_gates
    if min(gates) < 0 or not any(gates):
        parser.error("the numbers of gates must not be negative, nor both zero")
    if arguments.replay:
        arguments.only = "replay"
    return arguments


def main() -> int:
    arguments = parse_arguments()
    checks: list[Check] = []
    try:
        year, release = tools.version("spirv-val")
        build = "compiled" if is_compiled() else "interpreted"
        print(f"The {build} build of wavec against SPIRV-Tools {year}.{release}. Times are CPU time.")
        if arguments.only in (None, "real"):
            checks += real_shaders.run(arguments.rounds, arguments.modules_in)
        if arguments.only in (None, "large"):
            checks += large_shaders.run(arguments.shapes, sorted(arguments.sizes))
        if arguments.only in (None, "startup"):
            checks += startup.run(arguments.rounds)
        if arguments.only in (None, "builds"):
            checks += builds.run(arguments.shaders, arguments.rounds, arguments.sample)
        if arguments.only in (None, "verdicts"):
            checks += verdicts.run(arguments.verdicts or [], arguments.verbose)
        if arguments.only in (None, "simulator"):
            checks += throughput.run()
        if arguments.only in (None, "divergence"):
            checks += divergence.run()
        if arguments.only == "gate":
            checks += gate_rates.run(arguments.rebuild_gates, arguments.slow_gates, arguments.gate_shaders)
        if arguments.replay:
            checks += replay.run(arguments.replay)
        if arguments.only == "dashboard":
            checks += dashboard.run()
        if arguments.only == "drivers":
            checks += driver_figures.run(arguments.drivers, arguments.gpu, arguments.rounds)
        if arguments.only == "model":
            checks += model_error.run(arguments.model)
        if arguments.only == "tune":
            checks += tuning.run(arguments.tune, arguments.gpu)
        if arguments.only == "worth":
            checks += pass_worth.run(arguments.worth)
        if arguments.only == "scale":
            checks += service_scale.run(arguments.modules)
        if arguments.only == "overhead":
            checks += service_overhead.run(arguments.seconds)
        if arguments.only == "sources":
            checks += sources.run(arguments.shaders, arguments.sample)
        if arguments.only == "mutants":
            checks += mutants.run(
                arguments.shaders, arguments.sample, arguments.mutants, arguments.seed, arguments.verbose
            )
        if arguments.only == "lavapipe":
            checks += lavapipe_agreement.run(arguments.shaders, arguments.sample, arguments.seed)
        if arguments.only == "reduce":
            checks += reduction.run(arguments.reduce, arguments.reductions, arguments.seed)
        if arguments.only == "amber":
            checks += amber_cases.run(arguments.amber)
    except SkipTest as reason:
        print(f"Cannot run the benchmark: {reason}", file=sys.stderr)
        return 2
    show_checks(checks)
    return int(any(not check.met for check in checks))


if __name__ == "__main__":
    sys.exit(main())
