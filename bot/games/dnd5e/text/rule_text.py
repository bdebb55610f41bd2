"""Describing a "when this, then that" rule: its definition, and what it did when it ran."""

from collections import Counter
from collections.abc import Sequence

from bot.engine.formatting import gains, number, titled
from bot.engine.state import MAX_LINES, MAX_TEXT
from bot.games.dnd5e.house_rules import wording
from bot.games.dnd5e.house_rules.event_rules import EVENTS, Effects, EventRule
from bot.games.dnd5e.house_rules.kinds import format_rest_name
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules.effects import effects_present, every_effect
from bot.games.dnd5e.rules.events import RuleResult
from bot.games.dnd5e.text.rest_kinds import WHERE

_MOST_ITEMISED = 6  # a rule that ran more often than this gets one line of totals


def describe_event(event: str, house: HouseRules) -> str:
    """Return the words that follow "When" for an event."""
    if event in EVENTS:
        return EVENTS[event]
    if event.startswith("without:"):
        return f"someone goes a day without {event.removeprefix('without:').replace('_', ' ')}"
    return f"{format_rest_name(house.rests[event.removeprefix('rest:')])} ends"


def display_name(rule: EventRule) -> str:
    return rule.name or "House rule"


def _list_effects(effects: Effects, house: HouseRules) -> str:
    parts = [effect.describe(effects, house) for effect in effects_present(effects, house)]
    if "roll_on" in effects:
        parts.append(f"roll on the table {titled(effects['roll_on'])}")
    return "; ".join(parts)


def describe_effects(rule: EventRule, otherwise_if: str, house: HouseRules) -> str:
    """Describe a rule's effects, and any `otherwise`. `otherwise_if` is a verb such as "passes"."""
    text = _list_effects(rule.effects, house) or "nothing"
    otherwise = _list_effects(rule.otherwise, house)
    return f"{text}. If it {otherwise_if} → {otherwise}" if otherwise else text


def format_heading(rule: EventRule) -> str:
    """Return the rule's name and the GM's own sentence, to go before its description."""
    return "".join(f"{wording.with_full_stop(part)} " for part in (rule.name, rule.about) if part)


def describe_rule(rule: EventRule, house: HouseRules) -> str:
    conditions = [f"When {describe_event(rule.when, house)}"]
    if rule.where != "anywhere":
        conditions.append(WHERE[rule.where])
    if rule.only_if:
        conditions.append(f"if {wording.describe_condition(rule.only_if, house.counters)}")
    if rule.save:
        dc = wording.describe_dc(rule.save, house.counters)
        conditions.append(f"on a failed Constitution save against {dc}")
    effects = describe_effects(rule, "passes", house)
    return f"{format_heading(rule)}{', '.join(conditions)} → {effects}."


def describe_table_rows(table: str, house: HouseRules) -> list[str]:
    """Describe each row of a random table, with the die faces that select it."""
    found, reach = [], 0
    for row in house.tables[table]:
        faces = str(reach + 1) if row.weight == 1 else f"{reach + 1} to {reach + row.weight}"
        reach += row.weight
        name = f" ({row.name})" if row.name else ""
        effects = _list_effects(row.effects, house) or "nothing"
        found.append(f"{titled(table)} table, {faces}{name}: {effects}.")
    return found


def _number_changes(fired: RuleResult, house: HouseRules) -> dict[str, int]:
    """Return how much the rule changed each number on the sheet, by its label on a card."""
    return {
        effect.card_label: effect.number(fired.after, house) - effect.number(fired.before, house)
        for effect in every_effect(house.counters)
        if effect.card_label and not (effect.cleared_by_death and fired.after.dead)
    }


def describe_outcome(fired: RuleResult, house: HouseRules) -> list[str]:
    """Return a phrase for each thing that the rule did to the character."""
    parts = [fired.row.name] if fired.row and fired.row.name else []
    parts += gains(_number_changes(fired, house))
    for effect in every_effect(house.counters):
        settled = [value for key, value in fired.settled if key == effect.key]
        parts += effect.result_phrases(settled, fired.before, fired.after, house)
    return parts


def format_dice_lines(fired: RuleResult, house: HouseRules) -> list[str]:
    """Return a line for the dice that the rule's effects rolled. Hidden saves are left out."""
    hidden = ("failures", "successes") if house.hides_saves else ()
    rolls = [
        f"{roll.throw.why} {roll.notation}: {', '.join(map(str, roll.faces))}"
        for key, roll in fired.rolls
        if roll.faces and key not in hidden
    ]
    return [f"🎲 {' · '.join(rolls)}"[:MAX_TEXT]] if rolls else []


def _describe_result(fired: RuleResult, house: HouseRules) -> str | None:
    """Return a line on one run of a rule, or None if it had no save, table row or effect."""
    parts = describe_outcome(fired, house)
    if fired.rule.when == "would-die" and not fired.after.dead and "state" in dict(fired.settled):
        parts.insert(0, "They live")
    if fired.row and not parts:
        parts = ["nothing comes of it"]
    if save := fired.save:
        result = "passed" if save.passed else "failed"
        parts.insert(0, f"Con save {number(save.total)} against DC {save.d20.dc}, {result}")
    return f"⚖️ {display_name(fired.rule)}: {' · '.join(parts)}" if parts else None


def _describe_totals(fired: Sequence[RuleResult], house: HouseRules) -> str:
    """Say how many times one rule ran, and the total of its changes."""
    total = Counter[str]()
    for each in fired:
        total.update(_number_changes(each, house))
    return " · ".join([f"⚖️ {display_name(fired[0].rule)}: {len(fired)} times", *gains(total)])


def describe_results(fired: Sequence[RuleResult], house: HouseRules) -> list[str]:
    """Return a line for each rule that did something, up to a limit. Repeats are combined."""
    times = Counter(id(each.rule) for each in fired)
    itemised = [each for each in fired if times[id(each.rule)] <= _MOST_ITEMISED]
    lines = [_describe_result(each, house) for each in itemised]
    for rule in house.rules:
        if times[id(rule)] > _MOST_ITEMISED:
            lines.append(_describe_totals([each for each in fired if each.rule is rule], house))
    alike = Counter(line[: MAX_TEXT - 10] for line in lines if line)
    return [line if n == 1 else f"{line} (×{n})" for line, n in alike.items()][: MAX_LINES // 2]
