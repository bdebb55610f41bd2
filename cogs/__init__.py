"""Slash commands: each reads its options and hands an action to the service."""
