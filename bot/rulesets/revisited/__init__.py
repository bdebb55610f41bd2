"""Healing Revisited: house rules for D&D 5e."""
