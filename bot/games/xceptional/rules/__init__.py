"""X1 to X16: the rules as pure functions. Each rule opens the docstring of its function."""
