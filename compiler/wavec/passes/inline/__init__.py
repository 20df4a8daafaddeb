"""Inlining, and the rewrites that a callee needs first."""
