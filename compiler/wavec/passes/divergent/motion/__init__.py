"""The parts of `code-motion`."""
