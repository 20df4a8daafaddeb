"""Reading a run back: its jobs, a page at a time, and its totals."""
