"""The machines and the environments that a module is compiled for."""
