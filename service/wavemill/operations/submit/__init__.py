"""Turning a request into a run, its jobs and the chunks that workers claim."""
