"""What the bots know of the auction games."""
