"""The rests as written: numbers in, results out."""
