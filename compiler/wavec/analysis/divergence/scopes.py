"""The sets of lanes across which a value can be uniform. Each holds the one before."""

from typing import Final

LANE: Final = 0  # Uniform across nothing but itself.
QUAD: Final = 1
SUBGROUP: Final = 2
WORKGROUP: Final = 3  # In a stage without workgroups, the draw or the ray launch.

SCOPES: Final = {"quad": QUAD, "subgroup": SUBGROUP, "workgroup": WORKGROUP}
