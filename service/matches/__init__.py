"""The life of a match on the server, whatever the transport and the store."""
