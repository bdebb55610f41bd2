"""/heal: a Healing test, Guided Recovery, or a power."""

from collections.abc import Sequence
from typing import NoReturn

from msgspec.structs import replace

from bot.engine.actions import Action, Heal, Who
from bot.engine.outcome import Shown, on_rest_card
from bot.engine.prompts import Ask, confirm
from bot.engine.refusal import Refusal
from bot.engine.state import Character
from bot.engine.text.cards import Button, Card, Line
from bot.engine.text.formatting import count, every, percent
from bot.engine.text.parsing import read_choice, read_number
from bot.play import amounts
from bot.play.characters import choose, healers
from bot.play.names import find, find_all
from bot.rulesets.xceptional import text
from bot.rulesets.xceptional.advice import medics
from bot.rulesets.xceptional.advice.medics import Target
from bot.rulesets.xceptional.commands import steps
from bot.rulesets.xceptional.commands.steps import XceptionalTurn
from bot.rulesets.xceptional.rules import healing, night
from bot.rulesets.xceptional.rules.ladder import BEST, WEAK, chance
from bot.rulesets.xceptional.rules.sheet import Sheet
from bot.rulesets.xceptional.settings import favourite

METHODS = {
    "healing": "a Healing test by day",
    "guided": "Guided Recovery, during the night",
    "power": "an amount of Hits back, with no test",
}


class Attempt(Action, frozen=True):
    """A Healing test. `had` is how many attempts the patient had left when it was offered."""

    lasts = "until undo"
    in_story = "Healing"
    patient: int
    had: int
    healer: Who = None
    shift: int = 0


class Guide(Action, frozen=True):
    patient: Who = None
    healer: Who = None
    shift: int = 0


def _require_hurt(patient: Character[Sheet]) -> None:
    choose.require_alive(patient)
    if not patient.sheet.hits:
        raise Refusal(f"{patient.name} is not hurt. /party shows who is.")
    if patient.away:
        raise Refusal(f"{patient.name} is away. Bring them back with /character away first.")


def _healer(
    turn: XceptionalTurn, action: Attempt | Guide, patient: Character[Sheet], target: Target
) -> Character[Sheet]:
    return healers.choose_healer(
        turn,
        action.healer,
        lambda id: replace(action, healer=id),
        lambda healer: percent(chance(target(healer))),
        in_rest=patient.id in turn.campaign.resting,
    )


def _warn_of_better(
    turn: XceptionalTurn,
    action: Attempt | Guide,
    healer: Character[Sheet],
    patient: Character[Sheet],
    target: Target,
) -> None:
    """For a patient's last attempt."""
    if best := medics.better_healer(turn.campaign, healer, patient, target):
        lines = [f"This is {patient.name}'s last attempt, and there is a better healer."]
        lines += [f"{c.name}: {percent(chance(target(c)))}" for c in (healer, best)]
        swap = (
            [Button(f"Let {best.name} try", replace(action, healer=best.id), "primary")]
            if turn.may_act_for(best)
            else []
        )
        confirm(
            replace(turn.move, action=replace(action, healer=healer.id)),
            "Are you sure?",
            lines,
            "Go ahead",
            *swap,
        )


def _why_no_attempt(sheet: Sheet) -> str:
    if sheet.woke_today:
        return "was woken by Healing today, and gets no more"
    return (
        "has had today's one attempt while unconscious"
        if sheet.unconscious
        else "has had both of today's attempts"
    )


def attempt(turn: XceptionalTurn, action: Attempt) -> Card | Shown:
    patient = find(turn.campaign, action.patient)
    _require_hurt(patient)
    left = healing.attempts_left(patient.sheet)
    if not left:
        instead = (
            "The rest card shows what is left."
            if turn.campaign.in_rest
            else "The night can still help: use /rest."
        )
        raise Refusal(f"{patient.name} {_why_no_attempt(patient.sheet)}. {instead}")
    if left != action.had:
        raise Refusal(
            f"{patient.name}'s chances have changed since that was shown. Use /heal again."
        )

    def target(healer: Character[Sheet]) -> int:
        return healing.healing_target(healer.sheet, patient.sheet, action.shift)

    healer = _healer(turn, action, patient, target)
    if left == 1:
        _warn_of_better(turn, action, healer, patient, target)
    result = steps.heal(turn, healer, patient, action.shift)
    lines: list[Line] = [
        text.ATTEMPTS[result.which],
        text.rolled(result.trial, action.shift),
        turn.line(patient),
    ]
    if result.sheet.woke_today:
        lines.append("Awake! No more Healing today.")
    elif result.sheet.hits:
        lines.append(f"{count(healing.attempts_left(result.sheet), 'attempt')} left today.")
    card = Card(turn.events[-1].headline, lines, tone="good" if result.trial.passed else "warning")
    return on_rest_card(card) if patient.id in turn.campaign.resting else card


def require_night(turn: XceptionalTurn, what: str) -> None:
    if turn.campaign.rest is None:
        raise Refusal(f"{what} happens during the night. Ask for one with /rest.")
    turn.require_approved()


def require_in_night(turn: XceptionalTurn, character: Character[Sheet]) -> None:
    if character.away or character.id not in turn.rest.members:
        raise Refusal(f"{character.name} is not part of this night, and rolls nothing in it.")


