"""The /heal methods that end one injury: `treat`, by a Medicine check, and `cure`, by magic."""

from collections.abc import Sequence
from typing import NoReturn

from msgspec.structs import replace

from bot.engine.actions import Heal, Who
from bot.engine.cards import Button, Card, Line
from bot.engine.formatting import percent
from bot.engine.prompts import Ask, checksum, pick
from bot.engine.refusal import Refusal
from bot.games.dnd5e.actions import AllowCure
from bot.games.dnd5e.commands import magic
from bot.games.dnd5e.rules import d20, limits
from bot.games.dnd5e.rules.hit_points import with_injuries
from bot.games.dnd5e.rules.sheet import Injury, Sheet
from bot.games.dnd5e.state import Character5e, Turn5e
from bot.games.dnd5e.text import rest_kinds, roll_text
from bot.games.dnd5e.text.methods import read_situation
from bot.play.characters import choose
from bot.play.names import find

_NAME_ON_BUTTON = 50  # characters


def useful_methods(sheet: Sheet, now: int) -> list[str]:
    """Return which of `treat` and `cure` could end one of the sheet's injuries now."""
    return ["treat"] * bool(limits.treatable_injuries(sheet, now)) + ["cure"] * bool(sheet.injuries)


def buttons(turn: Turn5e, patient: Character5e, healer: Who) -> list[Button]:
    """Return a button for `treat` and one for `cure`, if each could end an injury now."""
    labels = {"treat": "Treat injury", "cure": "Cure injury by magic"}
    found = useful_methods(patient.sheet, turn.campaign.clock)
    return [Button(labels[method], Heal(patient.id, method, healer)) for method in found]


def format_lines(turn: Turn5e, injuries: Sequence[Injury]) -> list[str]:
    now = turn.campaign.clock
    return [
        f"🩹 {each.describe(turn.house)}{', tried today' * limits.was_tried_today(each, now)}"
        for each in injuries
    ]


def _choose_injury(
    turn: Turn5e, question: str, injuries: Sequence[Injury], notes: Sequence[str] = ()
) -> Injury:
    """Return the only injury, or else ask which. `notes` are added to the buttons' labels."""
    if len(injuries) == 1:
        return injuries[0]
    labels = [f"{n}. {each.name[:_NAME_ON_BUTTON]}" for n, each in enumerate(injuries, 1)]
    if notes:
        labels = [f"{label} · {note}" for label, note in zip(labels, notes, strict=True)]
    return injuries[pick(turn.move, question, format_lines(turn, injuries), labels)]


def _replace_injury(turn: Turn5e, patient: Character5e, old: Injury, new: Injury | None) -> None:
    """Replace the injury `old` on the patient's sheet, or remove it if `new` is None."""
    injuries = list(patient.sheet.injuries)
    index = injuries.index(old)
    injuries[index : index + 1] = [new] if new else []
    turn.set_sheet(patient, with_injuries(patient.sheet, injuries, turn.house))


def _require_injured(patient: Character5e) -> None:
    """Refuse if the patient is dead, or has no injuries."""
    choose.require_alive(patient)
    if not patient.sheet.injuries:
        raise Refusal(f"{patient.name} has no injuries. For HP, use the method magic, or /rest.")


def _choose_healer(turn: Turn5e, action: Heal, in_rest: bool) -> Character5e:
    return choose.choose_healer(
        turn, action.healer, lambda id: replace(action, healer=id), roll_text.healer_stats, in_rest
    )


def ask_for_patient(turn: Turn5e, action: Heal) -> NoReturn:
    """Ask whom to treat or cure, or refuse if the method could end nobody's injury.

    For `treat`, the healer is chosen first.
    """
    now = turn.campaign.clock
    patients = [c for c in turn.campaign.living if action.method in useful_methods(c.sheet, now)]
    if not patients:
        raise Refusal(f"Nobody has an injury to {action.method} now. /character sheet lists them.")
    lines = [f"{c.name}: {line}" for c in patients for line in format_lines(turn, c.sheet.injuries)]
    question = "Cure whom?"
    if action.method == "treat":
        healer = _choose_healer(turn, action, in_rest=False)
        action, question = replace(action, healer=healer.id), f"Whom does {healer.name} treat?"
        stats = roll_text.healer_stats(healer)
        lines.insert(0, f"{healer.name}: {stats}. Each injury has one try a day.")
    raise Ask(question, lines, [Button(c.name, replace(action, patient=c.id)) for c in patients])


