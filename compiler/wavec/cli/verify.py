"""`wavec verify`, and the counterexamples that it saves and `wavec sim --case` replays."""

import json
import os
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import asdict

from wavec import api
from wavec.cli.compile import without_case
from wavec.cli.failures import BAD_SHADER, FINE, report_failure
from wavec.cli.files import STREAM, display_name, make_folder, read_file, read_module, write_file
from wavec.cli.simulate import by_binding, specialization
from wavec.driver.checks import Checks
from wavec.errors import Error, InvalidModuleError, UsageError
from wavec.records.results import EntryPoint
from wavec.records.verdicts import CASE_FILES
from wavec.targets.lookup import named_target
from wavec.verifier.counterexamples import replay

_SHOWN = 12


def verify_files(arguments: Namespace, env: str) -> int:
    modules = []
    for name in (arguments.input, arguments.after):
        try:
            modules.append(read_module(name, env))
            if faults := api.validate(modules[-1], env=env):
                raise InvalidModuleError(faults)
        except (Error, OSError) as error:
            return report_failure(name, error)
    before, after = modules
    checks = checks_of(arguments)
    entry_points = api.verify(
        before,
        after,
        env=env,
        target=named_target(arguments.target),
        pipeline_constants=checks.constants,
        buffers=checks.buffers,
        push_constants=checks.push_constants,
    )
    if arguments.json:
        records = [_record(entry_point) for entry_point in entry_points]
        document = {
            "before": display_name(arguments.input),
            "after": display_name(arguments.after),
            "entry_points": records,
        }
        text = json.dumps(document, indent=2) + "\n"
    else:
        text = "".join(map(_text, entry_points)) or "The module has no entry point.\n"
    write_file(STREAM, text.encode())
    save_case(arguments.save_case, before, after, entry_points)
    return FINE if entry_points and all(each.verdict == "verified" for each in entry_points) else BAD_SHADER


def checks_of(arguments: Namespace) -> Checks:
    return Checks(
        constants={str(spec_id): value for spec_id, value in map(specialization, arguments.spec)},
        buffers=by_binding("--buffer", arguments.buffer, read_file),
        push_constants=b"" if arguments.push_constants is None else read_file(arguments.push_constants),
    )


def _record(entry_point: EntryPoint) -> dict[str, object]:
    verification = asdict(entry_point, dict_factory=without_case)["verification"]
    assert isinstance(verification, dict)
    return {"name": entry_point.name, "stage": entry_point.stage, **verification}


def _text(entry_point: EntryPoint) -> str:
    verification = entry_point.verification
    assert verification is not None
    evidence = f" in {verification.runs} runs of {verification.coverage:.0%} of its blocks"
    detail = evidence if verification.verdict == "verified" else f": {verification.reason}"
    return f"{entry_point.stage} {entry_point.name!r}: {verification.verdict}{detail}\n"


def save_case(folder: str | None, before: bytes, after: bytes, entry_points: Sequence[EntryPoint]) -> None:
    """That of the first mismatch, if there is one."""
    texts = [each.verification.counterexample for each in entry_points if each.verification is not None]
    if folder is not None and (text := next(filter(None, texts), None)):
        make_folder(folder)
        for name, data in zip(CASE_FILES, (before, after, text.encode()), strict=True):
            write_file(os.path.join(folder, name), data)


def replay_case(arguments: Namespace, env: str) -> int:
    """The module that is named takes the place of the saved output."""
    paths = [os.path.join(arguments.case, name) for name in CASE_FILES]
    is_saved_output = arguments.input is None
    paths[1], arguments.input = arguments.input or paths[1], arguments.case
    modules = [read_module(path, env) for path in paths[:2]]
    for path, spirv in zip(paths, modules, strict=False):
        if faults := api.validate(spirv, env=env):
            return report_failure(path, InvalidModuleError(faults))
    try:
        found = replay(
            read_file(paths[2]),
            modules[0],
            modules[1],
            is_saved_output=is_saved_output,
            is_valid=lambda spirv: not api.validate(spirv, env=env),
        )
    except UsageError as error:
        raise UsageError(f"{display_name(paths[2])}: {error}") from None
    if arguments.json:
        text = json.dumps(asdict(found), indent=2)
    else:
        lines = [f"{found.entry_point!r} on {found.target}"]
        lines += _some(
            [
                f"{place} holds {value:g}" if isinstance(value, float) else f"{place} holds {value}"
                for place, value in found.parameters
            ]
        )
        lines += ["The output differs:", *_some(found.differences)] if found.differences else ["The output agrees."]
        text = "\n".join(lines)
    write_file(STREAM, f"{text}\n".encode())
    return BAD_SHADER if found.differences else FINE


def _some(lines: list[str]) -> list[str]:
    return [f"  {line}" for line in lines[:_SHOWN]] + [f"  and {len(lines) - _SHOWN} more"] * (len(lines) > _SHOWN)
