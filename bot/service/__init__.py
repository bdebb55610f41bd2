"""Authorise, load, apply, commit. Knows nothing of Discord."""
