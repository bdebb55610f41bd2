"""Characters from other products: one small reader for each format."""
