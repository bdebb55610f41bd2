"""The actions that every game shares: one class for each thing that a user can ask for.

An action is packed into its button's id, so class names and field order must never change.
"""

from typing import ClassVar, Literal

from msgspec import Struct

from bot.engine.dice.rolls import Entered
from bot.engine.state import Campaign, Roll


class Embed(Struct, frozen=True):
    """The parts of an embed that are read. A field is (name, value)."""

    author: str = ""
    description: str = ""
    fields: tuple[tuple[str, str], ...] = ()
    footer: str = ""
    title: str = ""


class Message(Struct, frozen=True):
    """A Discord message, reduced to the text that is read from it."""

    content: str = ""
    embeds: tuple[Embed, ...] = ()


# A button knows a character's id, a command has a typed name, and either may leave it out.
Who = int | str | None
# The same, or several: ids, or names with commas between.
Many = int | str | tuple[int, ...] | None


class Action(Struct, frozen=True, array_like=True, omit_defaults=True, tag=True):
    # May take many milliseconds, so it is worked out away from the database lock.
    slow: ClassVar[bool] = False
    # Takes seconds and changes nothing, so it has queues of its own, and play never waits for it.
    forecasts: ClassVar[bool] = False
    # Its button lasts until the open rest ends, until an undo, while its campaign does, or always.
    lasts: ClassVar[Literal["rest", "until undo", "campaign", "always"]] = "rest"
    # A press uses up its whole card, that one button for that one person, or nothing.
    uses_up: ClassVar[Literal["card", "button", "nothing"]] = "card"
    # A private choice is no step of undo, and outlasts the undoing of anything before it.
    undoable: ClassVar[bool] = True
    # The label on an open rest's card for the HP that this action changes.
    story_label: ClassVar[str] = "Corrected"
    # It only corrects sheets, so nothing has happened in the game for a house rule to act on.
    corrects: ClassVar[bool] = False


class Reusable(Action, frozen=True):
    """An action whose button can be pressed again and again, for as long as its campaign lasts."""

    lasts = "campaign"
    uses_up = "nothing"


class Offered(Action, frozen=True):
    """An action whose public button is removed once it is pressed, or `applies_to` is false."""

    def applies_to(self, campaign: Campaign) -> bool:
        return True


class Move(Struct, frozen=True):
    """An action, with what its sender has answered so far.

    `confirmed` has a checksum for each answer pressed. `answers` are from a form or menu, and a
    `draft` refills a form. `rolled` dice are reused after a question, and `entered` ones are real.
    """

    action: Action
    confirmed: tuple[int, ...] = ()
    answers: tuple[str, ...] | None = None
    draft: tuple[str, ...] | None = None
    rolled: tuple[Roll, ...] = ()
    entered: Entered = ()


class Cancel(Action, frozen=True):
    """Dismiss the question that the button is on."""

    lasts = "always"


class Create(Action, frozen=True):
    """Create a character from a form. Only a GM can make an NPC, or one for another `player`."""

    lasts = "campaign"
    name: str
    npc: bool = False
    player: int | None = None


class Edit(Reusable, frozen=True):
    """Edit a character's sheet in a form. `shown` is what the form held when it was opened."""

    who: Who = None
    shown: tuple[str, ...] = ()


class Rename(Action, frozen=True):
    """Rename a character. With no name, opens a form."""

    lasts = "campaign"
    who: Who = None
    name: str | None = None


class ImportHelp(Action, frozen=True):
    lasts = "campaign"


class Use(Action, frozen=True):
    """Make a character the user's active one."""

    undoable = False
    lasts = "until undo"
    who: Who = None


class Away(Action, frozen=True):
    """Bench characters or bring them back. With `away` None, as from the command, it toggles."""

    lasts = "until undo"
    uses_up = "button"
    who: Many = None
    away: bool | None = None


class Delete(Action, frozen=True):
    lasts = "until undo"
    who: Who = None


