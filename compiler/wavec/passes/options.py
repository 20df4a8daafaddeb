"""What a step can ask of its pass. The registry says which pass takes which."""

from typing import Final, NamedTuple

ALWAYS: Final = "always"
HINTED: Final = "hinted"
PORTABLE: Final = "portable"
TUNED: Final = "tuned"


class Options(NamedTuple):
    """The defaults suit a pass that runs alone. The pipeline asks for less where a later step does the rest."""

    number: int | None = None  # The N of `name=N`.
    policy: str = ALWAYS  # Which loops are worth changing. `tuned` goes by their costs on the target.
    rounds: int = 12  # The most times that a loop pass looks at a function.
    cleanup: str = "full"  # With `light`, a loop pass expects SSA form, and leaves some folding to later steps.
    callees: str = (
        "keep"  # Before `inline` copies one, `simplify` makes its variables values, and `select` its ifs too.
    )
    functions: str = "remove"  # Whether `adce` removes uncalled functions.
    search: str = "full"  # With `quick`, `vector-dce` looks only for dead components, and only where they are likely.
    copies: str = "all"  # With `dynamic`, `copy-prop-arrays` leaves what `sroa` and `ssa` can keep in registers.
    debug: str = "values"  # With `keep`, `local-single-store` leaves the descriptions of variables to `ssa`.
    outputs: str = "remove"  # Whether `strip-unused` removes outputs, which the next stage may still declare.
    values: tuple[tuple[int, str], ...] = ()  # For `set-spec-defaults`: ids, with the text of their values.
    bindings: str = "remove"  # Whether `strip-unused` removes resources that have a binding.
