"""A fifth-edition rest: its request, its hours, its Hit Dice and its end."""
