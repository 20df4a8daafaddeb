"""The names that `--gpu` takes: `navi21`, `navi31/wave32`, `model:gfx9` and `device:nvidia`."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from wavec.serve.interface import TARGETS, did_you_mean
from wavemill.model.errors import RequestError, TooLargeError

RADV = "radv"
MODEL = "model"
DEVICE = "device"
DEFAULT_GPU = "navi21"
MAX_GPUS = 16
MODEL_HIGHER_IS_BETTER = ("occupancy",)
KNOWN_CHIPS = ("hawaii", "polaris10", "vega10", "navi10", "navi21", "vangogh", "navi31", "navi33", "gfx1150", "gfx1200")
"""One or two of each generation, to try on the RADV that is installed. It takes the names of others too."""

_NAME = re.compile(r"(?:(model|device):)?([a-z0-9][a-z0-9_.-]{0,63})(?:/wave(32|64))?")
_FORMS = "write it as navi21, navi31/wave32, model:gfx9 or device:nvidia; `wavemill gpus` lists them"


class Gpu(NamedTuple):
    kind: str
    """`radv` for a chip that RADV compiles for without having it, `model`, or `device` for this machine's own."""
    chip: str
    """For the model a target, or nothing for each job's own. For a device, the name of its driver."""
    wave_size: int | None = None
    """None leaves it to the driver."""

    @property
    def name(self) -> str:
        if self.kind == MODEL and not self.chip:
            return MODEL
        prefix = "" if self.kind == RADV else f"{self.kind}:"
        return f"{prefix}{self.chip}/wave{self.wave_size}" if self.wave_size else f"{prefix}{self.chip}"

    @property
    def provider(self) -> str:
        return self.chip if self.kind == DEVICE else self.kind


def parse_gpu(spelling: str) -> Gpu:
    name = spelling.strip().lower()
    if name == MODEL:
        return Gpu(MODEL, "")
    if not (match := _NAME.fullmatch(name)) or (match[1] == MODEL and match[3]):
        raise RequestError(f"unknown GPU {spelling[:80]!r}; {_FORMS}")
    if match[1] == MODEL and match[2] not in TARGETS:
        advice = did_you_mean(match[2], TARGETS) or f"; choose from {', '.join(TARGETS)}"
        raise RequestError(f"the model has no target {match[2]!r}{advice}")
    return Gpu(match[1] or RADV, match[2], int(match[3]) if match[3] else None)


def canonical_gpus(spellings: Sequence[str]) -> list[str]:
    if len(spellings) > MAX_GPUS:
        raise TooLargeError(f"{len(spellings)} GPUs are more than the limit of {MAX_GPUS}")
    names = list(dict.fromkeys(parse_gpu(spelling).name for spelling in spellings))
    if MODEL in names and len(names) > 1:
        raise RequestError("beside other GPUs, `model` needs the name of a target, as in model:gfx9")
    return names


def gpu_list(given: Sequence[str]) -> list[str]:
    """Each may be several, with commas between them."""
    return canonical_gpus([name for names in given for name in names.split(",") if name.strip()])


def missing_driver(provider: str) -> str:
    if provider == RADV:
        return "no worker has Mesa's RADV, which Debian and Ubuntu have in the package mesa-vulkan-drivers"
    return f"no worker has a Vulkan driver named {provider}; `wavemill gpus` lists those that are installed"
