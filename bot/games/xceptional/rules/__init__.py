"""X1 to X16: numbers in, results out. Each rule opens the docstring of its function."""
