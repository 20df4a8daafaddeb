"""What runs in a compile child."""
