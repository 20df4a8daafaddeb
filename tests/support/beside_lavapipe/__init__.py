"""Runs an entry point on the simulator's reference and on lavapipe, with inputs from the verifier's trials."""
