"""Nobody dies unasked, and life and death are never hidden or dodged."""

from msgspec.structs import replace

from tests.promises.doctoring import answered, broken_by, by_a_stranger, doctored, unconfirmed


def _fate(step, state, character):
    return character.sheet.dead, step.is_awake(state, character)


@broken_by(lambda step: answered(step, card=None))
def a_death_fall_or_waking_is_a_public_message(step):
    card = step.reply.card
    for was, now in step.pairs():
        if _fate(step, step.before, was) != _fate(step, step.after, now):
            assert card and not card.private and now.name in repr(card)


def _by_a_rule_that_cannot_ask(step, character):
    """A player is not asked about a house rule if that could show or shun a roll."""
    hidden = step.before.settings.get("death_saves", "open") != "open"
    unaskable = not step.by_gm and (hidden or step.thrown)
    return unaskable and character.id in step.touched_by_rules


@broken_by(unconfirmed)
def nobody_dies_unasked(step):
    """Recorded damage needs no question, and nor does a character's own roll."""
    if step.rewinds or step.does("Damage", "BoardDamage"):
        return
    warnings = [s.on for s in step.trail() if s.on and s.move.confirmed]
    for was, now in step.pairs():
        own_roll = was.owner in (None, step.user) and step.does("DeathSave", "FightForLife")
        if now.sheet.dead and not was.sheet.dead and not own_roll:
            if _by_a_rule_that_cannot_ask(step, was):
                continue
            assert step.move.confirmed
            assert any(w.record.state.characters[was.id].name in repr(w.card) for w in warnings)


@broken_by(by_a_stranger)
def only_a_gm_brings_back_the_dead(step):
    for was, now in step.pairs():
        if was.sheet.dead and not now.sheet.dead and not step.rewinds:
            assert step.by_gm and step.does("Adjust", "AllowRevival", "Heal")


def _owing_the_fight(step):
    """Return those who began the step unconscious in an Xceptional night, and not yet safe."""
    if step.ruleset.key != "xceptional" or step.rewinds:
        return []
    return [
        (was, now, member.progress)
        for was, now in step.pairs()
        if (member := step.before.resting.get(was.id))
        if 0 in was.sheet.scores and not (was.away or was.sheet.dead)
        if not (member.progress.guided or member.progress.fought)
    ]


def _rules_applied(step, character):
    return {rule for e in step.events if e.about[:1] == (character.id,) for rule in e.rules}


def _without_rules(step, *rules):
    events = [replace(e, rules=tuple(set(e.rules) - set(rules))) for e in step.events]
    return doctored(step, events=events)


@broken_by(lambda step: _without_rules(step, "X7", "X10"))
def a_willing_medic_tries_everything_before_finish_rolls_the_fight(step):
    members = [step.before.characters[id] for id in step.before.resting]
    able = [c for c in members if step.is_awake(step.before, c) and not c.away]
    if step.does("Finish") and any(c.orders.get("treat") != "none" for c in able):
        for was, _, night in _owing_the_fight(step):
            applied = _rules_applied(step, was)
            assert "X7" in applied or was.sheet.tried_unconscious or was.sheet.woke_today
            assert "X10" in applied or (night.guided, night.natural) != (None, None)


@broken_by(lambda step: _without_rules(step, "X14"))
def fight_for_life_cannot_be_dodged(step):
    """Only Healing that wakes them (X8), or a passed Guided Recovery (X12), spares it."""
    for was, now, _ in _owing_the_fight(step):
        assert step.by_gm or not now.away
        assert not step.ends_the_rest or _rules_applied(step, was) & {"X8", "X12", "X14"}
