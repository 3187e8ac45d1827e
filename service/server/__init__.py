"""Running the service: its settings, its ports and its processes."""
