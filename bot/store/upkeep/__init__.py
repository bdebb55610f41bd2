"""The database as a file: opening, upgrading, backing up and restoring it."""
