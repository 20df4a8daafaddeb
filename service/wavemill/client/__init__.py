"""The client's side of a run: find the files, send them, and write the outputs."""
