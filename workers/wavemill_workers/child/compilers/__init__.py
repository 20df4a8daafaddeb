"""Compilers other than wavec."""
