"""What a ruleset says about its rests. Asking, approving and the card itself are shared."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Generic

from msgspec import Struct

from bot.engine.refusal import Refusal
from bot.engine.sheets import SheetT
from bot.engine.state import Campaign, Character, Rest
from bot.engine.text.cards import Button
from bot.engine.turn import ProgressT, Turn


class Request(Struct, frozen=True):
    """What the GM should know before approving: for the party, and by character."""

    lines: Sequence[str] = ()
    warnings: Mapping[int, str] = {}
    buttons: Sequence[Button] = ()


class Standing(Struct, frozen=True):
    """What a member of a rest can do next, or why they can do no more.

    The party waits for whoever is `awaited`.
    """

    text: str = ""
    awaited: bool = False


class Controls(Struct, frozen=True):
    """A ruleset's part of the approved card. Done and Finish are added to it."""

    lines: Sequence[str] = ()
    healer: Sequence[Button] = ()
    patient: Sequence[Button] = ()
    gm: Sequence[Button] = ()
    hint: str = ""


class Rests(ABC, Generic[SheetT, ProgressT]):
    kinds: ClassVar[Mapping[str, str]]
    finishes_itself: ClassVar[bool] = False

    def kind_for(
        self, campaign: Campaign[SheetT, ProgressT], kind: str | None, hours: int | None
    ) -> str | None:
        """The kind of rest that a request means, or None to ask."""
        if hours is not None:
            raise Refusal("These rules do not count hours. Use /rest on its own.")
        return kind or next(iter(self.kinds))

    def must_rest(self, sheet: SheetT) -> bool:
        """Whether they can be neither left out, nor benched by their player."""
        return False

    def sleepers(
        self, campaign: Campaign[SheetT, ProgressT], rest: Rest[SheetT, ProgressT]
    ) -> list[Character[SheetT]]:
        return [c for c in campaign.living if c.id not in rest.left_out or self.must_rest(c.sheet)]

    def request(
        self, campaign: Campaign[SheetT, ProgressT], rest: Rest[SheetT, ProgressT]
    ) -> Request:
        return Request()

    @abstractmethod
    def begin(
        self, turn: Turn[SheetT, ProgressT], sleepers: Sequence[Character[SheetT]], in_full: bool
    ) -> None:
        """Approve: each sleeper must `turn.join` the rest."""

    @abstractmethod
    def standing(
        self, campaign: Campaign[SheetT, ProgressT], character: Character[SheetT]
    ) -> Standing: ...

    def owes(self, campaign: Campaign[SheetT, ProgressT], character: Character[SheetT]) -> bool:
        """Whether their next step cannot be put aside with Done."""
        return False

    def controls(self, campaign: Campaign[SheetT, ProgressT]) -> Controls:
        return Controls()

    def lost_by_done(
        self, campaign: Campaign[SheetT, ProgressT], character: Character[SheetT]
    ) -> str | None:
        """Anything scarce that Done would waste, as a sentence."""
        return None

    def lost_by_finish(self, campaign: Campaign[SheetT, ProgressT]) -> list[str]:
        """The same for Finish. It is a line on the card, and never a stop."""
        return []

    def risks(self, campaign: Campaign[SheetT, ProgressT]) -> dict[int, str]:
        """A sentence for each character whom Finish could kill."""
        return {}

    @abstractmethod
    def finish(self, turn: Turn[SheetT, ProgressT]) -> None: ...

    def reminder(self, campaign: Campaign[SheetT, ProgressT]) -> str:
        """For the foot of the summary."""
        return ""

    def faults(self, campaign: Campaign[SheetT, ProgressT]) -> list[str]:
        """What is impossible about the open or interrupted rest, for a campaign from a file."""
        return []

    def tidy(self, turn: Turn[SheetT, ProgressT]) -> None:
        """Consequences that follow any change, whatever made it."""


AnyRests = Rests[Any, Any]
