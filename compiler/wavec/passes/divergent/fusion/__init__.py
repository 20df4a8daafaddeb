"""The parts of `branch-fusion` and `branch-distribution`."""
