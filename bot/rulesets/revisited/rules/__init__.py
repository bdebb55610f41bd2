"""R1 to R19: numbers in, results out. Each rule opens the docstring of its function."""
