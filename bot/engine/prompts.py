"""Questions. A command raises one to stop unchanged, and runs again with the answer."""

import zlib
from collections.abc import Sequence

from msgspec.structs import replace

from bot.engine.actions import Cancel, Move
from bot.engine.cards import Button, Card, Form, Row
from bot.engine.refusal import Refusal
from bot.engine.state import Actor


class Ask(Exception):
    """A question with buttons or a menu, shown on a private card."""

    def __init__(self, title: str, lines: Sequence[str], *controls: Row) -> None:
        self.card = Card(title, lines, controls=controls, private=True)


class Confirm(Ask):
    """A warning with Confirm and Cancel. `accepted` is the move that Confirm makes."""

    def __init__(self, title: str, lines: Sequence[str], buttons: Row, accepted: Move) -> None:
        super().__init__(title, lines, buttons)
        self.accepted = accepted


class ShowForm(Exception):
    """Stops a command to show a form. `move` runs again with its answers."""

    def __init__(self, form: Form, move: Move) -> None:
        self.form, self.move = form, move


def require_gm(actor: Actor, deed: str) -> None:
    """Refuse anyone but a GM. `deed` completes "Only a GM can", as in "adjust a sheet"."""
    if not actor.gm:
        raise Refusal(f"Only a GM can {deed}. Ask yours; /help shows who that is.")


def warning_checksum(title: str, lines: Sequence[str]) -> int:
    """Return the checksum that a move carries once this warning has been accepted."""
    return zlib.crc32("\n".join([title, *lines]).encode())


def confirm(
    move: Move, title: str, lines: Sequence[str], label: str = "Confirm", *others: Button
) -> None:
    """Raise `Confirm` until the move has accepted this exact warning. `others` adds buttons."""
    mark = warning_checksum(title, lines)
    if mark not in move.confirmed:
        accepted = replace(move, confirmed=(*move.confirmed, mark))
        buttons = [Button(label, accepted, "danger"), *others, Button("Cancel", Cancel())]
        raise Confirm(title, lines, buttons, accepted)


def pick(
    move: Move,
    title: str,
    lines: Sequence[str],
    answers: Sequence[str],
    *others: Button,
    about: str = "",
) -> int:
    """Return the index of the answer that was pressed, or stop to ask. `others` are extra buttons.

    An answer holds while the title and `about` (by default, the lines) stay the same.
    """
    about = about or "\n".join(lines)
    marks = [zlib.crc32(f"{about}\n{title}\n{answer}".encode()) for answer in answers]
    for place, mark in enumerate(marks):
        if mark in move.confirmed:
            return place
    buttons = [
        Button(answer, replace(move, confirmed=(*move.confirmed, mark)))
        for answer, mark in zip(answers, marks, strict=True)
    ]
    raise Ask(title, lines, [*buttons, *others, Button("Cancel", Cancel())])


def checksum(facts: object) -> int:
    """Return a checksum that is small enough for a button, and the same after a restart."""
    return zlib.crc32(repr(facts).encode())
