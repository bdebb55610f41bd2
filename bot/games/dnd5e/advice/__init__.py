"""Exact chances, built from the functions that play the rules."""
