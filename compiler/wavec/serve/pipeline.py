"""What the service may know of the passes. It is no part of `interface` because it loads them all."""

from wavec.passes.pipeline import plan
from wavec.passes.registry import PASS_NAMES

__all__ = ["PASS_NAMES", "plan"]
