"""Rolls, real dice and exact probability."""
