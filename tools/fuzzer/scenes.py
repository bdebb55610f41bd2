"""The fullest campaigns, with the names that cost most to compare."""

from bot.engine.state import MAX_CHARACTERS, MAX_PRESENT
from tools.fuzzer.finds import Step

HEALER, HURT, DYING = "Mira", "Bran", "Odo"
# Signs that fold to many letters, words that lists split at, and spellings that are nearly alike.
_STEMS = ["\ufdfa" * 45 + "\u200d", "\u2167" * 46, "z," * 22 + "z", "ab" * 22 + " ", "a & " * 11]


def names(characters):
    return [f"{_STEMS[n % len(_STEMS)]}{n:03}" for n in range(characters - 3)]


def steps(ruleset, resting, characters=MAX_CHARACTERS):
    """Yield the steps that set a scene, in a channel where the GM has only chosen the ruleset."""
    is_fifth = ruleset != "xceptional"
    for supply in ("rations", "water") if is_fifth else ():
        yield Step("houserules", {"name": "use", "value": supply})
    for place, name in enumerate([*names(characters), HEALER, HURT, DYING]):
        # Healers who all differ cost more to compare.
        medicine = str(place % 20 - 5)
        sheet = ("380", "20d10", "+2", medicine, "99") if is_fifth else ("4", "4", "4", "3", "2")
        yield Step("character create", {"name": name}, answers=sheet)
        if place < characters - MAX_PRESENT:
            yield Step("character away", {"character": name})
    yield Step("character use", {"character": HEALER})
    yield Step("damage", {"character": "party", "amount": "5" if is_fifth else "2 rage"})
    if resting:
        yield Step("rest", {"kind": "long"} if is_fifth else {}, presses=("Approve",))
    else:
        field = "hp" if is_fifth else "rage"
        yield Step("adjust", {"character": DYING, "field": field, "value": "0"})
