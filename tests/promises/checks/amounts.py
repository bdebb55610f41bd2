"""Promise 1, for what is typed: an amount reaches those who were named, and nobody else."""

import re

from tests.promises.reading import (
    called,
    ends_the_rest,
    full_hp,
    gauges,
    is_fifth,
    pairs,
    state_word,
)


def _named(step, who):
    if who is None:
        return []
    if isinstance(who, int | tuple):
        return list(who) if isinstance(who, tuple) else [who]
    everyone, ids = step.before.characters.values(), []
    for typed in filter(None, who.lower().replace(", ", ",").split(",")):
        if typed.isdecimal():
            ids.append(int(typed))
        elif typed == "party":
            ids += [c.id for c in everyone if not (c.away or c.sheet.dead)]
        else:
            ids += [c.id for c in everyone if c.name.lower().startswith(typed)]
    return ids


def _total(step, amount):
    """From the faces in the journal."""
    found = re.match(r"(\d+)(?:d(\d+)(?:\+(\d+))?)?", amount.replace("potion", "2d4+2"))
    if not found[2]:
        return int(found[1])
    roll = step.events[0].rolls[0]
    assert (len(roll.faces), roll.sides) == (int(found[1]), int(found[2]))
    return sum(roll.faces) + int(found[3] or 0)


def _untouched_by_the_rest(step):
    """A change can set off a plan, or end the rest, and then more happens than was typed."""
    following = any(member.following for member in step.before.resting.values())
    return not (following or ends_the_rest(step))


def damage_is_shared_as_it_was_asked_for(step):
    if not (step.does("Damage", "BoardDamage") and _untouched_by_the_rest(step)):
        return
    if step.does("BoardDamage"):
        (who, amount, kind, half), quarter = step.move.answers, None
    else:
        action = step.action
        who, amount, kind = action.who, action.amount, action.kind
        half, quarter = action.half, action.quarter
    total, taken = _total(step, amount), {}
    assert re.search(rf"\b{total}\b", step.reply.card.title)
    for names, divisor in ((who, 1), (half, 2), (quarter, 4)):
        taken |= dict.fromkeys(_named(step, names), total // divisor)
    for was, now in pairs(step):
        old, new, blow = was.sheet, now.sheet, taken.get(was.id, 0)
        if kind == "knockout" and was.id in taken:
            assert state_word(new) == "stable"
        elif not blow:
            assert new == old
        elif not is_fifth(old):
            score = ("rage", "precognition", "grace").index(kind)
            assert new.scores[score] == max(0, old.scores[score] - blow)
        elif not new.dead:
            left = max(0, old.hp - max(0, blow - old.temp))
            if new.relentless_used and not old.relentless_used:
                assert left == 0 and old.traits.relentless
                left = 1
            assert new.hp == min(left, full_hp(step.ruleset, step.after, new))
            assert new.temp == max(0, old.temp - blow)
            assert new.drained == old.drained + (blow if kind == "drain" else 0)


def healing_gives_the_amount_to_those_named(step):
    if not (step.does("Heal", "BoardHeal") and _untouched_by_the_rest(step)):
        return
    if step.does("BoardHeal"):
        (who, amount), method = step.move.answers, None
    else:
        who, method = step.action.patient, step.action.method
        amount = step.action.amount or next(iter(step.move.answers or ()), None)
    if amount is None and method == "aid":
        amount = "5"
    if amount is None or method == "revive":
        return
    total, named = _total(step, amount), _named(step, who)
    for was, now in pairs(step):
        old, new = was.sheet, now.sheet
        if was.id not in named:
            assert new == old
        elif not is_fifth(old):
            assert sum(new.scores) == min(sum(old.full), sum(old.scores) + total)
        elif method == "temp":
            assert (new.hp, new.temp) == (old.hp, max(old.temp, total))
        else:
            gain = max(0, total - old.aid) if method == "aid" else total
            assert new.hp == min(old.hp + gain, full_hp(step.ruleset, step.after, new))
            assert new.aid == (max(old.aid, total) if method == "aid" else old.aid)


def _box(state, text):
    values = {}
    for name, typed in (line.split(": ") for line in text.splitlines()):
        for label, value in re.findall(r"(\w+) (\d+)", typed):
            values[called(state, name).id, label] = int(value)
    return values


def update_hp_sets_what_was_changed_and_no_more(step):
    if not (step.does("UpdateHP", "SetHP") and _untouched_by_the_rest(step)):
        return
    if step.does("SetHP"):
        (id,) = step.events[0].about
        assert step.action.who is None or _named(step, step.action.who) == [id]
        changed = {(id, "HP"): int(step.action.value)}
    else:
        opener = [s for s in step.trail() if s.reply.form and s.reply.form.title == "Update HP"][-1]
        shown = _box(opener.before, opener.reply.form.values[0])
        changed = dict(_box(opener.before, step.move.answers[0]).items() - shown.items())
    for was, now in pairs(step):
        old, new = (gauges(step.ruleset, step.before, c.sheet) for c in (was, now))
        for label, (value, _) in new.items():
            assert value == changed.get((was.id, label), old[label][0]), (was.name, label)


CHECKS = [
    damage_is_shared_as_it_was_asked_for,
    healing_gives_the_amount_to_those_named,
    update_hp_sets_what_was_changed_and_no_more,
]
