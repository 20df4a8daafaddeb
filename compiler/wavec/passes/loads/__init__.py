"""`group-loads`: start slow loads together, so that a wave waits for them once."""