class Orders(Action, frozen=True):
    """Show a character's standing orders, or set one `order` to the value picked in its menu."""

    undoable = False
    lasts = "until undo"
    who: Who = None
    order: str | None = None


class Adjust(Action, frozen=True):
    """A GM's correction of one `field` of a character."""

    corrects = True
    lasts = "until undo"
    who: Who
    field: str
    value: str


class HouseRule(Action, frozen=True):
    """Show the house rules, or show or set the one with this `name`."""

    corrects = True
    lasts = "campaign"
    name: str | None = None
    value: str | None = None
    menu: int = 0  # tells two menus on one card apart


class LoadRules(Action, frozen=True):
    """Play by the house rules in a file."""

    corrects = True
    lasts = "campaign"
    slow = True
    text: str


class Peek(Reusable, frozen=True):
    """Show hidden death saves to someone who may see them."""


class ShowSheet(Action, frozen=True):
    lasts = "always"
    who: Who = None


class OpenSheet(Action, frozen=True):
    """A sheet in private, from a button. With `more`, it has the buttons that are seldom needed."""

    lasts = "campaign"
    who: Who = None
    more: bool = False


class ShowLog(Action, frozen=True):
    """Show the log backwards from entry `seq` (0 is the newest), less its first `skip` events."""

    lasts = "campaign"
    who: Who = None
    seq: int = 0
    skip: int = 0


class Undo(Action, frozen=True):
    """Take back a step or a rest. `asks` confirms first, for a button that does not say which."""

    whole_rest: bool = False
    asks: bool = False
    who: Who = None


class ShowParty(Action, frozen=True):
    """Show the party, post its `live` board, or move it to the place `where`."""

    lasts = "always"
    live: bool = False
    where: str | None = None


class GoTo(Reusable, frozen=True):
    """The group reaches a haven, or leaves one for the wild."""

    where: str


class ShowRules(Action, frozen=True):
    lasts = "always"
    topic: str | None = None


class Help(Action, frozen=True):
    lasts = "always"
    topic: str | None = None


class Odds(Action, frozen=True):
    lasts = "always"
    slow = True
    who: Who = None


class Damage(Action, frozen=True):
    lasts = "until undo"
    story_label = "Damage"
    who: Many
    amount: str
    kind: str | None = None
    half: Many = None
    quarter: Many = None


class Heal(Action, frozen=True):
    lasts = "until undo"
    story_label = "Healing"
    patient: Many = None
    method: str | None = None
    healer: Who = None
    amount: str | None = None
    modifier: str | None = None
    roll: str | None = None


class FightForLife(Action, frozen=True):
    """Roll for a character to survive. In fifth edition, this is a death save."""

    story_label = "Death save"
    who: Who = None
    modifier: str | None = None
    roll: str | None = None


class SetHP(Action, frozen=True):
    lasts = "until undo"
    story_label = "Updated"
    value: str | None = None
    who: Who = None


class UpdateHP(Reusable, frozen=True):
    """Open or save the Update HP form. `shown` is each id, name and values in it, at time `as_of`.

    A summary's button has only `as_of`, the time at which its rest began.
    """

    story_label = "Updated"
    shown: tuple[tuple[int, str, str], ...] = ()
    as_of: int | None = None


class ReadMessage(Action, frozen=True):
    """Preview what another bot's message says. The message itself goes on no button."""

    slow = True
    message: Message


class BoardDamage(Reusable, frozen=True):
    """Open or save the party board's Damage form."""


class BoardHeal(Reusable, frozen=True):
    """Open or save the party board's Heal form."""


class BoardRest(Reusable, frozen=True):
    """Ask for a rest from the party board."""


class Traits(Action, frozen=True):
    """Show the menu of a character's traits, or set one `trait`."""

    lasts = "until undo"
    who: Who = None
    trait: str | None = None
    value: str | None = None


