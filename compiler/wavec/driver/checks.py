"""What is checked after a compile: the output is verified, and the input is linted."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from wavec.driver.lint import lint_module
from wavec.driver.specialize import Value
from wavec.errors import Error
from wavec.records.findings import Lint
from wavec.records.results import Compilation
from wavec.targets.target import Target

if TYPE_CHECKING:
    from wavec.verifier.originals import Original

AfterPass = Callable[[str, bytes], None]
Exact = Callable[[AfterPass | None], bytes]
"""Makes the output again without inexact float rules, and shows the module after each pass."""


@dataclass(frozen=True, kw_only=True)
class Checks:
    verify: bool = False
    lint: bool = False
    constants: Mapping[str, Value] = field(default_factory=dict)
    buffers: Mapping[tuple[int, int], bytes | Sequence[bytes]] = field(default_factory=dict)
    push_constants: bytes = b""
    cache: Sequence[Path] = ()


def checked(
    compilation: Compilation,
    source: bytes,
    target: Target,
    checks: Checks,
    exact: Exact,
    is_ours: bool,
    on_phase: Callable[[str], None],
) -> Compilation:
    original, entry_points, seconds = None, compilation.entry_points, None
    try:
        if checks.verify:
            from wavec.driver.verify import original_of, verified
            from wavec.verifier.blame import Compiler

            started, original = time.thread_time(), original_of(source, len(entry_points), checks)
            entry_points = verified(original, compilation.spirv, target, entry_points, Compiler(exact, is_ours))
            seconds = time.thread_time() - started
        if checks.lint:
            on_phase("lint")
        lint = lint_safely(source, target, original) if checks.lint else None
    finally:
        if original is not None:
            original.close()
    return replace(compilation, entry_points=entry_points, verify_seconds=seconds, lint=lint)


def lint_safely(spirv: bytes, target: Target, original: "Original | None") -> Lint:
    started = time.thread_time()
    try:
        return lint_module(spirv, target, simulate=original is not None, original=original)
    except Exception as error:  # Our failure to lint a shader must not cost the user its compile.
        message = str(error) if isinstance(error, Error) else f"internal error in lint: {error!r}"
    return Lint(error=message, seconds=time.thread_time() - started)
