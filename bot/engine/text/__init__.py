"""Cards, reading what people type, and writing numbers."""
