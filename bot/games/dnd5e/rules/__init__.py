"""The base rules: numbers in, results out. Each function names the rule that it plays."""
