"""Amounts of damage and healing in a command: asking what one means, and rolling it."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.actions import Damage, Heal, Move
from bot.engine.amounts import potions, words
from bot.engine.amounts.amount import SHARES, Amount, NumbersNotJoined, Vocabulary, parse_amount
from bot.engine.cards import Button, Field, Form
from bot.engine.dice.expressions import Expression
from bot.engine.dice.reader import MAX_LENGTH, Number, Operation
from bot.engine.formatting import capitalised, join_and, quoted
from bot.engine.parsing import folded, normalise_text
from bot.engine.prompts import Ask, pick
from bot.engine.refusal import Refusal
from bot.engine.ruleset import Ruleset
from bot.engine.sheets import SheetT
from bot.engine.state import MAX_REMEMBERED, Character
from bot.engine.turn import Turn
from bot.play.characters import choose

ActionT = TypeVar("ActionT", Damage, Heal)
# Returns buttons for other actions that an amount with unknown words may have meant.
# It refuses an amount that could not be applied, so that nobody confirms it for nothing.
OtherActions = Callable[[Amount, Sequence[Character]], Sequence[Button]]

_DAMAGE_VOCABULARY = Vocabulary(words.DAMAGE, is_damage=True)
_PLAIN_NUMBER = re.compile("[1-9][0-9]{0,3}")
_TIP = "A name in square brackets is never asked about: 12 [Grik's cleaver]."
_AS_TYPED, _HALF_FOR_SOME = 0, 2  # indexes of the answers when damage is confirmed


class RolledAmount(Struct, frozen=True):
    """An amount's total and source. `working` is the line that shows the dice, if there is one."""

    total: int
    source: str
    working: tuple[str, ...]


class Share(Struct, frozen=True):
    """The fraction of the damage that one victim takes."""

    divisor: int

    def of(self, total: int) -> int:
        return total // self.divisor

    def __str__(self) -> str:
        return {1: "", 2: "half", 4: "quarter"}[self.divisor]


Victims = list[tuple[Character[SheetT], Share]]


def has_potions(ruleset: Ruleset) -> bool:
    """Return whether the game has potions, which are one kind of healing by magic."""
    return "magic" in ruleset.choices.get("method", ())


def ask_for_blank_amount(turn: Turn, action: ActionT) -> ActionT:
    """Return the action, first asking in a form if its amount is "", as the Fix it button sets."""
    if action.amount == "":
        form = Form("Fix the amount", [Field("Amount", "7, 2d6+3, or 12 [any name]")])
        action = replace(action, amount=turn.ask_form(form, lambda typed: typed[0]))
        turn.resolve_action(action, answered=True)
    return action


def _with_character_names(
    vocabulary: Vocabulary, targets: Sequence[Character], healer: Character | None
) -> Vocabulary:
    """Return the vocabulary with the healer's and targets' names added as words.

    The name of one of several targets is marked unknown, so that an amount with it is confirmed.
    """
    local = dict(vocabulary.local)
    for person in filter(None, (healer, *targets)):
        whole = words.lookup_key(normalise_text(person.name))
        for name in (whole, whole.partition(" ")[0]):
            role, _ = vocabulary.words.get(name, ("name", ""))
            if role == "filler":
                continue
            is_clear = role in ("name", "weapon") and (len(targets) == 1 or person not in targets)
            local[name] = ("person" if is_clear else "unknown", "")
            if is_clear and person in targets:
                local |= {f"{verb} {name}": ("person", "") for verb in ("to", "on", "hits")}
    if len(targets) > 1:
        local["each"] = ("each", "")
    return replace(vocabulary, local=local, target_count=len(targets))


