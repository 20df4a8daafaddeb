"""What a GPU's compiler, or the model of one, made of a shader."""

from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class ShaderFigures:
    """One entry point, as a driver reports it. `module` is its module's place in the pipeline."""

    module: int
    stage: str
    name: str
    values: dict[str, int | float] = field(default_factory=dict)
    error: str | None = None
    unknown_instructions: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class GpuFigures:
    """An entry point's statistics on one GPU. With an `error` there are no `values`.

    The names in `values` are open, and are those of `stats` for the same things. Lower is better, except for those in
    `higher_is_better`. Only figures of one `gpu`, `provider` and `version` can be compared. `pipeline` names the
    captured pipeline that they were measured in. `seconds` and `peak_bytes` are what the driver took for the whole
    pipeline. The model's figures are guesses, and do not gate, if it met `unknown_instructions`.
    """

    gpu: str
    provider: str
    version: str
    values: dict[str, int | float]
    higher_is_better: list[str]
    error: str | None = None
    pipeline: str | None = None
    seconds: float | None = None
    peak_bytes: int | None = None
    unknown_instructions: list[str] = field(default_factory=list)
