"""What the commands draw, whatever the game."""