class _AmountQuestions:
    """Parses one typed amount, and stops the move to ask about whatever is unclear in it."""

    def __init__(self, turn: Turn, text: str, vocabulary: Vocabulary) -> None:
        self._move, self._text, self._vocabulary = turn.move, text, vocabulary

    def parse(self, targets: Sequence[Character], healer: Character | None = None) -> Amount:
        if _PLAIN_NUMBER.fullmatch(self._text):  # most amounts are
            meanings = frozenset(filter(None, [self._vocabulary.chosen]))
            return Amount(Expression(Number(int(self._text))), meanings=meanings)
        vocabulary = _with_character_names(self._vocabulary, targets, healer)
        try:
            return parse_amount(self._text, vocabulary, self.ask)
        except NumbersNotJoined as mistake:
            raise Ask("What is the sum?", str(mistake).splitlines(), self._fix_buttons()) from None

    def ask(self, question: str, answers: Sequence[str]) -> int:
        """Return the index of the answer that was pressed, or stop to ask."""
        lines = [f"You typed {quoted(self._text)}."]
        return pick(self._move, question, lines, answers, *self._fix_buttons(), about=self._text)

    def confirm(
        self, amount: Amount, names: Sequence[str], answers: Sequence[str], others: Sequence[Button]
    ) -> int:
        """Ask if an amount with unknown words is right for `names`. Return the answer's index."""
        unknown = [quoted(word) for word in dict.fromkeys(amount.unknown)]
        lines = [f"You typed {quoted(self._text)}.", f"I did not understand {join_and(unknown)}."]
        for part in (amount, *amount.other_parts):
            kinds = join_and([self._vocabulary.titles[key] for key in sorted(part.meanings)])
            highest = ", highest rolls" if part.dice == "max" else ""
            title = kinds or self._vocabulary.default_title or "Amount"
            lines.append(f"{title}: {part.expression}{highest}")
        lines += [f"For {join_and(names)}.", _TIP]
        return pick(self._move, "Is this right?", lines, answers, *others, *self._fix_buttons())

    def _fix_buttons(self) -> list[Button]:
        """Return the button that reopens the amount in a form, if the action has an amount."""
        action = self._move.action
        if not isinstance(action, Damage | Heal):
            return []
        return [Button("Fix it", Move(replace(action, amount=""), draft=(self._text.strip(),)))]


def read_healing(
    turn: Turn,
    text: str,
    vocabulary: Vocabulary,
    patients: Sequence[Character],
    healer: Character | None,
    other_actions: OtherActions = lambda *_: (),
) -> Amount:
    """Parse healing, or refuse. Ask about anything unclear, with buttons from `other_actions`."""
    questions = _AmountQuestions(turn, text, vocabulary)
    amount = questions.parse(patients, healer)
    if amount.unknown:
        names = [patient.name for patient in patients]
        questions.confirm(amount, names, ["Confirm"], other_actions(amount, patients))
    return amount


def _first_answer(question: str, answers: Sequence[str]) -> int:
    return 0


def read_stored_healing(text: str) -> Amount:
    """Parse `str(amount)` of some healing, whose questions were answered when it was typed."""
    return parse_amount(bracket_source_names(text), Vocabulary(words.HEALING), _first_answer)


def bracket_source_names(stored: str) -> str:
    """Return a stored amount with its sources in square brackets, which formats 1 to 4 lack."""
    if "[" in stored:
        return stored
    parts = (part.partition(" ") for part in re.split(r" \+ (?=[0-9(])", stored))
    return " + ".join(f"{total} [{name}]" if name else total for total, _, name in parts)


def require_amount(text: str, has_potions: bool = False) -> None:
    """Refuse text that is no amount at all, so that its form can be offered again."""
    vocabulary = Vocabulary(potions.WORDS) if has_potions else _DAMAGE_VOCABULARY
    with suppress(NumbersNotJoined):  # the command may know more words, and has its own Fix it
        parse_amount(text, vocabulary, _first_answer)


def _halved(amount: Amount) -> Amount:
    expression, also = amount.expression.scaled("/", 2), tuple(map(_halved, amount.other_parts))
    return replace(amount, expression=expression, shares=("half",), other_parts=also)


def _without_shares(amount: Amount) -> Amount:
    """Undo the halving, quartering or doubling that words applied to the whole amount."""
    term = amount.expression.term
    for _ in amount.shares:
        assert isinstance(term, Operation)
        term = term.left
    also = tuple(map(_without_shares, amount.other_parts))
    return replace(amount, expression=Expression(term), shares=(), other_parts=also)


