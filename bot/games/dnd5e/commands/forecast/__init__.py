"""Trying rules before playing them: the days that are played, their figures, and the card."""
