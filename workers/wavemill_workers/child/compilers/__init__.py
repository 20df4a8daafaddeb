"""Optimisers other than wavec."""
