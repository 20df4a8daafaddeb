"""The compiler's side of its boundary with the service: what that may import, and how a child process answers it."""
