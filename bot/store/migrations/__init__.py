"""Upgrades from older formats: a folder of SQL for each, and Python for what SQL cannot do."""
