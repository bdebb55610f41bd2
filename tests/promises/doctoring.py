"""Falsifying a recorded step, to show that a promise notices when it is broken."""

import dataclasses

from msgspec.structs import replace

from tests.support.monkey import PLAYERS

PROMISES = {}


def broken_by(doctor):
    """Register a promise, with a function that returns a copy of a step in which it is broken.

    The function returns something false for a step that it can make nothing of.
    """

    def register(promise):
        PROMISES[promise] = doctor
        return promise

    return register


def doctored(step, **fields):
    return dataclasses.replace(step, **fields)


def leaving(step, state):
    """Return the step as if it had left its campaign in this state."""
    record = replace(step.are[step.campaign], state=state)
    return doctored(step, are={**step.are, step.campaign: record})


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
