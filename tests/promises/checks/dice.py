"""No die is rolled twice, and no typed die is thrown away unsaid."""

from collections import Counter

from tests.promises.doctoring import answered, broken_by, doctored, only, unshown
from tests.promises.reading import lines_of, text_of

_MOST_LOGGED = 200  # rolls with one event, which only a long downtime passes
_OF_THE_REST = ("Healing from the rest", "Hit Dice back")


def _faces(thrown):
    return Counter((throw.sides, faces) for throw, faces in thrown)


def _kept(step):
    return Counter((roll.sides, roll.faces) for event in step.events for roll in event.rolls)


def _unlogged(step):
    return doctored(step, events=())


@broken_by(lambda step: doctored(step, bot_threw=()))
def the_log_has_only_faces_that_were_rolled_or_typed(step):
    assert _kept(step) <= _faces(step.thrown)


@broken_by(_unlogged, only(lambda step: step.by_timer, _unlogged))
def every_die_that_the_bot_rolls_is_kept(step):
    """That goes for the dice before a question too, if nothing has changed while it was asked."""
    if step.counted and all(len(event.rolls) < _MOST_LOGGED for event in step.events):
        same = [s for s in step.trail() if s.were[s.campaign] == step.were[step.campaign]]
        assert _faces(pair for s in same for pair in s.bot_threw) <= _kept(step)


@broken_by(
    only(lambda step: step.entered, _unlogged),
    only(lambda step: step.entered, lambda step: answered(unshown(step), refused=True)),
)
def a_typed_die_is_kept_or_said_to_be_unused(step):
    trail = list(step.trail())
    if step.reply.refused and step.entered:
        assert any("not used" in text_of(message.card) for message in step.messages)
    elif step.counted:
        lines = [x for s in trail for m in s.messages for x in lines_of(m.card) if "not used" in x]
        typed = (pair for s in trail for pair in s.entered)
        assert _faces(pair for pair in typed if pair[0].title not in "".join(lines)) <= _kept(step)


def _rolled_at_approval(step):
    began = (s for s in step.earlier() if s.after.in_rest and not (s.before.in_rest or s.rewinds))
    ours = (s for s in began if step.before.in_rest and s.after.rest.id == step.before.rest.id)
    return next((s.thrown for s in ours), ())


@broken_by(lambda step: doctored(step, bot_threw=_rolled_at_approval(step)))
def an_update_rolls_none_of_the_rests_dice_again(step):
    if step.updates and not step.ends_the_rest:
        old, new = (
            {(t.whose, t.why) for t, _ in x} for x in (_rolled_at_approval(step), step.thrown)
        )
        assert not [why for _, why in old & new if why in _OF_THE_REST]


@broken_by(lambda step: step.repeats and doctored(step.repeats, repeats=step.repeats))
def a_double_tap_rolls_once(step):
    """A player with two dying characters may well mean the other."""
    if step.repeats and step.repeats.counted:
        once, again = ({t.whose for t, _ in s.thrown} for s in (step.repeats, step))
        assert not once & again


@broken_by(lambda step: doctored(step, bot_threw=step.bot_threw * 2))
def roll_a_hit_die_rolls_one(step):
    """So does One d8, for its owner. Standing orders may roll more as the rest ends."""
    pressed = [s.on for s in step.trail() if s.label.startswith(("Roll a Hit Die", "One d"))]
    by_orders = any(event.headline.endswith("by standing orders") for event in step.events)
    if pressed and pressed[0].record == step.were[step.campaign] and not by_orders:
        rolled = Counter(throw.whose for throw, _ in step.thrown if throw.why == "Hit Die")
        meant = step.before.characters.get(step.action.who) if step.does("Spend") else None
        assert rolled[meant.name] <= 1 if meant else set(rolled.values()) <= {1}
