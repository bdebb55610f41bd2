"""Describing game time, kinds of rest, and why a rest restores nothing."""

from collections.abc import Sequence

from bot.engine.dice.expressions import Formula
from bot.engine.formatting import Clock, capitalised, count
from bot.engine.state import DAY, HOUR, MAX_AMOUNT
from bot.games.dnd5e.house_rules import wording
from bot.games.dnd5e.house_rules.keys import REST_KEYS
from bot.games.dnd5e.house_rules.kinds import Limit, RestKind, format_duration, format_rest_name
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules.limits import RestBlock
from bot.games.dnd5e.rules.sheet import START
from bot.games.dnd5e.rules.time import DAWN, minutes_until

WHERE = {"anywhere": "anywhere", "wild": "only in the wild", "haven": "only in a haven"}
_WAIT = "the wait between long rests"
_CAUSES = {
    "stopped early": "it stopped too soon",
    "no HP": "a rest needs 1 HP at its start",
    "24 hours, end to end": "only one long rest counts in 24 hours",
    "16 hours between": "16 hours must pass between two long rests",
    "three a day": "the limit is three rests a day",
    "one long rest a day": "the limit is one long rest a day",
}


def describe_limit(limit: Limit) -> str:
    return f"{limit.most} " + ("a day" if limit.per == "day" else f"between {limit.per}s")


def describe_block(block: RestBlock, kind: RestKind) -> str:
    """Say why a rest would restore nothing, as a clause to follow "because"."""
    if block.cause == "its limit" and kind.limit:
        return f"the limit for this kind of rest is {describe_limit(kind.limit)}"
    return _CAUSES[block.cause]


class Clock5e(Clock):
    """Game time in minutes. `Clock` has the contract of each method."""

    start = START

    def time(self, now: int) -> str:
        return f"Day {now // DAY + 1}, {now % DAY // HOUR:02}:{now % HOUR:02}"

    def gap(self, one: int, other: int) -> str:
        return format_duration(abs(one - other))


def format_next_dawn(now: int) -> str:
    return Clock5e().time(now + minutes_until(now, DAWN))


_NEEDS = {
    "nothing": "Hit Dice need no kit and no check",
    "kit": "nobody spends Hit Dice until a kit use has been spent on them",
    "treatment": "Hit Dice go by Healing Revisited's kits and checks",
    "treatment-with-kit": "Hit Dice go by Healing Revisited's kits and checks, and need a kit use",
}
# The presets' own formulas, in words.
_HALF_BACK = {"max(1, level / 2)": "half of all Hit Dice come back, and at least one"}
_DICE_BACK = {
    "before": {
        **_HALF_BACK,
        "spent_now = 0": "one Hit Die comes back",
        "spent - spent_now": "all Hit Dice come back",
    },
    "after": {
        **_HALF_BACK,
        "spent_now = 0": "one Hit Die comes back if none is spent",
        "spent - spent_now": "all Hit Dice come back but those spent in it",
        "min(spent - spent_now, max(1, (spent - spent_now) / 4))": (
            "a quarter of the Hit Dice spent before it come back, and at least one"
        ),
    },
}
_DIE = {
    "rolled": "is rolled",
    "advantage": "is rolled with advantage",
    "average": "gives its average, rounded up",
    "max": "gives its maximum",
}
_BY_FORMULA = {
    "hp": "it heals {}",
    "dice": "the most Hit Dice that may be spent is {}",
    "dice_back": "the number of Hit Dice that come back is {}",
    "exhaustion_lifted": "it lifts exhaustion by {}",
}


def _phrase_for_amount(formula: Formula, none: str, some: str, everything: str) -> str:
    """Return the phrase for a constant formula: `none` for 0, `everything` for all, else `some`."""
    return {0: none, MAX_AMOUNT: everything}.get(formula.constant or 0, some)


