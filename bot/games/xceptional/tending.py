"""Tending the hurt: by the plan with Accept, or by hand with Treat everyone and Treat one…."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from bot.engine.actions import Accept, FightForLife, Heal, Suggest, TreatAll, Who
from bot.engine.cards import Button, Card, Line, Strong, Style
from bot.engine.formatting import join_and, number, percent
from bot.engine.outcome import PlacedCard, on_rest_card
from bot.engine.prompts import Ask, checksum
from bot.engine.refusal import Refusal
from bot.engine.settings import DICE
from bot.engine.state import MAX_PRESENT, EventKind
from bot.games.xceptional import chances, medics, plans, rolling, rules, wording
from bot.games.xceptional.plans import Plan, PlannedRoll
from bot.games.xceptional.rolling import Attempt, Guide, TurnX
from bot.games.xceptional.rules import NIGHT, CampaignX, CharacterX, MedicTest
from bot.play.characters.choose import ActionFor, healer_on_card
from bot.play.names import find

_NOTHING_LEFT = "Nobody is waiting for a medic. The card shows what is left."
_NO_STEP = "The plan has no step left for your characters. The card shows what is left."
_ACCEPTED = "The night's plan is accepted"


def _test_buttons(turn: TurnX, medic: CharacterX, patient: CharacterX) -> list[Button]:
    """Return a button for each test that the medic could try on the patient, with its chance."""
    sheet, buttons = turn.current(patient).sheet, []
    for test in rules.open_tests(sheet, medics.progress_of(turn.campaign, patient)):
        odds = percent(medics.pass_chance(turn.campaign, test, medic, sheet))
        if test is MedicTest.HEALING:
            attempt = Attempt(patient.id, rules.attempts_left(sheet), medic.id)
            style: Style = "primary" if sheet.unconscious else "plain"
            buttons.append(Button(f"{patient.name} · Healing {odds}", attempt, style))
        else:
            buttons.append(Button(f"{patient.name} · Guided {odds}", Guide(patient.id, medic.id)))
    return buttons


def _medic_on_card(
    turn: TurnX, who: Who, again: ActionFor, waiting: Sequence[CharacterX]
) -> CharacterX:
    """Return the medic whom a press means, or ask. Refuse if no patient is `waiting`.

    `again` makes the action for each choice, which shows its chance with the first patient.
    """
    if not waiting:
        raise Refusal(_NOTHING_LEFT)
    campaign, sheet = turn.campaign, waiting[0].sheet
    test = rules.open_tests(sheet, medics.progress_of(campaign, waiting[0]))[0]
    return healer_on_card(
        turn, who, again, lambda medic: percent(medics.pass_chance(campaign, test, medic, sheet))
    )


def _patient_question(turn: TurnX, action: Guide) -> Ask:
    """Return the question of whom to tend. It may first ask for the medic, or refuse."""
    waiting = sorted(medics.open_patients(turn.campaign), key=lambda c: c.sheet.conscious)
    medic = _medic_on_card(turn, action.healer, lambda id: Guide(healer=id), waiting)
    options = [_test_buttons(turn, medic, patient) for patient in waiting]
    buttons = [button for theirs in options for button in theirs]
    if len(buttons) > MAX_PRESENT:  # a message has room for one each
        buttons = [theirs[0] for theirs in options]
    return Ask(f"Whom does {medic.name} tend?", ["Each choice shows its chance to pass."], buttons)


def _require_unguided(turn: TurnX, patient: CharacterX) -> None:
    """Refuse if the patient has had Guided Recovery, or has rolled for themself, tonight."""
    progress = turn.rest.members[patient.id].progress
    if rules.can_be_guided(patient.sheet, progress):
        return
    why = "has had tonight's Guided Recovery"
    if progress.guided is None:
        why = "has already rolled for themself tonight"
    instead = "The rest card shows what is left."
    if rules.can_be_healed(patient.sheet):
        instead = "The method healing is still open."
    raise Refusal(f"{patient.name} {why}. {instead}")


def guide(turn: TurnX, action: Guide) -> PlacedCard:
    """Play one Guided Recovery, asking for the patient and the medic if need be."""
    rolling.require_night(turn, "Guided Recovery")
    if action.patient is None:
        raise _patient_question(turn, action)
    patient = find(turn.campaign, action.patient)
    rolling.require_hurt(patient)
    rolling.require_in_night(turn, patient)
    _require_unguided(turn, patient)
    medic = rolling.choose_medic(turn, action, MedicTest.GUIDED, patient, action.shift)
    roll = PlannedRoll(MedicTest.GUIDED, medic, patient)
    at_stake = f"This is {patient.name}'s one Guided Recovery tonight."
    rolling.confirm_worse_medic(turn, action, [roll], action.shift, at_stake)
    trial = rolling.roll_guided(turn, medic, patient, action.shift)
    progress = turn.rest.members[patient.id].progress
    next_step = wording.describe_next_step(patient.sheet, progress, has_medic=True)
    lines = [wording.format_test(trial, action.shift), next_step]
    buttons = _test_buttons(turn, medic, patient)
    if any(c.id != patient.id for c in medics.open_patients(turn.campaign)):
        buttons.append(Button("Treat another…", Guide(healer=medic.id)))
    title = f"Guided Recovery: {turn.events[-1].headline}"
    card = Card(title, lines, controls=[buttons], tone="good" if trial.passed else "warning")
    return on_rest_card(card)


def _pressers_character_ids(turn: TurnX) -> set[int]:
    """Return the ids of the living characters whom the actor may act for: all, for a GM."""
    return {c.id for c in turn.campaign.living if turn.may_act_for(c)}


def _rolls_checksum(campaign: CampaignX, part: Sequence[PlannedRoll]) -> int:
    shown = [(r.test.value, r.medic.id, r.patient.id, plans.targets(campaign, r)) for r in part]
    return checksum(shown)


def _patient_plan_line(
    campaign: CampaignX, patient: CharacterX, plan: Sequence[PlannedRoll], tended: chances.Spread
) -> Line:
    """Return a patient's planned rolls and targets, and how they change the patient's odds."""
    parts: list[str] = []
    for roll in plans.rolls_on(plan, patient):
        target, *if_woken = map(number, plans.targets(campaign, roll))
        targets = f"{target}, or {if_woken[0]} if woken" if if_woken else target
        parts.append(", then " if parts else ": ")
        parts.append(f"{roll.test} by {roll.medic.name} (Target {targets})")
    what = "Death tonight" if patient in medics.due_to_fight(campaign) else "A Hit back by dawn"
    was = chances.format_key_chance(campaign, patient, chances.dawn_chances(campaign, patient))
    now = chances.format_key_chance(campaign, patient, tended)
    return Strong(patient.name), *parts, "." if was == now else f". {what} {was} → {now}"


def _why_no_plan(campaign: CampaignX) -> str:
    if not medics.able_medics(campaign):
        return "No medic is conscious and resting. The card shows what is still owed."
    if waiting := medics.open_patients(campaign):
        why = medics.unused_medic_notes(campaign, waiting)
        return " ".join([*why, "A medic can still press Treat everyone."])
    return _NOTHING_LEFT


def _plan_card(turn: TurnX, title: str) -> Card:
    """Return a private card of the plan, with any Accept button. Refuse if no roll is planned."""
    campaign = turn.campaign
    plan = Plan(campaign)
    if not plan.rolls:
        raise Refusal(_why_no_plan(campaign))
    tended = plans.patients_of(plan.next_rolls)
    dawns = chances.dawn_chances_by_id(campaign, tended, plans.plan_rolls)
    lines = [_patient_plan_line(campaign, c, plan.next_rolls, dawns[c.id]) for c in tended]
    if plan.deciding:
        how = "Awake" if tended[0].sheet.unconscious else "Healed"
        lines.append(f"{how}, {tended[0].name} is a better medic, so the rest waits for this roll.")
    lines += medics.unused_medic_notes(campaign, medics.open_patients(campaign))
    part = plans.rolls_for_team(plan.next_rolls, _pressers_character_ids(turn))
    if not part:
        return Card(title, lines, footer="The medic or a GM can accept it.", private=True)
    controls = [[Button("Accept", Accept(rolls=_rolls_checksum(campaign, part)), "good")]]
    footer = "Each test gets its best medic. Accept makes your medics' attempts."
    return Card(title, lines, controls=controls, footer=footer, private=True)


def suggest(turn: TurnX, action: Suggest) -> Card:
    turn.require_approved()
    return _plan_card(turn, "Suggested plan")


def _story_lines(turn: TurnX) -> list[Line]:
    """Return the card's lines for each patient for whom this turn has rolled."""
    ids = dict.fromkeys(note.about[0] for note in turn.new_story_parts)
    return [line for id in ids for line in turn.story_lines(turn.campaign.characters[id])]


