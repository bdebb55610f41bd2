"""Treat everyone: one medic makes every test that is due."""

from collections.abc import Sequence
from functools import partial

from bot.engine.actions import TreatAll
from bot.engine.outcome import PlacedCard, on_rest_card
from bot.engine.refusal import Refusal
from bot.engine.state import Character
from bot.engine.text.cards import Card
from bot.engine.text.formatting import every
from bot.games.xceptional.advice import medics, patients, planner
from bot.games.xceptional.advice.planner import PlannedRoll
from bot.games.xceptional.commands import guards, rolling
from bot.games.xceptional.commands.rolling import XceptionalTurn
from bot.games.xceptional.rules.sheet import Sheet
from bot.games.xceptional.text import next_steps, rolls
from bot.play.characters import healers


def _warn_of_poor_medic(turn: XceptionalTurn, planned: Sequence[PlannedRoll]) -> None:
    for roll in planned:
        target = partial(medics.target, turn.campaign, roll.test, patient=roll.patient.sheet)
        if best := medics.clearly_better(turn.campaign, roll.medic, roll.patient, target):
            names = every([c.name for c in planner.patients_of(planned)])
            lines = [f"This uses up all that a medic can try tonight for {names}."]
            lines += [rolls.chance_of(c.name, target(c)) for c in (roll.medic, best)]
            healers.confirm_worse_of_all(turn, roll.medic, best, "There is a better medic", lines)
            return


def _still_theirs(turn: XceptionalTurn, medic: Character[Sheet]) -> list[PlannedRoll]:
    """Return the tests that are due, less any that someone woken in this turn would do better."""
    campaign = turn.campaign
    woken = [c for c in medics.able(campaign) if turn.start.characters[c.id].sheet.unconscious]
    return [
        roll
        for roll in planner.rolls_left(campaign, medic)
        if not any(planner.would_do_better(campaign, c, roll) for c in woken)
    ]


def treat_all(turn: XceptionalTurn, action: TreatAll) -> PlacedCard:
    guards.require_night(turn, "Guided Recovery")
    waiting = patients.awaiting_a_medic(turn.campaign)
    if not waiting:
        raise Refusal(next_steps.nothing_due([c.name for c in patients.treatable(turn.campaign)]))
    medic = guards.medic_on_card(turn, action.healer, TreatAll, waiting[0])
    _warn_of_poor_medic(turn, planner.rolls_left(turn.campaign, medic))
    while planned := _still_theirs(turn, medic):
        rolling.make_rolls(turn, planner.next_rolls(turn.campaign, planned))
    lines = [line for patient in waiting for line in turn.story(patient)]
    if left := [c.name for c in patients.awaiting_a_medic(turn.campaign)]:
        lines.append(f"A better medic is now awake, so {medic.name} leaves {every(left)} to them.")
    return on_rest_card(Card(f"{medic.name} tends everyone", lines, footer=rolls.LOWER_IS_BETTER))
