"""Where matches are kept: in this process, or in Redis."""
