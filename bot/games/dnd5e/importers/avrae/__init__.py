"""Avrae: reading HP and sheets from its messages, and the lines that a player pastes back."""
