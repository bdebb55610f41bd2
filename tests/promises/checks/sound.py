"""Whatever the promise: the state is sound, and only what counts changes it."""

import re

from bot.engine import validation
from tests.promises.reading import gauges, names_in, text_of


def the_state_is_valid(step):
    """Its having been read back from the file shows that it loads."""
    for record in step.are.values() if step.wrote else ():
        assert not list(validation.faults(record.ruleset, record.state, record.revision))
        for character in record.state.characters.values():
            for now, full in gauges(record.ruleset, record.state, character.sheet).values():
                assert 0 <= now <= (full or now), character


def a_refusal_or_a_question_changes_nothing(step):
    if step.reply.refused or step.reply.ticket or not step.counted:
        assert step.are == step.were
        assert not step.wrote or (step.label == "Nudge" and not step.reply.refused)


def other_campaigns_are_left_alone(step):
    if not step.does("MoveCharacters"):
        for id, record in step.were.items():
            assert id == step.campaign or step.are[id] == record


def no_public_card_has_a_bare_rule_number(step):
    for card in (message.card for message in step.messages if not message.card.private):
        explained = {name for s in card.sections for line in s.lines for name in names_in(line)}
        assert set(re.findall(r"\b[BRWX]\d\d?\b", text_of(card))) <= explained


CHECKS = [
    the_state_is_valid,
    a_refusal_or_a_question_changes_nothing,
    other_campaigns_are_left_alone,
    no_public_card_has_a_bare_rule_number,
]
