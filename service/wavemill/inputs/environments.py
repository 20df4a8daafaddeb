"""Give each module its environment, from `--env`, `--env-for` and the layout flags."""

import fnmatch
import re
from collections.abc import Sequence

from wavemill.model.errors import RequestError
from wavemill.model.options import canonical_env, names_version


class Environments:
    def __init__(self, env: str | None, rules: Sequence[str], flags: Sequence[str]) -> None:
        """A rule is `PATTERN=ENV`. The flags go with every environment."""
        self.run_env = canonical_env(" ".join([env or "", *flags]).strip() or None)
        self.names_version = names_version(env)
        self._flags = [*flags, *(word for word in (env or "").split() if word.startswith("-"))]
        self._by_pattern: dict[str, str | None] = {}
        for rule in rules:
            pattern, _, module_env = rule.rpartition("=")
            if not pattern or not module_env.strip():
                raise RequestError(f"--env-for takes PATTERN=ENV, such as 'rays/*=vulkan1.2', not {rule!r}")
            self._by_pattern.pop(pattern, None)
            self._by_pattern[pattern] = canonical_env(" ".join([module_env, *flags]))
        self._globs = [
            (pattern, re.compile(fnmatch.translate(pattern)))
            for pattern in reversed(self._by_pattern)
            if any(wildcard in pattern for wildcard in "*?[")
        ]
        self._used: set[str] = set()

    def override_for(self, name: str) -> str | None:
        """A rule that gives the whole name wins; otherwise the last pattern that matches."""
        if name in self._by_pattern:
            pattern: str | None = name
        else:
            pattern = next((pattern for pattern, glob in self._globs if glob.match(name)), None)
        if pattern is None:
            return None
        self._used.add(pattern)
        return self._by_pattern[pattern]

    def for_file(self, name: str, own: str | None, default: str | None = None) -> str | None:
        """`own` and `default` are from `wavemill.toml`: the first comes before `--env`, and the second after it."""
        configured = own or (None if self.names_version else default)
        return self.override_for(name) or (configured and canonical_env(" ".join([configured, *self._flags])))

    def for_source(self, name: str, own: str | None, default: str | None) -> str | None:
        """The run's environment always has a version, which a source should not get unless one was named."""
        return self.for_file(name, own, default) or (None if self.names_version else " ".join(self._flags) or None)

    def unused_patterns(self) -> list[str]:
        return [pattern for pattern in self._by_pattern if pattern not in self._used]
