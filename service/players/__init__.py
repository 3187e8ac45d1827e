"""Players: who a token belongs to, and what is kept of each. Nothing here opens a match."""
