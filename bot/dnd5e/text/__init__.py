"""Results to sentences."""
