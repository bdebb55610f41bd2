"""How the next Hit Die of a rest may be spent."""

from msgspec import Struct

from bot.games.dnd5e.house_rules.kinds import RestKind
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules.hit_dice import RollMode
from bot.games.dnd5e.rules.rest import Progress

# What a kind's `die` makes of each way that treatment may earn.
_BY_DIE: dict[str, dict[RollMode, RollMode]] = {
    "rolled": {},
    "advantage": {RollMode.PLAIN: RollMode.ADVANTAGE, RollMode.DISADVANTAGE: RollMode.PLAIN},
    "average": {RollMode.PLAIN: RollMode.AVERAGE, RollMode.HALF: RollMode.AVERAGE},
    "max": dict.fromkeys(RollMode, RollMode.MAXIMUM),
}


class DieOffer(Struct, frozen=True):
    """The ways in which the next Hit Die may be spent, and the number of the rule behind them."""

    ways: tuple[RollMode, ...] = ()
    rule: str = ""


def first_die(progress: Progress) -> RollMode | None:
    """R8: return how to roll the Hit Die that a short rest's treatment has earned, if any."""
    if not progress.kit or progress.check is None:
        return RollMode.PLAIN if progress.kit or progress.check else None
    if progress.own_check:
        return RollMode.PLAIN if progress.check else RollMode.DISADVANTAGE
    return RollMode.ADVANTAGE if progress.check else RollMode.PLAIN


def _short_rest_offer(progress: Progress) -> DieOffer:
    """R8 gives the first die. By R10, one that shows its maximum earns another, a plain roll."""
    if progress.spent:
        return DieOffer((RollMode.PLAIN,) if progress.rolled_maximum else (), "R10")
    way = first_die(progress)
    return DieOffer((way,) if way else (), "R8")


def _long_rest_offer(progress: Progress, house: HouseRules) -> DieOffer:
    """R12 to R14. R15: a failed check takes nothing away, so R12 remains, or R13 after a kit."""
    if progress.took_half_hp:
        return DieOffer()
    # R14: with a kit and a passed check, each die gives its maximum.
    if progress.kit and progress.check:
        return DieOffer((RollMode.MAXIMUM,), "R14")
    # R13: either one gives advantage, or half. Half of max HP spends no die, so is not a way.
    if progress.kit or progress.check:
        half = (RollMode.HALF,) if house.half == "dice" else ()
        return DieOffer((RollMode.ADVANTAGE, *half), "R13")
    # R12: anyone stable may roll any number of their Hit Dice.
    return DieOffer((RollMode.PLAIN,), "R12")


def next_die_offer(kind: RestKind, progress: Progress, house: HouseRules) -> DieOffer:
    """Return how the next Hit Die may be spent, given the kind of rest and treatment so far."""
    if kind.needs_kit and not progress.kit:
        return DieOffer()
    if not kind.has_checks:
        earned = DieOffer((RollMode.PLAIN,), "W2")
    else:
        earned = _long_rest_offer(progress, house) if kind.is_long else _short_rest_offer(progress)
    changed = _BY_DIE[kind.die]
    return DieOffer(tuple(dict.fromkeys(changed.get(way, way) for way in earned.ways)), earned.rule)
