"""What the charts need of each run."""
