"""Cards, buttons and forms as plain data, which `bot/ui` draws. No string here is markup."""

from collections.abc import Mapping, Sequence
from typing import Literal

from msgspec import Struct

from bot.engine.actions import Action, Do, Move


class Spread(Struct, frozen=True):
    """The chance of each final HP after one treatment."""

    label: str
    chances: Mapping[int, float]
    best: bool = False


class SpreadChart(Struct, frozen=True):
    """One or two titled panels of up to four treatments, on one scale from `now` to `full` HP."""

    alt: str
    now: int
    full: int
    panels: Mapping[str, Sequence[Spread]]


class NightsChart(Struct, frozen=True):
    """One or two titled panels. Each night has the chance of each of `states`, worst first."""

    alt: str
    states: Sequence[str]
    panels: Mapping[str, Sequence[Sequence[float]]]


class MorningsChart(Struct, frozen=True):
    """One or two named lines. Each plots a fraction of the whole, at the start and each morning."""

    alt: str
    title: str
    lines: Mapping[str, Sequence[float]]


Chart = SpreadChart | NightsChart | MorningsChart


MENU_SIZE = 25
GMS_TURN = 0  # beside character ids, which start at 1
LABEL_SIZE = 45  # of a form's field

Tone = Literal["plain", "good", "warning", "bad", "rest"]
Style = Literal["plain", "primary", "good", "danger"]


class Mention(Struct, frozen=True):
    kind: Literal["user", "role", "channel"]
    id: int


class Strong(Struct, frozen=True):
    text: str


class Link(Struct, frozen=True):
    """A link of the bot's own. Neither part is escaped, so neither may hold a user's text."""

    label: str
    url: str


class Moment(Struct, frozen=True):
    """A real time, which each reader sees in their own time zone."""

    unix: int


Line = str | tuple[str | Strong | Mention | Link | Moment, ...]


class Section(Struct, frozen=True):
    heading: str
    lines: Sequence[Line]


class Button(Struct, frozen=True):
    label: str
    move: Action | Move
    style: Style = "plain"
    about: str = ""  # what it does, where a list of buttons explains them

    @property
    def purpose(self) -> Action | Move:
        """Return a value that is equal for two buttons that would do the same job on one card."""
        return Do(self.move.action) if isinstance(self.move, Do) else self.move


class Option(Struct, frozen=True):
    label: str
    value: str
    chosen: bool = False
    about: str = ""  # a second line, in a menu


class Menu(Struct, frozen=True):
    """Options whose picked values come back as the move's answers.

    With `many`, any number of at most 25 can be picked, or none, and `chosen` ones start ticked.
    """

    prompt: str
    move: Action | Move
    options: Sequence[Option]
    many: bool = False


Row = Sequence[Button] | Menu


class File(Struct, frozen=True):
    """An attachment. `alt` describes a picture to those who cannot see it."""

    name: str
    data: bytes
    alt: str = ""


class Card(Struct, frozen=True):
    title: str
    lines: Sequence[Line] = ()
    sections: Sequence[Section] = ()
    controls: Sequence[Row] = ()
    footer: str = ""
    tone: Tone = "plain"
    private: bool = False
    chart: Chart | None = None
    file: File | None = None
    caption: str = ""  # a line above the card, which shows even where embeds are turned off
    # The bot's own text, unescaped, in the caption's place: a phone copies nothing from an embed.
    to_copy: str = ""
    calls: tuple[int, ...] = ()  # the characters whose players must answer it, or `GMS_TURN`
    # On a rest card: the label of the button that each character is called to press, and the
    # patients who have accepted the plan and wait for a healer.
    labels_to_press: Mapping[int, str] = {}
    waiting_patients: frozenset[int] = frozenset()
    # The private card that this change was made from, redrawn. It stays in that card's place.
    menu: "Card | None" = None
    is_rules_panel: bool = False  # it is the first page of /houserules


class Field(Struct, frozen=True):
    """One input of a form: a line, a box of lines, or options, answered as values with commas."""

    label: str
    hint: str = ""
    required: bool = True
    paragraph: bool = False
    options: tuple[Option, ...] = ()
    many: bool = False
    about: str = ""  # a line under the label
    file: bool = False  # it takes a file of house rules, and has no answer


class Form(Struct, frozen=True):
    """A modal. `values` fill its fields. `lines` go on a card, if it cannot be opened at once."""

    title: str
    fields: Sequence[Field]
    values: Sequence[str] = ()
    lines: Sequence[str] = ()


def names_line(before: str, names: Sequence[str], after: str = "") -> Line:
    """Return a line with several characters' names in bold, which survive if it is trimmed."""
    parts: list[str | Strong] = [before]
    for index, name in enumerate(names):
        if index:
            parts.append(" and " if index == len(names) - 1 else ", ")
        parts.append(Strong(name))
    return (*parts, after)