def _choose_patient(turn: XceptionalTurn, action: Guide) -> NoReturn:
    campaign, patients = turn.campaign, medics.untreated(turn.campaign)
    if not patients:
        raise Refusal("Nobody is waiting for a medic. The card shows what is left.")
    medic = _healer(
        turn, action, patients[0], lambda c: medics.guided_target(campaign, c, patients[0].sheet)
    )
    buttons = []
    for patient in patients:
        if night.can_have_last_attempt(patient.sheet, campaign.resting[patient.id].progress):
            odds = percent(chance(healing.healing_target(medic.sheet, patient.sheet)))
            buttons.append(
                Button(
                    f"{patient.name} · Healing {odds}", Attempt(patient.id, 1, medic.id), "primary"
                )
            )
        if night.can_be_guided(patient.sheet, campaign.resting[patient.id].progress):
            odds = percent(chance(medics.guided_target(campaign, medic, patient.sheet)))
            buttons.append(Button(f"{patient.name} · Guided {odds}", Guide(patient.id, medic.id)))
    raise Ask(f"Whom does {medic.name} tend?", [], buttons)


def guide(turn: XceptionalTurn, action: Guide) -> Shown:
    require_night(turn, "Guided Recovery")
    if action.patient is None:
        _choose_patient(turn, action)
    patient = find(turn.campaign, action.patient)
    _require_hurt(patient)
    require_in_night(turn, patient)
    progress = turn.rest.members[patient.id].progress
    if not night.can_be_guided(patient.sheet, progress):
        why = (
            "has already rolled for themself tonight"
            if progress.guided is None
            else "has had tonight's Guided Recovery"
        )
        left = night.can_have_last_attempt(patient.sheet, progress)
        instead = (
            "The method healing can still wake them."
            if left
            else "The rest card shows what is left."
        )
        raise Refusal(f"{patient.name} {why}. {instead}")

    def target(medic: Character[Sheet]) -> int:
        return medics.guided_target(turn.campaign, medic, patient.sheet, action.shift)

    medic = _healer(turn, action, patient, target)
    _warn_of_better(turn, action, medic, patient, target)
    trial = steps.guide(turn, medic, patient, action.shift)
    lines = (
        [text.rolled(trial, action.shift), "One Hit comes back at dawn."]
        if trial.passed
        else [text.rolled(trial, action.shift)]
    )
    more = (
        [Button("Treat another…", Guide(healer=medic.id))]
        if medics.untreated(turn.campaign)
        else []
    )
    title = f"Guided Recovery: {turn.events[-1].headline}"
    return on_rest_card(
        Card(title, lines, controls=[more], tone="good" if trial.passed else "warning")
    )


def _power(turn: XceptionalTurn, action: Heal, patients: Sequence[Character[Sheet]]) -> Card:
    for patient in patients:
        if len(patients) == 1 or patient.sheet.hits or patient.sheet.dead:
            _require_hurt(patient)
    if not (patients := [c for c in patients if c.sheet.hits]):
        raise Refusal("None of them is hurt. /party shows who is.")
    healer = healers.magic_healer(turn, action.healer, lambda id: replace(action, healer=id))
    if action.amount is None:
        most = max(c.sheet.hits for c in patients)
        buttons = [
            Button(count(n, "Hit"), replace(action, amount=str(n))) for n in range(1, most + 1)
        ]
        raise Ask("How many Hits come back?", [f"For {every([c.name for c in patients])}"], buttons)
    amount = amounts.read(action.amount)
    rolled = amounts.roll(turn, amount, "Hits back")
    amounts.remember(turn, healer, amount)
    title = (
        f"{rolled.source or 'A power'} from {healer.name}" if healer else rolled.source or "A power"
    )
    if len(patients) > 1:
        turn.tell(f"{title}: {rolled.total}", rolled.working, healer)
    for patient in patients:
        after = healing.regain_hits(patient.sheet, rolled.total, favourite(patient))
        working = rolled.working if len(patients) == 1 else ()
        turn.tell(
            f"{patient.name} gets {rolled.total}: {title}",
            working,
            turn.set_sheet(patient, after),
            healer,
            rules=["X5"],
        )
    return Card(f"✨ {title}", [*rolled.working, *map(turn.line, patients)], tone="good")


def _usual_method(turn: XceptionalTurn, patient: Character[Sheet]) -> str:
    member = turn.campaign.resting.get(patient.id)
    if member and not night.can_be_guided(patient.sheet, member.progress):
        return (
            "healing" if night.can_have_last_attempt(patient.sheet, member.progress) else "guided"
        )
    return "guided" if turn.campaign.in_rest else "healing"


def heal(turn: XceptionalTurn, action: Heal) -> Card | Shown:
    if action.roll:
        raise Refusal("Xceptional has no advantage. Give a rank shift as the modifier instead.")
    method = read_choice("a method", action.method, METHODS) if action.method else None
    shift = read_number("A rank shift", action.modifier or "0", WEAK - BEST, BEST - WEAK)
    if action.patient is None:
        return guide(turn, Guide(healer=action.healer))
    patients = find_all(turn.campaign, action.patient)
    if method == "power" or (method is None and action.amount is not None):
        if shift:
            raise Refusal("A power rolls no test, so it takes no modifier. Leave that out.")
        return _power(
            turn, replace(action, patient=tuple(c.id for c in patients), method="power"), patients
        )
    if action.amount is not None:
        raise Refusal("A test heals one Hit. Leave out amount, or choose the method power.")
    if len(patients) > 1:
        raise Refusal("A list needs an amount. For a test, name one patient at a time.")
    (patient,) = patients
    if (method or _usual_method(turn, patient)) == "guided":
        _require_hurt(patient)
        return guide(turn, Guide(patient.id, action.healer, shift))
    return attempt(
        turn, Attempt(patient.id, healing.attempts_left(patient.sheet), action.healer, shift)
    )
