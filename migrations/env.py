"""Alembic's entry point. The caller supplies the connection, inside a transaction that holds the migration lock."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], transactional_ddl=True)
context.run_migrations()
