"""The calls of PlayerService."""
