"""Erasing a person's data or a server's, for good."""
