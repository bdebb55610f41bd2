"""What a patient rolls for themself: Fight for Life, and Natural Recovery."""

from msgspec.structs import replace

from bot.engine.actions import Action, FightForLife
from bot.engine.outcome import PlacedCard, on_rest_card
from bot.engine.prompts import confirm
from bot.engine.refusal import Refusal
from bot.engine.state import Character
from bot.engine.text.cards import Card, Line, Tone
from bot.games.xceptional.advice import medics, patients, warnings
from bot.games.xceptional.commands import guards, rolling
from bot.games.xceptional.commands.actions import Recover
from bot.games.xceptional.commands.rolling import XceptionalTurn
from bot.games.xceptional.rules import night
from bot.games.xceptional.rules.sheet import Sheet
from bot.games.xceptional.text import next_steps, rolls
from bot.play.characters import choose
from bot.play.names import find


def _warn(turn: XceptionalTurn, character: Character[Sheet]) -> None:
    """Ask once about both a medic's chance given up, and a GM's roll that could kill."""
    risks = []
    if night.must_fight(character.sheet, turn.rest.members[character.id].progress):
        risk = warnings.risk_of_fight(turn.campaign, character)
        risks.append(f"Fight for Life has a {risk} chance of killing {character.name}.")
    if lines := warnings.chances_left(turn.campaign, character):
        lines.append("Waiting costs nothing: if the medic fails, this roll is still there.")
        gm_kills = risks and character.owner != turn.actor.user and turn.actor.gm
        label = "Confirm" if gm_kills else "Go ahead"
        confirm(turn.move, "Roll without waiting for a medic?", [*lines, *risks], label)
        turn.at_risk.add(character.id)
    elif risks:
        turn.confirm_roll_for(character, risks[0])


def _roll_alone(turn: XceptionalTurn, character: Character[Sheet], again: Action) -> PlacedCard:
    turn.move = replace(turn.move, action=again)
    _warn(turn, character)
    result = rolling.roll_alone(turn, character)
    lines: list[Line] = []
    for title, trial in rolls.titled(result).items():
        lines += [title, rolls.rolled(trial)]
    lines.append(turn.line(character))
    if not result.sheet.dead:
        has_medic = bool(medics.able(turn.campaign))
        lines.append(next_steps.next_step(result.sheet, result.night, has_medic))
    tone: Tone = "bad" if result.sheet.dead else "plain"
    return on_rest_card(Card(turn.events[-1].headline, lines, tone=tone))


def fight_for_life(turn: XceptionalTurn, action: FightForLife) -> PlacedCard:
    if action.modifier or action.roll:
        raise Refusal("Fight for Life is never shifted. Leave out modifier and roll.")
    owing = patients.owing_a_fight(turn.campaign)
    fighter = choose.one_of(turn, owing, FightForLife) if action.who is None else None
    fighter = fighter or choose.mine(turn, action.who, FightForLife)
    if not fighter.sheet.unconscious:
        raise Refusal(
            f"{fighter.name} is {fighter.sheet.condition}. "
            "Only the unconscious Fight for Life; /party shows how everyone stands."
        )
    guards.require_night(turn, "Fight for Life")
    guards.require_in_night(turn, fighter)
    if fighter not in owing:
        safe = turn.rest.members[fighter.id].progress.guided
        why = "is safe tonight, thanks to Guided Recovery" if safe else "has already fought tonight"
        raise Refusal(f"{fighter.name} {why}. Wait for the GM to press Finish.")
    return _roll_alone(turn, fighter, FightForLife(fighter.id))


def recover(turn: XceptionalTurn, action: Recover) -> PlacedCard:
    guards.require_night(turn, "Natural Recovery")
    able = patients.recovering(turn.campaign)
    if action.who is not None:
        character = choose.authorised(turn, find(turn.campaign, action.who))
    elif found := choose.one_of(turn, able, Recover):
        character = found
    else:
        raise Refusal("You have nobody who can roll Natural Recovery. The card shows what is left.")
    if character not in able:
        raise Refusal(f"{character.name} cannot roll Natural Recovery now. The card shows why.")
    return _roll_alone(turn, character, Recover(character.id))
