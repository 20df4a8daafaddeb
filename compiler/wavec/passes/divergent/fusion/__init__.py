"""The parts of `branch-fusion`."""
