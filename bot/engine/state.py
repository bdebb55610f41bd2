"""A campaign as it is stored. `S` is a ruleset's sheet and `P` its progress through a rest."""

from enum import StrEnum
from typing import Annotated, Any, Generic, Literal, Protocol, Self

from msgspec import Meta, Struct
from msgspec.structs import replace
from typing_extensions import TypeVar


class SheetLike(Protocol):
    """The one field that shared code reads directly from any game's sheet."""

    @property
    def dead(self) -> bool: ...


S = TypeVar("S", bound=SheetLike, covariant=True, default=Any)
P = TypeVar("P", covariant=True, default=Any)

HOUR = 60  # where a game counts hours, its clock is in minutes
DAY = 24 * HOUR

MAX_NAME = 50
MAX_CHARACTERS = 200
MAX_PRESENT = 25
MAX_AMOUNT = 9999
MAX_DAYS = 365
MAX_REST_HOURS = 14 * 24
MAX_REMEMBERED = 5
MAX_RULES_FILE = 32 * 1024
MAX_TEXT, MAX_LINES = 1000, 100  # of an event

Serial = Annotated[int, Meta(ge=0, le=2**40)]
Gain = Annotated[int, Meta(ge=-(2**40), le=2**40)]
UserId = Annotated[int, Meta(ge=1, le=2**63 - 1)]
Amount = Annotated[int, Meta(ge=0, le=MAX_AMOUNT)]
Text = Annotated[str, Meta(max_length=MAX_TEXT)]
RulesFile = Annotated[str, Meta(max_length=MAX_RULES_FILE)]
Audience = Literal["owner", "gm"]
EventKind = Literal[
    "",
    # In the log:
    "by bot",  # the bot approved or finished a rest itself
    "taken back",  # an undo of the event whose headline this repeats
    "rest taken back",  # the first event of an undo of a whole rest
    "put back",  # a Redo
    "list title",  # the title of an action on several characters, who each have their own events
    # In a rest's story:
    "routine",  # every rest does it, and the character's line on the card shows its result
    "by orders",  # standing orders did it
    "house rule",  # a house rule did it and changed no HP, so several characters can share a line
]
Typed = Annotated[str, Meta(min_length=1, max_length=100)]


