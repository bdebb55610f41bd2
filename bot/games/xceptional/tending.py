"""Tending the hurt: by the plan with Accept, or by hand with Treat everyone and Treat one…."""

from collections.abc import Collection, Sequence
from typing import NoReturn

from msgspec.structs import replace

from bot.engine.actions import Accept, FightForLife, Heal, Suggest, TreatAll
from bot.engine.cards import Button, Card, Line, Strong, Style
from bot.engine.formatting import every, percent
from bot.engine.outcome import PlacedCard, on_rest_card
from bot.engine.prompts import Ask, checksum
from bot.engine.refusal import Refusal
from bot.engine.settings import DICE
from bot.engine.state import MAX_PRESENT, Character, EventKind
from bot.games.xceptional import medics, plans, rolling, wording
from bot.games.xceptional.chances import (
    Spread,
    at_dawn,
    at_stake,
    risk_of_fight,
    tonight,
)
from bot.games.xceptional.medics import XceptionalCampaign
from bot.games.xceptional.plans import Plan, PlannedRoll
from bot.games.xceptional.rolling import Attempt, Guide, XceptionalTurn
from bot.games.xceptional.rules import healing, night
from bot.games.xceptional.rules.night import MedicTest
from bot.games.xceptional.rules.settings import NIGHT
from bot.games.xceptional.rules.sheet import Sheet
from bot.play.names import find

_NOTHING_LEFT = "Nobody is waiting for a medic. The card shows what is left."
_NO_STEP = "The plan has no step left for your characters. The card shows what is left."
_ACCEPTED = "The night's plan is accepted"


def _options(
    turn: XceptionalTurn, medic: Character[Sheet], patient: Character[Sheet]
) -> list[Button]:
    """Return a button for each test that the medic could try on the patient, with its chance."""
    sheet, buttons = turn.now(patient).sheet, []
    for test in night.open_tests(sheet, medics.progress_of(turn.campaign, patient)):
        odds = percent(medics.odds(turn.campaign, test, medic, sheet))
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
        raise Refusal(_NOTHING_LEFT)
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
    medic = rolling.choose_medic(turn, action, MedicTest.GUIDED, patient, action.shift)
    roll = PlannedRoll(MedicTest.GUIDED, medic, patient)
    only = f"This is {patient.name}'s one Guided Recovery tonight."
    rolling.warn_of_better(turn, action, [roll], action.shift, only)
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


def _theirs(turn: XceptionalTurn) -> set[int]:
    return {c.id for c in turn.campaign.living if turn.may_act_for(c)}


def _checksum(campaign: XceptionalCampaign, part: Sequence[PlannedRoll]) -> int:
    shown = [(r.test.value, r.medic.id, r.patient.id, plans.targets(campaign, r)) for r in part]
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
            parts.append(wording.planned(roll.test, roll.medic.name, plans.targets(campaign, roll)))
    what = "Death tonight" if patient in medics.owing_a_fight(campaign) else "A Hit back by dawn"
    was, now = (at_stake(campaign, patient, each) for each in (tonight(campaign, patient), tended))
    return Strong(patient.name), *parts, "." if was == now else f". {what} {was} → {now}"


def _why_no_plan(campaign: XceptionalCampaign) -> str:
    if not medics.able(campaign):
        return "No medic is conscious and resting. The card shows what is still owed."
    if medics.treatable(campaign):
        why = medics.passed_over(campaign, medics.treatable(campaign))
        return " ".join([*why, "A medic can still press Treat everyone."])
    return _NOTHING_LEFT


