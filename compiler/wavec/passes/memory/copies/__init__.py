"""What `copy-prop-arrays` finds out about a local copy and its source."""
