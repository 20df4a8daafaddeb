"""The static rules of the lint. `wavec.linting` runs them."""
