"""Duplicate matches between two bots, and what they show. `cardtable arena` is its public face."""
