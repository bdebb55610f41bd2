"""The presets' and the ready-made rules' own files."""

from functools import cache
from importlib import resources

from bot.games.dnd5e.house_rules import reading
from bot.games.dnd5e.house_rules.layer import Layer

_FOLDER = resources.files(__package__)

# Each is the file ready_made/NAME.toml. What it does is in a few words, and then in full.
READY_MADE = {
    "exhaustion-at-0": (
        "Exhaustion on falling to 0 HP",
        "Falling to 0 HP adds a level of exhaustion.",
    ),
    "safe-havens": (
        "Long rests only in safe havens",
        "A night in the wilds is a camp, worth only a short rest. A long rest is the GM's to give.",
    ),
    "lingering-injuries": (
        "Lingering injuries",
        "Falling to 0 HP leaves an injury, unless a DC 15 Constitution save passes.",
    ),
    "two-short-rests": ("Two short rests a day", "Only two short rests a day restore anything."),
    "exhaustion-on-failed-save": (
        "Exhaustion on a failed death save",
        "Each failed death save adds a level of exhaustion.",
    ),
    "exhaustion-on-waking": (
        "Exhaustion on coming round",
        "Coming round adds a level of exhaustion.",
    ),
    "half-healing": ("A long rest heals half", "A long rest heals half of max HP."),
    "breathers": (
        "Five-minute breathers",
        "A breather takes 5 minutes, and allows one Hit Die. It counts as no rest.",
    ),
    "rations": (
        "A long rest eats rations",
        "A long rest eats a ration. With none it lifts no exhaustion, and adds a level.",
    ),
    "sleeping-in-armour": (
        "Sleeping in armour",
        "The GM can give a rest in armour: a quarter of spent dice back, and no exhaustion lifted.",
    ),
    "sleepless-nights": (
        "Sleepless nights",
        "Each dawn with no long rest for 24 hours means a Constitution save, or exhaustion.",
    ),
}


@cache
def _load(path: str) -> Layer:
    file = _FOLDER.joinpath(path)
    return reading.read_whole(file.read_text("utf-8")) if file.is_file() else Layer()


def preset(key: str) -> Layer:
    return _load(f"presets/{key}.toml")


def ready_made(name: str, preset: str) -> list[Layer]:
    """Return its file, and then whatever it does differently in this preset."""
    return [_load(f"ready_made/{name}.toml"), _load(f"ready_made/{preset}/{name}.toml")]
