"""Update HP and /hp: bringing sheets up to date after a fight that was played elsewhere."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from bot.engine import actions
from bot.engine.refusal import Refusal
from bot.engine.sheets import Gauge
from bot.engine.state import MAX_AMOUNT, MAX_PRESENT, AnyCharacter
from bot.engine.text.cards import Card, Field, Form
from bot.engine.text.formatting import quoted
from bot.engine.text.parsing import cut_short, folded, within
from bot.engine.turn import AnyTurn
from bot.play.characters import choose, gauges
from bot.play.names import find, namesake

_MOST_LINES = 2 * MAX_PRESENT
_IN_REST = "Once a rest is approved, only a GM can update those who are in it. Ask yours."


def _may_update(turn: AnyTurn, character: AnyCharacter) -> bool:
    return turn.actor.gm or character.id not in turn.campaign.resting


def _require_updatable(turn: AnyTurn, character: AnyCharacter) -> None:
    choose.require_alive(choose.authorised(turn, character))
    if not _may_update(turn, character):
        raise Refusal(_IN_REST)


def _gauges(turn: AnyTurn, character: AnyCharacter) -> dict[str, Gauge]:
    if not (found := turn.sheets.gauges(turn.campaign, character.sheet)):
        raise Refusal("These rules have nothing to update that way. Use /damage and /heal.")
    return found


def _changed_values(shown: str, typed: str) -> dict[str, Gauge]:
    labels = [part.split(" ")[0] for part in shown.split(", ")]
    before = gauges.read(shown, labels)
    return {
        label: value
        for label, value in gauges.read(typed, labels).items()
        if value not in (before[label], Gauge(before[label].now))
    }


def _updated(turn: AnyTurn, character: AnyCharacter, values: Mapping[str, Gauge]) -> Any:
    sheet, now = character.sheet, _gauges(turn, character)
    for label, value in values.items():
        if label not in now:
            raise Refusal(f"The sheet has no {label} any more. Take it out.")
        if value.full not in (None, now[label].full):
            raise Refusal(f"{label} is not out of {value.full}. /character edit changes a maximum.")
        within(label, value.now, 0, now[label].full or MAX_AMOUNT)
        sheet = turn.sheets.with_gauge(turn.campaign, sheet, label, value.now)
    return sheet


def _split_line(turn: AnyTurn, line: str, names: Mapping[int, str]) -> tuple[int, str]:
    """Whose line it is, and what follows the name. A name may itself hold a colon."""
    typed = folded(line)
    longest_first = sorted(names, key=lambda id: -len(folded(names[id])))
    for after_name in (" ?:", "[ =]"):
        for id in longest_first:
            if found := re.match(re.escape(folded(names[id])) + after_name, typed):
                return id, typed[found.end() :].strip()
    name, _, values = typed.partition(":" if ":" in typed else " ")
    fitting = [id for id, whole in names.items() if cut_short(name.strip(), folded(whole))]
    if len(fitting) == 1 and not name.isdecimal():
        return fitting[0], values.strip()
    if len(names) == 1 and (name.isdecimal() or not namesake(turn.campaign, name)):
        return longest_first[0], typed
    raise Refusal(f"{quoted(line)} does not start with one of the names in the form.")


def _read_form(turn: AnyTurn, action: actions.UpdateHP, text: str) -> dict[int, Any]:
    """New sheets. A value left as it was shown changes nothing, even if it has changed since."""
    if len(text.splitlines()) > _MOST_LINES:
        raise Refusal(f"That has over {_MOST_LINES} lines. Keep one for each character.")
    names = {id: name for id, name, _ in action.shown}
    shown = {id: values for id, _, values in action.shown}
    typed: dict[int, list[str]] = defaultdict(list)
    sheets, mistakes = {}, []
    for line in filter(str.strip, text.splitlines()):
        try:
            id, values = _split_line(turn, line, names)
            typed[id].append(values)
        except Refusal as mistake:
            mistakes.append(str(mistake))
    for id, parts in typed.items():
        try:
            if changed := _changed_values(shown[id], ", ".join(parts)):
                character = find(turn.campaign, id)
                _require_updatable(turn, character)
                sheets[id] = _updated(turn, character, changed)
        except Refusal as mistake:
            named = str(mistake).startswith(names[id])
            mistakes.append(str(mistake) if named else f"{names[id]}: {mistake}")
    if mistakes:
        raise Refusal("\n".join(mistakes))
    return sheets


def _save(turn: AnyTurn, sheets: Mapping[int, Any]) -> Card:
    everyone = turn.campaign.characters.values()
    changed = [c for c in everyone if c.id in sheets and c.sheet != sheets[c.id]]
    if not changed:
        raise Refusal("Those are the numbers that I have already, so nothing changed.")
    for character in changed:
        turn.set_sheet(character, sheets[character.id])
        turn.tell(f"{character.name} is brought up to date", [], character)
    return Card("📝 Updated", [turn.line(character) for character in changed])


def _open_form(turn: AnyTurn, action: actions.UpdateHP, characters: Sequence[AnyCharacter]) -> Card:
    if not action.shown:
        shown = [(c.id, c.name, gauges.write(_gauges(turn, c))) for c in characters]
        action = actions.UpdateHP(tuple(shown))
        turn.move = replace(turn.move, action=action)
    text = "\n".join(f"{name}: {values}" for _, name, values in action.shown)
    field = Field(
        "Change the numbers that are out of date", "One line for each character", paragraph=True
    )
    form = Form("Update HP", [field], [text])
    return _save(turn, turn.fill(form, lambda answers: _read_form(turn, action, answers[0])))


def update_hp(turn: AnyTurn, action: actions.UpdateHP) -> Card:
    if not (characters := [c for c in choose.in_play(turn) if _may_update(turn, c)]):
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
    now = _gauges(turn, character)
    if folded(action.value) in ("full", "max") and "HP" in now:
        values = {"HP": Gauge(now["HP"].full or 0)}
    else:
        values = gauges.read(action.value, list(now))
    return _save(turn, {character.id: _updated(turn, character, values)})
