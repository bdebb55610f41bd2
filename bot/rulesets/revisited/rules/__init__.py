"""R1 to R18: numbers in, results out."""
