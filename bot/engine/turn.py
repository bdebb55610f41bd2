"""`Turn`, the working state of one move, which every command receives.

A command changes the campaign through the turn, and logs why. The turn keeps three records apart:
log events, which are saved in the journal; story parts, the few words for each character on an open
rest's card; and remarks, which say on the reply what house rules did. Nothing is saved until the
move has finished, so a command may stop at any point by raising `Refusal` or `Ask`.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from msgspec.structs import replace

from bot.engine import budget
from bot.engine.actions import Action, Move
from bot.engine.cards import Button, Card, Form, Line
from bot.engine.dice.rolls import Dice, LabelledDice, RecordingDice
from bot.engine.formatting import (
    changes,
    changes_in_common,
    event_title,
    gains,
    join_and,
    join_some,
)
from bot.engine.prompts import Ask, ShowForm, confirm, require_gm
from bot.engine.refusal import Refusal
from bot.engine.rests import ProgressT
from bot.engine.ruleset import Game, Ruleset, Trigger
from bot.engine.sheets import Sheets, SheetT
from bot.engine.state import Actor, Campaign, Character, Condition, Event, EventKind, Member, Rest

T = TypeVar("T")

REAL_DICE_NOTE = "✍️ Dice entered from the table"
_MAX_ROLLS_LOGGED = 200  # with one event; only a long downtime has more


@dataclass
class Remark:
    """A sentence about what a house rule did to a character, which the card must show once."""

    character: Character
    text: str
    story_part: Event | None = None  # the same sentence in the rest's story
    is_on_card: bool = False


@dataclass
class _Tracker:
    """Which of one character's changes the turn has logged, run rules on, and put in the story."""

    logged_sheet: Any  # the sheet when an event last described it
    ruled_sheet: Any  # the sheet when house rules last reacted to it
    story_hp: int  # the HP that the rest's story adds up to
    may_die: bool = False  # the character's death needs no further confirmation
    cause_of_death: str = ""  # where the action alone does not explain it


