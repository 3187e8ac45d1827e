"""The port for browsers: Connect, gRPC-Web and the web table."""
