"""House-rule settings and standing orders."""

from bot.engine.settings import DICE, PINGS, Setting
from bot.games.dnd5e.settings import edition_setting

EDITION = edition_setting("2024")
REST_LENGTH = Setting(
    "rest_length",
    "How long rests take",
    {
        "normal": "A short rest takes an hour, and a long rest 8 hours.",
        "gritty": "A short rest takes 8 hours, and a long rest 7 days.",
        "epic": "A short rest takes 5 minutes, and a long rest an hour.",
    },
)
LONG_REST_HEALS = Setting(
    "long_rest_heals",
    "What a long rest heals",
    {
        "all": "A long rest restores all HP.",
        "dice": "A long rest restores no HP by itself: Hit Dice come back, and may then be spent.",
    },
)
KIT_DEPENDENCY = Setting(
    "kit_dependency",
    "Whether Hit Dice need a kit",
    {
        "off": "Hit Dice can be spent with no healer's kit.",
        "on": "Nobody spends Hit Dice in a rest until a kit use has been spent on them.",
    },
)
SETTINGS = (EDITION, REST_LENGTH, LONG_REST_HEALS, KIT_DEPENDENCY, DICE, PINGS)

KITS = Setting(
    "treat",
    "If Hit Dice need a kit",
    {"asked": "use mine only by a button", "kits": "use mine on whoever will spend dice"},
)
