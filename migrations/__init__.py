"""Alembic migrations for the store. `wavemill migrate` applies them."""
