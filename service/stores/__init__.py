"""Where matches in play are kept: in a local file, or in Redis."""
