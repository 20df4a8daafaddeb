"""Two builds of a tool side by side: their counts of instructions, and their times in pairs."""
