"""The match service, its stores and its commands."""
