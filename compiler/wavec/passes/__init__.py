"""Transformations of a module, and the runner that applies them."""
