"""The campaign export file. docs/export-format.md describes it."""
