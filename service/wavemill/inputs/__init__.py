"""From paths and archives to shaders."""
