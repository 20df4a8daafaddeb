"""Facts about a function that are computed on request and cached until its control flow changes."""
