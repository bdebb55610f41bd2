"""Why a rest restores nothing, in words."""

BARS = {
    "no HP": "it needs 1 HP at the start",
    "24 hours, end to end": "only one long rest in 24 hours does",
    "16 hours between": "16 hours must pass between two long rests",
    "three a day": "only three rests a day do",
    "one long rest a day": "only one long rest a day does",
}
