"""Loop passes."""
