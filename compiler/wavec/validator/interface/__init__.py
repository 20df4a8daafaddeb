"""Rules about how a module meets its pipeline: decorations, layout, entry points, modes and built-ins."""
