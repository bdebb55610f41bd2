"""Nobody acts beyond their authority, and nobody treats or spends unless it was agreed."""

from tests.promises.doctoring import broken_by, by_a_stranger
from tests.support.monkey.cast import GM_ONLY

_CORRECTIONS = ("Undo", "Redo", "Adjust", "Edit")


@broken_by(by_a_stranger)
def only_a_gm_does_a_gms_work(step):
    assert step.by_gm or not step.does(*GM_ONLY)


@broken_by(by_a_stranger)
def a_player_manages_only_their_own_characters(step):
    for id, was in step.before.characters.items() if not step.rewinds else ():
        if not step.may_act_for(was):
            now = step.after.characters.get(id)
            assert now and (now.name, now.owner) == (was.name, was.owner)
            assert (now.away, now.orders) == (was.away, was.orders)


def _kits_planned_for(step, holder):
    return any(
        other.may_act_for(holder) and any(giver == holder.id for _, giver, _ in other.action.plan)
        for other in step.acceptances()
    )


def _fifth_edition_pairs(step):
    return [] if step.ruleset.key == "xceptional" or step.does(*_CORRECTIONS) else step.pairs()


@broken_by(by_a_stranger)
def a_kit_is_spent_only_by_its_holders_press_plan_or_orders(step):
    for was, now in _fifth_edition_pairs(step):
        if now.sheet.kits < was.sheet.kits:
            ordered = step.ends_the_rest and was.orders.get("treat") in ("kits", "suggested")
            by_hand = step.may_act_for(was) and not step.does("Accept", "Finish", "Done")
            # In 2024 the patient's answer is what sets off the Healer feat that was offered.
            assert by_hand or ordered or _kits_planned_for(step, was) or step.does("AcceptFeat")


def _dice_left(character):
    return sum(pool.left for pool in character.sheet.dice)


@broken_by(by_a_stranger)
def a_hit_die_is_spent_only_by_its_players_press_plan_or_orders(step):
    for was, now in _fifth_edition_pairs(step):
        theirs = (e for e in step.events if e.about[:1] == (was.id,))
        by_a_rule = any("Hit Dice −" in line for event in theirs for line in event.lines)
        if _dice_left(now) < _dice_left(was) and not by_a_rule:
            ordered = step.ends_the_rest and was.orders.get("dice", "save") != "save"
            by_hand = step.may_act_for(was) and not step.does("Finish", "Done")
            accepted = any(s.may_act_for(was) for s in step.acceptances("PlayPart"))
            assert by_hand or ordered or accepted


@broken_by(by_a_stranger)
def a_medic_tends_others_only_by_their_players_press_or_at_finish(step):
    """X6 and X7 are Healing, and X10 is Guided Recovery."""
    for event in step.events_under("X6", "X7", "X10"):
        patient, medic = (step.before.characters[id] for id in (event.about[0], event.about[-1]))
        assert not medic.away
        willing = medic is patient or medic.orders.get("treat") != "none"
        member = step.before.resting.get(medic.id)
        done = step.ends_the_rest and (step.does("Done") or (member and member.done))
        if step.does("Finish", "Skip"):
            assert willing
        elif not (willing and (done or medic.orders.get("night") == "plan")):
            # One press can wake a better medic of the presser's, and go on with them.
            woken = any(earlier.about[0] == medic.id for earlier in step.events_under("X8"))
            assert step.may_act_for(medic) and (woken or step.is_awake(step.before, medic))
