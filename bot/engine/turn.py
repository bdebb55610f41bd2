"""One action as it is played: who is acting, the campaign so far, and what has happened."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic

from msgspec.structs import replace
from typing_extensions import TypeVar

from bot.engine import budget
from bot.engine.actions import Action, Move
from bot.engine.cards import Button, Card, Form, Line
from bot.engine.dice.rolls import Dice, DiceFor, RollRecord
from bot.engine.formatting import changes, changes_in_common, event_title, every, gains
from bot.engine.prompts import Ask, Fill, confirm, require_gm
from bot.engine.refusal import Refusal
from bot.engine.ruleset import Game, Occasion, Ruleset
from bot.engine.sheets import Sheets, SheetT
from bot.engine.state import (
    Actor,
    Campaign,
    Character,
    Condition,
    Event,
    EventKind,
    Member,
    Rest,
)

T = TypeVar("T")
ProgressT = TypeVar("ProgressT", default=Any)

ENTERED = "✍️ Dice entered from the table"


_MOST_ROLLS_LOGGED = 200  # with one event; only a long downtime has more


@dataclass
class Remark:
    """A sentence about what a house rule did to a character, which the card must show once."""

    character: Character
    text: str
    note: Event | None = None  # the same sentence in the rest's story
    is_on_card: bool = False


@dataclass
class _Account:
    """How far a turn has got with one character's changes."""

    logged: Any  # their sheet as the log has it
    settled: Any  # and as the rules last reacted to it
    told: int  # their HP as the rest's story adds it up
    may_die: bool = False  # the actor has allowed for their death
    cause_of_death: str = ""  # where the action alone does not explain it