def read_damage(
    turn: Turn[SheetT],
    action: Damage,
    vocabulary: Vocabulary = _DAMAGE_VOCABULARY,
    other_actions: OtherActions = lambda *_: (),
) -> tuple[Victims[SheetT], Amount]:
    """Return each victim once, with their smallest share, and the amount. Ask what is unclear.

    Refuse if nobody is named, or if a victim is dead or is not the actor's to act for.
    """
    action = ask_for_blank_amount(turn, action)
    divisors: dict[int, int] = {}
    for who, divisor in ((action.who, 1), (action.half, 2), (action.quarter, 4)):
        if who is not None:
            for character in choose.named_characters(turn, who):
                divisors[choose.require_control(turn, character).id] = divisor
    if not divisors:
        raise Refusal("Nobody is named. Say who is hurt.")
    targets = [turn.campaign.characters[id] for id in divisors]
    for character in targets:
        choose.require_alive(character)
    questions = _AmountQuestions(turn, action.amount, vocabulary)
    amount = questions.parse(targets)
    if amount.unknown:
        labels = [c.name + f" ({Share(divisors[c.id])})" * (divisors[c.id] > 1) for c in targets]
        answers = ["Confirm", "The full amount" if amount.shares else "Half"]
        if amount.shares == ("half",) and len(targets) > 1:
            answers.append("Half for some…")
        answer = questions.confirm(amount, labels, answers, other_actions(amount, targets))
        if answer != _AS_TYPED:
            amount = _without_shares(amount) if amount.shares else _halved(amount)
        if answer == _HALF_FOR_SOME:
            for c in targets:
                question = f"What does {c.name} take?"
                if divisors[c.id] == 1 and questions.ask(question, ["The full amount", "Half"]):
                    divisors[c.id] = 2
    taking_half = [c for c in targets if divisors[c.id] == 2]
    if taking_half and "half" in amount.shares:
        names = join_and([c.name for c in taking_half])
        question = f"The amount is halved already. Halve it again for {names}?"
        if questions.ask(question, ["Halve it again", "Only once"]):
            divisors |= {c.id: 1 for c in taking_half}
    return [(c, Share(divisors[c.id])) for c in targets], amount


def roll(turn: Turn, amount: Amount, why: str) -> RolledAmount:
    """Roll an amount, or take each die at its highest if the amount says so. The least is 0.

    `why` labels the dice if the amount names no source.
    """
    expression, source = amount.expression, capitalised(amount.source)
    shares = [SHARES[share][0].lower() for share in amount.shares]
    notes = f" ({join_and(shares)})" if shares else ""
    if not expression.has_dice:
        return RolledAmount(expression.lowest, source, (f"{expression}{notes}",) if notes else ())
    if amount.dice == "max":
        working = f"{expression}{notes}, every die at its highest"
        return RolledAmount(max(0, expression.maximum), source, (working,))
    result = expression.roll(source or why, turn.dice())
    faces = " · ".join(" ".join(map(str, dice.faces)) for dice in result.rolls)
    return RolledAmount(max(0, result.total), source, (f"🎲 {expression}{notes}: {faces}",))


def remember_for_autocomplete(turn: Turn, healer: Character | None, amount: Amount) -> None:
    """Store a named amount on the healer, for autocomplete. Standard potions are offered anyway."""
    typed = str(amount)
    dice, _ = amount.expression.sum_of_dice() or ({}, 0)
    is_standard_potion = amount.is_potion and set(dice) <= {4}
    if healer is None or not amount.source or is_standard_potion or len(typed) > MAX_LENGTH:
        return
    others = [old for old in healer.amounts if _source_key(old) != _source_key(typed)]
    turn.put_character(replace(turn.current(healer), amounts=(typed, *others)[:MAX_REMEMBERED]))


def _source_key(stored: str) -> str:
    """Return the words after the sum in a stored amount, for comparing."""
    return folded(bracket_source_names(stored).partition(" ")[2])
