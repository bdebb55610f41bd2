"""A "when this, then that" rule in words: what it says, and what it has just done."""

from collections import Counter
from collections.abc import Sequence

from bot.engine.dice.expressions import Formula
from bot.engine.formatting import gains, number, signed, titled
from bot.engine.state import DAY, HOUR, MAX_LINES, MAX_TEXT
from bot.games.dnd5e.house_rules.event_rules import EVENTS, Effects, EventRule, Lasts
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules.events import Fired
from bot.games.dnd5e.rules.sheet import MAX_INJURIES, Sheet
from bot.games.dnd5e.text import sheet_text
from bot.games.dnd5e.text.rest_kinds import a_rest, span

_NAMES = {"hp": "HP", "failures": "failed death saves"}
_MOST_TOLD = 6  # times that one rule's working is given in one go


def when(event: str, house: HouseRules) -> str:
    if event in EVENTS:
        return EVENTS[event]
    return f"{a_rest(house.rests[event.removeprefix('rest:')])} ends"


def label(rule: EventRule) -> str:
    """Return what a card calls the rule."""
    return rule.effects.name or "House rule"


def _how_long(lasts: Lasts, house: HouseRules) -> str:
    if lasts.until:
        return f"until {a_rest(house.rests[lasts.until])}"
    if lasts.amount is None:
        return "until cured"
    if lasts.amount.constant is not None:
        return f"for {span(max(1, lasts.amount.constant) * lasts.unit)}"
    unit = {1: "minutes", HOUR: "hours", DAY: "days"}.get(lasts.unit, "weeks")
    return f"for {lasts.amount} {unit}"


def _change(name: str, formula: Formula) -> str:
    what = _NAMES.get(name, name.replace("_", " "))
    return (
        f"{what} {signed(formula.constant)}"
        if formula.constant is not None
        else f"{what} changed by {formula}"
    )


def effects(found: Effects, house: HouseRules) -> list[str]:
    parts = [_change(name, formula) for name, formula in found.added.items()]
    if found.temp:
        parts.append(f"{found.temp} temporary HP")
    if found.injury:
        parts.append(f"the injury “{found.injury}”, {_how_long(found.lasts, house)}")
    if found.say:
        parts.append(f"the card says “{found.say.rstrip('.')}”")
    return [*parts, "they die"] if found.dies else parts


def sentence(rule: EventRule, house: HouseRules) -> str:
    conditions = [f"When {when(rule.when, house)}"]
    if rule.only_if:
        conditions.append(f"if {rule.only_if}")
    if rule.save:
        conditions.append(f"on a failed Constitution save against DC {rule.save}")
    parts = effects(rule.effects, house)
    if rule.roll_on:
        parts.append(f"roll on the table {titled(rule.roll_on)}")
    name = f"{rule.effects.name}. " if rule.effects.name else ""
    return f"{name}{', '.join(conditions)} → {'; '.join(parts) or 'nothing'}."


def rows(table: str, house: HouseRules) -> list[str]:
    """Return each row, with the faces that draw it."""
    found, reach = [], 0
    for row in house.tables[table]:
        faces = str(reach + 1) if row.weight == 1 else f"{reach + 1} to {reach + row.weight}"
        reach += row.weight
        name = f" ({row.effects.name})" if row.effects.name else ""
        does = "; ".join(effects(row.effects, house)) or "nothing"
        found.append(f"{titled(table)} table, {faces}{name}: {does}.")
    return found


def _gained(before: Sheet, after: Sheet, house: HouseRules) -> dict[str, int]:
    found = {"Exhaustion": after.exhaustion - before.exhaustion}
    if not after.dead:
        found |= {"HP": after.hp - before.hp, "Temp": after.temp - before.temp}
    if after.counters != before.counters:
        was = before.counted(house)
        found |= {titled(name): now - was[name] for name, now in after.counted(house).items()}
    return found


def _outcome(fired: Fired, house: HouseRules) -> list[str]:
    before, after = fired.before, fired.after
    parts = [row.name for row in fired.effects[1:] if row.name]
    parts += gains(_gained(before, after, house))
    if house.hides_saves and any("failures" in each.added for each in fired.effects):
        parts.append("it changes their failed death saves")
    elif after.failures != before.failures and not (after.dead or house.hides_saves):
        parts.append(sheet_text.failures(after, house))
    room = MAX_INJURIES - len(before.injuries)
    parts += [f"Injury: {sheet_text.injury(injury, house)}" for injury in fired.injuries[:room]]
    parts += [
        f"Injury, with no room on the sheet: {injury.text}" for injury in fired.injuries[room:]
    ]
    parts += [each.say for each in fired.effects if each.say]
    return (
        [*parts, f"They die, from {before.hp} HP" if before.hp else "They die"]
        if after.dead
        else parts
    )


def _told(fired: Fired, house: HouseRules) -> str | None:
    parts = _outcome(fired, house)
    if fired.rule.roll_on and fired.effects and not parts:
        parts = ["nothing comes of it"]
    if save := fired.save:
        result = "passed" if save.passed else "failed"
        parts.insert(0, f"Con save {number(save.total)} against DC {save.d20.dc}, {result}")
    return f"📜 {label(fired.rule)}: {' · '.join(parts)}" if parts else None


def _in_all(fired: Sequence[Fired], house: HouseRules) -> str:
    """Return how often one rule ran, and what that came to."""
    total = Counter[str]()
    for each in fired:
        total.update(_gained(each.before, each.after, house))
    return " · ".join([f"📜 {label(fired[0].rule)}: {len(fired)} times", *gains(total)])


def told(fired: Sequence[Fired], house: HouseRules) -> list[str]:
    """Return a line for each rule that did something. One that ran often is added up."""
    times = Counter(id(each.rule) for each in fired)
    lines = [_told(each, house) for each in fired if times[id(each.rule)] <= _MOST_TOLD]
    often = [rule for rule in house.rules if times[id(rule)] > _MOST_TOLD]
    lines += [_in_all([each for each in fired if each.rule is rule], house) for rule in often]
    alike = Counter(line[: MAX_TEXT - 10] for line in lines if line)
    return [line if n == 1 else f"{line} (×{n})" for line, n in alike.items()][: MAX_LINES // 2]
