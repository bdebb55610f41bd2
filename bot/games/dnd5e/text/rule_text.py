"""A "when this, then that" rule in words: what it says, and what it has just done."""

from collections import Counter
from collections.abc import Sequence

from bot.engine.formatting import gains, number, titled
from bot.engine.state import MAX_LINES, MAX_TEXT
from bot.games.dnd5e.house_rules import wording
from bot.games.dnd5e.house_rules.event_rules import EVENTS, Effects, EventRule
from bot.games.dnd5e.house_rules.kinds import a_rest
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules.effects import every_effect, given
from bot.games.dnd5e.rules.events import Fired
from bot.games.dnd5e.text.rest_kinds import WHERE

_MOST_TOLD = 6  # times that one rule's working is given in one go


def when(event: str, house: HouseRules) -> str:
    if event in EVENTS:
        return EVENTS[event]
    if event.startswith("without:"):
        return f"someone goes a day without {event.removeprefix('without:').replace('_', ' ')}"
    return f"{a_rest(house.rests[event.removeprefix('rest:')])} ends"


def label(rule: EventRule) -> str:
    """Return what a card calls the rule."""
    return rule.name or "House rule"


def _list_effects(effects: Effects, table: str, house: HouseRules) -> str:
    parts = [effect.worded(effects, house) for effect in given(effects, house)]
    return "; ".join([*parts, f"roll on the table {titled(table)}"] if table else parts)


def describe_effects(rule: EventRule, otherwise_if: str, house: HouseRules) -> str:
    """Describe a rule's effects, and then its `otherwise`, after "If it" and `otherwise_if`."""
    text = _list_effects(rule.effects, rule.roll_on, house) or "nothing"
    otherwise = _list_effects(rule.otherwise, rule.otherwise_roll_on, house)
    return f"{text}. If it {otherwise_if} → {otherwise}" if otherwise else text


def format_heading(rule: EventRule) -> str:
    """Return the rule's name and the GM's own sentence, to go before its description."""
    return "".join(f"{wording.stopped(part)} " for part in (rule.name, rule.about) if part)


def sentence(rule: EventRule, house: HouseRules) -> str:
    return f"{describe_unpunctuated(rule, house)}."


def describe_unpunctuated(rule: EventRule, house: HouseRules) -> str:
    """Describe a rule's event, conditions and effects, with no final full stop."""
    conditions = [f"When {when(rule.when, house)}"]
    if rule.where != "anywhere":
        conditions.append(WHERE[rule.where])
    if rule.only_if:
        conditions.append(f"if {wording.condition(rule.only_if, house.counters)}")
    if rule.save:
        dc = wording.dc(rule.save, house.counters)
        conditions.append(f"on a failed Constitution save against {dc}")
    effects = describe_effects(rule, "passes", house)
    return f"{format_heading(rule)}{', '.join(conditions)} → {effects}"


def rows(table: str, house: HouseRules) -> list[str]:
    """Return each row, with the faces that draw it."""
    found, reach = [], 0
    for row in house.tables[table]:
        faces = str(reach + 1) if row.weight == 1 else f"{reach + 1} to {reach + row.weight}"
        reach += row.weight
        name = f" ({row.name})" if row.name else ""
        effects = _list_effects(row.effects, "", house) or "nothing"
        found.append(f"{titled(table)} table, {faces}{name}: {effects}.")
    return found


def _gained(fired: Fired, house: HouseRules) -> dict[str, int]:
    found: dict[str, int] = {}
    for effect in every_effect(house.counters):
        found |= effect.gained(fired.before, fired.after, house)
    return found


def outcome(fired: Fired, house: HouseRules) -> list[str]:
    parts = [fired.row.name] if fired.row and fired.row.name else []
    parts += gains(_gained(fired, house))
    for effect in every_effect(house.counters):
        settled = [value for key, value in fired.settled if key == effect.key]
        parts += effect.told(settled, fired.before, fired.after, house)
    return parts


def dice(fired: Fired, house: HouseRules) -> list[str]:
    """Return a line for the dice of its effects, if it had any. Hidden saves keep theirs."""
    hidden = ("failures", "successes") if house.hides_saves else ()
    rolls = [
        f"{roll.throw.why} {roll.notation}: {', '.join(map(str, roll.faces))}"
        for key, roll in fired.rolls
        if roll.faces and key not in hidden
    ]
    return [f"🎲 {' · '.join(rolls)}"[:MAX_TEXT]] if rolls else []


def _told(fired: Fired, house: HouseRules) -> str | None:
    parts = outcome(fired, house)
    if fired.rule.when == "would-die" and not fired.after.dead and "state" in dict(fired.settled):
        parts.insert(0, "They live")
    if fired.row and not parts:
        parts = ["nothing comes of it"]
    if save := fired.save:
        result = "passed" if save.passed else "failed"
        parts.insert(0, f"Con save {number(save.total)} against DC {save.d20.dc}, {result}")
    return f"⚖️ {label(fired.rule)}: {' · '.join(parts)}" if parts else None


def _in_all(fired: Sequence[Fired], house: HouseRules) -> str:
    """Return how often one rule ran, and what that came to."""
    total = Counter[str]()
    for each in fired:
        total.update(_gained(each, house))
    return " · ".join([f"⚖️ {label(fired[0].rule)}: {len(fired)} times", *gains(total)])


def told(fired: Sequence[Fired], house: HouseRules) -> list[str]:
    """Return a line for each rule that did something. One that ran often is added up."""
    times = Counter(id(each.rule) for each in fired)
    lines = [_told(each, house) for each in fired if times[id(each.rule)] <= _MOST_TOLD]
    often = [rule for rule in house.rules if times[id(rule)] > _MOST_TOLD]
    lines += [_in_all([each for each in fired if each.rule is rule], house) for rule in often]
    alike = Counter(line[: MAX_TEXT - 10] for line in lines if line)
    return [line if n == 1 else f"{line} (×{n})" for line, n in alike.items()][: MAX_LINES // 2]
