"""Xceptional: three scores, Hits, and a night that can kill."""
