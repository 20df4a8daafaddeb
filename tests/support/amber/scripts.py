"""Gives a script its outcome."""

from pathlib import Path

from support.amber.amber_script import AmberScript
from support.amber.data import ExpectationError, NotApplicableError
from support.amber.vk_script import VkScript
from wavec.simulator.number_types import CannotRunError

SUFFIXES = (".amber", ".vkscript")


def outcome_of(path: Path) -> tuple[str, str]:
    """Whether it passed, failed or is not applicable, and why. A script whose name says so passes by failing."""
    text = path.read_text(encoding="utf-8-sig")
    script, failure = AmberScript(text, path.parent) if path.suffix == ".amber" else VkScript(text), ""
    try:
        script.run()
    except NotApplicableError as reason:
        return "not applicable", str(reason)
    except CannotRunError as reason:
        return "failed", str(reason)
    except ExpectationError as reason:
        failure = str(reason)
    should_fail = ".expect_fail" in path.suffixes
    if failure and not should_fail:
        return "failed", failure
    if not script.has_checked:
        return "not applicable", "it expects nothing of a shader"
    return ("passed", "") if should_fail == bool(failure) else ("failed", "it should have failed")
