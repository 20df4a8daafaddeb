"""Shrinks a module while it stays valid and keeps a behaviour."""
