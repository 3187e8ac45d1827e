"""A function for each RPC, which reads the request, checks the caller, calls down and writes the reply."""
