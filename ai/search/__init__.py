"""The searches. They know a game only through `State`, `InfoSet`, `Policy`, `Simulator` and `Features`."""
