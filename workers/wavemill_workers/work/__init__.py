"""Claiming chunks, and one handler for each kind."""
