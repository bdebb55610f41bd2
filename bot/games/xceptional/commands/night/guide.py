"""Treat one…, and Guided Recovery."""

from typing import NoReturn

from bot.engine.outcome import PlacedCard, on_rest_card
from bot.engine.prompts import Ask
from bot.engine.refusal import Refusal
from bot.engine.state import MAX_PRESENT, Character
from bot.engine.text.cards import Button, Card, Style
from bot.engine.text.formatting import percent
from bot.games.xceptional.advice import medics, patients
from bot.games.xceptional.commands import guards, rolling
from bot.games.xceptional.commands.actions import Attempt, Guide
from bot.games.xceptional.commands.rolling import XceptionalTurn
from bot.games.xceptional.rules import healing, night
from bot.games.xceptional.rules.ladder import chance
from bot.games.xceptional.rules.night import MedicTest
from bot.games.xceptional.rules.sheet import Sheet
from bot.games.xceptional.text import next_steps, rolls
from bot.play.names import find


def _options(
    turn: XceptionalTurn, medic: Character[Sheet], patient: Character[Sheet]
) -> list[Button]:
    """Return a button for each test that the medic could try on the patient, with its chance."""
    sheet, buttons = turn.now(patient).sheet, []
    for test in night.open_tests(sheet, medics.progress_of(turn.campaign, patient)):
        odds = percent(chance(medics.target(turn.campaign, test, medic, sheet)))
        if test is MedicTest.HEALING:
            attempt = Attempt(patient.id, healing.attempts_left(sheet), medic.id)
            style: Style = "primary" if sheet.unconscious else "plain"
            buttons.append(Button(f"{patient.name} · Healing {odds}", attempt, style))
        else:
            buttons.append(Button(f"{patient.name} · Guided {odds}", Guide(patient.id, medic.id)))
    return buttons


def _choose_patient(turn: XceptionalTurn, action: Guide) -> NoReturn:
    campaign = turn.campaign
    waiting = sorted(patients.treatable(campaign), key=lambda c: c.sheet.conscious)
    if not waiting:
        raise Refusal(next_steps.nothing_due([]))
    medic = guards.medic_on_card(turn, action.healer, lambda id: Guide(healer=id), waiting[0])
    options = [_options(turn, medic, patient) for patient in waiting]
    buttons = [button for theirs in options for button in theirs]
    if len(buttons) > MAX_PRESENT:  # a message has room for one each
        buttons = [theirs[0] for theirs in options]
    raise Ask(f"Whom does {medic.name} tend?", ["Each choice shows its chance to pass."], buttons)


def _require_unguided(turn: XceptionalTurn, patient: Character[Sheet]) -> None:
    progress = turn.rest.members[patient.id].progress
    if night.can_be_guided(patient.sheet, progress):
        return
    why = "has had tonight's Guided Recovery"
    if progress.guided is None:
        why = "has already rolled for themself tonight"
    instead = "The rest card shows what is left."
    if healing.can_be_healed(patient.sheet):
        instead = "The method healing is still open."
    raise Refusal(f"{patient.name} {why}. {instead}")


def guide(turn: XceptionalTurn, action: Guide) -> PlacedCard:
    guards.require_night(turn, "Guided Recovery")
    if action.patient is None:
        _choose_patient(turn, action)
    patient = find(turn.campaign, action.patient)
    guards.require_hurt(patient)
    guards.require_in_night(turn, patient)
    _require_unguided(turn, patient)

    def target(medic: Character[Sheet]) -> int:
        return medics.target(turn.campaign, MedicTest.GUIDED, medic, patient.sheet, action.shift)

    medic = guards.choose_healer(turn, action, patient, target)
    guards.warn_of_better(turn, action, medic, patient, target)
    trial = rolling.guide(turn, medic, patient, action.shift)
    progress = turn.rest.members[patient.id].progress
    lines = [rolls.rolled(trial, action.shift), next_steps.next_step(patient.sheet, progress, True)]
    buttons = _options(turn, medic, patient)
    if any(c.id != patient.id for c in patients.treatable(turn.campaign)):
        buttons.append(Button("Treat another…", Guide(healer=medic.id)))
    title = f"Guided Recovery: {turn.events[-1].headline}"
    return on_rest_card(
        Card(title, lines, controls=[buttons], tone="good" if trial.passed else "warning")
    )
