"""Run shaders that have the interface of tests/shaders/common.glsl, and compare them before and after passes."""

import os
import random
import struct
from array import array
from collections.abc import Sequence
from pathlib import Path

from support import lavapipe, tools
from support.checked import optimize_checked
from wavec.passes.registry import PASS_NAMES

SHADER_FOLDER = Path(__file__).parents[1] / "shaders"
INPUTS, OUTPUTS, SCRATCH, TABLE = (0, 0), (0, 1), (0, 2), (1, 0)
INVOCATIONS = 64
WORDS_EACH = 16
GROUPS = (2, 1, 1)
PUSH_CONSTANTS = struct.pack("<II", 5, 0x9E3779B9)
SPEC_CONSTANTS = {0: 3, 1: True, 2: -7, 3: 4.0}
# Freezing would take the defaults in place of those values, and a real module's defaults may not even be valid.
SAFE_PASSES = tuple(name for name in PASS_NAMES if name != "freeze-spec-const")

_EDGES = (0, 1, 2, 0x7FFFFFFF, 0x80000000, 0x80000001, 0xFFFFFFFE, 0xFFFFFFFF)


def initial_buffers() -> dict[lavapipe.Binding, bytes]:
    """Fixed inputs, a tenth of which are edge values."""
    rng = random.Random(0)
    words = [rng.choice(_EDGES) if rng.random() < 0.1 else rng.getrandbits(32) for _ in range(INVOCATIONS * WORDS_EACH)]
    inputs = array("I", words).tobytes()
    return {INPUTS: inputs, OUTPUTS: bytes(len(inputs)), SCRATCH: bytes(len(inputs)), TABLE: rng.randbytes(128)}


def run(spirv: bytes, *, subgroup_size: int = 8) -> dict[lavapipe.Binding, bytes]:
    """The buffers after one dispatch on lavapipe."""
    return lavapipe.run(
        spirv,
        initial_buffers(),
        groups=GROUPS,
        push_constants=PUSH_CONSTANTS,
        spec_constants={
            spec_id: struct.pack("<f" if isinstance(value, float) else "<i", value)
            for spec_id, value in SPEC_CONSTANTS.items()
        },
        uniform=[TABLE],
        addresses=[INPUTS, SCRATCH],
        subgroup_size=subgroup_size,
    )


def distinct_results(buffers: dict[lavapipe.Binding, bytes]) -> int:
    """How many different outputs the invocations wrote."""
    size = 4 * WORDS_EACH
    return len({buffers[OUTPUTS][start : start + size] for start in range(0, INVOCATIONS * size, size)})


def some_passes(seed: int | str) -> Sequence[str]:
    """Each run costs a compile by the driver, so a shader gets a few of the passes, or all with WAVEMILL_FULL=1."""
    return SAFE_PASSES if os.environ.get("WAVEMILL_FULL") else random.Random(seed).sample(SAFE_PASSES, 2)


class Baseline:
    """A module with the buffers it gives unoptimised."""

    def __init__(self, spirv: bytes, env: str) -> None:
        tools.assert_valid(spirv, env)
        self.spirv = spirv
        self.env = env
        self.buffers = run(spirv)
        self._known_good: set[bytes] = set()

    def check(self, passes: Sequence[str] | None = None) -> bytes:
        """Run the passes, or -O, and return the module once it has proved valid and given the same buffers."""
        optimized = optimize_checked(self.spirv, self.env, passes)
        if optimized not in self._known_good:
            self.assert_equivalent(optimized, "-O" if passes is None else f"--passes {','.join(passes)}")
            self._known_good.add(optimized)
        return optimized

    def assert_equivalent(self, spirv: bytes, label: str) -> None:
        message = tools.validate(spirv, self.env)
        assert message is None, f"invalid after {label}: {message}"
        for binding, after in run(spirv).items():
            pairs = zip(array("I", self.buffers[binding]), array("I", after), strict=True)
            for index, (expected, found) in enumerate(pairs):
                assert expected == found, (
                    f"after {label}, word {index % WORDS_EACH} of invocation {index // WORDS_EACH} "
                    f"in buffer {binding} is {found:#x}, not {expected:#x}"
                )
