"""Dead-code elimination for the components of vectors and the members of aggregates."""
