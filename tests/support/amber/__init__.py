"""Runs the scripts of Amber, a test framework for Vulkan shaders, on the simulator's reference."""
