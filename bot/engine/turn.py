"""The workbench for one action: who is acting, the campaign so far, and what has happened."""

import difflib
from collections.abc import Callable, Sequence
from typing import Any, Generic, NoReturn, TypeVar

from msgspec.structs import replace

from bot.engine.actions import Action, Move, Who
from bot.engine.dice.rolls import Dice, Faces, Judge, Throw
from bot.engine.prompts import Ask, Fill, require_gm
from bot.engine.refusal import Refusal
from bot.engine.ruleset import Ruleset
from bot.engine.settings import DICE
from bot.engine.state import Actor, Campaign, Character, Condition, Event, Member, P, Rest, Roll, S
from bot.engine.text.cards import Button, Card, Form, Row, Section, Tone
from bot.engine.text.formatting import either, heading, quoted
from bot.engine.text.parsing import folded

T = TypeVar("T")


def find(campaign: Campaign[S, P], who: int | str) -> Character[S]:
    if isinstance(who, int):
        if who not in campaign.characters:
            raise Refusal("That character is no longer in the campaign. /party shows who is.")
        return campaign.characters[who]
    for character in campaign.characters.values():
        if character.name == who:
            return character
    by_name = {folded(c.name): c for c in campaign.characters.values()}
    if folded(who) in by_name:
        return by_name[folded(who)]
    typed = folded(who)[:100]
    near = [name for name in by_name if typed and name.startswith(typed)][:3]
    near = near or difflib.get_close_matches(typed, by_name)
    hint = f"Did you mean {either([by_name[n].name for n in near])}? " if near else ""
    raise Refusal(f"Nobody here is called {quoted(who)}. {hint}/party lists everyone.")


class _LabelledDice:
    def __init__(self, dice: Dice, whose: str, rolls: list[Roll], entered: bool) -> None:
        self._dice, self._whose, self._rolls, self._entered = dice, whose, rolls, entered

    def roll(self, throw: Throw, judge: Judge = tuple) -> Faces:
        faces = self._dice.roll(replace(throw, why=f"{throw.why} for {self._whose}"), judge)
        self._rolls.append(Roll(throw.sides, faces, self._entered))
        return faces


