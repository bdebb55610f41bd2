"""House-rule settings and standing orders."""

from collections.abc import Mapping
from functools import lru_cache

from msgspec import Struct

from bot.engine.settings import Setting

EDITION = Setting(
    "edition",
    "Exhaustion, and the least a die heals",
    {"2014": "disadvantage and halved HP; 0", "2024": "−2 a level; 1"},
)
MEDICINE_DC = Setting(
    "medicine_dc", "Every Medicine check", {str(dc): f"DC {dc}" for dc in (10, *range(1, 31))}
)
KIT_AND_CHECK = Setting(
    "kit_and_check",
    "A kit with a passed check at 0 HP",
    {"wakes": "gives 1 HP", "stabilises": "only stabilises"},
)
HALF = Setting(
    "half",
    "Taking half in a long rest",
    {"dice": "half of each die spent", "max-hp": "half max HP, spending no dice"},
)
LONG_REST_COUNTS = Setting(
    "long_rest_counts",
    "The long rest",
    {"yes": "is one of the day's three rests", "no": "comes on top of three short rests"},
)
EXHAUSTION_CLOCK = Setting(
    "exhaustion_clock", "Going without rest", {"on": "brings exhaustion", "off": "costs nothing"}
)
SLEEP_DEBT = Setting(
    "sleep_debt",
    "A short rest after 72 hours with no long one",
    {"restart": "buys 72 more hours", "resume": "buys one more hour"},
)
SETTINGS = (
    EDITION,
    MEDICINE_DC,
    KIT_AND_CHECK,
    HALF,
    LONG_REST_COUNTS,
    EXHAUSTION_CLOCK,
    SLEEP_DEBT,
)

SPEND = Setting(
    "dice",
    "Hit Dice",
    {"save": "save them", "spend": "spend until full", "suggested": "follow the suggestion"},
)
TREAT = Setting(
    "treat",
    "Treating others",
    {
        "none": "not at all",
        "checks": "with checks",
        "kits": "with checks and kits",
        "suggested": "follow the suggestion",
    },
)


class House(Struct, frozen=True):
    rules_2024: bool
    dc: int
    kit_and_check_wakes: bool
    half_of_max_hp: bool
    long_rest_counts: bool
    exhaustion_clock: bool
    debt_restarts: bool

    @property
    def least_healed(self) -> int:
        return 1 if self.rules_2024 else 0


def house_rules(settings: Mapping[str, str]) -> House:
    return _house(tuple(settings.items()))


@lru_cache(maxsize=256)
def _house(items: tuple[tuple[str, str], ...]) -> House:
    chosen = dict(items)
    return House(
        rules_2024=EDITION.value_in(chosen) == "2024",
        dc=int(MEDICINE_DC.value_in(chosen)),
        kit_and_check_wakes=KIT_AND_CHECK.value_in(chosen) == "wakes",
        half_of_max_hp=HALF.value_in(chosen) == "max-hp",
        long_rest_counts=LONG_REST_COUNTS.value_in(chosen) == "yes",
        exhaustion_clock=EXHAUSTION_CLOCK.value_in(chosen) == "on",
        debt_restarts=SLEEP_DEBT.value_in(chosen) == "restart",
    )