class Stored(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Base of everything that is saved. Defaults are left out, so they are part of the format."""


class Condition(StrEnum):
    HEALTHY = "healthy"
    HURT = "hurt"
    EXHAUSTED = "exhausted"
    DRAINED = "drained"
    UNCONSCIOUS = "unconscious"
    DYING = "dying"
    STABLE = "stable"
    DEAD = "dead"

    @property
    def down(self) -> bool:
        """Return whether this is unconscious, dying, stable or dead. See also `Sheets.can`."""
        return self not in _UP


_UP = {Condition.HEALTHY, Condition.HURT, Condition.EXHAUSTED, Condition.DRAINED}


class Roll(Stored, frozen=True):
    """Every face that was rolled, dropped dice included."""

    sides: int
    faces: tuple[int, ...]
    entered: bool = False


class Event(Stored, frozen=True):
    """One thing that happened, in the log or in a rest's story.

    `about` lists every character that it names, its subject first.
    `names` has what each of them was called at the time, and `rules` the rules that applied.
    Only `audience` may see the `secret` lines: GMs, or the subject's player too.
    `for_party` marks an action that chose its targets from everyone in play.
    `request` identifies what a player has asked someone to approve. It is never shown.
    """

    headline: Text
    lines: Annotated[tuple[Text, ...], Meta(max_length=MAX_LINES)] = ()
    about: tuple[Serial, ...] = ()
    rolls: tuple[Roll, ...] = ()
    names: tuple[Text, ...] = ()
    rules: tuple[Text, ...] = ()
    secret: Annotated[tuple[Text, ...], Meta(max_length=MAX_LINES)] = ()
    audience: Audience = "gm"
    for_party: bool = False
    kind: EventKind = ""
    request: Text = ""


class Character(Stored, Generic[S], frozen=True):
    """A player's character, or with no `owner` an NPC. The ruleset decides what its sheet holds."""

    id: Serial
    name: str
    sheet: S
    owner: UserId | None = None
    away: bool = False
    orders: dict[str, str] = {}  # standing orders
    # The named amounts that the character has lately healed with, newest first.
    amounts: Annotated[tuple[Typed, ...], Meta(max_length=MAX_REMEMBERED)] = ()
    hp_updated: bool = False  # since the last rest
    # The last rest's id and what it recharged, if another bot has to be told.
    last_rest: tuple[Serial, Literal["short", "long", "nothing"]] | None = None
    rested_on_old_hp: bool = False  # HP was not updated for the last rest
    hp_shown_wrong: bool = False  # another bot's message has shown different HP
    falls: Amount = 0  # to 0 HP, that house rules have acted on since the last rest

    @property
    def hp_known_out_of_date(self) -> bool:
        """Return whether another bot has shown different HP, with no update here since."""
        return self.hp_shown_wrong and not self.hp_updated

    @property
    def is_companion(self) -> bool:
        """Return whether this is a companion: left out of "party", and never offered as healer."""
        return bool(getattr(self.sheet, "is_companion", False))

    def name_or_themself(self, healer: "Character") -> str:
        return "themself" if healer.id == self.id else self.name

    def possessive_for(self, patient: "Character") -> str:
        """Return "Own" or this healer's name with 's, for a kit or roll in a patient's story."""
        return "Own" if patient.id == self.id else f"{self.name}'s"


class Member(Stored, Generic[S, P], frozen=True):
    """A character's part in an approved rest."""

    before: S  # the sheet as the rest began
    progress: P
    done: bool = False
    accepted: bool = False  # Accept or Without kits has been pressed
    no_kits: bool = False  # it was Without kits
    left_with: Serial = 0  # once the rest is over, a checksum of the sheet that it left


class FormerRules(Stored, frozen=True):
    """A campaign's rules as they were before a change."""

    settings: dict[str, str] = {}
    house_rules: RulesFile = ""


class Terms(Stored, frozen=True):
    """What the GM has set for one rest: a DC, and a bonus of dice and an amount. 0 is none."""

    dc: int = 0
    count: int = 0
    sides: int = 0
    amount: int = 0


USUAL_TERMS = Terms()  # only this very value is left out when a rest is stored


class Rest(Stored, Generic[S, P], frozen=True):
    """A rest, from its request to its end. Dictionaries are by character id."""

    id: Serial
    kind: str
    began: Serial
    hours: Annotated[int, Meta(ge=1, le=MAX_REST_HOURS)] | None = None
    asker: UserId | None = None
    approved: bool = False
    left_out: tuple[Serial, ...] = ()
    terms: Terms = USUAL_TERMS
    members: dict[Serial, Member[S, P]] = {}
    events: tuple[Event, ...] = ()  # the parts of each character's story, for the card
    outside: dict[Serial, S] = {}  # the sheets, at approval, of characters who are left out
    totals: dict[Serial, dict[Typed, Gain]] = {}  # HP changes since the story's last part, by cause
    interruptions: Amount = 0
    approved_under: FormerRules | None = None  # if the rules have changed since approval
    kinds: dict[Serial, str] = {}  # for characters who take another kind of rest
    only: tuple[Serial, ...] | None = None  # if given, all other characters count as away
    haven: bool = False  # it was approved in a haven

    def without(self, gone: set[int]) -> Self:
        """Return the rest without the characters who have these ids."""
        return replace(
            self,
            left_out=tuple(id for id in self.left_out if id not in gone),
            only=self.only and tuple(id for id in self.only if id not in gone),
            members={id: member for id, member in self.members.items() if id not in gone},
            events=tuple(e for e in self.events if gone.isdisjoint(e.about[:1])),
            kinds={id: kind for id, kind in self.kinds.items() if id not in gone},
            outside={id: sheet for id, sheet in self.outside.items() if id not in gone},
            totals={id: totals for id, totals in self.totals.items() if id not in gone},
        )


class Campaign(Stored, Generic[S, P], frozen=True):
    """One table's whole game: its clock, characters, rules and rests."""

    clock: Serial
    characters: dict[Serial, Character[S]] = {}
    active: dict[UserId, Serial] = {}  # each user's choice with /character use
    settings: dict[str, str] = {}
    rest: Rest[S, P] | None = None
    interrupted: Rest[S, P] | None = None  # the request that Resume would make again
    finished: Rest[S, P] | None = None  # the last rest, less its story, for correcting HP late
    house_rules: RulesFile = ""  # the table's rules beyond `settings`, as the ruleset writes them
    fights_offered: bool = False  # the `fights` setting has been suggested, which happens once
    haven: bool = False  # or else the group is in the wild

    @property
    def place(self) -> str:
        return "haven" if self.haven else "wild"

    @property
    def present(self) -> list[Character[S]]:
        """Return the characters who are not away, dead ones included."""
        return [c for c in self.characters.values() if not c.away]

    @property
    def living(self) -> list[Character[S]]:
        """Return everyone alive and in play."""
        return [c for c in self.characters.values() if not (c.away or c.sheet.dead)]

    def is_absent(self, character: Character) -> bool:
        """Return whether a character is away, or the open rest is only for others."""
        only = self.rest.only if self.rest else None
        return character.away or (only is not None and character.id not in only)

    @property
    def in_camp(self) -> list[Character[S]]:
        """Return everyone alive whom the open rest concerns, whether they rest or are left out."""
        return [c for c in self.living if not self.is_absent(c)]

    @property
    def resting(self) -> dict[int, Member[S, P]]:
        """Return the members of the rest in progress; empty until one is approved."""
        return self.rest.members if self.rest else {}

    @property
    def in_rest(self) -> bool:
        """Return whether a rest is in progress: open, and approved."""
        return self.rest is not None and self.rest.approved

    @property
    def settings_of_rest(self) -> dict[str, str]:
        """Return the settings that an open rest was approved under, or else the campaign's."""
        former = self.rest.approved_under if self.rest else None
        return self.settings if former is None else former.settings

    def without(self, gone: set[int]) -> Self:
        """Return the campaign without the characters who have these ids."""
        return replace(
            self,
            characters={id: c for id, c in self.characters.items() if id not in gone},
            active={user: id for user, id in self.active.items() if id not in gone},
            rest=self.rest and self.rest.without(gone),
            interrupted=self.interrupted and self.interrupted.without(gone),
            finished=self.finished and self.finished.without(gone),
        )


class Actor(Struct, frozen=True):
    """The person taking an action."""

    user: int
    gm: bool = False

    def may_act_for(self, character: Character) -> bool:
        return self.gm or character.owner == self.user

    def may_know(self, character: Character | None, audience: Audience) -> bool:
        """Return whether this person may see a character's secret. With None, only a GM may."""
        is_theirs = character is not None and character.owner == self.user
        return self.gm or (audience == "owner" and is_theirs)
