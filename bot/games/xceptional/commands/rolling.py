"""The rolls that a command, a button, a plan and Finish all make."""

from collections.abc import Sequence

from bot.engine.state import Character
from bot.engine.text.formatting import BY_ORDERS, signed
from bot.engine.turn import Turn
from bot.games.xceptional.advice import medics, patients, planner
from bot.games.xceptional.advice.planner import PlannedRoll
from bot.games.xceptional.rules import healing, night
from bot.games.xceptional.rules.healing import HealingResult
from bot.games.xceptional.rules.ladder import Trial
from bot.games.xceptional.rules.night import MedicTest, Recovery
from bot.games.xceptional.rules.settings import favourite
from bot.games.xceptional.rules.sheet import Night, Sheet
from bot.games.xceptional.text import rolls

XceptionalTurn = Turn[Sheet, Night]


def heal(
    turn: XceptionalTurn, healer: Character[Sheet], patient: Character[Sheet], shift: int = 0
) -> HealingResult:
    """Roll a Healing attempt, and record it."""
    attempt = healing.heal(
        healer.sheet,
        turn.now(patient).sheet,
        shift,
        favourite(patient),
        turn.dice(patient, by=healer),
    )
    turn.set_sheet(patient, attempt.sheet)
    verb = "heals" if attempt.trial.passed else "fails to heal"
    headline = f"{healer.name} {verb} {patient.as_seen_by(healer)}"
    working = rolls.working(rolls.ATTEMPTS[attempt.which], attempt.trial, shift)
    turn.log(headline, working, patient, healer, rules=attempt.rules)
    if patient.id in turn.campaign.resting:
        part = rolls.in_story(f"{healer.whose_for(patient)} Healing", attempt.trial)
        gain = turn.count_gain(patient)
        turn.note(f"{part}: {signed(gain)}" if gain else part, patient, healer)
    return attempt


def guide(
    turn: XceptionalTurn, medic: Character[Sheet], patient: Character[Sheet], shift: int = 0
) -> Trial:
    """Roll Guided Recovery, and record it."""
    sheet = turn.now(patient).sheet
    target = medics.target(turn.campaign, MedicTest.GUIDED, medic, sheet, shift)
    progress, trial = night.guided_recovery(target, turn.dice(patient, by=medic))
    turn.change_member(patient, progress=progress)
    rules = ["X10", "X11" if sheet.unconscious else "", "X12" if trial.passed else ""]
    working = rolls.working(f"Guided Recovery by {medic.name}", trial, shift)
    turn.log(
        f"{medic.name} tends {patient.as_seen_by(medic)}", working, patient, medic, rules=rules
    )
    part = rolls.in_story(f"{medic.whose_for(patient)} Guided Recovery", trial)
    turn.note(part, patient, medic)
    return trial


def make_rolls(turn: XceptionalTurn, planned: Sequence[PlannedRoll]) -> None:
    """Make each roll in turn, except a Guided Recovery that Healing has left nothing to mend."""
    for roll in planned:
        if roll.test is MedicTest.HEALING:
            heal(turn, roll.medic, roll.patient)
        elif turn.now(roll.patient).sheet.hits:
            guide(turn, roll.medic, roll.patient)


def roll_alone(turn: XceptionalTurn, character: Character[Sheet]) -> Recovery:
    """Roll whichever of Fight for Life and Natural Recovery they still owe, and record it."""
    progress = turn.rest.members[character.id].progress
    targets = medics.survival_targets(turn.campaign, character)
    result = night.recover(turn.now(character).sheet, progress, targets, turn.dice(character))
    if not (rolled := rolls.titled(result)):
        return result
    turn.set_sheet(character, result.sheet)
    turn.change_member(character, progress=result.night)
    deed, rules = "rolls Natural Recovery", ["X13"]
    if result.sheet.dead:
        deed, rules = "dies", ["X14"]
    elif result.fight:
        deed, rules = "fights for life", ["X14", "X15"]
    working = [line for title, trial in rolled.items() for line in rolls.working(title, trial)]
    turn.log(f"{character.name} {deed}", working, character, rules=rules)
    turn.note(
        " · ".join(rolls.in_story(title, trial) for title, trial in rolled.items()), character
    )
    return result


def _dawn(turn: XceptionalTurn, character: Character[Sheet]) -> None:
    before, progress = character.sheet, medics.progress_of(turn.campaign, character)
    after = night.dawn(before, progress, favourite(character))
    if after != before:
        turn.set_sheet(character, after)
    if after.hits < before.hits:
        by_orders = BY_ORDERS if after != night.dawn(before, progress) else ""
        if by_orders:
            turn.news.append(f"{by_orders}Standing orders chose {character.name}'s Hit at dawn.")
        turn.note(f"{by_orders}Dawn {signed(turn.count_gain(character))}", character)
        woke = before.unconscious and after.conscious
        headline = f"{character.name} {'wakes at dawn' if woke else 'regains a Hit'}"
        turn.log(headline, [], character, rules=["X16"] if woke else [])


def finish_night(turn: XceptionalTurn) -> None:
    """Have the best medics make what is due, roll what is still owed, and bring the dawn."""
    while plan := planner.best_plan(turn.campaign):
        make_rolls(turn, plan)
    for character, _ in patients.sleepers(turn.campaign):
        roll_alone(turn, character)
    for character in turn.campaign.characters.values():
        _dawn(turn, character)
    turn.change(clock=turn.campaign.clock + 1)
