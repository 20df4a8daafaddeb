"""The database, which holds the truth: modules, runs, the queue and results. One code for Postgres and SQLite."""
