"""Alembic's scripts. docs/storage.md says how to add one."""