class Turn(Generic[SheetT, ProgressT]):
    """One move in progress: its actor and dice, the campaign so far, and what has happened.

    A `quiet` turn has no reader, so it skips describing changes to sheets.
    """

    def __init__(
        self, game: Game, actor: Actor, move: Move, dice: Dice, serial: int, quiet: bool = False
    ) -> None:
        self.game, self.actor, self.quiet = game, actor, quiet
        self.move = move  # which runs again once the user has answered a question
        self.start: Campaign[SheetT, ProgressT] = game.campaign
        self.serial = serial  # never used before in this campaign, so it can name new things
        self.events: list[Event] = []
        self.new_story_parts: list[Event] = []  # that this turn has added to the rest's story
        self.remarks: list[Remark] = []
        self.shown: set[int] = set()  # the ids of the characters with a line on the reply
        self.rest_ending: Card | None = None  # the last card of a rest that this turn ended
        self.for_party = False  # the action chose its targets from everyone in play
        self._dice = RecordingDice(dice, move.rolled)
        self._rolls_logged = 0
        self._marked_in_log, self._marked_in_story = Counter[str](), Counter[str]()
        self._trackers: dict[int, _Tracker] = {}

    # Reading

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
        """Refuse anyone but a GM. `deed` completes "Only a GM can", as in "adjust a sheet"."""
        require_gm(self.actor, deed)

    def may_act_for(self, character: Character) -> bool:
        return self.actor.may_act_for(character)

    def current(self, character: Character) -> Character[SheetT]:
        """Return the character with this turn's changes so far."""
        return self.campaign.characters[character.id]

    def condition(self, character: Character[SheetT]) -> Condition:
        """Return the condition of the character as passed, without looking up later changes."""
        return self.sheets.condition(character.sheet)

    def _tracker(self, character: Character) -> _Tracker:
        if character.id not in self._trackers:
            sheet = self.start.characters.get(character.id, character).sheet
            self._trackers[character.id] = _Tracker(sheet, sheet, self.sheets.hit_points(sheet))
        return self._trackers[character.id]

    # Questions

    def resolve_action(self, action: Action, answered: bool = False) -> None:
        """Replace the move's action with its resolved form, such as an id in place of a name.

        A follow-up question then applies to the same character. `answered` drops the move's form
        or menu answers, because `action` now includes them.
        """
        answers = None if answered else self.move.answers
        self.move = replace(self.move, action=action, answers=answers)

    def ask_form(self, form: Form, read: Callable[[Sequence[str]], T]) -> T:
        """Stop to show the form, or return `read(answers)`. If `read` refuses, offer Fix it."""
        answers = self.move.answers
        if answers is None or len(answers) != len(form.fields):
            shown = replace(form, values=self.move.draft or form.values)
            raise ShowForm(shown, replace(self.move, answers=None, draft=None))
        try:
            return read(answers)
        except Refusal as mistake:
            again = Button("Fix it", replace(self.move, answers=None, draft=answers), "primary")
            raise Ask("Nothing was saved", str(mistake).splitlines(), [again]) from None

    def confirm_roll_for(self, character: Character, risk: str) -> None:
        """Let a roll kill the character, confirming `risk` first if another user plays them."""
        if character.owner not in (None, self.actor.user):
            confirm(self.move, f"Roll for {character.name}?", [risk])
        self.allow_deaths([character.id])

    def allow_deaths(self, ids: Iterable[int]) -> None:
        """Let these characters die with no further question."""
        for id in ids:
            self._tracker(self.campaign.characters[id]).may_die = True

    def explain_death(self, character: Character, cause: str, ask: bool) -> None:
        """Record why a house rule kills a character, and whether to `ask` the actor first."""
        tracker = self._tracker(character)
        tracker.cause_of_death, tracker.may_die = cause, not ask

    def cause_of_death(self, character: Character) -> str:
        """Return the cause that `explain_death` recorded for the character, or "" if none."""
        return self._tracker(character).cause_of_death

    def confirm_deaths(self, dead: Sequence[Character]) -> None:
        """Stop for confirmation of any of these deaths that has not been allowed already."""
        if dead := [c for c in dead if not self._tracker(c).may_die]:
            causes = dict.fromkeys(filter(None, map(self.cause_of_death, dead)))
            lines = [f"{join_and([c.name for c in dead])} would die.", *causes]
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
        """Return dice labelled with these `Throw` fields. Their rolls go in the next log event."""
        whose, roller = (c.name if c else "" for c in (character, by))
        return LabelledDice(self._dice, whose, "" if roller == whose else roller, by_bot, because)

    def change_campaign(self, **fields: Any) -> None:
        self.game = self.ruleset.bind(replace(self.campaign, **fields))

    def put_character(self, character: Character[SheetT]) -> Character[SheetT]:
        """Add the character to the campaign, or replace the one with that id, and return it."""
        self.change_campaign(characters={**self.campaign.characters, character.id: character})
        return character

    def remove_character(self, character: Character) -> None:
        self.game = self.ruleset.bind(self.campaign.without({character.id}))

    def set_sheet(self, character: Character, sheet: SheetT) -> Character[SheetT]:
        """Change a sheet, and return the changed character.

        House rules react when the character is next logged, or else as the turn ends.
        """
        return self.put_character(replace(self.current(character), sheet=sheet))

    def set_final_sheet(self, character: Character, sheet: SheetT) -> None:
        """Change a sheet on which house rules have already run. The caller adds to the story."""
        tracker = self._tracker(character)
        tracker.ruled_sheet, tracker.story_hp = sheet, self.sheets.hit_points(sheet)
        self.set_sheet(character, sheet)

    def run_house_rules(self, id: int, trigger: Trigger | None = None) -> None:
        """Run house rules on a sheet's latest changes, unless it is new or is being corrected."""
        now = self.campaign.characters.get(id)
        if now is None or id not in self.start.characters:
            return
        tracker = self._tracker(now)
        before, tracker.ruled_sheet = tracker.ruled_sheet, now.sheet
        if (trigger or now.sheet is not before) and not self.move.action.corrects:
            self.game.react(self, now, before, trigger)

    # The open rest

    @property
    def rest(self) -> Rest[SheetT, ProgressT]:
        """Return the open rest, or refuse if there is none."""
        if self.campaign.rest is None:
            raise Refusal("No rest is open. Ask for one with /rest.")
        return self.campaign.rest

    def require_approved(self) -> None:
        if not self.rest.approved:
            raise Refusal("The rest has not begun. Wait for a GM to press Approve.")

    def change_rest(self, **fields: Any) -> None:
        self.change_campaign(rest=replace(self.rest, **fields))

    def join_rest(self, character: Character[SheetT], progress: ProgressT) -> None:
        members = {**self.rest.members, character.id: Member(character.sheet, progress)}
        self.change_rest(members=members)
        self._tracker(character).story_hp = self.sheets.hit_points(character.sheet)

    def change_member(self, character: Character, **fields: Any) -> None:
        members = self.rest.members
        changed = replace(members[character.id], **fields)
        self.change_rest(members={**members, character.id: changed})

    def members(self) -> list[Character[SheetT]]:
        """Return the characters in the approved rest, or [] if no rest is in progress."""
        return [self.campaign.characters[id] for id in self.campaign.resting]

    # What happened

    def log(
        self,
        headline: str,
        working: Sequence[str] = (),
        *about: Character | None,
        rules: Sequence[str] = (),
        secret: Sequence[str] = (),
        trigger: Trigger | None = None,
        request: str = "",
    ) -> None:
        """Log an event: its `working`, and the changes to the sheets of the characters `about`.

        Every character that it names must be in `about`, for erasure. `secret` and `trigger`
        concern the first character. House rules react to the changes before this returns.
        """
        budget.spend(100)
        names, lines = {c.id: c.name for c in about if c}, list(working)
        hidden = tuple(secret or self._describe_secret_changes(next(iter(names), 0)))
        for index, id in enumerate(names):
            if changed := self._take_unlogged_changes(id):
                lines.append(f"{names[id]}: {changed}" if index else changed)
        rolls = tuple(self._dice.rolls[self._rolls_logged :])
        self._rolls_logged += len(rolls)
        if self._mark_entered(names.values(), self._marked_in_log):
            lines.append(REAL_DICE_NOTE)
        rules, rolls = tuple(dict.fromkeys(filter(None, rules))), rolls[:_MAX_ROLLS_LOGGED]
        event = Event(
            headline,
            tuple(lines),
            tuple(names),
            rolls,
            tuple(names.values()),
            rules,
            request=request,
        )
        if hidden:
            event = replace(event, secret=hidden, audience=self.sheets.secret_audience() or "gm")
        self.events.append(event)
        for index, id in enumerate(names):
            self.run_house_rules(id, None if index else trigger)

    def title_if_several(self, title: str, working: Sequence[str] = ()) -> None:
        """If the events so far have several subjects, put first an event that names them all.

        /undo and /log call a step by its first event.
        """
        subjects = {event.about[0]: event.names[0] for event in self.events if event.about}
        if len(subjects) > 1:
            headline = f"{title} · {join_some(list(subjects.values()))}"
            named = {
                id: name for e in self.events for id, name in zip(e.about, e.names, strict=True)
            }
            about, names = tuple(named), tuple(named.values())  # the title may name a healer too
            event = Event(headline, tuple(working), about, names=names, kind="list title")
            self.events.insert(0, event)

    def all_events(self) -> tuple[Event, ...]:
        """Return the events to save, of which there must be at least one.

        The last gains any rolls made since it was logged, as by a rule that failed.
        """
        *earlier, last = (replace(event, for_party=self.for_party) for event in self.events)
        rolls = (*last.rolls, *self._dice.rolls[self._rolls_logged :])
        return (*earlier, replace(last, rolls=rolls[:_MAX_ROLLS_LOGGED]))

    def _mark_entered(self, names: Iterable[str], marked: Counter[str]) -> bool:
        """Return whether real dice were entered that `marked` has not counted, and count them.

        Only rolls for the characters with these names, or for no character, are considered.
        """
        new = {name: self._dice.entered_for[name] - marked[name] for name in ("", *names)}
        marked.update(new)
        return any(new.values())

    def _describe_secret_changes(self, id: int) -> list[str]:
        """Return a phrase for each hidden value of a character that changed since last logged."""
        now = self.campaign.characters.get(id)
        if self.quiet or not now or (was := self._tracker(now).logged_sheet) is now.sheet:
            return []
        return changes_in_common(self.sheets.secrets(was), self.sheets.secrets(now.sheet))

    def _take_unlogged_changes(self, id: int) -> str:
        """Return a line of a character's changes since last logged, or "". Mark them as logged."""
        if self.quiet or not (now := self.campaign.characters.get(id)):
            return ""
        tracker = self._tracker(now)
        was, tracker.logged_sheet = tracker.logged_sheet, now.sheet
        if was == now.sheet:
            return ""
        return " · ".join(changes(self.sheets.values(was), self.sheets.values(now.sheet)))

    def update_story_totals(self) -> None:
        """Add each change of HP that no story part explains to a total, named for the action."""
        rest, cause = self.campaign.rest, self.move.action.story_label
        if rest is None:
            return
        totals = dict(rest.totals)
        for id, character in self.campaign.characters.items():
            if id in rest.members or id in rest.outside:
                tracker = self._tracker(character)
                if gain := self.sheets.hit_points(character.sheet) - tracker.story_hp:
                    tracker.story_hp += gain
                    so_far = totals.get(id, {})
                    totals[id] = {**so_far, cause: so_far.get(cause, 0) + gain}
        if totals != rest.totals:
            self.change_rest(totals=totals)

    def _flush_totals(self, id: int) -> None:
        """Turn a character's running totals into story parts, so that the story stays in order."""
        rest = self.rest
        if id in rest.totals:
            name = self.campaign.characters[id].name
            parts = [Event(part, about=(id,), names=(name,)) for part in gains(rest.totals[id])]
            others = {other: totals for other, totals in rest.totals.items() if other != id}
            self.change_rest(events=(*rest.events, *parts), totals=others)

    def add_to_story(
        self, text: str, *about: Character | None, hp: int = 0, kind: EventKind = ""
    ) -> None:
        """Add `text`, which explains a change of `hp`, to the first character's rest story."""
        named = [c for c in about if c]
        self._tracker(named[0]).story_hp += hp
        names = {c.id: c.name for c in named}
        if self._mark_entered(names.values(), self._marked_in_story):
            text, kind = f"{text} (entered)", "" if kind == "routine" else kind
        self._flush_totals(named[0].id)
        part = Event(text, about=tuple(names), names=tuple(names.values()), kind=kind)
        self.new_story_parts.append(part)
        self.change_rest(events=(*self.rest.events, part))

    # What to show

    def line(self, character: Character, aside: str = "", before: SheetT | None = None) -> Line:
        """Return a character's line, with changes since `before` or the start of the turn.

        It adds the character to `shown`. A `quiet` turn returns "".
        """
        now = self.current(character)
        self.shown.add(now.id)
        before = before or self.start.characters.get(now.id, now).sheet
        return "" if self.quiet else self.sheets.line(now, before, aside)

    def remarks_on(self, character: Character) -> list[str]:
        """Return the remarks on a character, and mark them as shown. The caller must show them."""
        remarks = [remark for remark in self.remarks if remark.character.id == character.id]
        for remark in remarks:
            remark.is_on_card = True
        return [remark.text for remark in remarks]

    def story_parts(self, character: Character, start: int = 0) -> list[str]:
        """Return a character's new story parts from index `start`, which the caller must show."""
        parts = [part for part in self.new_story_parts[start:] if part.about[0] == character.id]
        for remark in self.remarks:
            remark.is_on_card |= any(part is remark.story_part for part in parts)
        return [event_title(part) for part in parts]

    def story_lines(self, character: Character) -> list[Line]:
        """Return a character's line, and under it what this turn added to their rest's story."""
        line, parts = self.line(character), self.story_parts(character)
        return [line, " · ".join(parts)] if parts else [line]


def start_turn(
    game: Game, actor: Actor, move: Move, dice: Dice, serial: int, quiet: bool = False
) -> Turn:
    """Return a new turn, of the ruleset's own subclass if it has one."""
    turn_type: type[Turn] = game.ruleset.turn_type or Turn
    return turn_type(game, actor, move, dice, serial, quiet)
