"""The dialogue of each command: check authority, ask what is missing, call a rule."""
