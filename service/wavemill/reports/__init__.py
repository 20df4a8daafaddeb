"""Runs and comparisons as text, Markdown, HTML, JUnit and CSV. What users wrote stays text in all of them."""
