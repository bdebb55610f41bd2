"""What a ruleset says about its rests. Asking, approving and the card itself are shared."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from typing import Any, ClassVar, Generic

from msgspec import Struct

from bot.engine.cards import Button
from bot.engine.refusal import Refusal
from bot.engine.sheets import SheetT
from bot.engine.state import Campaign, Character, Rest
from bot.engine.turn import ProgressT, Turn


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

    The party waits for whoever is `awaited`. They are asked to `press` the button of that label,
    or else the patient's first. They are not asked if it is None, or if Finish will play their
    part `by_orders`.
    """

    text: str = ""
    awaited: bool = False
    press: str | None = ""
    by_orders: bool = False


class MedicsTurn(Struct, frozen=True):
    """Who should press which button before these patients do anything."""

    medics: Sequence[int]
    press: str
    patients: Collection[int]


class Controls(Struct, frozen=True):
    """A ruleset's part of the approved card. Each list has its most useful button first."""

    lines: Sequence[str] = ()
    healer: Sequence[Button] = ()
    patient: Sequence[Button] = ()
    gm: Sequence[Button] = ()
    hint: str = ""
    first: MedicsTurn | None = None
    urgent: Sequence[Button] = ()  # which a line of the card says to press


class Beginning(Struct, Generic[SheetT], frozen=True):
    """How a member began the rest. If nothing has touched them since, an update means that."""

    sheet: SheetT
    untouched: bool


class Rests(ABC, Generic[SheetT, ProgressT]):
    kinds: ClassVar[Mapping[str, str]]
    finishes_itself: ClassVar[bool] = False

    def kinds_in(self, campaign: Campaign[SheetT, ProgressT]) -> Mapping[str, str]:
        """Return the name of each kind of rest that can be asked for."""
        return self.kinds

    def for_gms(self, campaign: Campaign[SheetT, ProgressT]) -> Collection[str]:
        """Return the kinds of rest that only a GM hands out."""
        return ()

    def knows(self, campaign: Campaign[SheetT, ProgressT], rest: Rest[SheetT, ProgressT]) -> bool:
        """Return whether the rules that a rest is played under have its kinds."""
        return rest.kind in self.kinds and not rest.kinds

    def name(self, campaign: Campaign[SheetT, ProgressT]) -> str:
        """Return the name of the open rest's kind."""
        assert campaign.rest
        return self.kinds[campaign.rest.kind]

    def is_short(self, campaign: Campaign[SheetT, ProgressT]) -> bool:
        """Return whether the open rest is one that needs no GM when `approval` is `long`."""
        return False

    def kind_for(
        self, campaign: Campaign[SheetT, ProgressT], kind: str | None, hours: int | None
    ) -> str | None:
        """Return the kind of rest that a request means, or None to ask."""
        if hours is not None:
            raise Refusal("These rules do not count hours. Use /rest on its own.")
        return kind or next(iter(self.kinds))

    def earned_if_interrupted(self, campaign: Campaign[SheetT, ProgressT]) -> str | None:
        """Return the kind of rest that Interrupt offers in place of the open one, if any."""
        return None

    def what_interrupts(self, campaign: Campaign[SheetT, ProgressT]) -> list[str]:
        """Return whatever the GM should know about interrupting the open rest."""
        return []

    def must_rest(self, sheet: SheetT) -> bool:
        """Return whether they can be neither left out, nor benched by their player."""
        return False

    def sleepers(
        self, campaign: Campaign[SheetT, ProgressT], rest: Rest[SheetT, ProgressT]
    ) -> list[Character[SheetT]]:
        return [c for c in campaign.in_camp if c.id not in rest.left_out or self.must_rest(c.sheet)]

    def request(
        self, campaign: Campaign[SheetT, ProgressT], rest: Rest[SheetT, ProgressT]
    ) -> Request:
        return Request()

    @abstractmethod
    def begin(
        self, turn: Turn[SheetT, ProgressT], sleepers: Sequence[Character[SheetT]], in_full: bool
    ) -> None:
        """Play the approval. Each sleeper must `turn.join` the rest."""

    def beginning(
        self, campaign: Campaign[SheetT, ProgressT], character: Character[SheetT]
    ) -> Beginning[SheetT] | None:
        """Return how a member began the rest, if their part in it can be played again."""
        return None

    def outcome(
        self, campaign: Campaign[SheetT, ProgressT], character: Character[SheetT], was: SheetT
    ) -> SheetT:
        """Return how they would stand now had they begun as `was`, without rolling anything."""
        return was

    def play_again(
        self, turn: Turn[SheetT, ProgressT], character: Character[SheetT], was: SheetT
    ) -> None:
        """Play their part again, from the sheet that they really began with."""
        turn.change_member(character, before=was, done=False)
        turn.set_sheet(character, was)
        turn.count_gain(character)
        turn.log(f"{character.name} is brought up to date", [], character)

    @abstractmethod
    def standing(
        self, campaign: Campaign[SheetT, ProgressT], character: Character[SheetT]
    ) -> Standing: ...

    def owes(self, campaign: Campaign[SheetT, ProgressT], character: Character[SheetT]) -> bool:
        """Return whether their next step cannot be put aside with Done."""
        return False

    def controls(self, campaign: Campaign[SheetT, ProgressT]) -> Controls:
        return Controls()

    def lost_by_done(
        self, campaign: Campaign[SheetT, ProgressT], character: Character[SheetT]
    ) -> str | None:
        """Return anything scarce that Done would waste, as a sentence."""
        return None

    def lost_by_finish(self, campaign: Campaign[SheetT, ProgressT]) -> list[str]:
        """Return what Finish would waste. It is a line on the card, and never a stop."""
        return []

    def risks(self, campaign: Campaign[SheetT, ProgressT]) -> dict[int, str]:
        """Return a sentence for each character whom Finish could kill."""
        return {}

    @abstractmethod
    def finish(self, turn: Turn[SheetT, ProgressT]) -> None: ...

    def reminder(self, campaign: Campaign[SheetT, ProgressT]) -> str:
        """Return the foot of the summary."""
        return ""

    def summary_buttons(self, campaign: Campaign[SheetT, ProgressT], rest: int) -> list[Button]:
        """Return the ruleset's own buttons for the card of a rest that is over."""
        return []

    def faults(self, campaign: Campaign[SheetT, ProgressT]) -> list[str]:
        """Return what is impossible about the rests of a campaign from a file."""
        return []

    def follow_up(self, turn: Turn[SheetT, ProgressT]) -> None:
        """Apply the consequences of any change, whatever made it."""


AnyRests = Rests[Any, Any]
