"""Folding and lowering of subgroup operations."""
