"""What each subcommand does. Each loads its own code, and returns its exit status."""

from argparse import Namespace

from wavec.cli.failures import FINE
from wavec.cli.files import read_file, read_module, write_file
from wavec.cli.settings import environment_of, passes_of
from wavec.driver.job import Job, collector_paused
from wavec.errors import UsageError
from wavec.targets.built_in import default_target
from wavec.targets.lookup import named_target
from wavec.text.loading import decode_assembly


def optimize(arguments: Namespace) -> int:
    from wavec.cli.optimize import optimize_inputs

    return optimize_inputs(arguments)


def validate(arguments: Namespace) -> int:
    from wavec.cli.validate import validate_files

    return validate_files(arguments, environment_of(arguments))


def assemble(arguments: Namespace) -> int:
    from wavec.text.assembler import assemble_text
    from wavec.text.header import version_to_assemble

    text = decode_assembly(read_file(arguments.input))
    version = version_to_assemble(text, arguments.env)
    write_file(arguments.output, assemble_text(text, version, arguments.preserve_numeric_ids))
    return FINE


def disassemble(arguments: Namespace) -> int:
    from wavec.text.disassembler import disassemble_module

    text = disassemble_module(
        read_module(arguments.input, None),
        raw_ids=arguments.raw_id,
        header=not arguments.no_header,
        indent=not arguments.no_indent,
        offsets=arguments.offsets,
        keep_unknown=arguments.handle_unknown_opcodes,
    )
    write_file(arguments.output, text.encode())
    return FINE


def compile_module(arguments: Namespace) -> int:
    from wavec import api
    from wavec.cli.compile import show_compilation

    env = environment_of(arguments).canonical
    spirv = read_module(arguments.input, env)
    target = named_target(arguments.target)
    compilation = api.compile(
        spirv,
        target=target,
        env=env,
        passes=passes_of(arguments),
        verify=arguments.verify or arguments.save_case is not None,
    )
    if arguments.save_case is not None:
        from wavec.cli.verify import save_case

        save_case(arguments.save_case, spirv, compilation.spirv, compilation.entry_points)
    size = max((entry_point.required_subgroup_size or 0 for entry_point in compilation.entry_points), default=0)
    return show_compilation(arguments, compilation, target or default_target(size))


def analyze(arguments: Namespace) -> int:
    from wavec.cli.analyze import show_analysis

    job = _job(arguments)
    with collector_paused():
        run = job.run(read_module(arguments.input, job.environment.canonical))
        return show_analysis(arguments, run.spirv, run.machine)


def lint(arguments: Namespace) -> int:
    from wavec.cli.lint import lint_files

    return lint_files(arguments, environment_of(arguments))


def verify(arguments: Namespace) -> int:
    from wavec.cli.verify import verify_files

    return verify_files(arguments, environment_of(arguments).canonical)


def reduce(arguments: Namespace) -> int:
    from wavec.cli.reduce import reduce_file

    return reduce_file(arguments)


def simulate(arguments: Namespace) -> int:
    from wavec.cli.simulate import simulate
    from wavec.cli.verify import replay_case

    if arguments.case is not None:
        return replay_case(arguments, environment_of(arguments).canonical)
    if arguments.input is None:
        arguments.input = "wavec sim"
        raise UsageError("name a module, or a counterexample's folder with --case")
    job = _job(arguments)
    return simulate(arguments, read_module(arguments.input, job.environment.canonical), job)


def list_targets(arguments: Namespace) -> int:
    from wavec.cli.targets import show_targets

    return show_targets(arguments)


def _job(arguments: Namespace) -> Job:
    return Job(environment_of(arguments), passes_of(arguments), named_target(arguments.target))
