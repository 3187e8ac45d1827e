"""The contract's errors and limits, and its mapping to the engine's types. Servers and clients share it."""
