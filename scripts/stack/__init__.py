"""The service on this machine without Docker: `make stack`."""
