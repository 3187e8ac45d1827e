"""The SQL database that holds what lasts: its schema, its migrations and the connections to it."""
