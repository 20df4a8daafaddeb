"""`wavemill tune`: the search for one shader, the runs that do it for all, and the file of choices."""
