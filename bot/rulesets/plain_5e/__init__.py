"""Fifth edition as written, in the 2014 and 2024 rules."""