def accept(turn: TurnX, action: Accept) -> Card | PlacedCard:
    """Make the rolls that Suggest showed, or else play the presser's part of the card's plan.

    If the suggested rolls have changed since, it shows the new plan and rolls nothing.
    """
    turn.require_approved()
    if action.rolls is None:
        return _play_pressers_part(turn)
    part = plans.rolls_for_team(Plan(turn.campaign).next_rolls, _pressers_character_ids(turn))
    if not part:
        raise Refusal(_NO_STEP)
    if action.rolls != _rolls_checksum(turn.campaign, part):
        return _plan_card(turn, "The plan has changed, and nothing is rolled")
    turn.for_party = True
    turn.log(_ACCEPTED)
    rolling.make_rolls(turn, part)
    return on_rest_card(Card("Plan accepted", _story_lines(turn)))


def _play_plan(
    turn: TurnX, team: Collection[int], recovering: Collection[int], kind: EventKind = ""
) -> None:
    """Make the plan's rolls by the medics in `team`, and then Natural Recovery for `recovering`."""
    while part := plans.rolls_for_team((plan := Plan(turn.campaign)).next_rolls, team):
        turn.for_party = True
        rolling.make_rolls(turn, part, kind=kind)
    for character in plan.recovering:
        if character.id in recovering:
            rolling.roll_survival(turn, character, kind)


