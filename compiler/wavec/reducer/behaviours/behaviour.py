"""What the search asks about a candidate."""

from typing import Protocol

from wavec.errors import Error


class AbsentError(Error):
    """The input does not show the behaviour."""


class Behaviour(Protocol):
    """It is made from the input, or raises `AbsentError`. Every module that it is asked about is valid."""

    is_dear_to_confirm: bool
    trusted_passes: list[str]
    """Those that are not the suspect, and whose output the search may therefore try as one more candidate."""

    @property
    def description(self) -> str:
        """Of the behaviour, as the latest module to be confirmed shows it."""

    def suspects(self, spirv: bytes) -> bool:
        """A quick guess, which changes nothing."""

    def confirms(self, spirv: bytes) -> bool:
        """The last word on a module that is suspected. If it is yes, the search goes on from there."""