class Exhaust(Action, frozen=True):
    """Add levels of exhaustion, or remove them if `levels` is negative."""

    lasts = "until undo"
    story_label = "HP lost to exhaustion"
    levels: int
    who: Many = None


class Kits(Action, frozen=True):
    """Add or hand over healer's kit uses. With no amount, opens a form."""

    lasts = "until undo"
    amount: int | None
    who: Who = None
    give_to: Who = None


class Supplies(Reusable, frozen=True):
    """Add or hand over supplies, such as rations. With no amount, opens a form."""

    amount: str | None = None
    who: Many = None
    give_to: Who = None


class Do(Action, frozen=True):
    """Take one of the table's own actions. `bonus` is the answer to its question about a skill."""

    lasts = "until undo"
    uses_up: ClassVar[Literal["card", "button", "nothing"]] = "button"
    story_label = "Action"
    action: str
    who: Who = None
    modifier: str | None = None
    roll: str | None = None
    bonus: int | None = None
    patient: Who = None
    dc: int | None = None


class Advance(Action, frozen=True):
    """Move the clock by a typed duration. `where` and `sleep` are the answers to its questions."""

    slow = True
    duration: str
    where: str | None = None
    sleep: bool | None = None


class Skip(Action, frozen=True):
    """Pass days, with a rest of this `kind` each night. `rules` off skips house rules' effects."""

    slow = True
    days: int
    kind: str | None = None
    rules: bool = True
    where: str | None = None


class AskRest(Action, frozen=True):
    kind: str | None = None
    hours: int | None = None
    who: Many = None
    where: str | None = None  # the place to which a GM first moves the party


class NextNight(Offered, frozen=True):
    """Ask for the night's rest here, and approve it if it has no warning and fits `longest`."""

    slow = True
    lasts = "campaign"
    uses_up = "nothing"
    clock: int
    longest: int

    def applies_to(self, campaign: Campaign) -> bool:
        return campaign.clock == self.clock


class LeaveOut(Action, frozen=True):
    """Leave the characters who were picked in the menu out of the requested rest."""


class Approve(Action, frozen=True):
    """A GM's approval of the rest. `in_full` waives any rule by which it would restore nothing."""

    in_full: bool = False


class Deny(Action, frozen=True):
    """A GM's refusal of the requested rest."""


class Interrupt(Action, frozen=True):
    """Call off the requested rest, so that it can be resumed later."""


class Resume(Offered, frozen=True):
    """Ask again for an interrupted rest, or play the kind that it earned `instead`."""

    lasts = "campaign"
    rest: int
    instead: str | None = None

    def applies_to(self, campaign: Campaign) -> bool:
        return campaign.interrupted is not None and campaign.interrupted.id == self.rest


class Withdraw(Action, frozen=True):
    """Take back the request for a rest."""


class TreatAll(Action, frozen=True):
    """Treat everyone: one healer treats each member of the rest whom it could help."""

    healer: Who = None


class Suggest(Action, frozen=True):
    """Show the best plan for healing in the open rest."""

    slow = True


class Accept(Action, frozen=True):
    """Play the presser's part of a night's plan. `rolls` is a checksum of what Suggest showed."""

    slow = True
    rolls: int | None = None


class Done(Action, frozen=True):
    """Say that these members have nothing more to do in the rest."""

    who: Many = None


class CarryOn(Action, frozen=True):
    """Takes back Done."""

    who: Who = None


class Finish(Action, frozen=True):
    """A GM's ending of the approved rest, whoever is still awaited."""


class Details(Action, frozen=True):
    """All the working of a rest, from entry `seq` on, leaving out its first `skip` events."""

    lasts = "campaign"
    rest: int
    seq: int = 0
    skip: int = 0


class More(Action, frozen=True):
    """Show, in private, the controls that the rest card has no room for."""

    uses_up = "nothing"


class Nudge(Action, frozen=True):
    """Ping again whoever the open rest is waiting for."""

    uses_up = "nothing"
