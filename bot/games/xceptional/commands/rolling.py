"""The rolls that a command, a button, a plan and Finish all make."""

from bot.engine.state import Character
from bot.engine.text.formatting import signed
from bot.engine.turn import Turn
from bot.games.xceptional.advice import medics
from bot.games.xceptional.rules import healing, night
from bot.games.xceptional.rules.healing import Attempt
from bot.games.xceptional.rules.ladder import Trial
from bot.games.xceptional.rules.night import Recovery
from bot.games.xceptional.rules.settings import favourite
from bot.games.xceptional.rules.sheet import Night, Sheet
from bot.games.xceptional.text import rolls

XceptionalTurn = Turn[Sheet, Night]


def _whose(medic: Character[Sheet], patient: Character[Sheet]) -> str:
    return "Own" if medic.id == patient.id else f"{medic.name}'s"


def heal(
    turn: XceptionalTurn, healer: Character[Sheet], patient: Character[Sheet], shift: int = 0
) -> Attempt:
    attempt = healing.heal(
        healer.sheet, turn.now(patient).sheet, shift, favourite(patient), turn.dice(patient)
    )
    turn.set_sheet(patient, attempt.sheet)
    verb = "heals" if attempt.trial.passed else "fails to heal"
    headline = f"{healer.name} {verb} {patient.as_seen_by(healer)}"
    working = rolls.working(rolls.ATTEMPTS[attempt.which], attempt.trial, shift)
    turn.tell(headline, working, patient, healer, rules=attempt.rules)
    if patient.id in turn.campaign.resting:
        part = rolls.in_story(f"{_whose(healer, patient)} Healing", attempt.trial)
        gain = turn.count_gain(patient)
        turn.note(f"{part}: {signed(gain)}" if gain else part, patient, healer)
    return attempt


def guide(
    turn: XceptionalTurn, medic: Character[Sheet], patient: Character[Sheet], shift: int = 0
) -> Trial:
    sheet = turn.now(patient).sheet
    target = medics.guided_target(turn.campaign, medic, sheet, shift)
    progress, trial = night.guided_recovery(target, turn.dice(patient))
    turn.change_member(patient, progress=progress)
    rules = ["X10", "X11" if sheet.unconscious else "", "X12" if trial.passed else ""]
    working = rolls.working(f"Guided Recovery by {medic.name}", trial, shift)
    turn.tell(
        f"{medic.name} tends {patient.as_seen_by(medic)}", working, patient, medic, rules=rules
    )
    turn.note(rolls.in_story(f"{_whose(medic, patient)} Guided Recovery", trial), patient, medic)
    return trial


def tend(turn: XceptionalTurn, medic: Character[Sheet], patient: Character[Sheet]) -> None:
    """All that is left to try. Healing comes first, since waking them helps Guided Recovery."""
    progress = turn.rest.members[patient.id].progress
    if night.can_have_last_attempt(turn.now(patient).sheet, progress):
        heal(turn, medic, patient)
    if night.can_be_guided(turn.now(patient).sheet, progress):
        guide(turn, medic, patient)


def roll_alone(turn: XceptionalTurn, character: Character[Sheet]) -> Recovery:
    """Whatever they still owe."""
    progress = turn.rest.members[character.id].progress
    targets = medics.targets_alone(turn.campaign, character)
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
    turn.tell(f"{character.name} {deed}", working, character, rules=rules)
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
        by_orders = "📜 " if after != night.dawn(before, progress) else ""
        turn.note(f"{by_orders}Dawn {signed(turn.count_gain(character))}", character)
        woke = before.unconscious and after.conscious
        headline = f"{character.name} {'wakes at dawn' if woke else 'regains a Hit'}"
        turn.tell(headline, [], character, rules=["X16"] if woke else [])


def finish_night(turn: XceptionalTurn) -> None:
    for medic, patient in medics.plan(turn.campaign):
        tend(turn, medic, patient)
    for character, _ in medics.sleepers(turn.campaign):
        roll_alone(turn, character)
    for character in turn.campaign.characters.values():
        _dawn(turn, character)
    turn.change(clock=turn.campaign.clock + 1)
