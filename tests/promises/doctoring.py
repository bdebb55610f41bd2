"""Falsifying a recorded step, to show that a promise notices when it is broken."""

import dataclasses

from msgspec.structs import replace

from tests.support.monkey import PLAYERS

PROMISES = {}


def broken_by(*doctors):
    """Register a promise, with functions that each return a copy of a step in which it is broken.

    Such a function returns something false for a step that it can make nothing of.
    """

    def register(promise):
        PROMISES[promise] = doctors
        return promise

    return register


def only(fits, doctor):
    """Return a doctor for one kind of step. It can succeed only if play has steps of that kind."""
    return lambda step: fits(step) and doctor(step)


def doctored(step, **fields):
    return dataclasses.replace(step, **fields)


def leaving(step, state):
    """Return the step as if it had left its campaign in this state."""
    record = replace(step.are[step.campaign], state=state)
    return doctored(step, are={**step.are, step.campaign: record})


def finding(step, state):
    """Return the step as if it had found its campaign in this state."""
    record = replace(step.were[step.campaign], state=state)
    return doctored(step, were={**step.were, step.campaign: record})


def leaving_everyone(step, change):
    """Return the step as if it had also made this change to every character."""
    characters = {id: change(c) for id, c in step.after.characters.items()}
    return leaving(step, replace(step.after, characters=characters))


def with_no_effect(step):
    return leaving(step, step.before)


def by_a_stranger(step):
    return doctored(step, user=max(PLAYERS) + 1)


def unconfirmed(step):
    return doctored(step, move=replace(step.move, confirmed=()))


def answered(step, **fields):
    """Return the step as if its reply had had these fields."""
    return doctored(step, reply=replace(step.reply, **fields))


def leaving_sheets(step, **added):
    """Return the step as if it had also added these amounts to every fifth-edition sheet."""

    def change(character):
        sums = {field: getattr(character.sheet, field) + n for field, n in added.items()}
        return replace(character, sheet=replace(character.sheet, **sums))

    return step.fifth and leaving_everyone(step, change)


def unshown(step):
    return doctored(step, messages=[])
