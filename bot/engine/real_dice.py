"""Real dice: the form that asks for their faces, and dice that give out what was entered.

An action is run again from its start each time that more faces are entered.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.cards import LABEL_SIZE, Field, Form
from bot.engine.dice.rolls import Dice, Entered, EnteredFaces, Faces, HasVerdict, Judge, Throw
from bot.engine.parsing import normalise_text, read_form_answers
from bot.engine.prompts import Ask, ShowForm
from bot.engine.refusal import Refusal

_MAX_FIELDS = 5


class UsedRoll(Struct, frozen=True):
    """An entered roll that has been used. `result` says if it passed, or else lists its faces."""

    throw: Throw
    result: str


class DiceWanted(Exception):
    """The action needs a roll. `outdated` means that the throw changed after faces were entered."""

    def __init__(self, throw: Throw, used: Sequence[UsedRoll] = (), outdated: bool = False) -> None:
        self.throw, self.used, self.outdated = throw, used, outdated


def _is_same_roll(one: Throw, other: Throw) -> bool:
    """Return whether faces entered for one throw count for the other. Targets must match too."""
    return replace(one, by_bot=other.by_bot, because=other.because) == other


class TableDice:
    """`Dice` that give out entered faces, each only to the throw that it was entered for.

    Any other throw raises `DiceWanted`. `bot` rolls it instead if it is `by_bot`, or `ask` is off.
    """

    def __init__(self, entered: Entered, bot: Dice, ask: bool = True) -> None:
        self._unused, self._bot, self._ask = list(entered), bot, ask
        self._used: list[UsedRoll] = []

    @property
    def unused(self) -> list[Throw]:
        """Return the throws whose faces were entered, and which the action has not made."""
        return [throw for throw, _ in self._unused]

    def roll(self, throw: Throw, judge: Judge = tuple) -> Faces:
        for index, (entered_for, faces) in enumerate(self._unused):
            if _is_same_roll(entered_for, throw):
                del self._unused[index]
                verdict = judge.verdict(faces) if isinstance(judge, HasVerdict) else ""
                self._used.append(UsedRoll(throw, verdict or ", ".join(map(str, faces))))
                return EnteredFaces(faces)
        if self._ask and not throw.by_bot:
            outdated = any((t.why, t.whose) == (throw.why, throw.whose) for t, _ in self._unused)
            raise DiceWanted(throw, self._used, outdated)
        return self._bot.roll(throw, judge)


class _ProbeDice:
    """`Dice` that give fixed faces and record a player's throws, raising once a form is full."""

    def __init__(self, face: Callable[[int], int]) -> None:
        self._face = face
        self.throws: list[Throw] = []

    def roll(self, throw: Throw, judge: Judge = tuple) -> Faces:
        if not throw.by_bot:
            self.throws.append(throw)
        if len(self.throws) == _MAX_FIELDS:
            raise DiceWanted(throw)
        return (self._face(throw.sides),) * throw.count


def predict_throws(play: Callable[[Dice], object], entered: Entered) -> tuple[Throw, ...]:
    """Return the throws that `play` needs next whatever they roll, up to one form's worth.

    It runs `play` with low and with high dice, and keeps the throws on which the runs agree.
    """
    probes = [_ProbeDice(face) for face in (lambda _: 1, lambda n: n - 1, lambda n: n)]
    for probe in probes:
        with suppress(DiceWanted, Ask, ShowForm, Refusal):
            play(TableDice(entered, probe, ask=False))
    agreed = []
    for throws in zip(*(probe.throws for probe in probes), strict=False):
        if not all(_is_same_roll(throws[0], other) for other in throws):
            break
        agreed.append(throws[0])
    return tuple(agreed)


_MAX_FACES_ON_A_LINE = 20  # a line takes 100 characters
_MAX_EARLIER_ROLLS_SHOWN = 10
_SHORTEST_NAME = 8


def _with_suffixes(throws: Sequence[Throw]) -> Iterator[tuple[Throw, str]]:
    """Yield each throw with ", roll 2" and so on if it repeats an earlier one, or else with ""."""
    for index, throw in enumerate(throws):
        repeats = sum(_is_same_roll(earlier, throw) for earlier in throws[:index])
        yield throw, f", roll {repeats + 1}" if repeats else ""


