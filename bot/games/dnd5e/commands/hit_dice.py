"""Roll until full, and Hit Dice…"""

from msgspec.structs import replace

from bot.engine.actions import Who
from bot.engine.outcome import Shown
from bot.engine.prompts import Ask
from bot.engine.refusal import Refusal
from bot.engine.state import AnyCharacter
from bot.engine.text.parsing import read_number
from bot.engine.turn import AnyTurn
from bot.games.dnd5e.actions import Refill, Spend
from bot.games.dnd5e.rests.rests import Rests5e
from bot.games.dnd5e.rests.spending import Spending
from bot.games.dnd5e.rules.patient import AnyPatient
from bot.games.dnd5e.rules.sheet import MAX_DICE
from bot.play.characters import choose
from bot.play.characters.choose import Again
from bot.play.rests import story


def _spender(
    rests: Rests5e, turn: AnyTurn, who: Who, again: Again
) -> tuple[AnyCharacter, AnyPatient]:
    """Someone who has pressed Done may still change their mind."""
    turn.require_approved()
    campaign, character = turn.campaign, None
    if who is None:
        theirs = [c for c in turn.members() if turn.may_act_for(c) and not c.away]
        able = [c for c in theirs if rests.can_heal(rests.variant.patient(campaign, c))]
        eager = [c for c in able if story.standing(rests, campaign, c).awaited]
        character = choose.one_of(turn, eager or able, again)
        if character is None and choose.active(campaign, turn.actor) is None:
            raise Refusal("Nobody of yours can spend a Hit Die now. The rest card shows who can.")
    character = character or choose.mine(turn, who, again)
    if character.away or character.id not in campaign.resting:
        raise Refusal(f"{character.name} is not part of this rest. Only magic can heal them now.")
    patient = rests.variant.patient(campaign, character)
    if not rests.can_heal(patient):
        raise Refusal(f"{character.name} can spend no Hit Die now. {rests.why_no_dice(patient)}")
    return character, patient


def _ask(rests: Rests5e, turn: AnyTurn, character: AnyCharacter, patient: AnyPatient) -> Ask:
    lines = [
        turn.sheets.status(turn.campaign, patient.sheet),
        "Each choice shows what it heals on average.",
    ]
    return Ask(f"{character.name}'s Hit Dice", lines, *rests.choices(character, patient))


def _played(rests: Rests5e, turn: AnyTurn, character: AnyCharacter, spending: Spending) -> Shown:
    parts = spending.finish()
    if turn.rest.members[character.id].done:
        turn.change_member(character, done=False)
    return rests.report(turn, character, turn.events[-1].headline, parts)


def spend(rests: Rests5e, turn: AnyTurn, action: Spend) -> Shown:
    character, patient = _spender(rests, turn, action.who, Spend)
    way, size = action.way, action.size
    if way is None:
        raise _ask(rests, turn, character, patient)
    closed = size not in patient.sheet.dice_left if size else patient.nearly_full
    if way not in patient.offer.ways or closed:
        raise Refusal(f"That choice is no longer open to {character.name}. Press Hit Dice again.")
    most = 1 if size else read_number("Dice", "".join(turn.move.answers or ()), 1, MAX_DICE)
    rests.warn_before_dice(turn, character)
    spending = Spending(rests.variant, turn, character)
    if size:
        spending.one(size, way)
    else:
        spending.until_full(only=way, most=most)
    return _played(rests, turn, character, spending)


def refill(rests: Rests5e, turn: AnyTurn, action: Refill) -> Shown:
    character, patient = _spender(rests, turn, action.who, Refill)
    ways = patient.offer.ways
    if not ways or action.way not in (None, *ways) or patient.nearly_full:
        raise _ask(rests, turn, character, patient)
    turn.move = replace(turn.move, action=replace(action, who=character.id))
    rests.warn_before_dice(turn, character)
    spending = Spending(rests.variant, turn, character)
    spending.until_full(only=action.way)
    return _played(rests, turn, character, spending)
