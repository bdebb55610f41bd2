"""Fifth edition: one game, of which `5e` and Healing Revisited are presets."""
