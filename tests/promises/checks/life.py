"""Promise 3: life and death are never hidden."""

from bot.engine.outcome import Place
from tests.promises.reading import (
    REWINDS,
    ends_the_rest,
    events_about,
    is_fifth,
    pairs,
    state_word,
    text_of,
    warnings_accepted,
)


def _fate(sheet):
    word = state_word(sheet)
    return word if word in ("awake", "dead") else "down"


def a_death_fall_or_waking_is_a_new_public_message(step):
    card, rest = step.reply.card, step.reply.rest
    for was, now in pairs(step):
        if _fate(was.sheet) != _fate(now.sheet):
            assert card and not card.private and now.name in text_of(card)
            assert rest is None or rest.place in (Place.MESSAGE, Place.NEW_REST_CARD)
            assert _fate(now.sheet) == "awake" or state_word(now.sheet) in text_of(card)


def the_gms_hand_kills_only_after_confirm(step):
    """Recorded damage aside, and an NPC's own roll."""
    if not step.by_gm or step.does("Damage", "BoardDamage", *REWINDS):
        return
    for was, now in pairs(step):
        own_roll = was.owner in (None, step.user) and step.does("DeathSave", "FightForLife")
        if now.sheet.dead and not was.sheet.dead and not own_roll:
            assert any(
                label == "Confirm"
                and message.record.state.characters[was.id].name in text_of(message.card)
                for label, message in warnings_accepted(step)
            )


def only_a_gm_brings_back_the_dead(step):
    for was, now in pairs(step):
        if was.sheet.dead and not now.sheet.dead and not step.does(*REWINDS):
            assert step.by_gm and step.does("Adjust", "AllowRevival", "Heal")
            assert not step.does("Heal") or step.action.method == "revive"


def _owes_the_fight(state, character):
    member = state.resting.get(character.id)
    if not member or character.away or state_word(character.sheet) != "unconscious":
        return False
    return not (member.progress.guided or member.progress.fought)


def _has_a_medic(state):
    members = [state.characters[id] for id in state.resting]
    awake = [c for c in members if state_word(c.sheet) == "awake" and not c.away]
    return any(c.orders.get("treat") != "none" for c in awake)


def every_chance_comes_before_fight_for_life(step):
    for was, _ in pairs(step) if not step.does(*REWINDS) else ():
        if is_fifth(was.sheet) or not _owes_the_fight(step.before, was):
            continue
        if not (events_about(step, was, "fights for life|dies") and _has_a_medic(step.before)):
            continue
        warned = "".join(text_of(message.card) for _, message in warnings_accepted(step))
        if not (was.sheet.tried_unconscious or was.sheet.woke_today):
            assert events_about(step, was, " heals? ") or "try Healing" in warned
        night = step.before.resting[was.id].progress
        if night.guided is None and night.natural is None:
            assert events_about(step, was, " tends ") or "try Guided Recovery" in warned


def fight_for_life_cannot_be_dodged(step):
    for was, now in pairs(step) if not step.does(*REWINDS) else ():
        if _owes_the_fight(step.before, was):
            assert not events_about(step, was, "is done")
            assert step.by_gm or not now.away
            assert not ends_the_rest(step) or events_about(step, was, "fights|dies|heals|tends")


CHECKS = [
    a_death_fall_or_waking_is_a_new_public_message,
    the_gms_hand_kills_only_after_confirm,
    only_a_gm_brings_back_the_dead,
    every_chance_comes_before_fight_for_life,
    fight_for_life_cannot_be_dodged,
]
