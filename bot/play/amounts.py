"""Amounts of damage and healing: dice or a number, where it comes from, and who takes what."""

import re
from collections.abc import Mapping
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.actions import Damage
from bot.engine.dice import expressions
from bot.engine.dice.expressions import Expression
from bot.engine.refusal import Refusal
from bot.engine.ruleset import Ruleset
from bot.engine.sheets import SheetT
from bot.engine.state import MAX_AMOUNT, MAX_REMEMBERED, AnyCharacter, Character
from bot.engine.text.formatting import capitalised, quoted
from bot.engine.text.parsing import folded, plain
from bot.engine.turn import AnyTurn, ProgressT, Turn
from bot.play.characters import choose

POTIONS = {
    "potion": "2d4+2",
    "greater potion": "4d4+4",
    "superior potion": "8d4+8",
    "supreme potion": "10d4+20",
}
_LEAST_POTION = 4
_SHARES = {1: "", 2: "half", 4: "quarter"}


class Amount(Struct, frozen=True):
    expression: Expression
    source: str = ""


class Rolled(Struct, frozen=True):
    """`working` has the dice, and is empty for a plain number."""

    total: int
    source: str
    working: tuple[str, ...]


class Share(Struct, frozen=True):
    divisor: int

    def of(self, total: int) -> int:
        return total // self.divisor

    def __str__(self) -> str:
        return _SHARES[self.divisor]


def has_potions(ruleset: Ruleset) -> bool:
    """They are one kind of healing by magic."""
    return "magic" in ruleset.choices.get("method", ())


def _potion(words: str) -> tuple[str | None, bool]:
    """Which, and whether several. Also as the books name them: potions of greater healing."""
    kept = set(folded(words).split()) - {"a", "of", "healing"}
    for name in POTIONS:
        if kept in (set(name.split()), set(f"{name}s".split())):
            return name, "potions" in kept
    return None, False


def _with_potions(sum_: str, words: str) -> tuple[str, str]:
    """A number too small to be what the potions healed says how many there are."""
    potion, several = _potion(words)
    counts = range(1, 2 * _LEAST_POTION if several else _LEAST_POTION)
    number = sum_ if sum_ or several else "1"
    if potion is None or number not in map(str, counts):
        return sum_, words
    return "+".join([POTIONS[potion]] * int(number)), potion if number == "1" else f"{potion}s"


def spelled_out(words: str, patterns: Mapping[str, str]) -> str | None:
    """The option that the words after an amount stand for, as `crit` does in `14 crit`."""
    words = folded(words)
    return next((option for option, pattern in patterns.items() if re.search(pattern, words)), None)


@lru_cache(maxsize=256)  # tables type the same few all evening
def read(text: str, potions: bool = False) -> Amount:
    sum_, words = expressions.split(text)
    if potions:
        sum_, words = _with_potions(sum_, words)
    if not sum_:
        raise Refusal(
            f"{quoted(text)} has no amount in it. Start with a number or dice: 7, or 2d4+3 cure."
        )
    expression = expressions.read(sum_)
    if expression.highest < 1 and not expression.has_dice:
        raise Refusal(f"{quoted(text)} comes to nothing. Give an amount from 1 to {MAX_AMOUNT:,}.")
    # A slash could read as one of the bot's own commands.
    return Amount(expression, plain(words).replace("/", "∕"))


def roll(turn: AnyTurn, amount: Amount, why: str) -> Rolled:
    expression, source = amount.expression, capitalised(amount.source)
    result = expression.roll(source or why, turn.dice())
    total = max(0, result.total)
    if not result.rolls:
        return Rolled(total, source, ())
    faces = " · ".join(" ".join(map(str, dice.faces)) for dice in result.rolls)
    return Rolled(total, source, (f"🎲 {expression}: {faces}",))


def remember(turn: AnyTurn, healer: AnyCharacter | None, amount: Amount) -> None:
    """So that autocomplete can offer it next time. It offers the potions anyway."""
    typed = f"{amount.expression} {amount.source}"
    is_potion = amount.source.removesuffix("s") in POTIONS
    if healer is None or not amount.source or is_potion or len(typed) > 100:
        return
    name = folded(amount.source)
    others = [old for old in healer.amounts if folded(expressions.split(old)[1]) != name]
    turn.put(replace(turn.now(healer), amounts=(typed, *others)[:MAX_REMEMBERED]))


def victims(turn: Turn[SheetT, ProgressT], action: Damage) -> list[tuple[Character[SheetT], Share]]:
    """Everyone named anywhere, once, with the smallest share named for them."""
    found: dict[int, tuple[Character[SheetT], Share]] = {}
    for who, divisor in ((action.who, 1), (action.half, 2), (action.quarter, 4)):
        if who is not None:
            for character in choose.all_mine(turn, who, lambda id: replace(action, who=id)):
                choose.require_alive(character)
                found[character.id] = character, Share(divisor)
    if not found:
        raise Refusal("Nobody is named. Say who is hurt.")
    return list(found.values())
