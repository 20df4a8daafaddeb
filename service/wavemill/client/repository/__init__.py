"""What git and the CI host say about the commit that is being submitted."""
