"""The Redis store: standalone, Sentinel or Cluster. docs/storage.md has the key layout."""
