"""The neural networks: their inputs, their arithmetic, and the files that hold their weights."""
