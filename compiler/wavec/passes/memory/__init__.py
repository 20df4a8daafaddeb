"""Passes that turn variables, loads and stores into SSA values."""
