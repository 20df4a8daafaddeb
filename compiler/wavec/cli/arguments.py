"""The subcommands and their flags. Where SPIRV-Tools has a flag for the same thing, it is spelled the same."""

from argparse import ArgumentParser, HelpFormatter, Namespace
from collections.abc import Sequence

from wavec.build import VERSION, is_compiled
from wavec.cli import commands, spirv_opt_flags
from wavec.cli.files import STREAM
from wavec.passes.pipeline import PIPELINE_NAME
from wavec.passes.registry import PASS_NAMES
from wavec.targets.environment import LAYOUT_FLAGS, NEWEST

_MODULE_HELP = "a binary, assembly text named *.spvasm, or - for standard input"


class _Formatter(HelpFormatter):
    def __init__(self, prog: str) -> None:
        super().__init__(prog, width=100)  # Asking for the terminal's width would import shutil on every run.

    def _fill_text(self, text: str, width: int, indent: str) -> str:
        import textwrap

        return textwrap.fill(text, width, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False)


def parse_arguments(argv: Sequence[str]) -> Namespace:
    command = argv[0] if argv and argv[0] in _COMMANDS else None
    if command != "opt":
        return build_parser(command).parse_args(argv)
    parser = ArgumentParser("wavec opt", formatter_class=_Formatter, allow_abbrev=False)
    _declare_opt(parser)
    arguments, rest = parser.parse_known_args(spirv_opt_flags.translate(argv[1:]))
    end = rest.index("--") if "--" in rest else len(rest)
    if unknown := [word for word in rest[:end] if word.startswith("-") and word != STREAM]:
        raise spirv_opt_flags.unknown_flag(unknown[0], parser._option_string_actions)
    arguments.inputs = [*arguments.inputs, *rest[:end], *rest[end + 1 :]] or [STREAM]  # Flags may stand among them.
    return arguments


def build_parser(only: str | None = None) -> ArgumentParser:
    """Declaring every command takes as long as compiling a small shader, so `only` may name the one that will run."""
    parser = ArgumentParser(
        prog="wavec",
        description="Optimise, validate, assemble and disassemble SPIR-V.",
        epilog="Exit status: 0 fine, 1 a bad shader, 2 a wrong command or a file that cannot be read or written.",
        formatter_class=_Formatter,
        allow_abbrev=False,
    )
    build = "compiled" if is_compiled() else "interpreted"
    parser.add_argument("--version", action="version", version=f"wavec {VERSION} ({build})")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, (declare, summary) in _COMMANDS.items():
        if only in (None, name):
            declare(subparsers.add_parser(name, help=summary, formatter_class=_Formatter, allow_abbrev=False))
    return parser


def _declare_opt(parser: ArgumentParser) -> None:
    parser.set_defaults(run=commands.optimize)
    parser.epilog = (
        f"Passes: {', '.join(PASS_NAMES)}. {PIPELINE_NAME} stands for the whole pipeline, and Os for it without the "
        "passes that copy loops. A pass takes its options as in 'loop-unroll<policy=hinted;rounds=4>'. "
        "These flags of spirv-opt work too, in the order given: -Oconfig=FILE, "
        f"{', '.join([*spirv_opt_flags.PASSES, *spirv_opt_flags.ALWAYS_SO])}, --loop-peeling-threshold."
    )
    add = parser.add_argument
    add("inputs", metavar="IN", nargs="*", default=[], help=f"a folder, {_MODULE_HELP} (the default)")
    add("-o", "--output", metavar="OUT", help="a binary, text if named *.spvasm, a folder, or -")
    _declare_pipeline(parser, "tune and lower for this machine (default: portable output)")
    add("--remarks", action="store_true", help="show what each pass did, or why it declined")
    add("--strip-debug", action="store_true", help="remove names and debug information")
    add("--time-report", action="store_true", help="show the time and instruction counts of each phase")
    add("--profile-memory", action="store_true", help="show the allocation peak of each phase instead of its time")
    add("--validate-after-all", action="store_true", help="validate the module after each pass")
    add("--check-analyses", action="store_true", help="recompute the cached analyses after each pass, and compare")
    add("--print-pipeline", action="store_true", help="print the --passes value that gives the same bytes")
    add("--stop-after", metavar="N", type=int, help="run only the first N steps that --print-pipeline lists")
    add("--print-all", action="store_true", help="show the module after each pass")
    _declare_environment(parser)


def _declare_val(parser: ArgumentParser) -> None:
    parser.set_defaults(run=commands.validate)
    parser.add_argument("inputs", metavar="FILE", nargs="*", default=[STREAM], help=_MODULE_HELP)
    parser.add_argument("--json", action="store_true", help="write the verdicts to standard output as JSON")
    _declare_environment(parser)


