"""Workers. The public surface is the `wavemill-worker` command; these modules are private."""
