"""Promise 1, for plans and orders: nobody treats, or spends, unless it was agreed."""

import re

from tests.promises.reading import (
    REWINDS,
    called,
    ends_the_rest,
    events_about,
    is_fifth,
    may_act_for,
    names_in,
    pairs,
    state_word,
    words,
)

_BY_HAND = ("Treat", "TreatAll", "Heal", "Guide", "Attempt")
_ORDERS_THAT_ALLOW = {"kit": ("kits", "suggested"), "check": ("checks", "kits", "suggested")}


def _plan(message):
    """Each (patient, healer, deed) on a plan's card."""
    state, found = message.record.state, set()
    for line in message.card.lines:
        for patient in names_in(line):
            for deed in re.findall(r"own (kit|check)", words(line)):
                found.add((called(state, patient).id, called(state, patient).id, deed))
            for care, healer in re.findall(r"(\w+) (?:from|by) ([\w ]+)", words(line)):
                deed = care if care in ("kit", "check") else "tended"
                found.add((called(state, patient).id, called(state, healer).id, deed))
    return found


def _acceptances(step):
    """This rest's, with the step itself if it is one."""
    return [
        other
        for other in (step, *step.earlier())
        if other.does("Accept") and other.campaign == step.campaign
        if other.before.rest.id == step.before.rest.id
    ]


def _plan_card(acceptance):
    return next(step.on for step in acceptance.trail() if step.label == "Accept")


def treatments(step):
    """Each (patient, healer, deed) of a rest that the journal has for this step."""
    found = []
    for event in step.events if step.before.in_rest and not step.does(*REWINDS, "Skip") else ():
        ids = dict(zip(event.names, event.about, strict=True))
        if " treats " in event.headline:
            for whose, deed in re.findall(r"(Own|\w[\w ]*'s) (kit|check)", event.lines[0]):
                healer = event.about[0] if whose == "Own" else ids[whose.removesuffix("'s")]
                found.append((event.about[0], healer, deed))
        elif " uses a kit on " in event.headline:
            found.append((event.about[0], event.about[-1], "kit"))
        elif step.ruleset.key == "xceptional" and re.search(r" (tends|heals?) ", event.headline):
            found.append((event.about[0], event.about[-1], "tended"))
    return found


def _ordered(patient, healer, deed):
    order = healer.orders.get("treat")
    if deed == "tended":
        return order != "none" or healer is patient
    if deed == "check" and healer is patient and healer.orders.get("dice", "save") != "save":
        return True
    return order in _ORDERS_THAT_ALLOW[deed]


def _planned(step, patient, healer, deed):
    """A kit needs its holder's own Accept. A check is free, so the patient's may do."""
    willing = deed == "check" and healer.orders.get("treat") != "none"
    agreeing = [healer, patient] if willing else [healer]
    return any(
        (patient.id, healer.id, deed) in _plan(_plan_card(acceptance))
        and any(may_act_for(acceptance, character) for character in agreeing)
        for acceptance in _acceptances(step)
    )


def every_treatment_was_pressed_planned_or_ordered(step):
    for patient_id, healer_id, deed in treatments(step):
        patient, healer = step.before.characters[patient_id], step.before.characters[healer_id]
        pressed = step.does(*_BY_HAND) and may_act_for(step, healer)
        ordered = ends_the_rest(step) and _ordered(patient, healer, deed)
        assert pressed or ordered or _planned(step, patient, healer, deed), (patient, healer, deed)


def a_gms_accept_plays_the_whole_plan(step):
    if step.does("Accept") and step.by_gm:
        message = _plan_card(step)
        if message.record.state == step.before:
            assert set(treatments(step)) >= _plan(message)


def the_absent_treat_nobody(step):
    for patient, id, _ in treatments(step):
        if patient in step.before.resting:
            healer, now = step.before.characters[id], step.after.characters[id]
            assert id in step.before.resting or id not in step.before.rest.left_out
            assert not (healer.away and now.away)
            assert "awake" in (state_word(healer.sheet), state_word(now.sheet))


def hit_dice_are_spent_only_by_their_players_leave(step):
    for was, _ in pairs(step) if step.before.in_rest and not step.does(*REWINDS) else ():
        if is_fifth(was.sheet) and events_about(step, was, r"spends \d+ Hit Di"):
            pressed = step.does("Spend", "Refill") and may_act_for(step, was)
            ordered = ends_the_rest(step) and was.orders.get("dice", "save") != "save"
            assert pressed or ordered or any(may_act_for(s, was) for s in _acceptances(step))


CHECKS = [
    every_treatment_was_pressed_planned_or_ordered,
    a_gms_accept_plays_the_whole_plan,
    the_absent_treat_nobody,
    hit_dice_are_spent_only_by_their_players_leave,
]
