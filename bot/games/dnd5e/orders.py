"""Standing orders: what a character does in a rest when their player is not around."""

from bot.engine.settings import Setting
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.state import Character5e

_SPEND = Setting("dice", "Hit Dice", {"save": "save them", "spend": "spend until full"})
_KITS = Setting(
    "treat",
    "If Hit Dice need a kit",
    {"asked": "use mine only by a button", "kits": "use mine on whoever will spend dice"},
)

# Where a rest has Healing Revisited's treatment, there is more to choose from.
WITH_CHECKS = (
    Setting("dice", "Hit Dice", {**_SPEND.values, "suggested": "follow the suggestion"}),
    Setting(
        "treat",
        "Treating others",
        {
            "free": "free checks for those who spend dice",
            "asked": "only by a button or a plan",
            "checks": "with checks",
            "kits": "with checks and kits",
            "suggested": "follow the suggestion",
            "none": "not at all, even in a plan",
        },
    ),
)


def orders_under(house: HouseRules) -> tuple[Setting, Setting]:
    return WITH_CHECKS if house.has_checks else (_SPEND, _KITS)


def dice_order(house: HouseRules, character: Character5e) -> str:
    return orders_under(house)[0].value_in(character.orders)


def treat_order(house: HouseRules, character: Character5e) -> str:
    return orders_under(house)[1].value_in(character.orders)
