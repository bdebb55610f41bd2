"""Roll until full, and Hit Dice…"""

from msgspec.structs import replace

from bot.engine.actions import Who
from bot.engine.outcome import PlacedCard, on_rest_card
from bot.engine.prompts import Ask, confirm
from bot.engine.refusal import Refusal
from bot.engine.text.cards import Button
from bot.engine.text.parsing import read_number
from bot.games.dnd5e.actions import Refill, Spend, TakeHalf, Treat
from bot.games.dnd5e.advice import warnings
from bot.games.dnd5e.advice.cases import Case
from bot.games.dnd5e.advice.choices import choices
from bot.games.dnd5e.advice.standing import standing
from bot.games.dnd5e.commands.reports import report
from bot.games.dnd5e.commands.spending import Spending
from bot.games.dnd5e.commands.treatment import steps
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.open_rest import OpenRest
from bot.games.dnd5e.rules import treatment
from bot.games.dnd5e.rules.patient import Patient
from bot.games.dnd5e.rules.sheet import MAX_DICE
from bot.games.dnd5e.state import Character5e, Turn5e
from bot.games.dnd5e.text import treatment as words
from bot.play.characters import choose
from bot.play.characters.choose import Again


def _spender(
    house: HouseRules, turn: Turn5e, who: Who, again: Again
) -> tuple[Character5e, Patient]:
    """Return who spends. Someone who has pressed Done may still change their mind."""
    turn.require_approved()
    campaign, rest, character = turn.campaign, OpenRest(house, turn.campaign), None
    if who is None:
        theirs = [c for c in turn.members() if turn.may_act_for(c) and not c.away]
        able = [c for c in theirs if treatment.can_heal(rest.patient(c))]
        eager = [c for c in able if not rest.is_done(c) and standing(rest, c).awaited]
        character = choose.one_of(turn, eager or able, again)
        active = choose.active(campaign, turn.actor)
        if character is None and (active is None or active.away):
            raise Refusal("Nobody of yours can spend a Hit Die now. The rest card shows who can.")
    character = character or choose.mine(turn, who, again)
    if character.away or character.id not in campaign.resting:
        raise Refusal(f"{character.name} is not part of this rest. Only magic can heal them now.")
    patient = rest.patient(character)
    if not treatment.can_heal(patient):
        raise Refusal(f"{character.name} can spend no Hit Die now. {words.why_no_dice(patient)}")
    return character, patient


def _ask(turn: Turn5e, character: Character5e, patient: Patient) -> Ask:
    lines = [
        turn.sheets.status(turn.campaign, patient.sheet),
        "Each choice shows what it heals on average.",
    ]
    return Ask(f"{character.name}'s Hit Dice", lines, *choices(character.id, patient))


def _warn(house: HouseRules, turn: Turn5e, character: Character5e) -> None:
    """Ask first, if spending now would throw something away."""
    case = Case(OpenRest(house, turn.campaign), character)
    if (treatment.half_hp(case.patient) or 0) >= case.patient.missing:
        lines = [f"Taking half max HP brings {character.name} to full and costs no dice."]
        instead = Button("Take half", TakeHalf(character.id), "primary")
        confirm(turn.move, "Spend dice anyway?", lines, "Go ahead", instead)
    elif best := warnings.free_checker(case):
        first = []
        if turn.may_act_for(best):
            first.append(Button("Check first", Treat(character.id, "check", best.id), "primary"))
        question = f"Spend {character.name}'s dice without a check?"
        confirm(turn.move, question, warnings.free_check(case, best), "Go ahead", *first)


def _played(
    house: HouseRules, turn: Turn5e, character: Character5e, spending: Spending
) -> PlacedCard:
    parts = spending.finish()
    if turn.rest.members[character.id].done:
        turn.change_member(character, done=False)
    return on_rest_card(report(house, turn, character, parts))


def spend(house: HouseRules, turn: Turn5e, action: Spend) -> PlacedCard:
    character, patient = _spender(house, turn, action.who, Spend)
    way, size = action.way, action.size
    if way is None:
        raise _ask(turn, character, patient)
    closed = size not in patient.sheet.dice_left if size else patient.nearly_full
    if way not in patient.offer.ways or closed:
        raise Refusal(f"That choice is no longer open to {character.name}. Press Hit Dice again.")
    most = 1 if size else read_number("Dice", "".join(turn.move.answers or ()), 1, MAX_DICE)
    _warn(house, turn, character)
    spending = Spending(house, turn, character)
    if size:
        spending.one(size, way)
    else:
        spending.until_full(only=way, most=most)
    return _played(house, turn, character, spending)


def refill(house: HouseRules, turn: Turn5e, action: Refill) -> PlacedCard:
    character, patient = _spender(house, turn, action.who, Refill)
    ways = patient.offer.ways
    if not ways or action.way not in (None, *ways) or patient.nearly_full:
        raise _ask(turn, character, patient)
    turn.move = replace(turn.move, action=replace(action, who=character.id))
    _warn(house, turn, character)
    spending = Spending(house, turn, character)
    # Where a die must be earned, the button is Roll a Hit Die, and the next is theirs to choose.
    spending.until_full(only=action.way, most=1 if patient.needs_maximum else MAX_DICE)
    return _played(house, turn, character, spending)


def take_half(house: HouseRules, turn: Turn5e, action: TakeHalf) -> PlacedCard:
    turn.require_approved()
    rest, character = OpenRest(house, turn.campaign), choose.mine(turn, action.who, TakeHalf)
    if character not in rest.sleepers or treatment.half_hp(rest.patient(character)) is None:
        raise Refusal(f"That choice is no longer open to {character.name}. Press Hit Dice again.")
    parts = steps.take_half(house, turn, character)
    return on_rest_card(report(house, turn, character, parts))
