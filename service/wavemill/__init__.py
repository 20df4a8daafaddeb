"""The Wavemill service. Its public surface is the `wavemill` command and the HTTP API; these modules are private."""