def _declare_as(parser: ArgumentParser) -> None:
    parser.set_defaults(run=commands.assemble)
    add = parser.add_argument
    add("input", metavar="IN", nargs="?", default=STREAM, help="assembly text, or - for standard input")
    add("-o", "--output", metavar="OUT", default="out.spv", help="the binary, or - (default: out.spv)")
    add(
        "--target-env",
        "--env",
        dest="env",
        metavar="ENV",
        help="write the newest SPIR-V of this environment (default: the text's '; Version:' comment, else the newest)",
    )
    add("--preserve-numeric-ids", action="store_true", help="let %%12 be id 12")


def _declare_dis(parser: ArgumentParser) -> None:
    parser.set_defaults(run=commands.disassemble)
    add = parser.add_argument
    add("input", metavar="IN", nargs="?", default=STREAM, help=_MODULE_HELP)
    add("-o", "--output", metavar="OUT", default=STREAM, help="the text (default: standard output)")
    add("--raw-id", action="store_true", help="show ids as numbers, not friendly names")
    add("--no-header", action="store_true", help="leave out the header comments")
    add("--no-indent", action="store_true", help="start each line in the first column")
    add("--no-color", action="store_true", help="accepted for spirv-dis scripts; the text is never coloured")
    add("--offsets", action="store_true", help="show where each instruction starts")
    add("--handle-unknown-opcodes", action="store_true", help="show what does not fit the grammar as OpUnknown")


def _declare_compile(parser: ArgumentParser) -> None:
    parser.set_defaults(run=commands.compile_module)
    add = parser.add_argument
    add("input", metavar="IN", help=_MODULE_HELP)
    add("-o", "--output", metavar="OUT", help="also write the optimised module: a binary, text if *.spvasm, or -")
    _declare_pipeline(parser, "the machine to compile for (default: gfx10-wave32)")
    add("--list", action="store_true", help="show each entry point's wave program")
    add("--verify", action="store_true", help="run each entry point before and after optimisation, and compare")
    add("--save-case", metavar="DIR", help="verify, and keep the counterexample of a mismatch there")
    add("--json", action="store_true", help="write JSON")
    _declare_environment(parser)


def _declare_verify(parser: ArgumentParser) -> None:
    parser.set_defaults(run=commands.verify)
    parser.epilog = "S.B is a set and a binding. The exit status is 0 only if every entry point is verified."
    add = parser.add_argument
    add("input", metavar="BEFORE", help=_MODULE_HELP)
    add("after", metavar="AFTER", help="what an optimiser made of it")
    add("--target", metavar="T", help="the machine to run on (default: gfx10-wave32)")
    add("--save-case", metavar="DIR", help="keep the counterexample of a mismatch there")
    _declare_real_inputs(parser)
    add("--json", action="store_true", help="write JSON")
    _declare_environment(parser)


