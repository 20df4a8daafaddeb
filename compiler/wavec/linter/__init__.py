"""The lint's rules, whose table is in `rules`. `wavec.driver.lint` runs them."""
