"""What a reduced module must keep: a mismatch, a slow pass, or the status of a command."""
