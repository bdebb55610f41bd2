"""Foundry VTT's dnd5e actor export. Active effects are stored, but not applied."""
