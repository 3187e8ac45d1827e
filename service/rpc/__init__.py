"""What happens to a call between its transport and its handler."""
