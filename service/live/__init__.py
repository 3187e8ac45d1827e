"""Matches at run time: loading and committing them, the bots' turns, and those who wait for them."""
