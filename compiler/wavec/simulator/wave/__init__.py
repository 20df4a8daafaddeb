"""Translates an allocated wave program for the engine, instruction by instruction."""
