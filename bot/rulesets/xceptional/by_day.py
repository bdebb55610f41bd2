"""/damage and /heal."""

from msgspec.structs import replace

from bot.engine.actions import Damage, Heal
from bot.engine.prompts import Ask
from bot.engine.refusal import Refusal
from bot.engine.state import MAX_AMOUNT
from bot.engine.text.cards import Button, Card
from bot.engine.text.formatting import count
from bot.engine.text.parsing import read_choice, within
from bot.play.healers import magic_healer
from bot.rulesets.xceptional import by_night, healing, medics, wording
from bot.rulesets.xceptional.ladder import BEST, WEAK
from bot.rulesets.xceptional.sheet import SCORES, Hero, Play, favourite

METHODS = {
    "healing": "a Healing test by day",
    "guided": "Guided Recovery, during the night",
    "power": "an amount of Hits back, with no test",
}
DAMAGE_KINDS = {score.lower(): f"Hits to {score}" for score in SCORES}


def damage(turn: Play, action: Damage) -> Card:
    victim = turn.mine(action.who, lambda id: replace(action, who=id))
    within("Damage", action.amount, 1, MAX_AMOUNT)
    before = victim.sheet
    if before.dead:
        raise Refusal(f"{victim.name} is dead. A GM can change that with /undo or /adjust.")
    hits = count(action.amount, "Hit")
    if action.kind is None:
        buttons = [
            Button(f"{score} {value}", replace(action, who=victim.id, kind=score.lower()))
            for score, value in wording.values(before).items()
        ]
        raise Ask(f"{victim.name} takes {hits}. To which score?", [], buttons)
    score = SCORES.index(read_choice("a kind of damage", action.kind, DAMAGE_KINDS).title())
    after = healing.take_hits(before, score, action.amount)
    lines = wording.difference(before, after) or [f"{SCORES[score]} is at 0 and stops there."]
    if after.unconscious and before.conscious:
        lines.append(
            "Unconscious, with a score at 0 (X4). Untended, they must Fight for Life tonight."
        )
    turn.tell(f"{victim.name} takes {hits}", lines, turn.set_sheet(victim, after))
    return turn.report(victim, tone="bad")


def heal(turn: Play, action: Heal) -> Card:
    if action.method is not None:
        method = read_choice("a method", action.method, METHODS)
    elif action.amount is not None:
        method = "power"
    else:
        method = "guided" if turn.campaign.in_rest else "healing"
    within("A rank shift", action.modifier, WEAK - BEST, BEST - WEAK)
    if method != "power" and action.amount is not None:
        raise Refusal("A test heals one Hit. Leave out amount, or choose the method power.")
    patient = (
        by_night.choose_patient(turn, action)
        if action.patient is None
        else turn.find(action.patient)
    )
    if patient.sheet.dead:
        raise Refusal(f"{patient.name} is dead and cannot be healed. A GM can /adjust their state.")
    if not patient.sheet.hits:
        raise Refusal(f"{patient.name} is not hurt. /party shows who is.")
    if patient.away:
        raise Refusal(f"{patient.name} is away. Bring them back with /character away first.")
    action = replace(action, patient=patient.id, method=method)
    if method == "guided":
        return by_night.guide(turn, action, patient)
    return _power(turn, action, patient) if method == "power" else _attempt(turn, action, patient)


def _attempt(turn: Play, action: Heal, patient: Hero) -> Card:
    before = patient.sheet
    if not healing.attempts_left(before):
        if before.woke_today:
            reason = "was woken by Healing today, and gets no more (X8)"
        elif before.unconscious:
            reason = "has had today's one attempt while unconscious (X7)"
        else:
            reason = "has had both of today's attempts (X6)"
        raise Refusal(f"{patient.name} {reason}. The night can still help: use /rest.")

    def target(healer: Hero) -> int:
        return healing.healing_target(healer.sheet, before, action.modifier)

    healer = medics.choose(turn, action, target)
    if healing.attempts_left(before) == 1:
        medics.warn_of_better(turn, healer, patient, target, action)
    dice = turn.dice(patient)
    after, trial = healing.heal(healer.sheet, before, action.modifier, favourite(patient), dice)
    if before.unconscious:
        which = "The day's only attempt, shifted down (X7)"
    else:
        which = "Second attempt, shifted down (X6)" if before.attempts else "First attempt (X6)"
    lines = wording.trial(which, trial, action.modifier)
    lines += [f"{change} (X5)" for change in wording.difference(before, after)]
    if after.woke_today:
        lines.append("Awake! No more Healing today (X8).")
    elif after.hits:
        lines.append(f"{count(healing.attempts_left(after), 'attempt')} left today.")
    verb = "heals" if trial.passed else "fails to heal"
    whom = patient.as_seen_by(healer)
    turn.tell(f"{healer.name} {verb} {whom}", lines, turn.set_sheet(patient, after), healer)
    return turn.report(patient, tone="good" if trial.passed else "warning")


def _power(turn: Play, action: Heal, patient: Hero) -> Card:
    if action.modifier:
        raise Refusal("A power rolls no test, so it takes no modifier. Leave that out.")
    healer = magic_healer(turn, action)
    before = patient.sheet
    if action.amount is None:
        amounts = range(1, before.hits + 1)
        buttons = [Button(count(n, "Hit"), replace(action, amount=n)) for n in amounts]
        raise Ask(f"How many Hits does {patient.name} get back?", [], buttons)
    within("The amount", action.amount, 1, MAX_AMOUNT)
    after = healing.regain_hits(before, action.amount, favourite(patient))
    lines = [f"{change} (X5)" for change in wording.difference(before, after)]
    if before.unconscious and after.conscious:
        lines.append("Awake!")
    source = f"{healer.name}'s power" if healer else "A power"
    turn.tell(f"{source} heals {patient.name}", lines, turn.set_sheet(patient, after), healer)
    return turn.report(patient, tone="good")
