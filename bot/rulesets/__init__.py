"""One folder for each ruleset. None imports another."""
