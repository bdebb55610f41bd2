"""Kits and checks in a rest, by hand, by a plan or by standing orders."""