def _declare_real_inputs(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--spec", metavar="ID=VALUE", action="append", default=[], help="set a specialization constant")
    add("--buffer", metavar="S.B=FILE", action="append", default=[], help="give some runs the bytes of a file")
    add("--push-constants", metavar="FILE", help="give some runs these push constants")


def _declare_reduce(parser: ArgumentParser) -> None:
    parser.set_defaults(run=commands.reduce)
    parser.epilog = "OUT always holds the smallest module so far, so Ctrl-C loses nothing."
    add, keep = parser.add_argument, parser.add_mutually_exclusive_group(required=True).add_argument
    add("input", metavar="IN", help=_MODULE_HELP)
    add("-o", "--output", metavar="OUT", required=True, help="a binary, text if named *.spvasm, or -")
    keep("--mismatch", action="store_true", help="keep the verifier's mismatch, and the pass that it blames")
    keep("--slow", metavar="PASS", help="keep this pass slow for the module's size")
    keep("--test", metavar="COMMAND", help="keep this shell command's status 0; {} stands for the module's file")
    add("--optimizer", metavar="COMMAND", help="for --mismatch, a shell command with {in} and {out} in place of passes")
    _declare_pipeline(parser, "the machine to compile for and run on (default: portable output on gfx10-wave32)")
    _declare_real_inputs(parser)
    add("--slow-factor", metavar="N", type=float, help="slow is N times the time to read and validate (default: 2)")
    add("--timeout", metavar="SECONDS", type=float, help="for each run of a command (default: 60)")
    add("--time-limit", metavar="SECONDS", type=float, help="start no try after this long (default: no limit)")
    _declare_environment(parser)


def _declare_analyze(parser: ArgumentParser) -> None:
    parser.set_defaults(run=commands.analyze)
    add = parser.add_argument
    add("input", metavar="IN", help=_MODULE_HELP)
    _declare_pipeline(parser, "the machine whose waves are meant (default: gfx10-wave32)")
    scopes = ("quad", "subgroup", "workgroup")
    add("--scope", type=str.lower, choices=scopes, default="subgroup", help="uniform across what (default: subgroup)")
    add("--why", metavar="ID", action="append", default=[], help="show only the causes of a value or a block's branch")
    add("--live", action="store_true", help="list the values that are live into and out of each block")
    add("--json", action="store_true", help="write JSON")
    _declare_environment(parser)


def _declare_lint(parser: ArgumentParser) -> None:
    from wavec.records.findings import RULES

    parser.set_defaults(run=commands.lint, format="text")
    parser.epilog = f"Rules: {', '.join(RULES)}. Findings alone leave the exit status 0, unless --fail-on is given."
    add = parser.add_argument
    add("inputs", metavar="FILE", nargs="*", default=[STREAM], help=_MODULE_HELP)
    add("-o", "--output", metavar="OUT", default=STREAM, help="the report (default: standard output)")
    add("--format", type=str.lower, choices=("text", "json", "sarif"), help="the report's form (default: text)")
    add("--json", dest="format", action="store_const", const="json", help="short for --format json")
    add("--sarif", dest="format", action="store_const", const="sarif", help="short for --format sarif")
    add(
        "--fail-on", type=str.lower, choices=("warning", "note"), help="exit with 1 on a finding of this level or above"
    )
    add("--disable", metavar="A,B", action="append", default=[], help="leave these rules out")
    add("--target", metavar="T", help="the machine whose waves are meant (default: gfx10-wave32)")
    _declare_environment(parser)


def _declare_sim(parser: ArgumentParser) -> None:
    parser.set_defaults(run=commands.simulate)
    parser.epilog = "S.B is a set and a binding. With no buffers or push constants, all inputs are made up."
    add = parser.add_argument
    add("input", metavar="IN", nargs="?", help=_MODULE_HELP)
    add("--case", metavar="DIR", help="replay a counterexample, with IN in place of its output if that is named")
    _declare_pipeline(parser, "the machine to run on (default: gfx10-wave32)")
    add("--entry-point", metavar="NAME", help="which to run, if the module has several")
    add("--groups", metavar="X,Y,Z", help="how many workgroups to dispatch")
    add("--buffer", metavar="S.B=FILE", action="append", default=[], help="bind the bytes of a file")
    add("--zeros", metavar="S.B=SIZE", action="append", default=[], help="bind that many zero bytes")
    add("--address", metavar="S.B=N", action="append", default=[], help="give a buffer a device address")
    add("--save", metavar="S.B=FILE", action="append", default=[], help="write a buffer out after the run")
    add("--push-constants", metavar="FILE", help="the bytes of the push constants")
    add("--spec", metavar="ID=VALUE", action="append", default=[], help="set a specialization constant")
    add("--detect-races", action="store_true", help="fail on a data race")
    add("--max-steps", metavar="N", type=int, help="the step budget (default: 2000000)")
    add("--json", action="store_true", help="write JSON")
    _declare_environment(parser)


def _declare_targets(parser: ArgumentParser) -> None:
    parser.set_defaults(run=commands.list_targets)
    parser.add_argument("target", metavar="T", nargs="?", help="show this target, a name or a TOML file, in full")
    parser.add_argument("--json", action="store_true", help="write JSON")


def _declare_pipeline(parser: ArgumentParser, target_help: str) -> None:
    parser.set_defaults(strip_debug=False)
    add = parser.add_argument
    add("-O", dest="passes", action="append_const", const=PIPELINE_NAME, help="run the whole pipeline (the default)")
    add("--passes", metavar="A,B", action="append", help="run these passes in order; '' runs none")
    add("--target", metavar="T", help=target_help)


def _declare_environment(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("environment")
    group.add_argument(
        "--target-env", "--env", dest="env", metavar="ENV", help=f"such as vulkan1.2 or spv1.5 (default: {NEWEST})"
    )
    for flag in LAYOUT_FLAGS:
        group.add_argument(flag, dest="env_flags", action="append_const", const=flag, default=[])


_COMMANDS = {
    "opt": (_declare_opt, "validate modules, then optimise them"),
    "val": (_declare_val, "report the faults of modules"),
    "as": (_declare_as, "turn assembly text into a binary"),
    "dis": (_declare_dis, "turn a binary into assembly text"),
    "compile": (_declare_compile, "show the registers, occupancy and instructions that a module needs"),
    "analyze": (_declare_analyze, "show which values diverge and why, and the register pressure"),
    "lint": (_declare_lint, "find code that is valid, but probably wrong or slow on a wave machine"),
    "verify": (_declare_verify, "check that an optimiser's output does what its input does"),
    "reduce": (_declare_reduce, "shrink a module while it keeps a mismatch, a slow pass or a test"),
    "sim": (_declare_sim, "run a shader on the wave simulator"),
    "targets": (_declare_targets, "list the targets, or show one as TOML"),
}
