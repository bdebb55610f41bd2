"""Nobody acts beyond their authority, and nobody treats or spends unless it was agreed."""

from msgspec.structs import replace

from tests.promises.doctoring import broken_by, by_a_stranger, leaving, only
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


def _brings_care(step):
    """Return whether it is a press or a treatment, which may play another's accepted part."""
    return step.does("PlayPart", "Treat", "TreatAll", "Heal", "BoardHeal")


def _fifth_edition_pairs(step):
    return [] if step.ruleset.key == "xceptional" or step.does(*_CORRECTIONS) else step.pairs()


def _orders_offer_kits(step, holder):
    """Done and Without kits both set the order aside."""
    member = step.before.resting.get(holder.id)
    withheld = member and (member.done or member.no_kits)
    return holder.orders.get("treat") == "kits" and not withheld


@broken_by(by_a_stranger)
def a_kit_is_spent_only_by_its_holders_press_or_orders(step):
    for was, now in _fifth_edition_pairs(step):
        if now.sheet.kits < was.sheet.kits:
            ordered = _orders_offer_kits(step, was) and (step.ends_the_rest or _brings_care(step))
            by_hand = step.may_act_for(was) and not step.does("Finish", "Done")
            # In 2024 the patient's answer is what sets off the Healer feat that was offered.
            assert by_hand or ordered or step.does("AcceptFeat")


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
            accepted = any(s.may_act_for(was) for s in step.acceptances())
            member = step.before.resting.get(was.id)
            waiting = accepted and member and member.accepted
            assert by_hand or ordered or (waiting and (step.ends_the_rest or _brings_care(step)))


def _with_everyone_accepted(step):
    rest = step.after.rest
    if rest:
        members = {id: replace(member, accepted=True) for id, member in rest.members.items()}
        return leaving(step, replace(step.after, rest=replace(rest, members=members)))


@broken_by(only(lambda step: step.does("Damage"), _with_everyone_accepted))
def an_accept_ends_when_something_else_changes_their_hp_or_hit_dice(step):
    if not step.fifth or step.rewinds or step.does("PlayPart", "Treat", "TreatAll"):
        return
    treated = {e.about[0] for e in step.events if e.about and " treats " in e.headline}
    for was, now in step.pairs():
        member = step.after.resting.get(was.id)
        if member and member.accepted and was.id not in treated:
            assert (was.sheet.hp, was.sheet.dice) == (now.sheet.hp, now.sheet.dice), was.name


@broken_by(by_a_stranger)
def real_hit_dice_are_entered_only_by_their_player_or_a_gm(step):
    names = {throw.whose for throw, _ in step.entered if throw.why == "Hit Die"}
    if step.before.in_rest and step.counted:
        assert all(step.may_act_for(c) for c in step.before.living if c.name in names), names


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
