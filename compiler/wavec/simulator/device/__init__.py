"""What a device does for the instructions that no compiler takes apart. Both translations call on it."""
