"""The parts of `thread-reallocation`."""
