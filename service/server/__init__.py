"""Running the service: its settings, its gRPC port, and its processes."""
