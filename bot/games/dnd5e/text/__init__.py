"""The words for what a rule returned."""
