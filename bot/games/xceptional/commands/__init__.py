"""Who may, what to ask, and which rule."""
