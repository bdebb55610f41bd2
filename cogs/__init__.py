"""Slash commands: each reads its options and hands an action to the service.

They are plain functions, since discord.py's `Cog` comes with a megabyte of code for text commands.
"""
