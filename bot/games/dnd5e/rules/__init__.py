"""The rules: numbers in, results out. A docstring names the rule that its function plays."""
