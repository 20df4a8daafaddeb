"""Settings, the home folder and the log."""