class Turn(Generic[S, P]):
    def __init__(
        self,
        ruleset: Ruleset[S, P],
        campaign: Campaign[S, P],
        actor: Actor,
        move: Move,
        dice: Dice,
        serial: int,
    ) -> None:
        self.ruleset, self.campaign, self.actor, self.move = ruleset, campaign, actor, move
        self.serial = serial  # never used before in this campaign, so it can name new things
        self.events: list[Event] = []
        self.on_card = False  # the rest card shows what happened
        self.post_card = False
        self.last_card: Card | None = None  # of a rest that this turn ended
        self._dice = dice
        self._rolls: list[Roll] = []

    # Who is acting

    def require_gm(self, deed: str) -> None:
        require_gm(self.actor, deed)

    def may_act_for(self, character: Character[S]) -> bool:
        return self.actor.gm or character.owner == self.actor.user

    def condition(self, character: Character[S]) -> Condition:
        return self.ruleset.condition(self.campaign, character.sheet)

    def find(self, who: int | str) -> Character[S]:
        return find(self.campaign, who)

    def active(self) -> Character[S] | None:
        """The one picked with /character use, or else the first made that is still in play."""
        picked = self.campaign.characters.get(self.campaign.active.get(self.actor.user, -1))
        if picked and self.may_act_for(picked) and self.condition(picked) is not Condition.DEAD:
            return picked
        owned = [c for c in self.campaign.characters.values() if c.owner == self.actor.user]
        return min(owned, key=lambda c: (self.condition(c) is Condition.DEAD, c.away), default=None)

    def anyone(self, who: Who, again: Callable[[int], Action]) -> Character[S]:
        """The named character, or the active one, or else ask."""
        if who is not None:
            return self.find(who)
        return self.active() or self.ask_who("Which character?", self.campaign.present, again)

    def mine(self, who: Who, again: Callable[[int], Action]) -> Character[S]:
        """Like `anyone`, but the actor must be allowed to act for them."""
        if who is None and not self.actor.gm and self.active() is None:
            raise Refusal("You have no character here yet. Make one with /character create.")
        return self.authorised(self.anyone(who, again))

    def authorised(self, character: Character[S]) -> Character[S]:
        if not self.may_act_for(character):
            keeper = "a GM" if character.owner is None else "their player or a GM"
            raise Refusal(f"{character.name} is not your character. Ask {keeper} to do this.")
        return character

    def one_of(
        self, who: Who, able: Sequence[Character[S]], again: Callable[[int], Action], otherwise: str
    ) -> Character[S]:
        """For a shared button: the presser's one character who is able, or else ask."""
        if who is not None:
            return self.authorised(self.find(who))
        mine = [c for c in able if self.may_act_for(c)]
        if not mine:
            raise Refusal(otherwise)
        if len(mine) == 1 and mine[0].owner in (self.actor.user, None):
            return mine[0]
        self.ask_who("For whom?", mine, again)

    # Questions

    def ask_who(
        self,
        question: str,
        among: Sequence[Character[S]],
        again: Callable[[int], Action],
        worth: Callable[[Character[S]], str] | None = None,
    ) -> NoReturn:
        if not among:
            raise Refusal("Nobody is in play yet. Add someone with /character create.")
        labels = [f"{c.name} · {worth(c)}" if worth else c.name for c in among]
        buttons = [Button(label, again(c.id)) for label, c in zip(labels, among, strict=True)]
        raise Ask(question, [], buttons)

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

    # Changes

    def dice(self, character: Character[S]) -> Dice:
        """Dice rolled for a character. The rolls are kept with the next event."""
        entered = DICE.value_in(self.campaign.settings) == "table"
        return _LabelledDice(self._dice, character.name, self._rolls, entered)

    def change(self, **fields: Any) -> None:
        self.campaign = replace(self.campaign, **fields)

    def put(self, character: Character[S]) -> Character[S]:
        self.change(characters={**self.campaign.characters, character.id: character})
        return character

    def set_sheet(self, character: Character[S], sheet: S) -> Character[S]:
        return self.put(replace(self.find(character.id), sheet=sheet))

    @property
    def rest(self) -> Rest[S, P]:
        if self.campaign.rest is None:
            raise Refusal("No rest is open. Ask for one with /rest.")
        return self.campaign.rest

    def require_approved(self) -> None:
        if not self.rest.approved:
            raise Refusal("The rest has not begun. Wait for a GM to press Approve.")

    def change_rest(self, **fields: Any) -> None:
        self.change(rest=replace(self.rest, **fields))

    def join(self, character: Character[S], progress: P) -> None:
        member = Member(character.sheet, progress)
        self.change_rest(members={**self.rest.members, character.id: member})

    def change_member(self, character: Character[S], **fields: Any) -> None:
        members = self.rest.members
        self.change_rest(
            members={**members, character.id: replace(members[character.id], **fields)}
        )

    def members(self) -> list[Character[S]]:
        return [self.campaign.characters[id] for id in self.campaign.resting]

    # What happened

    def tell(self, headline: str, lines: Sequence[str] = (), *about: Character[S] | None) -> None:
        """Record an event. Every character that it names must be in `about`, for erasure."""
        if any(roll.entered for roll in self._rolls):
            lines = [*lines, "✍️ Dice entered from the table"]
        names = {c.id: c.name for c in about if c}
        rolls = tuple(self._rolls)
        self.events.append(
            Event(headline, tuple(lines), tuple(names), rolls, tuple(names.values()))
        )
        self._rolls.clear()

    def note(self, headline: str, lines: Sequence[str], *about: Character[S] | None) -> None:
        """An event that the rest card shows too, under its subject."""
        self.tell(headline, lines, *about)
        self.change_rest(events=(*self.rest.events, self.events[-1]))
        self.on_card = True

    def section(self, character: Character[S], *more: str) -> Section:
        now = self.find(character.id)
        title = heading(now.name, self.condition(now)) + (" · away" if now.away else "")
        return Section(title, [self.ruleset.status(self.campaign, now.sheet), *more])

    def report(
        self, *shown: Character[S], controls: Sequence[Row] = (), tone: Tone = "plain"
    ) -> Card:
        """This turn's events, then how the given characters stand."""
        first, *others = self.events
        sections = [Section(e.headline, e.lines) for e in others]
        sections += [self.section(c) for c in {c.id: c for c in shown}.values()]
        when = self.ruleset.game_time(self.campaign.clock)
        return Card(first.headline, first.lines, sections, controls, when, tone)


AnyTurn = Turn[Any, Any]