def _plan_card(turn: XceptionalTurn, title: str) -> Card:
    campaign = turn.campaign
    plan = Plan(campaign)
    if not plan.rolls:
        raise Refusal(_why_no_plan(campaign))
    tended = plans.patients_of(plan.next)
    dawns = at_dawn(campaign, tended, plans.plan_rolls)
    lines = [_describe(campaign, patient, plan.next, dawns[patient.id]) for patient in tended]
    if plan.deciding:
        how = "Awake" if tended[0].sheet.unconscious else "Healed"
        lines.append(f"{how}, {tended[0].name} is a better medic, so the rest waits for this roll.")
    lines += medics.passed_over(campaign, medics.treatable(campaign))
    part = plans.part_of(plan.next, _theirs(turn))
    if not part:
        return Card(title, lines, footer="The medic or a GM can accept it.", private=True)
    controls = [[Button("Accept", Accept(rolls=_checksum(campaign, part)), "good")]]
    footer = "Each test gets its best medic. Accept makes your medics' attempts."
    return Card(title, lines, controls=controls, footer=footer, private=True)


def suggest(turn: XceptionalTurn, action: Suggest) -> Card:
    turn.require_approved()
    return _plan_card(turn, "Suggested plan")


def _told(turn: XceptionalTurn) -> list[Line]:
    """Return the story of everyone for whom this turn has rolled."""
    ids = dict.fromkeys(note.about[0] for note in turn.notes)
    return [line for id in ids for line in turn.story(turn.campaign.characters[id])]


def accept(turn: XceptionalTurn, action: Accept) -> Card | PlacedCard:
    """Make the rolls that Suggest showed, or else play the presser's part of the card's plan."""
    turn.require_approved()
    if action.rolls is None:
        return _play_part(turn)
    part = plans.part_of(Plan(turn.campaign).next, _theirs(turn))
    if not part:
        raise Refusal(_NO_STEP)
    if action.rolls != _checksum(turn.campaign, part):
        return _plan_card(turn, "The plan has changed, and nothing is rolled")
    turn.for_party = True
    turn.log(_ACCEPTED)
    rolling.make_rolls(turn, part)
    return on_rest_card(Card("Plan accepted", _told(turn)))


def _play(
    turn: XceptionalTurn, team: Collection[int], recovering: Collection[int], kind: EventKind = ""
) -> None:
    """Play the plan as far as these medics and patients can."""
    while part := plans.part_of((plan := Plan(turn.campaign)).next, team):
        turn.for_party = True
        rolling.make_rolls(turn, part, kind=kind)
    for character in plan.recovering:
        if character.id in recovering:
            rolling.roll_alone(turn, character, kind)


def _awaited(turn: XceptionalTurn, rolls: Sequence[PlannedRoll]) -> list[PlannedRoll]:
    """Return the rolls that wait for a press. Those of a medic who is done wait for Finish."""
    return [roll for roll in rolls if not turn.rest.members[roll.medic.id].done]


def _waiting(turn: XceptionalTurn, plan: Plan) -> tuple[str, list[str]]:
    """Return a title that says whom the plan waits for, and lines on what happens without them."""
    ready = dict.fromkeys(r.medic.name for r in _awaited(turn, plan.next) if plan.by(r.medic))
    lines = [
        f"{c.name}'s Natural Recovery follows by itself, if it is needed."
        for c in medics.recovering(turn.campaign)
        if turn.may_act_for(c) and turn.rest.members[c.id].accepted
    ]
    lines.append(
        "If no medic presses, Finish makes Guided Recovery and any Healing on the unconscious, "
        "and rolls what is owed. Other Healing is lost."
    )
    return f"The plan is waiting for {every(list(ready)) or 'the night to end'}", lines


