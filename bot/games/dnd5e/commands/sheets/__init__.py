"""Making and correcting a sheet."""