def _waiting_notice(turn: TurnX, plan: Plan) -> tuple[str, list[str]]:
    """Return a title that says whom the plan waits for, and lines on what happens next."""
    awaited = plan.awaited(plan.next_rolls)
    ready = dict.fromkeys(roll.medic.name for roll in awaited if plan.rolls_by(roll.medic))
    lines = [
        f"{c.name}'s Natural Recovery follows by itself, if it is needed."
        for c in medics.due_to_recover(turn.campaign)
        if turn.may_act_for(c) and turn.rest.members[c.id].accepted
    ]
    lines.append(
        "If no medic presses, Finish makes Guided Recovery and any Healing on the unconscious, "
        "and rolls what is owed. Other Healing is lost."
    )
    return f"The plan is waiting for {join_and(list(ready)) or 'the night to end'}", lines


def _play_pressers_part(turn: TurnX) -> Card | PlacedCard:
    """Make the presser's tests and Natural Recovery, and then any automatic rolls.

    With bot dice, a Natural Recovery that must wait is marked accepted, to be rolled later. If
    nothing changes, it offers Fight for Life, says whom the plan waits for, or refuses.
    """
    theirs = _pressers_character_ids(turn)
    turn.log(_ACCEPTED)
    _play_plan(turn, theirs, theirs)
    # Real dice are their player's to roll, so that must wait for another press.
    if DICE.value_in(turn.campaign.settings) == "bot":
        for c in medics.due_to_recover(turn.campaign):
            if c.id in theirs:
                turn.change_member(c, accepted=True)
    play_automatic_rolls(turn)
    # Another medic's standing orders may have brought more of the presser's tests due.
    while plans.rolls_for_team((plan := Plan(turn.campaign)).next_rolls, theirs):
        _play_plan(turn, theirs, theirs)
        play_automatic_rolls(turn)
    if turn.campaign != turn.start:
        if any(theirs & {roll.medic.id, roll.patient.id} for roll in plan.awaited(plan.rolls)):
            return on_rest_card(Card(*_waiting_notice(turn, plan), private=True))
        return on_rest_card(Card("Plan accepted", _story_lines(turn)))
    if fighters := [c for c in plan.fighting if c.id in theirs]:
        risks, buttons = [], []
        for c in fighters:
            risks.append(f"{c.name}: {chances.format_fight_risk(turn.campaign, c)} to die.")
            buttons.append(Button(f"Fight for Life · {c.name}", FightForLife(c.id), "danger"))
        raise Ask("Accept never rolls a Fight for Life", risks, buttons)
    raise Ask(*_waiting_notice(turn, plan)) if plan.rolls else Refusal(_NO_STEP)


