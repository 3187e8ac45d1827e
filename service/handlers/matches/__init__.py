"""The calls of MatchService."""