def describe_field(kind: RestKind, field: str, house: HouseRules) -> str:
    """Describe one field of a kind of rest, as a clause to follow its name and a colon."""
    if field == "dice_back" and (plain := _DICE_BACK[kind.dice_back_when].get(str(kind.dice_back))):
        return plain
    if field in _BY_FORMULA and (formula := getattr(kind, field)).constant is None:
        unit = "HP" if field == "hp" else ""
        return _BY_FORMULA[field].format(wording.describe_amount(formula, house.counters, unit))
    if field in ("needs", "die") and not kind.spends_dice:
        return f"no Hit Dice are spent, so {field} = {getattr(kind, field)} does nothing"
    waits = house.rest_limit == "as-written"
    match field:
        case "about":
            return f"“{kind.about}”" if kind.about else "it has no sentence of the GM's own"
        case "length":
            return f"it takes {format_duration(kind.length)} or more"
        case "is_night" if kind.is_night:
            morning = "it runs until morning unless hours are given; " * kind.runs_to_dawn
            return f"{morning}a trance applies" + f", and so does {_WAIT}" * waits
        case "is_night":
            trance = "a trance does not apply" + f", nor {_WAIT}" * waits
            return f"it does not run until morning; {trance}"
        case "hp":
            some, none = f"it heals {kind.hp.constant} HP", "it restores no HP by itself"
            return _phrase_for_amount(kind.hp, none, some, "it restores all HP")
        case "dice":
            some = f"at most {count(kind.dice.constant or 0, 'Hit Die', 'Hit Dice')} may be spent"
            unlimited = "any number of Hit Dice may be spent"
            return _phrase_for_amount(kind.dice, "no Hit Dice are spent", some, unlimited)
        case "needs":
            as_short = kind.has_checks and not kind.is_long and kind.key != "short"
            return _NEEDS[kind.needs] + ", as in a short rest" * as_short
        case "dice_back":
            some = count(kind.dice_back.constant or 0, "Hit Die comes back", "Hit Dice come back")
            none, everything = "no Hit Dice come back", "all Hit Dice come back"
            return _phrase_for_amount(kind.dice_back, none, some, everything)
        case "dice_back_when":
            return f"Hit Dice come back {kind.dice_back_when} any are spent"
        case "exhaustion_lifted":
            some = f"it lifts exhaustion by {kind.exhaustion_lifted.constant}"
            none, everything = "it lifts no exhaustion", "it lifts all exhaustion"
            return _phrase_for_amount(kind.exhaustion_lifted, none, some, everything)
        case "die":
            return f"each Hit Die {_DIE[kind.die]}, plus Con"
        case "counts_as" if kind.counts_as == "nothing":
            return "it counts as no rest"
        case "counts_as":
            return f"it counts as a {kind.counts_as} rest"
        case "limit" if kind.limit:
            others = " of other kinds" if kind.is_long and kind.limit.per != "day" else ""
            return f"no more than {describe_limit(kind.limit)}{others} restore"
        case "limit":
            return "it has no limit of its own"
        case "interrupted" if kind.interrupted:
            worth = format_rest_name(house.rests[kind.interrupted])
            return f"if interrupted, it can be worth {worth}"
        case "interrupted":
            return "if interrupted, it is worth nothing"
        case "ends" if kind.runs_to_dawn:
            return "it is sleep, and runs until morning unless hours are given"
        case "ends":
            return "it does not run until morning"
        case "where":
            return f"it can be had {WHERE[kind.where]}"
        case "asked_by":
            return "only a GM hands it out" if kind.asked_by == "gm" else "anyone may ask for it"
    return f"it is called {kind.name}"


def changed_fields(before: RestKind, after: RestKind) -> list[str]:
    """Return the fields to mention when a kind changes, including those affected indirectly."""
    fields = [f for f in REST_KEYS if getattr(before, f, None) != getattr(after, f, None)]
    if before.is_long != after.is_long and after.has_checks and "needs" not in fields:
        fields.append("needs")
    if before.is_night != after.is_night and after.is_long:
        fields.append("is_night")
    if before.runs_to_dawn != after.runs_to_dawn and not after.is_long and "ends" not in fields:
        fields.append("ends")
    return fields


def field_matters(kind: RestKind, field: str) -> bool:
    """Return whether a field has any effect, given the kind's other fields."""
    if field == "dice_back_when":
        return kind.spends_dice and kind.dice_back.constant != 0
    return kind.spends_dice or field not in ("needs", "die")


def _describe_fields(kind: RestKind, fields: Sequence[str], house: HouseRules) -> str:
    """Return the GM's own sentence about the kind, if any, and then a clause for each field."""
    fields = [field for field in fields if not (field == "about" and kind.about)]
    clauses = "; ".join(describe_field(kind, field, house) for field in fields)
    if not kind.about:
        return f"{clauses}."
    return wording.with_full_stop(kind.about) + f" {capitalised(clauses)}." * bool(fields)


def describe_rest_fields(kind: RestKind, fields: Sequence[str], house: HouseRules) -> str:
    """Describe some fields of a kind of rest, after its name."""
    return f"{kind.name}: {_describe_fields(kind, fields, house)}"


def describe_rest_kind(kind: RestKind, house: HouseRules) -> str:
    return f"{kind.name}: {describe_without_name(kind, house)}"


def describe_without_name(kind: RestKind, house: HouseRules) -> str:
    """Describe every field of a kind of rest that a player needs to know, but not its name."""
    fields = ["length", "counts_as", "hp", "dice"]
    if kind.spends_dice:
        fields += ["die"] * (kind.die != "rolled")
        needed_elsewhere = any(other.needs != "nothing" for other in house.rests.values())
        fields += ["needs"] * (needed_elsewhere or not house.preset.rests_as_written)
    fields.append("dice_back")
    goes_without_saying = kind.dice_back_when == "after" and "spent_now" in kind.dice_back.names
    if field_matters(kind, "dice_back_when") and not goes_without_saying:
        fields.append("dice_back_when")
    fields.append("exhaustion_lifted")
    unusual = {
        "is_night": kind.is_long and not kind.is_night,
        "ends": kind.runs_to_dawn or kind.is_night or (kind.ends == "on-time" and not kind.is_long),
        "where": kind.where != "anywhere",
        "limit": kind.limit,
        "interrupted": kind.interrupted,
        "asked_by": kind.asked_by == "gm",
    }
    return _describe_fields(kind, fields + [f for f, value in unusual.items() if value], house)
