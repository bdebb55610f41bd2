"""Update HP and /hp: bringing sheets up to date after a fight that was played elsewhere."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from bot.engine import actions
from bot.engine.refusal import Refusal
from bot.engine.sheets import Gauge
from bot.engine.state import MAX_AMOUNT, MAX_PRESENT, AnyCharacter
from bot.engine.text.cards import Card, Field, Form
from bot.engine.text.formatting import either, quoted
from bot.engine.text.parsing import cut_short, folded, read_choice, within
from bot.engine.turn import AnyTurn
from bot.play.characters import choose
from bot.play.names import find

# "HP 14/44", "d10 3", or a bare "14".
_VALUE = re.compile(
    r"(?:(?P<label>d[0-9]+(?= |=)|[a-z]+)(?: hp)?[ =]*)?(?P<sign>[-+]?)"
    r"(?P<now>[0-9],[0-9]{3}(?![0-9])|[0-9]{1,9})(?: ?/ ?(?P<full>[0-9]{1,9}))?"
    r"(?: ?hp\b(?! ?[0-9]))?[ ,;·.|]*"
)
_IN_REST = "Once a rest is approved, only a GM can update those who are in it. Ask yours."


def _may_update(turn: AnyTurn, character: AnyCharacter) -> bool:
    return turn.actor.gm or character.id not in turn.campaign.resting


def _require_updatable(turn: AnyTurn, character: AnyCharacter) -> None:
    choose.require_alive(choose.authorised(turn, character))
    if not _may_update(turn, character):
        raise Refusal(_IN_REST)


def _written(turn: AnyTurn, character: AnyCharacter) -> str:
    gauges = turn.sheets.gauges(turn.campaign, character.sheet)
    parts = [
        f"{label} {g.now}/{g.full}" if g.full else f"{label} {g.now}" for label, g in gauges.items()
    ]
    return ", ".join(parts)


def _read_values(text: str, labels: Sequence[str]) -> dict[str, Gauge]:
    typed, at = folded(text), 0
    values: dict[str, Gauge] = {}
    while at < len(typed) and (found := _VALUE.match(typed, at)):
        label, at = labels[0], found.end()
        if found["label"]:
            label = read_choice("a value", found["label"], dict.fromkeys(labels, ""))
        elif values:
            raise Refusal(f"Say what {found['now']} is: {either(labels)}.")
        if found["sign"]:
            raise Refusal(f"Give the {label} that is left, with no sign, or use /damage or /heal.")
        full = int(found["full"]) if found["full"] else None
        values[label] = Gauge(int(found["now"].replace(",", "")), full)
    if at < len(typed) or not values:
        raise Refusal(f"{quoted(text)} is not a number that I can read. Type one such as 17.")
    return values


def _changed_values(shown: str, typed: str) -> dict[str, Gauge]:
    labels = [part.split()[0] for part in shown.split(", ")]
    before = _read_values(shown, labels)
    return {
        label: value
        for label, value in _read_values(typed, labels).items()
        if value not in (before[label], Gauge(before[label].now))
    }


def _updated(turn: AnyTurn, character: AnyCharacter, values: Mapping[str, Gauge]) -> Any:
    sheet = character.sheet
    gauges = turn.sheets.gauges(turn.campaign, sheet)
    for label, value in values.items():
        if label not in gauges:
            raise Refusal(f"The sheet has no {label} any more. Take it out.")
        if value.full not in (None, gauges[label].full):
            raise Refusal(f"{label} is not out of {value.full}. /character edit changes a maximum.")
        within(label, value.now, 0, gauges[label].full or MAX_AMOUNT)
        sheet = turn.sheets.with_gauge(turn.campaign, sheet, label, value.now)
    return sheet


def _split_line(line: str, names: Mapping[int, str]) -> tuple[int, str]:
    """Whose line it is, and what follows the name."""
    typed = folded(line)
    for id, name in sorted(names.items(), key=lambda pair: -len(pair[1])):
        if found := re.match(rf"{re.escape(folded(name))}(?: ?[:=] ?| )", typed):
            return id, typed[found.end() :]
    name, values = re.split(" ?: ?| |$", typed, maxsplit=1)
    fitting = [id for id, whole in names.items() if cut_short(name, folded(whole))]
    if len(fitting) == 1:
        return fitting[0], values
    if len(names) == 1 and ":" not in typed:
        return next(iter(names)), typed
    raise Refusal(f"{quoted(line)} does not start with one of the names in the form.")


def _read_form(turn: AnyTurn, action: actions.UpdateHP, text: str) -> dict[int, Any]:
    """New sheets. A value left as it was shown changes nothing, even if it has changed since."""
    names = {id: name for id, name, _ in action.shown}
    shown = {id: values for id, _, values in action.shown}
    lines = [line for line in text.splitlines() if line.strip()]
    sheets, mistakes, seen = {}, [], set()
    for line in lines[: 2 * MAX_PRESENT]:
        whose = ""
        try:
            id, typed = _split_line(line, names)
            whose = f"{names[id]}: "
            if id in seen:
                raise Refusal("There are two lines for them. Keep one.")
            seen.add(id)
            if changed := _changed_values(shown[id], typed):
                character = find(turn.campaign, id)
                _require_updatable(turn, character)
                sheets[id] = _updated(turn, character, changed)
        except Refusal as mistake:
            mistakes.append(f"{whose}{mistake}")
    if mistakes:
        raise Refusal("\n".join(mistakes))
    return sheets


def _save(turn: AnyTurn, sheets: Mapping[int, Any]) -> Card:
    everyone = turn.campaign.characters.values()
    changed = [c for c in everyone if c.id in sheets and c.sheet != sheets[c.id]]
    if not changed:
        raise Refusal("The sheet says that already, so nothing changed.")
    for character in changed:
        turn.set_sheet(character, sheets[character.id])
        turn.tell(f"{character.name} is brought up to date", [], character)
    return Card("📝 Updated", [turn.line(character) for character in changed])


def _open_form(turn: AnyTurn, action: actions.UpdateHP, characters: Sequence[AnyCharacter]) -> Card:
    if not action.shown:
        action = actions.UpdateHP(tuple((c.id, c.name, _written(turn, c)) for c in characters))
        turn.move = replace(turn.move, action=action)
    text = "\n".join(f"{name}: {values}" for _, name, values in action.shown)
    field = Field("Change the numbers that are out of date", "Bran: 17", paragraph=True)
    form = Form("Update HP", [field], [text])
    return _save(turn, turn.fill(form, lambda answers: _read_form(turn, action, answers[0])))


def update_hp(turn: AnyTurn, action: actions.UpdateHP) -> Card:
    theirs = [c for c in turn.campaign.living if turn.may_act_for(c)]
    if not theirs:
        raise Refusal("You have nobody alive and in play here. Use /character create.")
    if not (characters := [c for c in theirs if _may_update(turn, c)]):
        raise Refusal(_IN_REST)
    return _open_form(turn, action, characters)


def open_update_form(turn: AnyTurn, action: actions.SetHP) -> Card:
    """/hp, where one number is not enough."""
    if action.who is None:
        return update_hp(turn, actions.UpdateHP())
    character = find(turn.campaign, action.who)
    _require_updatable(turn, character)
    return _open_form(turn, actions.UpdateHP(), [character])


def set_hp(turn: AnyTurn, action: actions.SetHP) -> Card:
    if action.value is None:
        return open_update_form(turn, action)
    character = choose.mine(turn, action.who, lambda id: replace(action, who=id))
    _require_updatable(turn, character)
    labels = list(turn.sheets.gauges(turn.campaign, character.sheet))
    sheet = _updated(turn, character, _read_values(action.value, labels))
    return _save(turn, {character.id: sheet})
