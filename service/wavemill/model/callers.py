"""Who is asking, and what their token lets them do."""

import json
from dataclasses import dataclass
from typing import Literal, get_args

from wavemill.model.digests import digest_of
from wavemill.model.errors import ForbiddenError

Role = Literal["read", "submit", "admin"]
ROLES: tuple[Role, ...] = get_args(Role)
"""Each includes those before it."""


@dataclass(frozen=True, kw_only=True)
class Caller:
    role: Role
    projects: frozenset[str] | None = None
    """None is every project."""
    has_token: bool = True

    @property
    def holder(self) -> str:
        """Uploads are shared between tokens of the same projects, and no further."""
        return "" if self.projects is None else digest_of(json.dumps(sorted(self.projects)).encode())

    def may(self, role: Role) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)

    def sees(self, project: str) -> bool:
        return self.projects is None or project in self.projects

    def require(self, role: Role) -> None:
        if not self.may(role):
            raise ForbiddenError(f"this needs a token with the {role} role, and yours has the {self.role} role")

    def require_project(self, project: str | None) -> None:
        if project is not None and not self.sees(project):
            yours = ", ".join(sorted(self.projects or ()))
            raise ForbiddenError(f"your token is not for the project {project[:256]!r}, only for {yours}")


OPERATOR = Caller(role="admin", has_token=False)
"""Whoever uses the store directly, or a server that has no tokens."""
