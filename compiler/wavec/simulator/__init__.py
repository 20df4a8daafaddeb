"""Runs a wave program, or SPIR-V as it is written, on one engine."""
