"""One run of a pass, and its spelling: `name`, `name=N` or `name<key=value;key=value>`.

A spelling holds no comma, so a list of them can be split at commas.
"""

from typing import Any, Final, final

from wavec.errors import UsageError
from wavec.ir.summary import count_instructions
from wavec.passes.context import PassContext
from wavec.passes.options import Options
from wavec.passes.registry import CHOICES, PASS_NAMES, PASSES, SET_DEFAULTS, TAKES_NUMBER
from wavec.text.literals import UNSIGNED_WORD
from wavec.text.tokens import TokenError

_MAX_NUMBER: Final = 1_000_000
_MAX_ROUNDS: Final = 12


@final
class Step:
    """With `after=a+b`, it is due only if one of those passes has changed the module since its own pass last ran."""

    def __init__(self, spelling: str, reports_idle: bool = False) -> None:
        """`reports_idle` adds a remark when the pass finds nothing to do."""
        self.spelling = "".join(spelling.lower().split())
        head, settings = _split(self.spelling)
        name, equals, number = head.partition("=")
        self.name = _pass_named(name)
        after = settings.pop("after", None)
        self._after = [] if after is None else [_pass_named(each) for each in after.split("+")]
        self._options = _options(name, number if equals else None, settings)
        self._reports_idle = reports_idle
        self._pass = PASSES[name]

    def is_due(self, context: PassContext) -> bool:
        if not self._after:
            return True
        last_run = context.last_run.get(self.name, 0)
        return any(context.last_change.get(name, 0) > last_run for name in self._after)

    def run(self, context: PassContext) -> bool:
        context.clock += 1
        context.last_run[self.name] = context.clock
        context.pass_name = self.name
        changed = self._run_pass(context)
        if changed:
            context.last_change[self.name] = context.clock
            context.module.changed = True
            context.code_changed()
        return changed

    def _run_pass(self, context: PassContext) -> bool:
        """Remarks on behalf of a pass that says nothing itself."""
        log = context.remarks
        if log is None:
            return self._pass(context, self._options)
        offered, before = log.offered, count_instructions(context.module)
        changed = self._pass(context, self._options)
        if log.offered == offered and changed:
            context.did(None, f"took the module from {before} to {count_instructions(context.module)} instructions")
        elif log.offered == offered and self._reports_idle:
            context.declined(None, "found nothing to do")
        return changed


def _split(spelling: str) -> tuple[str, dict[str, str]]:
    """What stands before the brackets, and the settings inside them."""
    head, bracket, rest = spelling.partition("<")
    if bracket and not rest.endswith(">"):
        raise UsageError(f"the options in {spelling!r} must end with '>', and have ';' between them, not ','")
    settings: dict[str, str] = {}
    for setting in rest[:-1].split(";"):
        key, _, value = setting.partition("=")
        if key in settings:
            raise UsageError(f"{spelling!r} gives the option {key} twice")
        if setting:
            settings[key] = value
    return head, settings


def _pass_named(name: str) -> str:
    if name not in PASSES:
        raise UsageError(f"unknown pass {name!r}; choose from {', '.join(PASS_NAMES)}")
    return name


def _options(name: str, number: str | None, settings: dict[str, str]) -> Options:
    fields: dict[str, Any] = {}
    if number is not None:
        if name not in TAKES_NUMBER:
            raise UsageError(f"the pass {name} takes no option of the form =N")
        if "policy" in settings:
            raise UsageError(f"give {name} either =N or a policy, since each decides which loops it changes")
        fields["number"] = _whole_number(f"the option of {name}", number, _MAX_NUMBER)
    if name == SET_DEFAULTS:
        return Options(values=_values_by_id(settings))
    choices = CHOICES.get(name, {})
    for key, value in settings.items():
        if key not in choices:
            raise UsageError(f"the pass {name} has no option {key!r}; it takes {', '.join([*choices, 'after'])}")
        if key == "rounds":
            fields[key] = _whole_number(f"the option rounds of {name}", value, _MAX_ROUNDS)
        elif value in choices[key]:
            fields[key] = value
        else:
            raise UsageError(f"the option {key} of {name} must be {' or '.join(choices[key])}, not {value!r}")
    return Options(**fields)


def _values_by_id(settings: dict[str, str]) -> tuple[tuple[int, str], ...]:
    values: dict[int, str] = {}
    for key, value in settings.items():
        try:
            number = UNSIGNED_WORD.parse(key)
        except TokenError as error:
            raise UsageError(f"{SET_DEFAULTS} takes the ids of specialization constants: {error}") from None
        if not value or number in values:
            raise UsageError(f"{SET_DEFAULTS} needs exactly one value for the id {number}")
        values[number] = value
    return tuple(values.items())


def _whole_number(what: str, text: str, most: int) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 10 and int(text) <= most):
        raise UsageError(f"{what} must be a whole number from 0 to {most:,}, not {text!r}")
    return int(text)
