"""What a driver's child is asked. Its last two arguments are the driver's library and a GPU's name."""

from dataclasses import dataclass, field

from wavemill.model.gpu_figures import ShaderFigures
from wavemill.model.requests import Value


@dataclass(kw_only=True)
class Drive:
    """The payload is the modules, of these `sizes`, and then the description of a pipeline, if there is one.

    Without a pipeline there is one module, and each of its entry points gets a pipeline made up around it.
    With no module at all it only asks whether the driver works. The reply is `Driven`.
    """

    sizes: list[int]
    constants: dict[str, Value] = field(default_factory=dict)
    """By name or id. A module may lack any of them."""
    listings: bool = False


@dataclass(kw_only=True)
class Driven:
    """With `listings`, the payload is UTF-8 text: the driver's own forms of each shader, down to machine code."""

    shaders: list[ShaderFigures]
    higher_is_better: list[str]
    seconds: float
    """CPU time inside the driver."""
    kept_bytes: int = 0
    """The part of the child's resident size that earlier requests left."""
