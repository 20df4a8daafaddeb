"""The server: the HTTP API and the dashboard."""
