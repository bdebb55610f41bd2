"""Promise 1, for buttons: each does what it showed, or nothing."""

import re
from collections import Counter

from tests.promises.reading import (
    called,
    clock_in,
    ends_the_rest,
    is_fifth,
    pairs,
    text_of,
    words,
)
from tests.support.monkey.answers import is_dice_form

_REST_BUTTONS = ("Approve", "Deny", "Interrupt", "Withdraw", "Finish", "Done", "Accept", "TreatAll")
_TREATMENTS = ("Treat", "Spend", "Refill", "TakeHalf", "Guide", "Recover", "LeaveOut", "SetExtra")


def _press(step):
    """The press behind a step, past any dice that were entered for it."""
    while step.form_of:
        step = step.form_of
    return step


def a_rests_button_never_plays_another_rest(step):
    if step.does(*_REST_BUTTONS, *_TREATMENTS) and (message := _press(step).on):
        drawn_in = message.record.state.rest
        assert drawn_in and drawn_in.id == step.before.rest.id


def first_aid_is_never_a_rests_treatment(step):
    message = _press(step).on
    if step.counted and message and message.card.title.startswith("First aid for "):
        patient = called(message.record.state, message.card.title.removeprefix("First aid for "))
        was, now = (state.resting.get(patient.id) for state in (step.before, step.after))
        assert not (was and now) or now.progress.kit == was.progress.kit
    if message and message.card.title.startswith("First aid for ") and step.reply.refused:
        assert "rest is over" not in text_of(step.reply.card)


def a_button_spends_the_kit_or_die_that_it_names(step):
    press = _press(step)
    if not (step.counted and press.on):
        return
    method = re.match(r"(Check|Kit and check|Kit)\b.* · ", press.label)
    if method and not ends_the_rest(step):
        spent = {was.id: was.sheet.kits - now.sheet.kits for was, now in pairs(step)}
        assert sum(spent.values()) == (0 if method[1] == "Check" else 1)
        if method[1] != "Check":
            holder = re.search(r"(.+) has (?:Kits|\w+ kit use)", text_of(press.on.card))[1]
            assert spent[called(press.on.record.state, holder).id] == 1
    if die := re.match(r"One (d\d+)", press.label):
        first = step.events[0]
        assert "spends 1 Hit Die" in first.headline and first.lines[0].startswith(f"🎲 {die[1]}")


def the_chance_on_a_button_is_the_one_rolled(step):
    press = _press(step)
    shown = re.search(
        r"^(?:Check|Kit and check|.* · (?:Healing|Guided)\D*)[ ·]+(\d+%)", press.label
    )
    if shown and step.counted and press.on.record.state == step.before:
        assert f" {shown[1]} to pass" in "\n".join(step.events[0].lines)


def benching_and_switching_reach_the_character_named(step):
    if step.does("Away"):
        ((was, now),) = [(was, now) for was, now in pairs(step) if was.away != now.away]
        assert step.reply.card.title == f"{now.name} is {'away' if now.away else 'back'}"
        if step.on:
            shown = step.on.record.state.characters[was.id].name
            assert step.label in (
                (shown, f"Bench {shown}") if now.away else (f"Bring back {shown}",)
            )
    if step.does("Use"):
        active = step.after.characters[step.after.active[step.user]]
        assert step.reply.card.title.startswith(active.name) and not active.sheet.dead


def approval_does_what_the_request_said(step):
    message = _press(step).on
    if not step.does("Approve") or message.kind != "rest" or message.record.state != step.before:
        return
    lines = [words(line) for line in message.card.lines]
    for line in lines:
        if line.startswith("It lasts"):
            assert clock_in(line) == [step.after.clock]
    for id, member in step.after.resting.items():
        character = step.before.characters[id]
        theirs = [line for line in lines if character.name in line]
        assert not any("(left out)" in line for line in theirs)
        if is_fifth(character.sheet) and not step.action.in_full:
            assert member.progress.restores != any("restores nothing" in line for line in theirs)


def faces_from_the_table_are_the_ones_that_count(step):
    """Unless the roll that they were entered for is no longer the one to make."""
    if not step.counted:
        return
    typed, unchanged = Counter(), True
    for entry in step.trail():
        form = entry.form_of and entry.form_of.reply.form
        if form and is_dice_form(form) and "oops" not in entry.answers:
            typed.update(tuple(map(int, answer.split())) for answer in entry.answers)
            then, now = entry.form_of.before, step.before
            unchanged &= (then.characters, then.rest) == (now.characters, now.rest)
            unchanged &= {**then.settings, "dice": ""} == {**now.settings, "dice": ""}
    used = Counter(roll.faces for event in step.events for roll in event.rolls if roll.entered)
    assert used == typed if unchanged else used <= typed


CHECKS = [
    a_rests_button_never_plays_another_rest,
    first_aid_is_never_a_rests_treatment,
    a_button_spends_the_kit_or_die_that_it_names,
    the_chance_on_a_button_is_the_one_rolled,
    benching_and_switching_reach_the_character_named,
    approval_does_what_the_request_said,
    faces_from_the_table_are_the_ones_that_count,
]
