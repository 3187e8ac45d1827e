"""What the bots know about Binoklis."""
