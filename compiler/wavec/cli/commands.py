"""What each subcommand does. Each returns its exit status."""

from argparse import Namespace

from wavec.cli.failures import FINE, exit_status, failure_records, report_failure
from wavec.cli.files import STREAM, display_name, read_file, read_module, write_file
from wavec.driver.job import Job, collector_paused
from wavec.errors import InvalidModuleError
from wavec.passes.pipeline import PIPELINE_NAME
from wavec.targets.built_in import default_target
from wavec.targets.environment import Environment, parse_environment
from wavec.targets.lookup import named_target
from wavec.text.loading import decode_assembly


def optimize(arguments: Namespace) -> int:
    from wavec.cli.optimize import optimize_inputs

    return optimize_inputs(arguments, _job(arguments))


def validate(arguments: Namespace) -> int:
    env = _environment(arguments).canonical
    status = FINE
    verdicts = []
    for name in arguments.inputs:
        failure = _validation_failure(name, env)
        if failure is not None:
            status = max(status, exit_status(failure))
        if arguments.json:
            diagnostics = [] if failure is None else failure_records(failure)
            verdicts.append({"file": display_name(name), "valid": failure is None, "diagnostics": diagnostics})
        elif failure is not None:
            report_failure(name, failure)
    if arguments.json:
        import json

        write_file(STREAM, json.dumps(verdicts, indent=2).encode() + b"\n")
    return status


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

    env = _environment(arguments).canonical
    spirv = read_module(arguments.input, env)
    target = named_target(arguments.target)
    compilation = api.compile(spirv, target=target, env=env, passes=_passes(arguments), verify=arguments.verify)
    size = max((entry_point.required_subgroup_size or 0 for entry_point in compilation.entry_points), default=0)
    return show_compilation(arguments, compilation, target or default_target(size))


def analyze(arguments: Namespace) -> int:
    from wavec.cli.analyze import show_analysis

    job = _job(arguments)
    with collector_paused():
        spirv = job.run(read_module(arguments.input, job.environment.canonical))
        return show_analysis(arguments, spirv, job.machine)


def lint(arguments: Namespace) -> int:
    from wavec.cli.lint import lint_files

    return lint_files(arguments, _environment(arguments))


def simulate(arguments: Namespace) -> int:
    from wavec.cli.simulate import simulate

    job = _job(arguments)
    return simulate(arguments, read_module(arguments.input, job.environment.canonical), job)


def list_targets(arguments: Namespace) -> int:
    from wavec.cli.targets import show_targets

    return show_targets(arguments)


def _job(arguments: Namespace) -> Job:
    return Job(_environment(arguments), _passes(arguments), named_target(arguments.target))


def _environment(arguments: Namespace) -> Environment:
    return parse_environment(" ".join([arguments.env or "", *arguments.env_flags]))


def _passes(arguments: Namespace) -> list[str]:
    lists = [PIPELINE_NAME] if arguments.passes is None else arguments.passes
    names = [name.strip() for names in lists for name in names.split(",") if name.strip()]
    return ["strip-debug", *names] if arguments.strip_debug else names


def _validation_failure(name: str, env: str) -> Exception | None:
    """Whatever goes wrong with one file, the others are still checked."""
    from wavec import api

    try:
        diagnostics = api.validate(read_module(name, env), env=env)
    except Exception as error:
        return error
    return InvalidModuleError(diagnostics) if diagnostics else None
