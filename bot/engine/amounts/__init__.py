"""Parsing typed amounts. One needs confirming unless every word and sign in it is known."""
