"""Comparisons of two runs, their baselines, and accepted regressions."""
