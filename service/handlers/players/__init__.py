"""The calls of PlayerService and AdminService."""
