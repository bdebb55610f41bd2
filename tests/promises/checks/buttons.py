"""A button or a form does what it showed, or nothing."""

from collections import Counter

from msgspec.structs import replace

from tests.promises.doctoring import answered, broken_by, doctored
from tests.support.monkey.steps import controls_on, kind_of


def _in_another_rest(step):
    if step.before.rest:
        state = replace(step.before, rest=replace(step.before.rest, id=0))
        record = replace(step.were[step.campaign], state=state)
        return doctored(step, were={**step.were, step.campaign: record})


@broken_by(_in_another_rest)
def a_rests_button_never_plays_another_rest(step):
    if step.counted and step.pressed and step.action.lasts == "rest":
        drawn_in = step.pressed.record.state.rest
        assert drawn_in is None or drawn_in.id == step.before.rest.id


@broken_by(lambda step: answered(step, refused=True))
def an_offer_can_be_taken_up_while_nothing_has_changed(step):
    """An offer is a warning to go ahead from, a treatment, a Hit Die, or a GM's plan."""
    fresh = step.on and step.on.record == step.were[step.campaign]
    fresh = fresh and kind_of(step.on.step.action) != "More"  # it is part of the rest card
    if fresh and step.on.card.private and step.user == step.on.step.user and not step.answers:
        kind = kind_of(step.action)
        if step.move.confirmed or kind in ("Treat", "Spend") or (kind == "Accept" and step.by_gm):
            assert not step.reply.refused


def _with_buttons_twice(step):
    cards = [replace(m.card, controls=[*m.card.controls] * 2) for m in step.messages]
    pairs = zip(step.messages, cards, strict=True)
    return doctored(step, messages=[doctored(message, card=card) for message, card in pairs])


@broken_by(_with_buttons_twice)
def no_card_offers_one_move_twice(step):
    """Discord refuses a message in which two buttons have one id."""
    for message in step.messages:
        moves = [repr(control.move) for control in controls_on(message.card)]
        assert len(set(moves)) == len(moves)


@broken_by(lambda step: doctored(step, thrown=()))
def the_journal_has_only_faces_that_were_rolled_or_entered(step):
    logged = Counter((roll.sides, roll.faces) for event in step.events for roll in event.rolls)
    assert logged <= Counter((throw.sides, faces) for throw, faces in step.thrown)
