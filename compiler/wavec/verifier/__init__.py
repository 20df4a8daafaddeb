"""Checks a compile by running the module before and after it on the same made-up inputs."""
