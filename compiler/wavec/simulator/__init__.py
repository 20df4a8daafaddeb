"""Runs programs of the model wave machine on NumPy arrays of waves by lanes."""
