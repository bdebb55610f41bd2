"""`Sheets`, the interface through which shared code reads, changes and shows character sheets."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Generic, Literal

from msgspec import Struct
from typing_extensions import TypeVar

from bot.engine.cards import Button, Field, Line, Section, Strong
from bot.engine.dice.rolls import Dice
from bot.engine.formatting import ICONS, changes, heading
from bot.engine.refusal import Refusal
from bot.engine.state import Audience, Campaign, Character, Condition, SheetLike

SheetT = TypeVar("SheetT", bound=SheetLike, default=Any)
# Giving aid is work with the hands, such as a kit or a check. Anything else is acting.
Deed = Literal["act", "give aid"]


class Gauge(Struct, frozen=True):
    """A value that Update HP can set. With no `full` it has no maximum of its own.

    One that is not `listed` is left out of the form, and can still be typed. A `secret` one is
    only for the sheets' audience, if they have one.
    """

    now: int
    full: int | None = None
    listed: bool = True
    secret: bool = False
    pooled: bool = False  # the party shares it
    now_only: bool = False  # it is never taken to be from before a rest


class Sheets(ABC, Generic[SheetT]):
    """The sheets of one campaign, under its rules."""

    form: ClassVar[Sequence[Field]]
    has_hp: ClassVar[bool] = True  # or else /hp opens the form

    def __init__(self, campaign: Campaign[SheetT]) -> None:
        self.campaign = campaign

    # Reading and changing

    @abstractmethod
    def read_form(self, answers: Sequence[str]) -> SheetT:
        """Return a fresh, unhurt sheet from the answers to `form`, or refuse."""

    @abstractmethod
    def form_values(self, sheet: SheetT) -> Sequence[str]:
        """Return the answers to `form` that describe this sheet, to fill it in for an edit."""

    @abstractmethod
    def revise(self, old: SheetT, new: SheetT, by_gm: bool) -> SheetT:
        """Return `new`'s numbers with `old`'s wounds. Unless `by_gm`, refuse an edit that heals."""

    def suspect_values(self, sheet: SheetT, old: SheetT | None) -> list[str]:
        """Return a sentence for each typed value that looks wrong. `old` is from before an edit."""
        return []

    def welcome(self, character: Character[SheetT]) -> tuple[list[str], list[Button]]:
        """Return lines and buttons for the card of a new character."""
        return [], []

    def adjustable(self) -> Mapping[str, str]:
        """Return each field of /adjust, and what it is."""
        return {}

    def adjust(self, character: Character[SheetT], field: str, text: str, dice: Dice) -> SheetT:
        """Return the character's sheet with one field of /adjust set from typed text, or refuse."""
        raise Refusal("There is nothing else to adjust here.")

    def gauges(self, sheet: SheetT) -> dict[str, Gauge]:
        """Return what Update HP can set, by label. A label is letters and spaces, or a die."""
        return {}

    def with_gauge(self, sheet: SheetT, label: str, value: int, dice: Dice) -> SheetT:
        """Return the sheet with one of its `gauges` set, rolling anything that the change needs."""
        return sheet

    def faults(self) -> list[str]:
        """Return a clause for each impossible combination of values on the campaign's sheets."""
        return []

    # Showing

    @abstractmethod
    def condition(self, sheet: SheetT) -> Condition: ...

    def can(self, sheet: SheetT, deed: Deed) -> bool:
        return not self.condition(sheet).down

    @abstractmethod
    def hit_points(self, sheet: SheetT) -> int:
        """Return the number that a rest's story adds up to: HP, or what the game has instead."""

    @abstractmethod
    def values(self, sheet: SheetT) -> dict[str, str]:
        """Return the values that change in play, such as HP, by label."""

    def summary(self, sheet: SheetT) -> str:
        """Return the sheet's `values` as one line."""
        return " · ".join(f"{label} {value}" for label, value in self.values(sheet).items())

    def describe_change(self, before: SheetT, after: SheetT, resting: bool) -> str:
        """Return what follows the name in a card's line. `resting` adds what a rest can spend."""
        changed = changes(self.values(before), self.values(after))
        return " · ".join(changed) or self.summary(after)

    def tallies(self, sheet: SheetT) -> str:
        """Return the counts that the party board adds to a character's line."""
        return ""

    def bar(self, sheet: SheetT) -> str:
        """Return a health bar, to go before the numbers."""
        return ""

    def details(self, sheet: SheetT) -> dict[str, str]:
        """Return the details of the sheet that are not among its `values`, by label."""
        return {}

    def fixed_details(self, sheet: SheetT) -> dict[str, str]:
        """Return those details that follow from no other value, and do not count down."""
        return self.details(sheet)

    def secret_audience(self) -> Audience | None:
        """Return who may see `secrets`, if the rules keep any."""
        return None

    def at_worst(self, sheet: SheetT) -> SheetT:
        """Return the sheet with its hidden values at their worst, so a warning reveals none."""
        return sheet

    def secrets(self, sheet: SheetT) -> dict[str, str]:
        """Return the hidden values, by label. No other method's text includes them."""
        return {}

    def emergency_buttons(self, characters: Sequence[Character[SheetT]]) -> list[Button]:
        """Return buttons for any card that shows these characters, if one is in danger."""
        return []

    # The same for every ruleset

    def is_well(self, sheet: SheetT) -> bool:
        return self.condition(sheet) is Condition.HEALTHY

    def all_values(self, sheet: SheetT) -> dict[str, str]:
        """Return the sheet's condition, `values` and `details`, by label."""
        state = {"State": str(self.condition(sheet))}
        return state | self.values(sheet) | self.details(sheet)

    def section(self, character: Character[SheetT]) -> Section:
        """Return a card's section for a character: name and condition, then `summary`."""
        title = heading(character.name, self.condition(character.sheet))
        if character.away:
            title += " · away"
        return Section(title, [self.summary(character.sheet)])

    def line(
        self, character: Character[SheetT], before: SheetT, aside: str = "", resting: bool = False
    ) -> Line:
        """Return a character's icon, name, changes since `before`, and any `aside` in brackets."""
        condition = self.condition(character.sheet)
        text = self.describe_change(before, character.sheet, resting)
        if condition.down:
            # After a comma, it would read as part of the last value.
            text += f" · {condition}" if " · " in text else f", {condition}"
        if bar := self.bar(character.sheet):
            text = f"{bar} {text}"
        if aside:
            text += f" ({aside})"
        return (f"{ICONS[condition]} ", Strong(character.name), f" {text}")
