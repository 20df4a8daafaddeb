"""What the operator allows."""

import secrets
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import SecretStr

from wavemill.errors import ForbiddenError


@dataclass(frozen=True, kw_only=True)
class Access:
    allow_toolchains: bool = False
    admin_token: SecretStr | None = None

    def require_toolchains(self) -> None:
        if not self.allow_toolchains:
            raise ForbiddenError("uploaded toolchains are off; the operator can set WAVEMILL_ALLOW_TOOLCHAINS=1")

    def require_admin(self, credentials: HTTPAuthorizationCredentials | None) -> None:
        if self.admin_token is None:
            raise ForbiddenError("this needs an admin token, and the operator has not set WAVEMILL_ADMIN_TOKEN")
        given = credentials.credentials if credentials else ""
        if not secrets.compare_digest(given.encode(), self.admin_token.get_secret_value().encode()):
            raise ForbiddenError("this needs the admin token, which the command reads from WAVEMILL_TOKEN")


async def _access(request: Request) -> Access:
    access: Access = request.app.state.access
    return access


Allowed = Annotated[Access, Depends(_access)]
Credentials = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]
