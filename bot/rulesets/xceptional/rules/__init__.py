"""X1 to X16: numbers in, results out."""
