"""What follows from a commit, in other partitions and outside. Every step is safe to repeat, on any instance."""
