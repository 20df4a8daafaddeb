"""The static rules of the lint. `wavec.driver.lint` runs them."""
