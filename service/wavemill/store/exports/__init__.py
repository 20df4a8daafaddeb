"""A run as a file, which takes a baseline from one store to another."""
