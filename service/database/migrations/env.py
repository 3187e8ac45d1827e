"""Alembic runs this, inside the transaction that it is given."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], version_table="cardtable_version")
context.run_migrations()
