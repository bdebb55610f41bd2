"""Accept makes only rolls that its plan showed, at the targets that it showed.

A plan's card has a line for each patient, which begins with their name in bold. Each roll that has
a target is one part of that line, with the throw's name and the number in the throw's note.
"""

import re

from msgspec.structs import replace

from bot.engine.cards import Strong
from tests.promises.doctoring import broken_by, doctored
from tests.promises.reading import lines_of


def _numbers(text):
    return [int(n.replace("−", "-")) for n in re.findall(r"[−-]?\d+", text)]


def _parts_about(card, patient):
    lines = [line for line in card.lines if line and line[0] == Strong(patient.name)]
    return [part for line in lines for part in line[1:]]


def _plan_of(press):
    """Return the card that Accept was last pressed on, past any forms and warnings."""
    return next(step.on.card for step in press.trail() if step.label == "Accept")


def _was_shown(step, throw):
    test, name = throw.why, throw.whose
    (patient,) = [c for c in step.before.characters.values() if c.name == name]
    # A patient who follows a plan has their part of it played when the others accept theirs.
    presses = step.acceptances() if step.before.resting[patient.id].following else [step]
    parts = [part for press in presses for part in _parts_about(_plan_of(press), patient)]
    if not (targets := _numbers(throw.note)):
        return bool(parts)
    return any(test in part and targets[0] in _numbers(part) for part in parts)


def _unused(step):
    """Return the line that names dice which were typed for a plan that has since changed."""
    return "".join(x for m in step.messages for x in lines_of(m.card) if "not used" in x)


def _of_the_plan(step):
    """Return the step's throws, but not those that house rules or standing orders led to."""
    by_orders = {e.names[0] for e in step.events if e.headline.endswith("by standing orders")}
    tests = "" if step.ruleset.key == "xceptional" else ("Medicine check", "Hit Die")
    typed = [pair for earlier in step.trail() for pair in earlier.entered]
    made = [*step.bot_threw, *(pair for pair in typed if pair[0].title not in _unused(step))]
    return [t for t, _ in made if t.why.startswith(tests) and t.whose not in by_orders]


def _at_other_targets(step):
    thrown = [(replace(throw, note="Target 99"), faces) for throw, faces in step.bot_threw]
    return doctored(step, bot_threw=thrown)


@broken_by(_at_other_targets)
def accept_makes_only_the_rolls_that_were_shown_at_their_targets(step):
    if step.does("Accept") and step.action.rolls is not None:
        assert [throw for throw in _of_the_plan(step) if not _was_shown(step, throw)] == []
