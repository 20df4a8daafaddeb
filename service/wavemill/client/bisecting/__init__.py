"""What `wavemill bisect` gives its search: the runs of a repository's commits."""