def _play_part(turn: XceptionalTurn) -> Card | PlacedCard:
    """Make the presser's tests and Natural Recovery. A Fight for Life has a press of its own."""
    theirs = _theirs(turn)
    turn.log(_ACCEPTED)
    _play(turn, theirs, theirs)
    # Real dice are their player's to roll, so that must wait for another press.
    if DICE.value_in(turn.campaign.settings) == "bot":
        for c in medics.recovering(turn.campaign):
            if c.id in theirs:
                turn.change_member(c, accepted=True)
    carry_on(turn)
    plan = Plan(turn.campaign)
    if turn.campaign != turn.start:
        if any(theirs & {roll.medic.id, roll.patient.id} for roll in _awaited(turn, plan.rolls)):
            return on_rest_card(Card(*_waiting(turn, plan), private=True))
        return on_rest_card(Card("Plan accepted", _told(turn)))
    if fighters := [c for c in plan.fighting if c.id in theirs]:
        risks = [f"{c.name}: {risk_of_fight(turn.campaign, c)} to die." for c in fighters]
        buttons = [
            Button(f"Fight for Life · {c.name}", FightForLife(c.id), "danger") for c in fighters
        ]
        raise Ask("Accept never rolls a Fight for Life", risks, buttons)
    raise Ask(*_waiting(turn, plan)) if plan.rolls else Refusal(_NO_STEP)


def carry_on(turn: XceptionalTurn) -> None:
    """Play whatever has come due for those who have accepted the plan, or have orders to."""
    if DICE.value_in(turn.campaign.settings) == "table" and not turn.actor.gm:
        return  # another player's dice are not this presser's to roll
    members = turn.rest.members
    playing = [c for c in turn.members() if not members[c.id].done]
    if ordered := {c.id for c in playing if NIGHT.value_in(c.orders) == "plan"}:
        noted = len(turn.notes)
        _play(turn, ordered, ordered, "by orders")
        for id in dict.fromkeys(note.about[0] for note in turn.notes[noted:]):
            patient = turn.campaign.characters[id]
            turn.log(f"Tests were made for {patient.name} by standing orders", [], patient)
    if accepted := {c.id for c in playing if members[c.id].accepted}:
        _play(turn, (), accepted)


def tend(
    turn: XceptionalTurn,
    action: TreatAll | Heal,
    medic: Character[Sheet] | None,
    patients: Sequence[Character[Sheet]],
    tests: Collection[MedicTest] = tuple(MedicTest),
    shift: int = 0,
) -> tuple[list[tuple[int, str]], list[str]]:
    """Make every such test on the patients, by this medic or else the best for each.

    A test is left to anyone woken meanwhile who would do it better. Return the rolls as
    `make_rolls` does, and a line about any that are left.
    """

    def left() -> list[PlannedRoll]:
        now = [turn.now(c) for c in patients]
        return plans.all_rolls(turn.campaign, now, medic and turn.now(medic), tests)

    def still_theirs() -> list[PlannedRoll]:
        campaign = turn.campaign
        woken = [c for c in medics.able(campaign) if turn.start.characters[c.id].sheet.unconscious]
        rolls = left()
        better = [r for r in rolls if any(plans.would_do_better(campaign, c, r) for c in woken)]
        left_to_them = {roll.patient.id for roll in better} if medic else ()
        return [roll for roll in rolls if roll.patient.id not in left_to_them]

    if medic:
        turn.means(replace(action, healer=medic.id))
        whom = every([c.name for c in plans.patients_of(left())])
        rolling.warn_of_better(turn, action, left(), shift, f"This uses up those tests for {whom}.")
    rolling.warn_of_waking(turn, left())
    made = []
    while planned := still_theirs():
        made += rolling.make_rolls(turn, plans.next_rolls(turn.campaign, planned), shift)
    if medic and (names := [c.name for c in plans.patients_of(left())]):
        return made, [f"A better medic is awake, so {medic.name} leaves {every(names)} to them."]
    return made, []


def treat_all(turn: XceptionalTurn, action: TreatAll) -> PlacedCard:
    rolling.require_night(turn, "Guided Recovery")
    waiting = medics.treatable(turn.campaign)
    if not waiting:
        raise Refusal(_NOTHING_LEFT)
    medic = rolling.medic_on_card(turn, action.healer, TreatAll, waiting[0])
    turn.for_party = True
    title = f"{medic.name} tends everyone"
    turn.log(title, [], medic)
    _, left = tend(turn, action, medic, waiting)
    return on_rest_card(Card(title, [*_told(turn), *left]))
