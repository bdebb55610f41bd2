"""Cards to embeds, choices to buttons and forms, and the one way to reply."""
