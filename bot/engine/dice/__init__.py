"""Dice: parsing expressions, rolling them, and exact probability."""
