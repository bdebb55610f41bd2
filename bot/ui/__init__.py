"""Turning the service's replies into Discord's embeds, views and modals, and delivering them."""
