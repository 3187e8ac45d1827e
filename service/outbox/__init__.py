"""What follows from a commit, in the database and outside. Every step is safe to repeat, on any instance."""
