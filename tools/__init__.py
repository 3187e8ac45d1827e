"""The programs that come with the service: its command, its load generator and its benchmarks."""
