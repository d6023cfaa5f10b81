"""Alembic's entry point. `migrate.migrations` hands it the connection."""

from alembic import context

from engagecut.store.database import schema

context.configure(
    connection=context.config.attributes["connection"], target_metadata=schema(), render_as_batch=True
)
with context.begin_transaction():
    context.run_migrations()
