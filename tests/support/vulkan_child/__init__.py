"""The child process of `support.lavapipe`. Any error ends it, so nothing is cleaned up on that path."""
