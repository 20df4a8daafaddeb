"""The parts of `branch-splitting`."""
