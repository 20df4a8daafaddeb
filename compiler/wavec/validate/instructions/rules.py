"""Every topic's rules in one table."""

from typing import Final

from wavec.validate.context import Rule

RULES: Final[dict[int, Rule]] = {}
