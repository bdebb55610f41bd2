"""The names that a house rule's formula may use, besides its counters."""

NAMES = frozenset((
    "level", "prof", "con", "hp", "max_hp", "missing", "temp", "exhaustion", "failures",
    "dice", "spent", "spent_now", "hours_since_long", "damage", "hp_before",
))  # fmt: skip
