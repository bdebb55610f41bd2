"""Nothing comes from nowhere: kits and Hit Dice are typed, spent or granted by a rule."""

import re
from collections import Counter

from msgspec.structs import replace

from tests.promises.checks.routes import typed_for
from tests.promises.doctoring import broken_by, leaving_everyone, leaving_sheets, only
from tests.promises.past import history
from tests.support.monkey.steps import controls_on, kind_of

_WHOLE_SHEETS = ("Edit", "Import", "TakeSheet", "MoveCharacters")
_HEALING = ("Heal", "BoardHeal", "GiveFirstAid", "AcceptFeat")  # each may take a kit, and a die


def is_audited(step, field):
    """Return False for a step that types or restores whole sheets, or adjusts a matching field."""
    adjusted = step.does("Adjust") and re.fullmatch(field, step.action.field)
    return step.fifth and not (step.rewinds or adjusted or step.does(*_WHOLE_SHEETS))


def house_of(step):
    return step.ruleset.bind(step.before).house


def typed_values(step, character):
    """Return the values that an update typed for them, by label."""
    if not step.updates or (step.does("SetHP") and step.events[0].about[0] != character.id):
        return {}
    return typed_for(step, character)


def handed_over(step):
    """Return the text that was typed in /kits or /supplies, and how many times each gains it."""
    action, answers, ids = step.action, step.move.answers, step.events[0].about
    if action.amount is None:
        typed, taker = answers[0], answers[-1] if len(answers) > 1 + step.does("Supplies") else ""
    else:
        typed, taker = str(action.amount), action.give_to
    if taker:
        return typed, Counter({ids[-1]: len(ids) - 1} | dict.fromkeys(ids[:-1], -1))
    return typed, Counter(ids)


def action_taken(step):
    """Return the table's own action, if the step took one and did not just ask or deny."""
    offers = (kind_of(c.move.action) for m in step.messages for c in controls_on(m.card))
    if (step.does("Do") and "AllowDo" not in offers) or (
        step.does("AllowDo") and step.action.allowed
    ):
        return house_of(step).actions[step.action.action]
    return None


def cost(step, character, key):
    """Return how much of that they owe, as the doer of an action. Its event names them last."""
    action = action_taken(step)
    return action.cost.get(key, 0) if action and step.events[0].about[-1] == character.id else 0


def rules_change(step, key):
    """Return whether a house rule, or the table's own action in this step, can change that."""
    house = house_of(step)
    rules = [*house.rules, action.rule] if (action := action_taken(step)) else house.rules
    can = any(key in effects for rule in rules for effects in house.effects_of(rule))
    return can or bool(step.before.rest and step.before.rest.approved_under)


def doing(*kinds):
    return lambda step: step.does(*kinds)


# Kits


@broken_by(
    only(doing("Kits"), lambda step: leaving_sheets(step, kits=1)),
    only(doing("Approve"), lambda step: leaving_sheets(step, kits=1)),
    only(doing("PlayPart"), lambda step: leaving_sheets(step, kits=-1)),
)
def kits_change_only_by_what_was_typed_or_used(step):
    if not is_audited(step, "kits"):
        return
    typed, times = handed_over(step) if step.does("Kits") else (0, Counter())
    treatments = [e for e in step.events if e.about and " treats " in e.headline and e.lines]
    used = [e for e in treatments if e.lines[0].split(" · ")[0].endswith(" kit")]
    gone = 0
    for was, now in step.pairs():
        had = typed_values(step, was).get("Kits", was.sheet.kits) + int(typed) * times[was.id]
        had -= cost(step, was, "kits")
        assert now.sheet.kits <= had, was.name
        assert now.sheet.kits == had or any(was.id in e.about for e in step.events), was.name
        gone += had - now.sheet.kits
    assert len(used) <= gone <= len(used) + step.does(*_HEALING)


# Hit Dice


