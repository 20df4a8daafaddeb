"""Comparing two runs: choosing them, the verdict, and accepting regressions."""
