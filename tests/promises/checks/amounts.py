"""An amount reaches those who were named, whole, and nobody else."""

import re

from tests.promises.doctoring import broken_by, with_no_effect

_SCORES = ("rage", "precognition", "grace")


def _named(step, who):
    """Return the ids meant by an option: ids, the starts of names, or the party."""
    if not isinstance(who, str):
        return [who] if isinstance(who, int) else list(who or ())
    everyone, ids = step.before.characters.values(), []
    for typed in filter(None, who.lower().replace(", ", ",").split(",")):
        if typed.isdecimal():
            ids.append(int(typed))
        elif typed == "party":
            ids += [c.id for c in step.before.living if not c.is_companion]
        else:
            ids += [c.id for c in everyone if c.name.lower().startswith(typed)]
    return ids


def _total(step, amount):
    """Return what a typed amount came to, from the faces in the journal."""
    potions = step.before.settings.get("potions")
    as_an_action = "max" in amount or step.chose("Action: maximum")
    if "potion" in amount and (potions == "max" or (potions == "action-max" and as_an_action)):
        return 10
    found = re.match(r"(\d+)(?:d(\d+)(?:\+(\d+))?)?", "2d4+2" if "potion" in amount else amount)
    if not found[2]:
        return int(found[1])
    roll = next(roll for event in step.events for roll in event.rolls)
    assert (len(roll.faces), roll.sides) == (int(found[1]), int(found[2]))
    return sum(roll.faces) + int(found[3] or 0)


def _stands_alone(step):
    """Return whether the step set off neither a plan nor a house rule, and did not end the rest."""
    following = any(member.accepted for member in step.before.resting.values())
    return not (following or step.touched_by_rules or step.ends_the_rest)


def _full_hp(step, sheet):
    return step.ruleset.bind(step.after).sheets.gauges(sheet)["HP"].full


@broken_by(with_no_effect)
def damage_is_shared_as_it_was_asked_for(step):
    if not (step.does("Damage") and _stands_alone(step)):
        return
    action, taken = step.action, {}
    typed = action.amount or step.move.answers[0]  # after Fix it, a form has the amount
    total = _total(step, typed) // (2 if step.chose("Half") else 1)
    for names, divisor in ((action.who, 1), (action.half, 2), (action.quarter, 4)):
        taken |= dict.fromkeys(_named(step, names), divisor)
    for was, now in step.pairs():
        old, new, share = was.sheet, now.sheet, taken.get(was.id)
        blow = share and total // share
        if blow is None:
            assert new == old
        elif step.ruleset.key == "xceptional":
            named = re.findall(r"(\d) (rage|grace)", typed) or [(total, action.kind)]
            hits = {score: int(n) // share for n, score in named}
            for score, before, after in zip(_SCORES, old.scores, new.scores, strict=True):
                assert after == max(0, before - hits.get(score, 0))
        elif not new.dead and action.kind != "knockout":
            left = max(0, old.hp - max(0, blow - old.temp))
            spared = new.relentless_used != old.relentless_used
            assert new.hp == min(left, _full_hp(step, new)) or (spared and (left, new.hp) == (0, 1))
            assert new.temp == max(0, old.temp - blow)


@broken_by(with_no_effect)
def healing_gives_the_amount_to_those_named(step):
    if not (step.does("Heal") and step.action.amount and _stands_alone(step)):
        return
    method, named = step.action.method, _named(step, step.action.patient)
    total = _total(step, step.action.amount)
    for was, now in step.pairs():
        old, new = was.sheet, now.sheet
        if was.id not in named:
            assert new == old
        elif step.ruleset.key == "xceptional":
            assert sum(new.scores) == min(sum(old.full), sum(old.scores) + total)
        elif method == "temp":
            assert (new.hp, new.temp) == (old.hp, max(old.temp, total))
        elif method in (None, "magic"):
            assert new.hp == min(old.hp + total, _full_hp(step, new))


@broken_by(with_no_effect)
def kits_that_are_given_all_arrive(step):
    if step.does("Kits") and step.action.give_to and _stands_alone(step):
        changes = sorted(now.sheet.kits - was.sheet.kits for was, now in step.pairs())
        assert sum(changes) == 0 and changes[-1] == step.action.amount
