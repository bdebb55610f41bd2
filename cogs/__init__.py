"""The slash commands. Each module is an extension, whose cog turns options into actions."""
