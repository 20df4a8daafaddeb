"""Dead-code elimination for the components of vectors and the members of aggregates."""

from wavec.passes.vector_dce.eliminator import eliminate_dead_components

__all__ = ["eliminate_dead_components"]