def treat(turn: Turn5e, action: Heal, patient: Character5e) -> Card:
    """Roll a Medicine check to end one injury. Each injury can be tried once a day."""
    _require_injured(patient)
    retry_note = f"Try again after {rest_kinds.format_next_dawn(turn.campaign.clock)}."
    if not (injuries := limits.treatable_injuries(patient.sheet, turn.campaign.clock)):
        why = f"Medicine can do nothing for {patient.name}'s injuries."
        if any(each.treat for each in patient.sheet.injuries):
            why = f"{patient.name} has had today's treatment. {retry_note}"
        raise Refusal(f"{why} The method cure ends one by magic.")
    healer = _choose_healer(turn, action, in_rest=patient.id in turn.campaign.resting)
    turn.resolve_action(replace(action, healer=healer.id))
    situation = read_situation(action.modifier, action.roll)
    check = d20.medicine_check(healer.sheet, turn.house, situation)
    chances = [percent(d20.pass_chance(replace(check, dc=each.treat))) for each in injuries]
    injury = _choose_injury(turn, f"Treat which of {patient.name}'s injuries?", injuries, chances)
    dice = turn.dice(patient, by=healer)
    rolled = d20.roll(replace(check, dc=injury.treat), "Medicine check", dice)
    if rolled.passed:
        _replace_injury(turn, patient, injury, None)
        verb, outcome = "treats", f"Injury healed ({injury.name})"
    else:
        tried_today = replace(injury, tried=limits.day_number(turn.campaign.clock))
        _replace_injury(turn, patient, injury, tried_today)
        verb = "fails to treat"
        outcome = f"{injury.describe(turn.house)} stays. {retry_note}"
    headline = f"{healer.name} {verb} {patient.name_or_themself(healer)}"
    turn.log(headline, [roll_text.d20_working(rolled), outcome], patient, healer)
    if rolled.passed and patient.id in turn.campaign.resting:
        turn.add_to_story(outcome, patient)
    lines: list[Line] = [roll_text.d20_card_line(rolled), turn.line(patient), outcome]
    return Card(f"🩹 {headline}", lines, tone="good" if rolled.passed else "warning")


def _apply_cure(
    turn: Turn5e, patient: Character5e, healer: Character5e | None, injury: Injury
) -> Card:
    """Remove the injury, log the cure and return its card. A GM may name no `healer`."""
    _replace_injury(turn, patient, injury, None)
    headline, outcome = f"{patient.name} is cured", f"Injury healed ({injury.name})"
    if healer:
        headline = f"{healer.name} cures {patient.name_or_themself(healer)}"
    turn.log(headline, [outcome], patient, healer)
    if patient.id in turn.campaign.resting:
        turn.add_to_story(outcome, patient)
    return Card(f"✨ {headline}", [turn.line(patient), outcome], tone="good")


def _injury_checksum(injury: Injury) -> int:
    """Return a number that identifies the injury, however much time has passed."""
    return checksum(replace(injury, ends_in=0, tried=None))


def cure(turn: Turn5e, action: Heal, patient: Character5e) -> Card:
    """End one injury by magic. A player's cure waits for a GM's approval."""
    _require_injured(patient)
    healer = choose.magic_healer(turn, action.healer, lambda id: replace(action, healer=id))
    if healer:
        turn.resolve_action(replace(action, healer=healer.id))
    injuries = patient.sheet.injuries
    injury = _choose_injury(turn, f"Cure which of {patient.name}'s injuries?", injuries)
    if healer is None or turn.actor.gm:
        return _apply_cure(turn, patient, healer, injury)
    answer = AllowCure(patient.id, healer.id, _injury_checksum(injury), injuries.index(injury))
    lines = [*format_lines(turn, [injury]), "Waiting for a GM to approve."]
    headline = f"{healer.name} would cure {patient.name_or_themself(healer)}"
    return magic.ask_gm_to_approve(turn, headline, lines, answer, patient, healer)


def answer_cure(turn: Turn5e, action: AllowCure) -> Card:
    """Handle a GM's Approve or Deny of a cure."""
    turn.require_gm("approve or deny a cure")
    patient, healer = find(turn.campaign, action.patient), find(turn.campaign, action.healer)
    if not action.allowed:
        return magic.deny_request(turn, patient, "cure")
    choose.require_alive(patient)
    injuries = patient.sheet.injuries
    likeliest_first = (*injuries[action.place : action.place + 1], *injuries)
    injury = next((i for i in likeliest_first if _injury_checksum(i) == action.mark), None)
    if injury is None:
        raise Refusal(f"{patient.name} no longer has that injury, so nothing changed.")
    return _apply_cure(turn, patient, choose.require_fit(turn, healer, deed="act"), injury)
