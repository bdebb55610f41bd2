"""Making, correcting and showing a sheet."""
