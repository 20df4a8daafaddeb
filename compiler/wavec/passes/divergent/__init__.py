"""Passes that go by divergence and by a target's costs."""
