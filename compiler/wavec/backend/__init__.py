"""Lowers entry points to programs for a model wave machine."""
