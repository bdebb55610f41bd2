"""The two presets, and the settings that each offers."""

from functools import cache
from typing import get_args, get_type_hints

from msgspec.structs import replace

from bot.engine.settings import AVRAE_PREFIX, DICE, FIGHTS, PINGS, Setting
from bot.engine.unattended import APPROVAL, FINISH_AFTER
from bot.games.dnd5e.house_rules import files
from bot.games.dnd5e.house_rules.value import HouseRules, Preset

AS_WRITTEN = Preset("5e", "Fifth edition", rests_as_written=True, numbers={
    "first aid": "W1",
    "long.hp": "W3",
    "long.dice_back": "W4",
    "long.exhaustion_lifted": "W5",
}, first_settings=(
    "edition", "rest_length", "long_rest_heals", "kit_dependency", "dice", "pings",
))  # fmt: skip
REVISITED = Preset("revisited", "Healing Revisited", rests_as_written=False, numbers={
    "first aid": "R1",
    "short.exhaustion_lifted": "R5",
    "long.exhaustion_lifted": "R5",
    "short.dice_back": "R11",
    "long.hp": "R16",
    "long.dice_back": "R17",
    "long.dice_back, with some spent": "R18",
}, first_settings=(
    "edition", "medicine_dc", "kit_and_check", "half", "long_rest_counts", "exhaustion_clock",
    "sleep_debt", "dice", "pings",
))  # fmt: skip
PRESETS = {preset.key: preset for preset in (AS_WRITTEN, REVISITED)}

# Each dial's type, and its setting.
DIALS: dict[str, tuple[object, Setting]] = {
    name: (get_args(hint)[0], replace(hint.__metadata__[0], name=name))
    for name, hint in get_type_hints(HouseRules, include_extras=True).items()
    if hasattr(hint, "__metadata__")
}

# A value of one of these stands for the file ready_made/NAME-VALUE.toml.
_READY_MADE = (
    Setting("rest_length", "How long rests take", {
        "normal": "A short rest takes an hour, and a long rest 8 hours.",
        "gritty": "A short rest takes 8 hours, and a long rest 7 days.",
        "epic": "A short rest takes 5 minutes, and a long rest an hour.",
    }),
    Setting("long_rest_heals", "What a long rest heals", {
        "all": "A long rest restores all HP.",
        "dice": "A long rest does not restore all HP: Hit Dice are spent in it.",
    }),
    Setting("kit_dependency", "Whether Hit Dice need a kit", {
        "off": "Hit Dice can be spent with no healer's kit.",
        "on": "Nobody spends Hit Dice in a rest until a kit use has been spent on them.",
    }),
)  # fmt: skip

WITH_FILES = ("edition", *(setting.name for setting in _READY_MADE))


@cache
def settings_of(preset: str) -> tuple[Setting, ...]:
    """Return every setting, with the preset's defaults."""
    defaults = files.preset(preset).settings
    edition, *dials = (setting for _, setting in DIALS.values())
    of_the_table = (DICE, PINGS, APPROVAL, FINISH_AFTER, FIGHTS, AVRAE_PREFIX)
    return tuple(
        setting.with_default(defaults.get(setting.name))
        for setting in (edition, *_READY_MADE, *dials, *of_the_table)
    )
