"""A run's way from its request to its results: admission, the cache, chunks and leases."""
