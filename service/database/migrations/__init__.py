"""Alembic's scripts. docs/database.md says how to add one."""
