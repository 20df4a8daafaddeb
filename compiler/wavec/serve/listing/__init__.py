"""A module as the dashboard shows it: its annotated disassembly, and its difference from another."""
