"""What the bots know about Tabinet."""
