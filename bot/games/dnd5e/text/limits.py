"""Why a rest restores nothing, in words."""

from bot.games.dnd5e.house_rules.kinds import Limit, RestKind
from bot.games.dnd5e.rules.limits import Bar

_CAUSES = {
    "no HP": "a rest needs 1 HP at its start",
    "24 hours, end to end": "only one long rest counts in 24 hours",
    "16 hours between": "16 hours must pass between two long rests",
    "three a day": "the limit is three rests a day",
    "one long rest a day": "the limit is one long rest a day",
}


def a_rest(kind: RestKind) -> str:
    """Return a kind's name as it reads inside a sentence."""
    return (
        f"a {kind.name.lower()}"
        if kind.name in ("Short rest", "Long rest")
        else f"the rest “{kind.name}”"
    )


def limit(found: Limit) -> str:
    return f"{found.most} a day" if found.per == "day" else f"{found.most} between long rests"


def why(bar: Bar, kind: RestKind) -> str:
    if bar.cause == "its limit" and kind.limit:
        return f"the limit for this kind of rest is {limit(kind.limit)}"
    return _CAUSES[bar.cause]
