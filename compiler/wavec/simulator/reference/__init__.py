"""Translates SPIR-V for the engine as it is written: with real calls, no analysis, and no part of the back end."""
