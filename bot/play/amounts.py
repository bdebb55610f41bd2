"""Amounts of damage and healing in play: asking what one means, rolling it, and sharing it out."""

from msgspec import Struct
from msgspec.structs import replace

from bot.engine import budget
from bot.engine.actions import Damage
from bot.engine.amounts import amount, labels
from bot.engine.amounts.amount import Amount, Vocabulary
from bot.engine.cards import Button
from bot.engine.dice.reader import MAX_LENGTH
from bot.engine.formatting import capitalised, every, quoted
from bot.engine.parsing import folded
from bot.engine.prompts import pick
from bot.engine.refusal import Refusal
from bot.engine.ruleset import Ruleset
from bot.engine.sheets import SheetT
from bot.engine.state import MAX_REMEMBERED, Character
from bot.engine.turn import ProgressT, Turn
from bot.play.characters import choose

_NO_WORDS = Vocabulary()
_SHARES = {1: "", 2: "half", 4: "quarter"}


class Rolled(Struct, frozen=True):
    """What an amount came to. `working` is empty for a plain number."""

    total: int
    source: str
    working: tuple[str, ...]


class Share(Struct, frozen=True):
    divisor: int

    def of(self, total: int) -> int:
        return total // self.divisor

    def __str__(self) -> str:
        return _SHARES[self.divisor]


Victims = list[tuple[Character[SheetT], Share]]


def has_potions(ruleset: Ruleset) -> bool:
    """Return whether the game has potions, which are one kind of healing by magic."""
    return "magic" in ruleset.choices.get("method", ())


def asker(turn: Turn, text: str, *others: Button) -> labels.Choose:
    """Return a way to ask about an amount. `others` do something else instead."""
    lines = [f"You typed {quoted(text)}."]
    return lambda question, answers: pick(turn.move, question, lines, answers, *others, about=text)


@budget.remembered(512)  # most amounts are a bare number, which names nobody
def _number(text: str, vocabulary: Vocabulary) -> Amount | None:
    """Return it as an amount, unless there is something to ask or to refuse."""
    try:
        return amount.read(text, vocabulary, labels.refuse)
    except Refusal:
        return None


def read(turn: Turn, text: str, vocabulary: Vocabulary = _NO_WORDS) -> Amount:
    """Return the amount that was typed, after asking about whatever could mean two things."""
    if text.isdecimal() and (number := _number(text, replace(vocabulary, targets=()))):
        return number
    people = tuple(character.name for character in turn.campaign.living)
    return amount.read(text, replace(vocabulary, people=people), asker(turn, text))


def read_again(text: str) -> Amount:
    """Return an amount from its own text, whose questions were answered when it was typed."""
    return amount.read(text, _NO_WORDS, labels.first_answer)


def check(text: str, potions: bool = False) -> None:
    """Refuse an amount that cannot be read, so that its form can be offered again."""
    amount.read(text, Vocabulary(potions=potions), labels.first_answer)


def read_damage(
    turn: Turn[SheetT, ProgressT], action: Damage, vocabulary: Vocabulary = _NO_WORDS
) -> tuple[Victims[SheetT], Amount]:
    """Return who is hurt, each once and with their smallest share, and by what amount."""
    named = [
        (character, divisor)
        for who, divisor in ((action.who, 1), (action.half, 2), (action.quarter, 4))
        if who is not None
        for character in choose.all_mine(turn, who, lambda id: replace(action, who=id))
    ]
    if not named:
        raise Refusal("Nobody is named. Say who is hurt.")
    for character, _ in named:
        choose.require_alive(character)
    targets = tuple(dict.fromkeys(character.name for character, _ in named))
    amount = read(turn, action.amount, replace(vocabulary, targets=targets, splits_shares=True))
    sharing = [character.name for character, divisor in named if divisor == 2]
    if sharing and "half" in amount.notes:
        question = f"The amount is halved already. Halve it again for {every(sharing)}?"
        if asker(turn, action.amount)(question, ["Halve it again", "Only once"]):
            named = [(character, 1 if divisor == 2 else divisor) for character, divisor in named]
    living = {character.name: character for character in turn.campaign.living}
    named += [(choose.authorised(turn, living[name]), divisor) for name, divisor in amount.shares]
    victims: dict[int, tuple[Character[SheetT], Share]] = {}
    for character, divisor in sorted(named, key=lambda pair: pair[1]):
        victims[character.id] = character, Share(divisor)
    return list(victims.values()), amount


def roll(turn: Turn, amount: Amount, why: str) -> Rolled:
    """Roll an amount, or take every die at its highest if it says so. The least is 0."""
    expression, source = amount.expression, capitalised(amount.source)
    notes = f" ({every(amount.notes)})" if amount.notes else ""
    if not expression.has_dice:
        return Rolled(expression.lowest, source, (f"{expression}{notes}",) if notes else ())
    if amount.dice == "max":
        working = f"{expression}{notes}, every die at its highest"
        return Rolled(max(0, expression.maximum), source, (working,))
    result = expression.roll(source or why, turn.dice())
    faces = " · ".join(" ".join(map(str, dice.faces)) for dice in result.rolls)
    return Rolled(max(0, result.total), source, (f"🎲 {expression}{notes}: {faces}",))


def remember(turn: Turn, healer: Character | None, amount: Amount) -> None:
    """Keep a named amount for autocomplete, which offers the usual potions anyway."""
    typed = str(amount)
    if healer is None or not amount.source or _is_usual_potion(amount) or len(typed) > MAX_LENGTH:
        return
    others = [old for old in healer.amounts if _words_of(old) != _words_of(typed)]
    turn.put(replace(turn.now(healer), amounts=(typed, *others)[:MAX_REMEMBERED]))


def _is_usual_potion(amount: Amount) -> bool:
    dice, _ = amount.expression.sum_of_dice() or ({}, 0)
    return amount.is_potion and set(dice) <= {4}


def _words_of(remembered: str) -> str:
    return folded(remembered.partition(" ")[2])
