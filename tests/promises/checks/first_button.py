"""Whatever a rest's card tells someone to press is in the best plan, and is theirs to play.

A ping goes to those whom the card calls, so this holds for pings too.
"""

from msgspec.structs import replace

from bot.engine.cards import GMS_TURN
from bot.games.xceptional import rules
from tests.promises.doctoring import broken_by, by_a_stranger, doctored


def _calling_everyone(step):
    def changed(message):
        calls = tuple(message.record.state.resting)
        return doctored(message, card=replace(message.card, calls=calls))

    return doctored(step, messages=[changed(message) for message in step.messages])


def _best_medics(state, patient):
    """Return, for each test still open to the patient, the ids of those likeliest to pass it."""
    awake = [c for c in state.present if c.id in state.resting and c.sheet.conscious]
    team = [c for c in awake if c is patient or c.orders.get("treat") != "none"]
    progress, found = state.resting[patient.id].progress, []
    for test in rules.open_tests(patient.sheet, progress):
        due = test in rules.due_tests(patient.sheet, progress)
        targets = {
            c.id: rules.healing_target(c.sheet, patient.sheet)
            if test is rules.MedicTest.HEALING
            else rules.guided_target(
                replace(c.sheet, scores=state.resting[c.id].before.scores), patient.sheet
            )
            for c in team
            if due or not state.resting[c.id].done
        }
        if targets:
            found.append([id for id in targets if targets[id] == max(targets.values())])
    return found


@broken_by(_calling_everyone)
def a_night_calls_only_a_best_medic_or_someone_whom_no_medic_can_help(step):
    for message in step.messages if not step.fifth else ():
        state = message.record.state
        if message.kind != "rest" or not state.in_rest:
            continue
        best = {c.id: _best_medics(state, c) for c in state.present if c.id in state.resting}
        for id in set(message.card.calls) - {GMS_TURN}:
            tends = any(id in medics for tests in best.values() for medics in tests)
            own = state.characters[id].sheet, state.resting[id].progress
            has_a_roll = rules.must_fight(*own) or rules.may_recover(*own)
            assert tends or (has_a_roll and not best.get(id))


@broken_by(by_a_stranger)
def accept_rolls_no_fight_and_nothing_of_another_players_unless_they_have_agreed(step):
    if step.fifth or not step.does("Accept"):
        return
    by_name = {c.name: c for c in step.before.characters.values()}
    for throw, _ in step.thrown:
        roller = by_name[throw.by or throw.whose]
        member = step.before.resting[roller.id]
        agreed = member.accepted or member.done or roller.orders.get("night") == "plan"
        assert throw.why != "Fight for Life"
        # The night's end has the medics who are done make their tests, and then rolls what is left.
        left = step.ends_the_rest and any(m.done for m in step.before.resting.values())
        assert step.may_act_for(roller) or agreed or left
