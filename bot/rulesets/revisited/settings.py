"""House-rule settings and standing orders."""

from collections.abc import Mapping
from functools import lru_cache

from bot.engine.settings import DICE, PINGS, Setting
from bot.games.dnd5e import settings as shared
from bot.games.dnd5e.rules.editions import EDITIONS
from bot.rulesets.revisited.rules.house import House

EDITION = shared.edition_setting("2014")
MEDICINE_DC = Setting(
    "medicine_dc",
    "How hard Medicine checks are",
    {str(dc): f"A Medicine check needs {dc} or more." for dc in (10, *range(1, 31))},
)
KIT_AND_CHECK = Setting(
    "kit_and_check",
    "A kit and a check at 0 HP",
    {
        "wakes": "A kit with a passed check wakes someone at 0 HP, with 1 HP.",
        "stabilises": "A kit with a passed check only makes them stable.",
    },
)
HALF = Setting(
    "half",
    "Taking half in a long rest",
    {
        "dice": "Taking half gives half of each Hit Die spent, with no roll.",
        "max-hp": "Taking half gives half of max HP, once, and spends no dice.",
    },
)
LONG_REST_COUNTS = Setting(
    "long_rest_counts",
    "The day's three rests",
    {
        "yes": "The long rest is one of the day's three rests.",
        "no": "The long rest comes on top of three short rests.",
    },
)
EXHAUSTION_CLOCK = Setting(
    "exhaustion_clock",
    "Going without rest",
    {"on": "Going without rest brings exhaustion.", "off": "Going without rest costs nothing."},
)
SLEEP_DEBT = Setting(
    "sleep_debt",
    "Three days with no long rest",
    {
        "restart": "After 72 hours with no long rest, a short rest buys 72 more.",
        "resume": "After 72 hours with no long rest, a short rest buys one more.",
    },
)
SETTINGS = (
    EDITION,
    MEDICINE_DC,
    KIT_AND_CHECK,
    HALF,
    LONG_REST_COUNTS,
    EXHAUSTION_CLOCK,
    SLEEP_DEBT,
    DICE,
    PINGS,
)

SPEND = Setting("dice", "Hit Dice", {**shared.SPEND.values, "suggested": "follow the suggestion"})
TREAT = Setting(
    "treat",
    "Treating others",
    {
        "asked": "only by a button or a plan",
        "checks": "with checks",
        "kits": "with checks and kits",
        "suggested": "follow the suggestion",
        "none": "not at all, even in a plan",
    },
)


def house_rules(settings: Mapping[str, str]) -> House:
    return _house(tuple(settings.items()))


@lru_cache(maxsize=64)  # asked for each character, each time a rest card is drawn
def _house(items: tuple[tuple[str, str], ...]) -> House:
    chosen = dict(items)
    return House(
        edition=EDITIONS[EDITION.value_in(chosen)],
        dc=int(MEDICINE_DC.value_in(chosen)),
        kit_and_check_wakes=KIT_AND_CHECK.value_in(chosen) == "wakes",
        half_of_max_hp=HALF.value_in(chosen) == "max-hp",
        long_rest_counts=LONG_REST_COUNTS.value_in(chosen) == "yes",
        exhaustion_clock=EXHAUSTION_CLOCK.value_in(chosen) == "on",
        debt_restarts=SLEEP_DEBT.value_in(chosen) == "restart",
    )
