"""The medics' part of a night: Treat one…, Treat everyone, Suggest and Accept."""

from collections.abc import Sequence
from functools import partial
from typing import NoReturn

from bot.engine.actions import Accept, Suggest, TreatAll
from bot.engine.cards import Button, Card, Line, Strong, Style
from bot.engine.formatting import every, percent
from bot.engine.outcome import PlacedCard, on_rest_card
from bot.engine.prompts import Ask, checksum
from bot.engine.refusal import Refusal
from bot.engine.state import MAX_PRESENT, Character
from bot.games.xceptional import medics, rolling, wording
from bot.games.xceptional.chances import Spread, after_finish, death, hit_back, tonight
from bot.games.xceptional.medics import PlannedRoll, XceptionalCampaign
from bot.games.xceptional.rolling import Attempt, Guide, XceptionalTurn
from bot.games.xceptional.rules import healing, night
from bot.games.xceptional.rules.ladder import chance
from bot.games.xceptional.rules.night import MedicTest
from bot.games.xceptional.rules.sheet import Sheet
from bot.play.characters import choose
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
    waiting = sorted(medics.treatable(campaign), key=lambda c: c.sheet.conscious)
    if not waiting:
        raise Refusal(wording.nothing_due([]))
    medic = rolling.medic_on_card(turn, action.healer, lambda id: Guide(healer=id), waiting[0])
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
    rolling.require_night(turn, "Guided Recovery")
    if action.patient is None:
        _choose_patient(turn, action)
    patient = find(turn.campaign, action.patient)
    rolling.require_hurt(patient)
    rolling.require_in_night(turn, patient)
    _require_unguided(turn, patient)

    def target(medic: Character[Sheet]) -> int:
        return medics.target(turn.campaign, MedicTest.GUIDED, medic, patient.sheet, action.shift)

    medic = rolling.choose_healer(turn, action, patient, target)
    rolling.warn_of_better(turn, action, medic, patient, target)
    trial = rolling.guide(turn, medic, patient, action.shift)
    progress = turn.rest.members[patient.id].progress
    lines = [wording.rolled(trial, action.shift), wording.next_step(patient.sheet, progress, True)]
    buttons = _options(turn, medic, patient)
    if any(c.id != patient.id for c in medics.treatable(turn.campaign)):
        buttons.append(Button("Treat another…", Guide(healer=medic.id)))
    title = f"Guided Recovery: {turn.events[-1].headline}"
    return on_rest_card(
        Card(title, lines, controls=[buttons], tone="good" if trial.passed else "warning")
    )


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
    shown = [(r.test.value, r.medic.id, r.patient.id, medics.targets(campaign, r)) for r in part]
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
            parts.append(
                wording.planned(roll.test, roll.medic.name, medics.targets(campaign, roll))
            )
    nights = tonight(campaign, patient), tended
    if patient.sheet.unconscious:
        what, chances = "Death tonight", [death(night) for night in nights]
    else:
        what, chances = "A Hit back", [hit_back(night, patient.sheet) for night in nights]
    return Strong(patient.name), *parts, f". {what} {' → '.join(map(percent, chances))}"


def _why_no_plan(campaign: XceptionalCampaign) -> str:
    if not medics.able(campaign):
        return "No medic is conscious and resting. The card shows what is still owed."
    if medics.awaiting_a_medic(campaign):
        return "No medic has orders to help. One can still press Treat everyone."
    return wording.nothing_due([c.name for c in medics.treatable(campaign)])


def _plan_card(turn: XceptionalTurn, title: str) -> Card:
    campaign = turn.campaign
    plan = medics.best_plan(campaign)
    if not plan:
        raise Refusal(_why_no_plan(campaign))
    tended = medics.patients_of(plan)
    dawns = after_finish(campaign, tended)
    lines = [_describe(campaign, patient, plan, dawns[patient.id]) for patient in tended]
    if medics.waking_roll(campaign, medics.rolls_left(campaign)):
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
    part = _pressers_part(turn, medics.best_plan(turn.campaign))
    if not part:
        raise Refusal("The plan has no step left for your characters. The card shows what is left.")
    if action.rolls != _checksum(turn.campaign, part):
        return _plan_card(turn, "The plan has changed, and nothing is rolled")
    rolling.make_rolls(turn, part)
    lines = [line for patient in medics.patients_of(part) for line in turn.story(patient)]
    more = _pressers_part(turn, medics.best_plan(turn.campaign))
    controls = [[Button("Suggest the rest", Suggest(), "primary")]] if more else []
    return on_rest_card(
        Card("Plan accepted", lines, controls=controls, footer=wording.LOWER_IS_BETTER)
    )


def _warn_of_poor_medic(turn: XceptionalTurn, planned: Sequence[PlannedRoll]) -> None:
    for roll in planned:
        target = partial(medics.target, turn.campaign, roll.test, patient=roll.patient.sheet)
        if best := medics.clearly_better(turn.campaign, roll.medic, roll.patient, target):
            names = every([c.name for c in medics.patients_of(planned)])
            lines = [f"This uses up all that a medic can try tonight for {names}."]
            lines += [wording.chance_of(c.name, target(c)) for c in (roll.medic, best)]
            choose.confirm_worse_of_all(turn, roll.medic, best, "There is a better medic", lines)
            return


def _still_theirs(turn: XceptionalTurn, medic: Character[Sheet]) -> list[PlannedRoll]:
    """Return the tests that are due, less any that someone woken in this turn would do better."""
    campaign = turn.campaign
    woken = [c for c in medics.able(campaign) if turn.start.characters[c.id].sheet.unconscious]
    return [
        roll
        for roll in medics.rolls_left(campaign, medic)
        if not any(medics.would_do_better(campaign, c, roll) for c in woken)
    ]


def treat_all(turn: XceptionalTurn, action: TreatAll) -> PlacedCard:
    rolling.require_night(turn, "Guided Recovery")
    waiting = medics.awaiting_a_medic(turn.campaign)
    if not waiting:
        raise Refusal(wording.nothing_due([c.name for c in medics.treatable(turn.campaign)]))
    medic = rolling.medic_on_card(turn, action.healer, TreatAll, waiting[0])
    _warn_of_poor_medic(turn, medics.rolls_left(turn.campaign, medic))
    while planned := _still_theirs(turn, medic):
        rolling.make_rolls(turn, medics.next_rolls(turn.campaign, planned))
    lines = [line for patient in waiting for line in turn.story(patient)]
    if left := [c.name for c in medics.awaiting_a_medic(turn.campaign)]:
        lines.append(f"A better medic is now awake, so {medic.name} leaves {every(left)} to them.")
    return on_rest_card(Card(f"{medic.name} tends everyone", lines, footer=wording.LOWER_IS_BETTER))
