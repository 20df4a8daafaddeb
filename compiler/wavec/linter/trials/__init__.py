"""Runs the control flow of a few invocations on made-up inputs, to show that a suspect barrier really parts them."""
