"""What the charts and the history show of many runs."""
