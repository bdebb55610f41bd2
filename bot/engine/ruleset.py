"""What a ruleset must provide. Everything else is shared."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic

from msgspec import Struct

from bot.engine.actions import Action
from bot.engine.clock import Clock
from bot.engine.refusal import Refusal
from bot.engine.rulebook import Topic
from bot.engine.settings import DICE, Setting
from bot.engine.state import Campaign, Character, Condition, P, Rest, S
from bot.engine.text.cards import Button, Card, Field, Row

if TYPE_CHECKING:
    from bot.engine.turn import Turn

Handler = Callable[["Turn[Any, Any]", Any], Card | None]


class Ruleset(ABC, Generic[S, P]):
    key: ClassVar[str]
    title: ClassVar[str]
    game: ClassVar[str] = ""
    clock: ClassVar[Clock] = Clock()
    campaign_type: ClassVar[Any]
    form: ClassVar[Sequence[Field]]
    handlers: ClassVar[Mapping[type[Action], Handler]]
    rest_kinds: ClassVar[Mapping[str, str]]
    methods: ClassVar[Mapping[str, str]] = {}
    damage_kinds: ClassVar[Mapping[str, str]] = {}
    adjustable: ClassVar[Mapping[str, str]] = {}
    settings: ClassVar[Sequence[Setting]] = (DICE,)
    orders: ClassVar[Sequence[Setting]] = ()
    topics: ClassVar[Sequence[Topic]] = ()
    credit: ClassVar[str] = ""
    tips: ClassVar[Sequence[str]] = ()
    first_clock: ClassVar[int] = 1
    # What to do instead of an action that this ruleset has no use for.
    instead: ClassVar[Mapping[type[Action], str]] = {}
    finishes_itself: ClassVar[bool] = False

    @abstractmethod
    def read_form(self, answers: Sequence[str]) -> S:
        """A fresh, unhurt sheet."""

    @abstractmethod
    def form_values(self, sheet: S) -> Sequence[str]: ...

    @abstractmethod
    def revise(self, turn: Turn[S, P], old: S, new: S) -> S:
        """The new form's numbers with the old sheet's wear."""

    def file_reader(self) -> Callable[[bytes, str | None], Action]:
        """What turns a character file, and perhaps another name for them, into an action."""
        raise Refusal(f"{self.title} has no character files to import. Use /character create.")

    def adjust(self, turn: Turn[S, P], character: Character[S], field: str, value: str) -> S:
        raise Refusal(f"{self.title} has nothing else to adjust.")

    @abstractmethod
    def condition(self, campaign: Campaign[S, P], sheet: S) -> Condition: ...

    @abstractmethod
    def status(self, campaign: Campaign[S, P], sheet: S) -> str:
        """The values that change in play, in one line."""

    @abstractmethod
    def values(self, campaign: Campaign[S, P], sheet: S) -> dict[str, str]:
        """The same values by label, for before-and-after."""

    def small_print(self, campaign: Campaign[S, P], sheet: S) -> dict[str, str]:
        """The rest of the sheet, by label."""
        return {}

    def explain(self, campaign: Campaign[S, P], number: str) -> str:
        """A numbered rule's sentence, as the house rules leave it; empty if there is none."""
        now = {setting.name: setting.value_in(campaign.settings) for setting in self.settings}
        for topic in self.topics:
            for rule in topic.rules:
                if rule.number == number and (not rule.when or now[rule.when[0]] == rule.when[1]):
                    return rule.text.format_map(now)
        return ""

    def carry(self, sheet: Any, old: Campaign[Any, Any], new: Campaign[S, P]) -> S:
        """A sheet from another campaign of the same game, as it arrives in `new`."""
        arrived: S = sheet
        return arrived

    def welcome(self, campaign: Campaign[S, P]) -> Card:
        """Lines and buttons for the reply that starts a campaign."""
        return Card("")

    def whole_sheet(self, campaign: Campaign[S, P], sheet: S) -> dict[str, str]:
        state = {"State": str(self.condition(campaign, sheet))}
        return state | self.values(campaign, sheet) | self.small_print(campaign, sheet)

    def game_time(self, clock: int) -> str:
        return f"Day {clock}"

    def faults(self, campaign: Campaign[S, P]) -> list[str]:
        """Impossible combinations of values, which their types alone cannot rule out."""
        return []

    def tidy(self, turn: Turn[S, P]) -> None:
        """Consequences that follow any change, whatever made it."""

    def rest_kind(self, kind: str | None, hours: int | None) -> str | None:
        """The kind of rest that a request means, or None to ask."""
        if hours is not None:
            raise Refusal(f"{self.title} does not count hours. Use /rest on its own.")
        return kind or next(iter(self.rest_kinds))

    def must_rest(self, sheet: S) -> bool:
        return False

    def request(self, campaign: Campaign[S, P], rest: Rest[S, P]) -> Request:
        return Request()

    @abstractmethod
    def begin(self, turn: Turn[S, P], sleepers: Sequence[Character[S]], in_full: bool) -> None:
        """Approve: each sleeper must `turn.join` the rest."""

    @abstractmethod
    def next_step(self, campaign: Campaign[S, P], character: Character[S]) -> str | None:
        """What a member of the rest can still do, or None if the party need not wait for them."""

    def rest_controls(self, campaign: Campaign[S, P]) -> Controls:
        return Controls()

    @abstractmethod
    def finish(self, turn: Turn[S, P]) -> None: ...


class Request(Struct, frozen=True):
    """What the GM should know before approving: for the party, and by character."""

    lines: Sequence[str] = ()
    warnings: Mapping[int, Sequence[str]] = {}
    controls: Sequence[Row] = ()


class Controls(Struct, frozen=True):
    """A ruleset's part of the approved card. Done and Finish are added to it."""

    lines: Sequence[str] = ()
    healer: Sequence[Button] = ()
    patient: Sequence[Button] = ()
    gm: Sequence[Button] = ()
    hint: str = ""


AnyRuleset = Ruleset[Any, Any]
