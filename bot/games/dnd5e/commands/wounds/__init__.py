"""Outside a rest: damage, dying, and every way back."""
