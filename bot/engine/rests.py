"""`RestRules`, the interface through which shared code plays and shows a game's open rest."""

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


class RequestDetails(Struct, frozen=True):
    """A game's part of a requested rest's card: lines, and warnings by character id.

    `buttons` are the GM's, behind More…. The `urgent` ones answer a warning, and stay on the card.
    """

    lines: Sequence[str] = ()
    warnings: Mapping[int, str] = {}
    buttons: Sequence[Button] = ()
    urgent: Sequence[Button] = ()


class MemberStatus(Struct, frozen=True):
    """What one member of a rest can do next, or why nothing is left to do.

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

    `purpose` says what the press does and costs, in words that follow "press Accept, to".
    """

    medics: Sequence[int]
    patients: Collection[int]
    purpose: str = ""


class Controls(Struct, frozen=True):
    """A game's part of an approved rest's card. Each list has its most useful button first.

    `plan_buttons` has the button that plays the presser's part, and any that belongs beside it.
    The `healer`, `patient` and `gm` buttons are behind More…, unless someone is asked to press one.
    `parts` has a few words on each character's part of the plan, for the end of the card's line.
    """

    lines: Sequence[str] = ()
    healer: Sequence[Button] = ()
    patient: Sequence[Button] = ()
    gm: Sequence[Button] = ()
    hint: str = ""
    medics_turn: MedicsTurn | None = None
    urgent: Sequence[Button] = ()  # which a line of the card says to press
    plan_buttons: Sequence[Button] = ()
    parts: Mapping[int, str] | None = None


class RestView(Struct, frozen=True):
    """All that is worked out for an approved rest's card: each member's status, and the plan."""

    statuses: Mapping[int, MemberStatus] = {}
    controls: Controls = Controls()


class RestStart(Struct, Generic[SheetT], frozen=True):
    """A member's sheet as the rest began. If `untouched` since, Update HP corrects it unasked.

    `falls` counts the member's falls to 0 HP between the previous rest and this one.
    """

    sheet: SheetT
    untouched: bool
    falls: int = 0


class Correction(Struct, Generic[SheetT], frozen=True):
    """A member's true sheet as the rest began, and any new falls. `of_hp` means HP was typed."""

    began: SheetT
    falls: int
    of_hp: bool


class RestRules(ABC, Generic[SheetT, ProgressT, TurnT]):
    """A game's rules for its open rest, requested or approved. It is made anew after any change."""

    finishes_itself: ClassVar[bool] = False  # once no member is awaited
    # Rolls are made against how members began, so it matters when an update is from, even where
    # their sheet would be the same either way.
    sets_targets: ClassVar[bool] = False

    def __init__(self, campaign: Campaign[SheetT, ProgressT]) -> None:
        assert campaign.rest
        self.campaign, self.rest = campaign, campaign.rest

    @abstractmethod
    def name(self) -> str: ...

    def is_short(self) -> bool:
        """Return whether this is a short rest, which needs no GM if `approval` is set to long."""
        return False

    def earned_if_interrupted(self) -> str | None:
        """Return the kind of rest that Interrupt offers in place of the open one, if any."""
        return None

    def interruption_notes(self) -> list[str]:
        """Return whatever the GM should know about interrupting the open rest."""
        return []

    def effect_on_absent(self, characters: Sequence[Character[SheetT]]) -> str:
        """Return a sentence on what the rest does to characters who are away or not invited."""
        return "They neither roll nor heal in it."

    def must_rest(self, sheet: SheetT) -> bool:
        """Return whether a character can be neither left out, nor marked away by the player."""
        return False

    @cached_property
    def sleepers(self) -> list[Character[SheetT]]:
        """Return the characters who would be in the rest if it were approved."""
        left_out = self.rest.left_out
        return [c for c in self.campaign.in_camp if c.id not in left_out or self.must_rest(c.sheet)]

    def request(self) -> RequestDetails:
        """Return the game's own part of the card of a rest that is not approved yet."""
        return RequestDetails()

    @abstractmethod
    def begin(self, turn: TurnT, in_full: bool) -> None:
        """Start the approved rest, calling `turn.join_rest` for each of the `sleepers`.

        `in_full` means that the GM waives any rule by which the rest would restore nothing.
        """

    def start_of(self, character: Character[SheetT]) -> RestStart[SheetT] | None:
        """Return how a member began the rest, or None if that can no longer be corrected."""
        return None

    def could_have_begun(self, character: Character[SheetT], began: SheetT) -> bool:
        """Return whether the rest could have gone as it did, with `began` as a member's start."""
        return True

    def corrected(self, character: Character[SheetT], correction: Correction[SheetT]) -> SheetT:
        """Return the sheet that the correction would leave now, without rolling anything."""
        return correction.began

    def correct(
        self, turn: TurnT, character: Character[SheetT], correction: Correction[SheetT]
    ) -> list[str]:
        """Apply the correction to a member, and return lines that show the arithmetic."""
        raise NotImplementedError  # it is called only if `start_of` returns something

    @abstractmethod
    def member_status(self, character: Character[SheetT]) -> MemberStatus: ...

    def must_roll(self, character: Character[SheetT]) -> bool:
        """Return whether a member has a roll to make that Done cannot skip."""
        return False

    def controls(self) -> Controls:
        return Controls()

    def lost_by_done(self, character: Character[SheetT]) -> str | None:
        """Return a sentence on anything scarce that this member's Done would waste, or None."""
        return None

    def lost_by_finish(self) -> list[str]:
        """Return lines on what Finish would waste. A GM is warned, but a deadline ignores them."""
        return []

    def death_risks(self) -> dict[int, str]:
        """Return a warning for each character whom Finish could kill, by id."""
        return {}

    @abstractmethod
    def finish(self, turn: TurnT) -> Sequence[str]:
        """Apply the end of the rest, and return lines for the top of its summary."""

    def summary_footer(self) -> str:
        return ""
