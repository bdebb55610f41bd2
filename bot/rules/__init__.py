"""The engine: pure functions from a campaign, an action and dice to an outcome."""
