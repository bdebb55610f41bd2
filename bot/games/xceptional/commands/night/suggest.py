"""Suggest and Accept. Accept makes only the rolls that were shown, at the targets shown."""

from collections.abc import Sequence

from bot.engine.actions import Accept, Suggest
from bot.engine.checksum import checksum
from bot.engine.outcome import PlacedCard, on_rest_card
from bot.engine.refusal import Refusal
from bot.engine.state import Character
from bot.engine.text.cards import Button, Card, Line, Strong
from bot.engine.text.formatting import percent
from bot.games.xceptional.advice import medics, odds, patients, planner
from bot.games.xceptional.advice.medics import XceptionalCampaign
from bot.games.xceptional.advice.odds import Spread
from bot.games.xceptional.advice.planner import PlannedRoll
from bot.games.xceptional.commands import rolling
from bot.games.xceptional.commands.rolling import XceptionalTurn
from bot.games.xceptional.rules.sheet import Sheet
from bot.games.xceptional.text import next_steps, rolls


def _pressers_part(turn: XceptionalTurn, plan: Sequence[PlannedRoll]) -> list[PlannedRoll]:
    """Return their medics' rolls, less any that should wait for another medic's Healing."""
    part, waiting = [], set()
    for roll in plan:
        if turn.may_act_for(roll.medic) and roll.patient.id not in waiting:
            part.append(roll)
        else:
            waiting.add(roll.patient.id)
    return part


def _checksum(campaign: XceptionalCampaign, part: Sequence[PlannedRoll]) -> int:
    shown = [(r.test.value, r.medic.id, r.patient.id, planner.targets(campaign, r)) for r in part]
    return checksum(shown)


def _describe(
    campaign: XceptionalCampaign,
    patient: Character[Sheet],
    plan: Sequence[PlannedRoll],
    tended: Spread,
) -> Line:
    """Word a patient's rolls with their targets, and what being tended is worth."""
    parts: list[str] = []
    for roll in plan:
        if roll.patient.id == patient.id:
            parts.append(", then " if parts else ": ")
            parts.append(rolls.planned(roll.test, roll.medic.name, planner.targets(campaign, roll)))
    nights = odds.tonight(campaign, patient), tended
    if patient.sheet.unconscious:
        what, chances = "Death tonight", [odds.death(night) for night in nights]
    else:
        what, chances = "A Hit back", [odds.hit_back(night, patient.sheet) for night in nights]
    return Strong(patient.name), *parts, f". {what} {' → '.join(map(percent, chances))}"


def _why_no_plan(campaign: XceptionalCampaign) -> str:
    if not medics.able(campaign):
        return "No medic is conscious and resting. The card shows what is still owed."
    if patients.awaiting_a_medic(campaign):
        return "No medic has orders to help. One can still press Treat everyone."
    return next_steps.nothing_due([c.name for c in patients.treatable(campaign)])


def _plan_card(turn: XceptionalTurn, title: str) -> Card:
    campaign = turn.campaign
    plan = planner.best_plan(campaign)
    if not plan:
        raise Refusal(_why_no_plan(campaign))
    tended = planner.patients_of(plan)
    dawns = odds.after_finish(campaign, tended)
    lines = [_describe(campaign, patient, plan, dawns[patient.id]) for patient in tended]
    if planner.waking_roll(campaign, planner.rolls_left(campaign)):
        lines.append(
            f"Awake, {tended[0].name} is the better medic, so the rest waits for this roll."
        )
    part = _pressers_part(turn, plan)
    if not part:
        return Card(title, lines, footer="The medic or a GM can accept it.", private=True)
    controls = [[Button("Accept", Accept(rolls=_checksum(campaign, part)), "good")]]
    footer = "Each test gets its best medic. Accept makes your medics' attempts."
    return Card(title, lines, controls=controls, footer=footer, private=True)


def suggest(turn: XceptionalTurn, action: Suggest) -> Card:
    turn.require_approved()
    return _plan_card(turn, "Suggested plan")


def accept(turn: XceptionalTurn, action: Accept) -> Card | PlacedCard:
    turn.require_approved()
    part = _pressers_part(turn, planner.best_plan(turn.campaign))
    if not part:
        raise Refusal("The plan has no step left for your characters. The card shows what is left.")
    if action.rolls != _checksum(turn.campaign, part):
        return _plan_card(turn, "The plan has changed, and nothing is rolled")
    rolling.make_rolls(turn, part)
    lines = [line for patient in planner.patients_of(part) for line in turn.story(patient)]
    more = _pressers_part(turn, planner.best_plan(turn.campaign))
    controls = [[Button("Suggest the rest", Suggest(), "primary")]] if more else []
    return on_rest_card(
        Card("Plan accepted", lines, controls=controls, footer=rolls.LOWER_IS_BETTER)
    )
