"""One module's way through the compiler, for each thing that can be asked of it."""
