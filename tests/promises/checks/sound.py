"""The state is sound, and only an action that counts changes it."""

from msgspec.structs import replace

from bot.engine import validation
from tests.promises.doctoring import answered, broken_by, doctored, leaving_everyone


def _overfull(character):
    sheet = character.sheet
    too_high = {"hp": 9999} if hasattr(sheet, "hp") else {"scores": (5, 5, 5)}
    return replace(character, sheet=replace(sheet, **too_high))


@broken_by(lambda step: leaving_everyone(step, _overfull))
def the_state_is_valid(step):
    """It has been read back from the file, which shows that it loads."""
    for record in step.are.values() if step.counted else ():
        assert not list(
            validation.find_campaign_problems(record.ruleset, record.state, record.revision)
        )
        for character in record.state.characters.values():
            for gauge in record.ruleset.bind(record.state).sheets.gauges(character.sheet).values():
                assert 0 <= gauge.now <= (gauge.full or gauge.now), character


@broken_by(lambda step: answered(step, refused=True))
def a_refusal_or_a_question_changes_nothing(step):
    if step.reply.refused or step.reply.ticket or not step.counted:
        assert _contents(step.are) == _contents(step.were)


@broken_by(lambda step: doctored(step, are=dict.fromkeys(step.are, step.are[step.campaign])))
def other_campaigns_are_left_alone(step):
    if not step.does("MoveCharacters"):
        for id, record in step.were.items():
            assert id == step.campaign or step.are[id] == record


def _contents(records):
    return {id: (record.revision, record.state) for id, record in records.items()}


@broken_by(lambda step: step.fifth and leaving_everyone(step, _counting))
def hp_over_the_maximum_is_counted_only_in_a_rest(step):
    for record in step.are.values() if step.fifth else ():
        for id, character in record.state.characters.items():
            assert id in record.state.resting or character.sheet.over_max is None


def _counting(character):
    return replace(character, sheet=replace(character.sheet, over_max=0))
