"""A rest in any ruleset: asked for, played on one card, and finished."""
