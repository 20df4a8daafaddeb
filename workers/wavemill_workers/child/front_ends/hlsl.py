"""What dxc and Slang share for HLSL. Both take these flags, so that one table serves a machine with either."""

from collections.abc import Sequence
from typing import NamedTuple

from wavec import Diagnostic
from wavemill.inputs.sources.front_end import NEEDS_DXC
from wavemill.model.errors import RequestError
from wavemill_workers.child.front_ends.flags import NUMBER, Flag, Known, switches
from wavemill_workers.child.front_ends.protocol import SourceError

SIXTEEN_BITS = ("-enable-16bit-types",)
PROFILES = {
    "vert": "vs",
    "tesc": "hs",
    "tese": "ds",
    "geom": "gs",
    "frag": "ps",
    "comp": "cs",
    "mesh": "ms",
    "task": "as",
}
LIBRARY = "lib"
"""The profile of every other stage."""
LAYOUTS = ("-fvk-use-gl-layout", "-fvk-use-dx-layout", "-fvk-use-scalar-layout")
SHARED_FLAGS: Known = {
    "-T": [r"([a-z]{2,3}_)?6_[0-9]{1,2}"],
    "-HV": ["20[0-9][0-9x]"],
    "-fvk-[btsu]-shift": [NUMBER, f"{NUMBER}|all"],
    "-fvk-bind-globals": [NUMBER, NUMBER],
    **switches(f"{' '.join(LAYOUTS)} -enable-16bit-types -Zpr -Zpc -fvk-invert-y -fvk-use-dx-position-w -fspv-reflect"),
    **switches(r"-fvk-support-nonzero-base-instance -fvk-support-nonzero-base-vertex -fspv-extension=\w+ -no-warnings"),
}


class Profile(NamedTuple):
    kind: str | None
    minor: int
    """Of Shader Model 6."""

    def check(self, stage: str) -> None:
        if self.kind not in (None, LIBRARY, PROFILES.get(stage)):
            raise RequestError(
                f"front_end_flags: -T {self.kind}_6_{self.minor} is not for the stage {stage}; "
                f"-T 6_{self.minor} suits every stage"
            )


def profile_in(flags: Sequence[Flag]) -> Profile:
    """6.6 has nearly all that SPIR-V can express, and every DXC since 2021 knows it."""
    *kind, _, minor = next((flag[1] for flag in reversed(flags) if flag[0] == "-T"), "6_6").split("_")
    return Profile(kind[0] if kind else None, int(minor))


def needs_dxc(feature: str, file: str | None, line: int | None = None) -> SourceError:
    message = f"Slang cannot compile {feature} in HLSL"
    return SourceError([Diagnostic(code=NEEDS_DXC, message=message, source_file=file, source_line=line)])
