"""The dialogue for real dice: ask for faces, read them, and play the move again."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from bot.engine.actions import Cancel, Move
from bot.engine.dice import dice_form
from bot.engine.dice.real_dice import DiceWanted, TableDice
from bot.engine.dice.rolls import Dice, Entered, Throw
from bot.engine.outcome import Outcome, Placement
from bot.engine.refusal import Refusal
from bot.engine.settings import DICE
from bot.engine.text.cards import Button, Card, Menu
from bot.engine.text.formatting import every
from bot.service.buttons.tickets import Ticket
from bot.service.caller import stamp_of
from bot.service.replies import Reply
from bot.store.campaigns import Record

Pack = Callable[[Ticket], str]


def dice_for(record: Record, ticket: Ticket, bots: Dice) -> Dice:
    """Return the dice to play with. A move that began with real dice ends with them."""
    if ticket.move.entered or ticket.asking or DICE.value_in(record.state.settings) == "table":
        return TableDice(ticket.move.entered, bots)
    return bots


def with_unused(outcome: Outcome, dice: Dice) -> Outcome:
    """Return the outcome, with a line for any entered rolls that it had no use for."""
    if not (outcome.events and isinstance(dice, TableDice) and dice.unused):
        return outcome
    rolls = every(list(dict.fromkeys(throw.title for throw in dice.unused)))
    card = outcome.card or Card("")
    lines = [*card.lines, f"✍️ Entered, but not used as things turned out: {rolls}."]
    return replace(outcome, card=replace(card, lines=lines), place=Placement.MESSAGE)


def ask(
    record: Record, ticket: Ticket, stop: DiceWanted, throws: tuple[Throw, ...], pack: Pack
) -> Reply:
    """Return the form for the roll that stopped the move, and any that are sure to follow it."""
    form = dice_form.form(throws, stop, ticket.mistyped)
    again = replace(ticket, stamp=ticket.stamp or stamp_of(record), asking=throws, mistyped=())
    return Reply(None, stamp_of(record), form=form, ticket=pack(again))


def read(ticket: Ticket, answers: Sequence[str], pack: Pack) -> Ticket | Reply:
    """Return the ticket with these faces entered, or the way back to the form after a typo."""
    try:
        entered = ticket.move.entered + dice_form.read_faces(ticket.asking, answers)
    except Refusal as mistake:
        card = Card("Check the dice", str(mistake).splitlines(), private=True)
        return Reply(card, ticket=pack(replace(ticket, mistyped=tuple(answers))))
    return replace(ticket, move=replace(ticket.move, entered=entered), asking=(), mistyped=())


def _keeping(button: Button, entered: Entered) -> Button:
    move = button.move if isinstance(button.move, Move) else Move(button.move)
    if isinstance(move.action, Cancel):
        return button
    return replace(button, move=replace(move, entered=entered))


def after_no_change(reply: Reply, entered: Entered) -> Reply:
    """Hand typed dice on to the buttons of a question, or else say that they were not used."""
    card = reply.card
    if not (entered and card and card.private):  # a public one retells what was done before
        return reply
    if reply.refused or not any(card.controls):
        lines = [*card.lines, "The dice that you typed were not used:", *dice_form.retold(entered)]
        return replace(reply, card=replace(card, lines=lines))
    rows = [
        row if isinstance(row, Menu) else [_keeping(button, entered) for button in row]
        for row in card.controls
    ]
    lines = [
        *card.lines,
        "If you go on, the dice that you typed are kept:",
        *dice_form.retold(entered),
    ]
    return replace(reply, card=replace(card, lines=lines, controls=rows))
