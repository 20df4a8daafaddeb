"""Group a compiler's functions into passes, by their names."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase

from wavemill.model.counts import PHASE_PREFIX, ROOT, Count

_CLASS = re.compile(r"(\w+)::(?=[^:]*$|[^:]*::\{lambda)")
_RUNS_A_PASS = re.compile(r"(\w+)::(Process|runOnFunction|runOnModule|runOnMachineFunction|runOnOperation)$")
_FREE_FUNCTION = re.compile(r"aco::([a-z_\d]+)$|((?:\w+_)?nir_\w+|\w+_pass|pass_\w+)$")
_WORD_START = re.compile(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_USUAL_NAMES = {"aggressive-dce": "adce"}
_NEARLY_ALL = 0.9
_LARGE_SHARE = 0.1


def shown_name(function: str) -> str:
    """Without the hash that keeps a template's instances apart."""
    return function.partition(" #")[0]


def inclusive(count: Count) -> Counter[str]:
    """By function, with all that it calls."""
    found = Counter({ROOT: count.total})
    for callees in count.calls.values():
        found.update(callees)
    return found


class PassRules:
    """A class is a pass if its name ends in `Pass` or it has a method such as `Process`, and all its methods belong to
    it, destructors included. So are the functions of NIR and ACO, and any whose name starts or ends with `pass`."""

    def __init__(self, patterns: Mapping[str, Sequence[str]], counts: Iterable[Count]) -> None:
        """The user's `patterns` come before those rules."""
        functions = {callee for count in counts for callees in count.calls.values() for callee in callees}
        self._patterns = patterns
        self._classes = {match[1] for function in functions if (match := _RUNS_A_PASS.search(shown_name(function)))}
        self._passes = {function: name for function in functions if (name := self._by_rule(shown_name(function)))}

    def pass_of(self, function: str) -> str | None:
        return self._passes.get(function)

    def passes(self, count: Count) -> dict[str, int]:
        """A pass has all that is executed from where the compiler calls it, whichever other functions it uses."""
        if count.phases:
            return count.phases
        found: Counter[str] = Counter()
        for function, executed in self.entries(count).items():
            found[self._passes[function]] += executed
        return found

    def entries(self, count: Count) -> Counter[str]:
        """The passes' functions that are called from outside any pass, with what those calls execute."""
        totals = inclusive(count)
        from_outside: Counter[str] = Counter()
        outside, waiting = {ROOT}, [ROOT]
        while waiting:
            for callee, executed in count.calls.get(waiting.pop(), {}).items():
                from_outside[callee] += executed
                # A helper that passes use too would lead back into them, and they would be counted twice.
                is_outside = from_outside[callee] >= min(totals[callee] * _NEARLY_ALL, count.total * _LARGE_SHARE)
                if is_outside and callee not in outside and callee not in self._passes:
                    outside.add(callee)
                    waiting.append(callee)
        return Counter({function: executed for function, executed in from_outside.items() if function in self._passes})

    def _by_rule(self, function: str) -> str | None:
        if function.startswith(PHASE_PREFIX):
            return function.removeprefix(PHASE_PREFIX)
        for name, patterns in self._patterns.items():
            if any(fnmatchcase(function, each) or fnmatchcase(function, f"*::{each}") for each in patterns):
                return name
        if free := _FREE_FUNCTION.match(function):
            return free[1] or free[2]
        owner = match[1] if (match := _CLASS.search(function)) else ""
        if owner != "Pass" and (owner.endswith("Pass") or owner in self._classes):
            name = _WORD_START.sub("-", owner.removesuffix("Pass")).lower()
            return _USUAL_NAMES.get(name, name)
        return None
