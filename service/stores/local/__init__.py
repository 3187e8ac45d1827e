"""The store of a server that has no Redis: one process, and a SQLite file."""
