"""What is kept of each player: their account, ratings and history, and their place in a queue."""
