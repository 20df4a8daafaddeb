"""Whether two runs' figures can be compared: only those of one maker, of one front end's SPIR-V."""

from typing import NamedTuple

from wavemill.model.figures import Makers
from wavemill.model.gpus import RADV, parse_gpu
from wavemill.model.policy import Policy
from wavemill.model.runs import Run
from wavemill.model.toolchain_ids import front_end_of, is_native


class Basis(NamedTuple):
    """The figures that a comparison rests on."""

    gpus: list[str]
    model_matters: bool
    is_one_driver: bool
    """If not, the two builds of RADV are what is being compared."""
    spans_an_upgrade: bool
    """If so, the optimisers must be alike too."""

    @classmethod
    def of(cls, base: Run, head: Run, policy: Policy, *, spans_an_upgrade: bool) -> "Basis":
        is_one_wheel = base.toolchain == head.toolchain and head.toolchain and not is_native(head.toolchain)
        uses_model = not head.gpus or policy.gated_on_the_model()
        is_one_driver = base.driver_toolchain == head.driver_toolchain
        return cls(head.gpus, bool(uses_model and not is_one_wheel), is_one_driver, spans_an_upgrade)

    def why_unlike(self, one: Makers, other: Makers) -> str | None:
        """What keeps `one` from being compared with `other`, to follow its name in a sentence."""
        if unlike := unlike_front_ends(one, other):
            return f"had another front end ({', '.join(unlike)})"
        if self.spans_an_upgrade and self.models_differ(one, other):
            return "was compiled by an earlier release"
        for gpu in self.gpus:
            if gpu not in one.drivers:
                return f"has no figures for {gpu}"
            if one.drivers[gpu] != other.drivers[gpu] and (self.is_one_driver or parse_gpu(gpu).kind != RADV):
                return f"has figures for {gpu} from another version of {parse_gpu(gpu).provider}"
        return "has figures from another version of the model" if self.models_differ(one, other) else None

    def models_differ(self, one: Makers, other: Makers) -> bool:
        """The model's version is the build of wavec."""
        return (self.model_matters or self.spans_an_upgrade) and (one.model is None or one.model != other.model)


def unlike_front_ends(one: Makers, other: Makers) -> list[str]:
    """Those of `one`. One that only one side uses, or that is a toolchain, belongs to the change being judged."""
    pairs = {(own, other.front_ends.get(choice, own)) for choice, own in one.front_ends.items()}
    return sorted({own for own, theirs in pairs if own != theirs and not (front_end_of(own) or front_end_of(theirs))})
