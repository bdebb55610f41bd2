"""One action as it is played: who is acting, the campaign so far, and what has happened."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Generic

from msgspec import Struct
from msgspec.structs import replace
from typing_extensions import TypeVar

from bot.engine import budget
from bot.engine.actions import Move
from bot.engine.cards import Button, Card, Form, Line
from bot.engine.dice.rolls import Dice, DiceFor, RollRecord
from bot.engine.formatting import changes, changes_in_common, gains
from bot.engine.prompts import Ask, Fill, confirm, require_gm
from bot.engine.refusal import Refusal
from bot.engine.sheets import Sheets, SheetT
from bot.engine.state import (
    Actor,
    Campaign,
    Character,
    Condition,
    Event,
    Member,
    Rest,
)

if TYPE_CHECKING:
    from bot.engine.ruleset import Game, Ruleset

T = TypeVar("T")
ProgressT = TypeVar("ProgressT", default=Any)

ENTERED = "✍️ Dice entered from the table"


_MOST_ROLLS_LOGGED = 200  # with one event; only a long downtime has more


class Hit(Struct, frozen=True):
    """Recorded damage, with whatever temporary HP soaked up."""

    damage: int
    critical: bool


class Turn(Generic[SheetT, ProgressT]):
    def __init__(self, game: "Game", actor: Actor, move: Move, dice: Dice, serial: int) -> None:
        self.game, self.actor, self.move = game, actor, move
        self.start: Campaign[SheetT, ProgressT] = game.campaign
        campaign = game.campaign
        self.serial = serial  # never used before in this campaign, so it can name new things
        self.events: list[Event] = []
        self.notes: list[Event] = []
        self.ending: Card | None = None  # the last card of a rest that this turn ended
        self.news: list[str] = []  # what the summary of a rest that it ends should point out
        self.shown: set[int] = set()  # those who have a line on the card
        self.at_risk: set[int] = set()  # those whose death the actor has allowed for
        self.causes_of_death: dict[int, str] = {}  # where the action alone does not explain one
        self.remarks: list[tuple[Character, str]] = []  # what house rules did, for the card
        self._dice = RollRecord(dice, move.rolled)
        self._rolls = self._dice.rolls
        self._settled = {id: c.sheet for id, c in campaign.characters.items()}
        self._rolls_logged = self._rolls_noted = 0
        self._logged = dict(campaign.characters)
        self._counted = dict(campaign.characters)

    # Looking

    @property
    def campaign(self) -> Campaign[SheetT, ProgressT]:
        return self.game.campaign

    @property
    def ruleset(self) -> "Ruleset":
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

    # Questions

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
        self.at_risk.add(character.id)

    def move_as_rolled(self) -> Move:
        """Return the move with its dice so far, for a question that must not roll them again."""
        return replace(self.move, rolled=tuple(self._rolls))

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

    def set_sheet(
        self, character: Character, sheet: SheetT, settled: bool = False
    ) -> Character[SheetT]:
        """Change a sheet. `settled` means that the consequences are in it already."""
        if settled:
            self._settled[character.id] = sheet
        return self.put(replace(self.now(character), sheet=sheet))

    def settle(self, id: int, hit: Hit | None = None) -> None:
        """Apply the consequences of whatever has changed on their sheet, by any route."""
        now, before = self.campaign.characters.get(id), self._settled.get(id)
        if now is None or before is None or (now.sheet is before and hit is None):
            return
        self._settled[id] = now.sheet
        if not self.move.action.corrects:
            self.game.react(self, now, before, hit)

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
        self._counted[character.id] = character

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
        hit: Hit | None = None,
    ) -> None:
        """Log an event, with what has changed on the sheets of those it is about.

        Every character that it names must be in `about`, for erasure. `secret` and `hit` are
        the first one's. What follows from the event is applied before this returns.
        """
        budget.spend(100)
        names, lines = {c.id: c.name for c in about if c}, list(working)
        hidden = tuple(secret or self._unlogged_secrets(next(iter(names), 0)))
        for index, id in enumerate(names):
            if changed := self._unlogged(id):
                lines.append(f"{names[id]}: {changed}" if index else changed)
        rolls, self._rolls_logged = tuple(self._rolls[self._rolls_logged :]), len(self._rolls)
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
            self.settle(id, None if index else hit)

    def all_events(self) -> tuple[Event, ...]:
        """Return the events. The last keeps any rolls since, as for a rule that did nothing."""
        *earlier, last = self.events
        rolls = (*last.rolls, *self._rolls[self._rolls_logged :])
        return (*earlier, replace(last, rolls=rolls[:_MOST_ROLLS_LOGGED]))

    def _unlogged_secrets(self, id: int) -> list[str]:
        was, now = self._logged.get(id), self.campaign.characters.get(id)
        if not (was and now) or was.sheet is now.sheet:
            return []
        before, after = (self.sheets.secrets(c.sheet) for c in (was, now))
        return changes_in_common(before, after)

    def _unlogged(self, id: int) -> str:
        was, now = self._logged.get(id), self.campaign.characters.get(id)
        if now:
            self._logged[id] = now
        if not (was and now) or was.sheet == now.sheet:
            return ""
        before = self.sheets.values(was.sheet)
        return " · ".join(changes(before, self.sheets.values(now.sheet)))

    def uncounted(self) -> list[Character[SheetT]]:
        """Return those who have changed since `count_gain` was last asked about them."""
        return [c for id, c in self.campaign.characters.items() if c is not self._counted.get(id)]

    def count_gain(self, character: Character) -> int:
        """Return the HP gained or lost since this was last asked, for the rest's story."""
        now = self.now(character)
        was = self._counted.get(character.id, now)
        self._counted[character.id] = now
        return self.sheets.life(now.sheet) - self.sheets.life(was.sheet)

    def _note_totals(self, id: int) -> None:
        """Put what has been adding up for them into their story, ahead of its next part."""
        rest = self.rest
        if id in rest.totals:
            name = self.campaign.characters[id].name
            parts = [Event(part, about=(id,), names=(name,)) for part in gains(rest.totals[id])]
            others = {other: totals for other, totals in rest.totals.items() if other != id}
            self.change_rest(events=(*rest.events, *parts), totals=others)

    def note(self, part: str, *about: Character | None, rules: tuple[str, ...] = ()) -> None:
        """Add a few words to the rest's story of the first character named."""
        if any(roll.entered for roll in self._rolls[self._rolls_noted :]):
            part += " (entered)"
        self._rolls_noted = len(self._rolls)
        names = {c.id: c.name for c in about if c}
        self._note_totals(next(iter(names), 0))
        self.notes.append(Event(part, (), tuple(names), (), tuple(names.values()), rules))
        self.change_rest(events=(*self.rest.events, self.notes[-1]))

    # What to show

    def line(self, character: Character, aside: str = "", before: SheetT | None = None) -> Line:
        """Return how they stand, and how they stood `before`, or else as this turn began."""
        now = self.now(character)
        self.shown.add(now.id)
        before = before or self.start.characters.get(now.id, now).sheet
        return self.sheets.line(now, before, aside)

    def take_remarks(self) -> list[str]:
        """Return what house rules have just done, for a card that puts it under their line."""
        lines, self.remarks = [line for _, line in self.remarks], []
        return lines

    def story(self, character: Character, before: SheetT | None = None) -> list[Line]:
        """Return their line, and under it what this turn has added to their story of the rest."""
        parts = [note.headline for note in self.notes if note.about[0] == character.id]
        line = self.line(character, before=before)
        return [line, " · ".join(parts)] if parts else [line]


TurnT = TypeVar("TurnT", bound=Turn, default=Any)
