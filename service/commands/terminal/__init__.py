"""How `cardtable play` shows a match: one module for what all games share, and one for each game."""
