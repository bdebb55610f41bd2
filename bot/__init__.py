"""Respite: a Discord bot for healing, rest and death rules."""