def _shorten_middle(text: str, length: int) -> str:
    """Shorten text in the middle, as names often differ only at the end: Goblin archer 2."""
    return text if len(text) <= length else f"{text[: max(1, length - 3)].rstrip()}…{text[-2:]}"


def _field_label(throw: Throw, suffix: str) -> tuple[str, bool]:
    """Return a label that fits, and whether the title was shortened. Names are cut first."""
    dice = f"{throw.count}d{throw.sides}: "
    room, short = LABEL_SIZE - len(dice + suffix), throw
    for length in range(room, _SHORTEST_NAME - 1, -1):
        whose, by = _shorten_middle(throw.whose, length), _shorten_middle(throw.by, length)
        short = replace(throw, whose=whose, by=by)
        if len(short.title) <= room:
            break
    if (over := len(short.title) - room) > 0:
        short = replace(short, why=f"{throw.why[: max(1, len(throw.why) - over - 1)].rstrip()}…")
    return f"{dice}{short.title}{suffix}", short != throw


def _dice_field(throw: Throw, suffix: str, context: str) -> Field:
    """Return the form's field for a throw. `suffix` ends its label, and `context` goes below."""
    label, is_shortened = _field_label(throw, suffix)
    note = throw.note
    if note and len(with_note := f"{label} ({note})") <= LABEL_SIZE:
        label, note = with_note, ""
    about = " · ".join(filter(None, [note, context, throw.title if is_shortened else ""]))
    if throw.count == 1:
        return Field(label, "The face, with nothing added", about=about)
    hint = f"All {throw.count} faces, with spaces between"
    return Field(label, hint, paragraph=throw.count > _MAX_FACES_ON_A_LINE, about=about)


def build_dice_form(
    throws: Sequence[Throw], needed: DiceWanted, mistyped: Sequence[str] = ()
) -> Form:
    """Return the form for these throws, with earlier results. `mistyped` answers refill it."""
    earlier = needed.used[-_MAX_EARLIER_ROLLS_SHOWN:]
    lines = [f"🎲 {roll.throw.title}: {roll.result}" for roll in earlier]
    context = []
    if earlier and earlier[-1].throw.whose == needed.throw.whose:
        context.append(f"Last roll: {earlier[-1].result}.")
    why = needed.throw.because
    if needed.outdated:
        why = "Things have changed since you rolled, so this is a different roll."
    if why:
        lines.append(why)
        context.append(why)
    fields = [
        _dice_field(throw, suffix, "" if index else " ".join(context))
        for index, (throw, suffix) in enumerate(_with_suffixes(throws))
    ]
    for throw in throws:
        note = f" ({throw.note})" if throw.note else ""
        lines.append(f"Next, {throw.count}d{throw.sides}: {throw.title}{note}")
    if needed.used:
        lines.append("Nothing counts until the last roll is entered.")
    title = "Roll again, and enter the faces" if needed.used else "Roll, and enter the faces"
    return Form(title, fields, mistyped, lines)


def format_entered_rolls(entered: Entered) -> list[str]:
    return [f"🎲 {throw.title}: {', '.join(map(str, faces))}" for throw, faces in entered]


def read_faces(throws: Sequence[Throw], answers: Sequence[str]) -> Entered:
    """Return each throw with the faces typed for it, or refuse with all of the form's mistakes."""
    if len(answers) != len(throws):
        raise Refusal("Some rolls are missing. Enter each one.")
    boxes = list(_with_suffixes(throws))
    return tuple(zip(throws, read_form_answers(_parse_faces, boxes, answers), strict=True))


def _parse_faces(box: tuple[Throw, str], text: str) -> Faces:
    """Parse the faces typed for one throw, or refuse. `box` is the throw and its label's suffix."""
    throw, suffix = box
    words = [w for w in re.split(r"[\s,;+/&x×*]+|and", normalise_text(text).lower()) if w]
    allowed = {str(face): face for face in range(1, throw.sides + 1)}
    if len(words) != throw.count or not all(word in allowed for word in words):
        expected = "one face" if throw.count == 1 else f"{throw.count} faces, with a space between,"
        raise Refusal(
            f"{throw.title}{suffix} ({throw.count}d{throw.sides}): type {expected} from 1 to "
            f"{throw.sides}, as the dice show them and with nothing added."
        )
    return tuple(allowed[word] for word in words)
