"""A fifth-edition rest's dialogue, from its request to its end."""
