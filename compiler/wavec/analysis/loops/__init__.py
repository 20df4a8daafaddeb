"""Loops: their shape, counters, trip counts and dependences."""
