"""SQLite: the transaction, the schema, the journal and backups."""
