"""Playing beside Avrae: reading its messages in, and giving the lines to paste back."""
