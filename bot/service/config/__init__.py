"""/config: an admin's channels, campaigns and GMs."""