def play_automatic_rolls(turn: TurnX) -> None:
    """Roll for those who accepted the plan or have orders to play it, but no Fight for Life.

    At a table that rolls real dice, this does nothing unless a GM is acting.
    """
    if DICE.value_in(turn.campaign.settings) == "table" and not turn.actor.gm:
        return  # another player's dice are not this presser's to roll
    members = turn.rest.members
    playing = [c for c in turn.members() if not members[c.id].done]
    if ordered := {c.id for c in playing if NIGHT.value_in(c.orders) == "plan"}:
        noted = len(turn.new_story_parts)
        _play_plan(turn, ordered, ordered, "by orders")
        for id in dict.fromkeys(note.about[0] for note in turn.new_story_parts[noted:]):
            patient = turn.campaign.characters[id]
            turn.log(f"Tests were made for {patient.name} by standing orders", [], patient)
    if accepted := {c.id for c in playing if members[c.id].accepted}:
        _play_plan(turn, (), accepted)


def tend(
    turn: TurnX,
    action: TreatAll | Heal,
    medic: CharacterX | None,
    patients: Sequence[CharacterX],
    tests: Collection[MedicTest] = tuple(MedicTest),
    shift: int = 0,
) -> tuple[list[tuple[int, str]], list[str]]:
    """Make every open one of `tests` on the patients, by `medic` or else the best for each.

    It asks first if a better medic is at hand, or could be woken. A test is left to anyone woken
    meanwhile who would do it better. Return the rolls as `make_rolls` does, and a line about any
    that are left.
    """
    unconscious_at_start = {c.id for c in turn.start.living if c.sheet.unconscious}

    def open_rolls() -> list[PlannedRoll]:
        now = [turn.current(c) for c in patients]
        return plans.open_rolls_for(turn.campaign, now, medic and turn.current(medic), tests)

    def rolls_to_make() -> list[PlannedRoll]:
        campaign, rolls = turn.campaign, open_rolls()
        woken = [c for c in medics.able_medics(campaign) if c.id in unconscious_at_start]
        better = [r for r in rolls if any(plans.would_do_better(campaign, c, r) for c in woken)]
        left_to_them = {roll.patient.id for roll in better} if medic else ()
        return [roll for roll in rolls if roll.patient.id not in left_to_them]

    if medic:
        turn.resolve_action(replace(action, healer=medic.id))
        whom = join_and([c.name for c in plans.patients_of(open_rolls())])
        at_stake = f"This uses up those tests for {whom}."
        rolling.confirm_worse_medic(turn, action, open_rolls(), shift, at_stake)
    rolling.confirm_without_waking(turn, open_rolls())
    made = []
    while planned := rolls_to_make():
        made += rolling.make_rolls(turn, plans.next_rolls(turn.campaign, planned), shift)
    if medic and (names := [c.name for c in plans.patients_of(open_rolls())]):
        return made, [f"A better medic is awake, so {medic.name} leaves {join_and(names)} to them."]
    return made, []


def treat_everyone(turn: TurnX, action: TreatAll) -> PlacedCard:
    """Have the presser's medic make every test still open in the night, asking as `tend` does."""
    rolling.require_night(turn, "Guided Recovery")
    waiting = medics.open_patients(turn.campaign)
    medic = _medic_on_card(turn, action.healer, TreatAll, waiting)
    turn.for_party = True
    title = f"{medic.name} tends everyone"
    turn.log(title, [], medic)
    _, left = tend(turn, action, medic, waiting)
    return on_rest_card(Card(title, [*_story_lines(turn), *left]))