class Turn(Generic[SheetT, ProgressT]):
    """Commands say what changes. It keeps track of what is still to be logged, ruled on or told.

    A `quiet` turn is for no reader, so it does not put changes to sheets into words.
    """

    def __init__(
        self, game: Game, actor: Actor, move: Move, dice: Dice, serial: int, quiet: bool = False
    ) -> None:
        self.game, self.actor, self._move, self.quiet = game, actor, move, quiet
        self.start: Campaign[SheetT, ProgressT] = game.campaign
        self.serial = serial  # never used before in this campaign, so it can name new things
        self.events: list[Event] = []
        self.notes: list[Event] = []  # what it has added to the rest's story
        self.remarks: list[Remark] = []
        self.shown: set[int] = set()  # those who have a line on the card
        self.ending: Card | None = None  # the last card of a rest that this turn ended
        self.for_party = False  # it chose its targets from everyone in play
        self._dice = RollRecord(dice, move.rolled)
        self._rolls_logged = self._rolls_noted = 0
        self._accounts: dict[int, _Account] = {}

    # Looking

    @property
    def campaign(self) -> Campaign[SheetT, ProgressT]:
        return self.game.campaign

    @property
    def ruleset(self) -> Ruleset:
        return self.game.ruleset

    @property
    def sheets(self) -> Sheets[SheetT]:
        return self.game.sheets

    def require_gm(self, deed: str) -> None:
        require_gm(self.actor, deed)

    def may_act_for(self, character: Character) -> bool:
        return self.actor.may_act_for(character)

    def now(self, character: Character) -> Character[SheetT]:
        """Return the character with this turn's changes so far."""
        return self.campaign.characters[character.id]

    def condition(self, character: Character[SheetT]) -> Condition:
        return self.sheets.condition(character.sheet)

    def _account(self, character: Character) -> _Account:
        if character.id not in self._accounts:
            sheet = self.start.characters.get(character.id, character).sheet
            self._accounts[character.id] = _Account(sheet, sheet, self.sheets.life(sheet))
        return self._accounts[character.id]

    # Questions

    @property
    def move(self) -> Move:
        """Return what a question's answer will play again."""
        return self._move

    def means(self, action: Action, answered: bool = False) -> None:
        """Say what the move turns out to mean, such as whom it names, so that questions keep to it.

        If it is `answered`, the pick or form that led here is part of `action` now.
        """
        answers = None if answered else self._move.answers
        self._move = replace(self._move, action=action, answers=answers)

    def fill(self, form: Form, read: Callable[[Sequence[str]], T]) -> T:
        """Show the form, or read its answers. A mistake offers it again with the answers kept."""
        answers = self.move.answers
        if answers is None or len(answers) != len(form.fields):
            shown = replace(form, values=self.move.draft or form.values)
            raise Fill(shown, replace(self.move, answers=None, draft=None))
        try:
            return read(answers)
        except Refusal as mistake:
            again = Button("Fix it", replace(self.move, answers=None, draft=answers), "primary")
            raise Ask("Nothing was saved", str(mistake).splitlines(), [again]) from None

    def confirm_roll_for(self, character: Character, risk: str) -> None:
        """Have a GM confirm a roll that could kill a player's character."""
        if character.owner not in (None, self.actor.user):
            confirm(self.move, f"Roll for {character.name}?", [risk])
        self.allow_deaths([character.id])

    def allow_deaths(self, ids: Iterable[int]) -> None:
        """Let these characters die with no further question."""
        for id in ids:
            self._account(self.campaign.characters[id]).may_die = True

    def explain_death(self, character: Character, cause: str, ask: bool) -> None:
        account = self._account(character)
        account.cause_of_death, account.may_die = cause, not ask

    def cause_of_death(self, character: Character) -> str:
        return self._account(character).cause_of_death

    def confirm_deaths(self, dead: Sequence[Character]) -> None:
        """Ask before anyone dies whom the action has not allowed for, as recorded damage does."""
        if dead := [c for c in dead if not self._account(c).may_die]:
            causes = dict.fromkeys(filter(None, (self._account(c).cause_of_death for c in dead)))
            lines = [f"{every([c.name for c in dead])} would die.", *causes]
            confirm(self.move_as_rolled(), "This is fatal", lines)

    def move_as_rolled(self) -> Move:
        """Return the move with its dice so far, for a question that must not roll them again."""
        return replace(self.move, rolled=tuple(self._dice.rolls))

    # Changes

    def dice(
        self,
        character: Character | None = None,
        by_bot: bool = False,
        by: Character | None = None,
        because: str = "",
    ) -> Dice:
        """Return dice rolled for a character, perhaps `by` another. The next event keeps them."""
        whose, roller = (c.name if c else "" for c in (character, by))
        return DiceFor(self._dice, whose, "" if roller == whose else roller, by_bot, because)

    def change(self, **fields: Any) -> None:
        self.game = self.ruleset.bind(replace(self.campaign, **fields))

    def put(self, character: Character[SheetT]) -> Character[SheetT]:
        self.change(characters={**self.campaign.characters, character.id: character})
        return character

    def remove(self, character: Character) -> None:
        self.game = self.ruleset.bind(self.campaign.without({character.id}))

    def set_sheet(self, character: Character, sheet: SheetT) -> Character[SheetT]:
        """Change a sheet. The rules react when it is next logged, or else as the turn ends."""
        return self.put(replace(self.now(character), sheet=sheet))

    def set_ruled(self, character: Character, sheet: SheetT) -> None:
        """Store what the rules themselves have made of a sheet, and are about to tell."""
        account = self._account(character)
        account.settled, account.told = sheet, self.sheets.life(sheet)
        self.set_sheet(character, sheet)

    def settle(self, id: int, occasion: Occasion | None = None) -> None:
        """Apply the consequences of whatever has changed on their sheet, by any route."""
        now = self.campaign.characters.get(id)
        if now is None or id not in self.start.characters:
            return
        account = self._account(now)
        before, account.settled = account.settled, now.sheet
        if (occasion or now.sheet is not before) and not self.move.action.corrects:
            self.game.react(self, now, before, occasion)

    # The open rest

    @property
    def rest(self) -> Rest[SheetT, ProgressT]:
        if self.campaign.rest is None:
            raise Refusal("No rest is open. Ask for one with /rest.")
        return self.campaign.rest

    def require_approved(self) -> None:
        if not self.rest.approved:
            raise Refusal("The rest has not begun. Wait for a GM to press Approve.")

    def change_rest(self, **fields: Any) -> None:
        self.change(rest=replace(self.rest, **fields))

    def join(self, character: Character[SheetT], progress: ProgressT) -> None:
        members = {**self.rest.members, character.id: Member(character.sheet, progress)}
        self.change_rest(members=members)
        self._account(character).told = self.sheets.life(character.sheet)

    def change_member(self, character: Character, **fields: Any) -> None:
        members = self.rest.members
        changed = replace(members[character.id], **fields)
        self.change_rest(members={**members, character.id: changed})

    def members(self) -> list[Character[SheetT]]:
        return [self.campaign.characters[id] for id in self.campaign.resting]

    # What happened

    def log(
        self,
        headline: str,
        working: Sequence[str] = (),
        *about: Character | None,
        rules: Sequence[str] = (),
        secret: Sequence[str] = (),
        occasion: Occasion | None = None,
    ) -> None:
        """Log an event, with what has changed on the sheets of those it is about.

        Every character that it names must be in `about`, for erasure. `secret` and `occasion` are
        the first one's. What follows from the event is applied before this returns.
        """
        budget.spend(100)
        names, lines = {c.id: c.name for c in about if c}, list(working)
        hidden = tuple(secret or self._unlogged_secrets(next(iter(names), 0)))
        for index, id in enumerate(names):
            if changed := self._unlogged(id):
                lines.append(f"{names[id]}: {changed}" if index else changed)
        rolls, self._rolls_logged = (
            tuple(self._dice.rolls[self._rolls_logged :]),
            len(self._dice.rolls),
        )
        if any(roll.entered for roll in rolls):
            lines.append(ENTERED)
        rules = tuple(dict.fromkeys(filter(None, rules)))
        event = Event(
            headline,
            tuple(lines),
            tuple(names),
            rolls[:_MOST_ROLLS_LOGGED],
            tuple(names.values()),
            rules,
        )
        if hidden:
            event = replace(event, secret=hidden, audience=self.sheets.audience() or "gm")
        self.events.append(event)
        for index, id in enumerate(names):
            self.settle(id, None if index else occasion)

    def all_events(self) -> tuple[Event, ...]:
        """Return the events. The last keeps any rolls since, as for a rule that did nothing."""
        *earlier, last = (replace(event, for_party=self.for_party) for event in self.events)
        rolls = (*last.rolls, *self._dice.rolls[self._rolls_logged :])
        return (*earlier, replace(last, rolls=rolls[:_MOST_ROLLS_LOGGED]))

    def _unlogged_secrets(self, id: int) -> list[str]:
        now = self.campaign.characters.get(id)
        if self.quiet or not now or (was := self._account(now).logged) is now.sheet:
            return []
        return changes_in_common(self.sheets.secrets(was), self.sheets.secrets(now.sheet))

    def _unlogged(self, id: int) -> str:
        if self.quiet or not (now := self.campaign.characters.get(id)):
            return ""
        account = self._account(now)
        was, account.logged = account.logged, now.sheet
        if was == now.sheet:
            return ""
        return " · ".join(changes(self.sheets.values(was), self.sheets.values(now.sheet)))

    def total_story(self) -> None:
        """Total any HP that no part of the rest's story accounts for, under the action's name."""
        rest, cause = self.campaign.rest, self.move.action.in_story
        if rest is None:
            return
        totals = dict(rest.totals)
        for id, character in self.campaign.characters.items():
            if id in rest.members or id in rest.outside:
                account = self._account(character)
                if gain := self.sheets.life(character.sheet) - account.told:
                    account.told += gain
                    so_far = totals.get(id, {})
                    totals[id] = {**so_far, cause: so_far.get(cause, 0) + gain}
        if totals != rest.totals:
            self.change_rest(totals=totals)

    def _note_totals(self, id: int) -> None:
        """Put what has been adding up for them into their story, ahead of its next part."""
        rest = self.rest
        if id in rest.totals:
            name = self.campaign.characters[id].name
            parts = [Event(part, about=(id,), names=(name,)) for part in gains(rest.totals[id])]
            others = {other: totals for other, totals in rest.totals.items() if other != id}
            self.change_rest(events=(*rest.events, *parts), totals=others)

    def note(self, text: str, *about: Character | None, hp: int = 0, kind: EventKind = "") -> None:
        """Add a few words to the first character's story of the rest. They account for `hp`."""
        named = [c for c in about if c]
        self._account(named[0]).told += hp
        if any(roll.entered for roll in self._dice.rolls[self._rolls_noted :]):
            text, kind = f"{text} (entered)", "" if kind == "routine" else kind
        self._rolls_noted = len(self._dice.rolls)
        names = {c.id: c.name for c in named}
        self._note_totals(named[0].id)
        self.notes.append(Event(text, about=tuple(names), names=tuple(names.values()), kind=kind))
        self.change_rest(events=(*self.rest.events, self.notes[-1]))

    # What to show

    def line(self, character: Character, aside: str = "", before: SheetT | None = None) -> Line:
        """Return how they stand, and how they stood `before`, or else as this turn began."""
        now = self.now(character)
        self.shown.add(now.id)
        before = before or self.start.characters.get(now.id, now).sheet
        return "" if self.quiet else self.sheets.line(now, before, aside)

    def remarks_on(self, character: Character) -> list[str]:
        """Return what house rules have done to a character. The caller must put it on the card."""
        remarks = [remark for remark in self.remarks if remark.character.id == character.id]
        for remark in remarks:
            remark.is_on_card = True
        return [remark.text for remark in remarks]

    def story_parts(self, character: Character, start: int = 0) -> list[str]:
        """Return a character's `notes` from index `start`. The caller must put them on the card."""
        notes = [note for note in self.notes[start:] if note.about[0] == character.id]
        for remark in self.remarks:
            remark.is_on_card |= any(note is remark.note for note in notes)
        return [event_title(note) for note in notes]

    def story(self, character: Character) -> list[Line]:
        """Return a character's line, and under it what this turn added to their rest's story."""
        line, parts = self.line(character), self.story_parts(character)
        return [line, " · ".join(parts)] if parts else [line]


def start_turn(
    game: Game, actor: Actor, move: Move, dice: Dice, serial: int, quiet: bool = False
) -> Turn:
    """Return a new turn, of the ruleset's own subclass if it has one."""
    turn_type: type[Turn] = game.ruleset.turn_type or Turn
    return turn_type(game, actor, move, dice, serial, quiet)
