"""What a game says about its open rest. Asking, approving and the card itself are shared."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, Generic

from msgspec import Struct
from typing_extensions import TypeVar

from bot.engine.actions import Action
from bot.engine.cards import Button
from bot.engine.sheets import SheetT
from bot.engine.state import Campaign, Character

ProgressT = TypeVar("ProgressT", default=Any)
TurnT = TypeVar("TurnT", default=Any)  # `Turn`, or the ruleset's subclass of it


class Request(Struct, frozen=True):
    """What the GM should know before approving: for the party, and by character.

    `buttons` are the GM's. The `urgent` ones answer a warning, so they stay on the card.
    """

    lines: Sequence[str] = ()
    warnings: Mapping[int, str] = {}
    buttons: Sequence[Button] = ()
    urgent: Sequence[Button] = ()


class Standing(Struct, frozen=True):
    """What a member of a rest can do next, or why they can do no more.

    The rest waits for every member who is `awaited`. The card asks the member to press the button
    whose action is of the type `press`, or else the first button. It asks nothing if Finish will
    play the member's part `by_orders`.
    """

    text: str = ""
    awaited: bool = False
    press: type[Action] | None = None
    by_orders: bool = False


class MedicsTurn(Struct, frozen=True):
    """The medics who must press the card's first button before these patients can do anything.

    `to` says what the press does and costs, in words that follow "press Accept, to".
    """

    medics: Sequence[int]
    patients: Collection[int]
    to: str = ""


class Controls(Struct, frozen=True):
    """A ruleset's part of the approved card. Each list has its most useful button first.

    `lead` is the button that plays the presser's part of the plan, and any that belongs beside it.
    The `healer`, `patient` and `gm` buttons are behind More…, unless someone is asked to press one.
    `parts` has a few words on what the plan holds for each character, for the end of their line.
    """

    lines: Sequence[str] = ()
    healer: Sequence[Button] = ()
    patient: Sequence[Button] = ()
    gm: Sequence[Button] = ()
    hint: str = ""
    first: MedicsTurn | None = None
    urgent: Sequence[Button] = ()  # which a line of the card says to press
    lead: Sequence[Button] = ()
    parts: Mapping[int, str] | None = None


class Outlook(Struct, frozen=True):
    """What is still to happen in the open rest: how each member stands, and the plan."""

    standings: Mapping[int, Standing] = {}
    controls: Controls = Controls()


class Beginning(Struct, Generic[SheetT], frozen=True):
    """How a member began the rest. If nothing has touched them since, an update means that.

    `falls` are those that had been counted since the rest before.
    """

    sheet: SheetT
    untouched: bool
    falls: int = 0


class Correction(Struct, Generic[SheetT], frozen=True):
    """How someone really began a rest, with any falls not yet counted. `of_hp`: HP was typed."""

    began: SheetT
    falls: int
    of_hp: bool


class RestRules(ABC, Generic[SheetT, ProgressT, TurnT]):
    """One moment of a campaign's open rest, requested or approved."""

    finishes_itself: ClassVar[bool] = False
    # Rolls are made against how members began, so it matters when an update is from, even where
    # their sheet would be the same either way.
    sets_targets: ClassVar[bool] = False

    def __init__(self, campaign: Campaign[SheetT, ProgressT]) -> None:
        assert campaign.rest
        self.campaign, self.rest = campaign, campaign.rest

    @abstractmethod
    def name(self) -> str: ...

    def is_short(self) -> bool:
        """Return whether it needs no GM when `approval` is `long`."""
        return False

    def earned_if_interrupted(self) -> str | None:
        """Return the kind of rest that Interrupt offers in place of the open one, if any."""
        return None

    def what_interrupts(self) -> list[str]:
        """Return whatever the GM should know about interrupting the open rest."""
        return []

    def passing_by(self, characters: Sequence[Character[SheetT]]) -> str:
        """Return what it does to those who are benched, or whom `who` omits."""
        return "They neither roll nor heal in it."

    def must_rest(self, sheet: SheetT) -> bool:
        """Return whether they can be neither left out, nor benched by their player."""
        return False

    @cached_property
    def sleepers(self) -> list[Character[SheetT]]:
        """Return those who would be in it if it were approved."""
        left_out = self.rest.left_out
        return [c for c in self.campaign.in_camp if c.id not in left_out or self.must_rest(c.sheet)]

    def request(self) -> Request:
        return Request()

    @abstractmethod
    def begin(self, turn: TurnT, in_full: bool) -> None:
        """Play the approval. Each of the `sleepers` must `turn.join` the rest."""

    def beginning(self, character: Character[SheetT]) -> Beginning[SheetT] | None:
        """Return how a member began the rest, if that can still be corrected."""
        return None

    def corrected(self, character: Character[SheetT], correction: Correction[SheetT]) -> SheetT:
        """Return how they would stand now after the correction, without rolling anything."""
        return correction.began

    def correct(
        self, turn: TurnT, character: Character[SheetT], correction: Correction[SheetT]
    ) -> list[str]:
        """Correct how a member began the rest, and how often they fell. Return the sum in words."""
        raise NotImplementedError  # it is called only if `beginning` returns something

    @abstractmethod
    def standing(self, character: Character[SheetT]) -> Standing: ...

    def owes(self, character: Character[SheetT]) -> bool:
        """Return whether their next step cannot be put aside with Done."""
        return False

    def controls(self) -> Controls:
        return Controls()

    def lost_by_done(self, character: Character[SheetT]) -> str | None:
        """Return anything scarce that Done would waste, as a sentence."""
        return None

    def lost_by_finish(self) -> list[str]:
        """Return what Finish would waste. A GM is asked about it, but a deadline is not."""
        return []

    def risks(self) -> dict[int, str]:
        """Return a sentence for each character whom Finish could kill."""
        return {}

    @abstractmethod
    def finish(self, turn: TurnT) -> Sequence[str]:
        """Play its end, and return what the summary should point out."""

    def reminder(self) -> str:
        """Return the foot of the summary."""
        return ""