def _with_a_die(change):
    def changed(character):
        first, *others = character.sheet.dice
        dice = replace(first, left=first.left + change), *others
        return replace(character, sheet=replace(character.sheet, dice=dice))

    return lambda step: step.fifth and leaving_everyone(step, changed)


def _told(step, character, pattern):
    theirs = (e for e in step.events if e.about[:1] == (character.id,))
    text = "\n".join(line for e in theirs for line in (e.headline, *e.lines))
    return sum(map(int, re.findall(pattern, text)))


def _spent(step, character):
    return _told(step, character, r" spends (\d+) Hit Di")


def _is_of_a_rest(step):
    """Return whether a rest began or ended. One that approves itself may do both."""
    return step.before.clock != step.after.clock or step.before.in_rest != step.after.in_rest


def _regained_at_the_end(step, character):
    events = (e for e in step.events if e.headline == f"{character.name} regains Hit Dice")
    changes = re.findall(r"d\d+ (\d+)/\d+ → (\d+)", " ".join(x for e in events for x in e.lines))
    return sum(int(now) - int(was) for was, now in changes)


def _left(sheet):
    return sum(pool.left for pool in sheet.dice)


def _as_typed(sheet, typed):
    return sum(typed.get(f"d{pool.size}", pool.left) for pool in sheet.dice)


def _spent_in_the_rest(step, character):
    """Return the dice that they have spent since the rest began, or None if any were typed."""
    spent = 0
    for past in history(step)[0]:
        if past.before.in_rest and past.before.rest.id == step.before.rest.id:
            for was, now in (pair for pair in past.pairs() if pair[0].id == character.id):
                fewer = _left(was.sheet) - _left(now.sheet)
                if fewer != _spent(past, was) and not past.does(*_HEALING):
                    return None
                spent += fewer
    return spent


def _from_before_the_rest(step, character, typed):
    """Return what they may have: the typed dice, plus what the sleep returns, less those spent."""
    rest, total = step.before.rest, character.sheet.level
    member, spent = rest.members[character.id], _spent_in_the_rest(step, character)
    if spent is None:
        return range(total + 1)
    kind = house_of(step).rests[rest.kinds.get(character.id, rest.kind)]
    returns = kind.dice_back.constant
    if kind.dice_back_when == "after" or not member.progress.restores:
        returns = 0
    returned = range(total + 1) if returns is None else [returns]
    return [max(0, min(total, _as_typed(member.before, typed) + n) - spent) for n in returned]


@broken_by(
    only(doing("Damage"), _with_a_die(1)),
    only(doing("Approve"), _with_a_die(1)),
    only(doing("PlayPart"), _with_a_die(-1)),
    only(lambda step: step.updates and step.before.in_rest, _with_a_die(1)),
)
def hit_dice_change_only_by_what_was_typed_spent_or_slept_back(step):
    """Downtime spends and returns dice day after day, and tells only how it leaves them."""
    downtime = step.does("Skip") or (step.does("Advance") and step.action.sleep)
    if not is_audited(step, r".*dice|d\d+") or downtime or rules_change(step, "dice"):
        return
    answers = [past.label for past in step.trail()]
    for was, now in step.pairs():
        typed = typed_values(step, was)
        possible = [_as_typed(was.sheet, typed) - cost(step, was, "dice")]
        if step.updates and was.id in step.before.resting:
            before = _from_before_the_rest(step, was, typed)
            if any(f"d{pool.size}" in typed for pool in was.sheet.dice):
                possible *= not any(answer.startswith("Before the rest") for answer in answers)
            possible += [] if any(answer.startswith("Now") for answer in answers) else before
        back = 0 if step.updates else _told(step, was, r"(\d+) (?:die|dice) back")
        assert not back or _is_of_a_rest(step), was.name
        back += _regained_at_the_end(step, was) if _is_of_a_rest(step) else 0
        if step.does(*_HEALING):
            possible.append(possible[0] - 1)
        assert _left(now.sheet) + _spent(step, was) - back in possible, was.name
