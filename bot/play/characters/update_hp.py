"""Update HP and /hp: bringing sheets up to date after a fight that was played elsewhere."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from bot.engine import actions
from bot.engine.refusal import Refusal
from bot.engine.ruleset import Ruleset
from bot.engine.sheets import Gauge
from bot.engine.state import MAX_AMOUNT, MAX_PRESENT, AnyCharacter
from bot.engine.text.cards import Card, Field, Form, Line
from bot.engine.text.formatting import quoted
from bot.engine.text.parsing import cut_short, folded, within
from bot.engine.turn import AnyTurn
from bot.play.characters import choose, gauges
from bot.play.names import find, namesake

_BEFORE_THE_REST = "Until someone is treated or spends a die, these are from before the rest."
_MOST_LINES = 2 * MAX_PRESENT
_IN_REST = "This rest is too far along for that, so only a GM can update them now. Ask yours."


def _sheet_meant(ruleset: Ruleset, turn: AnyTurn, character: AnyCharacter) -> Any:
    """Return the sheet to update. Early in a rest, that is the one from before it."""
    if ruleset.rests.can_restate(turn.campaign, character):
        return turn.rest.members[character.id].before
    return character.sheet


def _may_update(ruleset: Ruleset, turn: AnyTurn, character: AnyCharacter) -> bool:
    if turn.actor.gm or character.id not in turn.campaign.resting:
        return True
    return ruleset.rests.can_restate(turn.campaign, character)


def _require_updatable(ruleset: Ruleset, turn: AnyTurn, character: AnyCharacter) -> None:
    choose.require_alive(choose.authorised(turn, character))
    if not _may_update(ruleset, turn, character):
        raise Refusal(_IN_REST)


def _gauges(ruleset: Ruleset, turn: AnyTurn, character: AnyCharacter) -> dict[str, Gauge]:
    if not (found := turn.sheets.gauges(turn.campaign, _sheet_meant(ruleset, turn, character))):
        raise Refusal("These rules have nothing to update that way. Use /damage and /heal.")
    return found


def _changed_values(shown: str, typed: str) -> dict[str, Gauge]:
    labels = [part.rpartition(" ")[0] for part in shown.split(", ")]
    before = gauges.read(shown, labels)
    return {
        label: value
        for label, value in gauges.read(typed, labels).items()
        if value not in (before[label], Gauge(before[label].now))
    }


def _updated(
    ruleset: Ruleset, turn: AnyTurn, character: AnyCharacter, values: Mapping[str, Gauge]
) -> Any:
    sheet, now = _sheet_meant(ruleset, turn, character), _gauges(ruleset, turn, character)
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


def _read_form(
    ruleset: Ruleset, turn: AnyTurn, action: actions.UpdateHP, text: str
) -> dict[int, Any]:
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
                _require_updatable(ruleset, turn, character)
                sheets[id] = _updated(ruleset, turn, character, changed)
        except Refusal as mistake:
            named = str(mistake).startswith(names[id])
            mistakes.append(str(mistake) if named else f"{names[id]}: {mistake}")
    if mistakes:
        raise Refusal("\n".join(mistakes))
    return sheets


def _save(ruleset: Ruleset, turn: AnyTurn, sheets: Mapping[int, Any]) -> Card:
    named = [c for c in turn.campaign.characters.values() if c.id in sheets]
    changed = [c for c in named if _sheet_meant(ruleset, turn, c) != sheets[c.id]]
    if not changed:
        raise Refusal("Those are the numbers that I have already, so nothing changed.")
    lines: list[Line] = []
    for character in changed:
        sheet = sheets[character.id]
        if ruleset.rests.can_restate(turn.campaign, character):
            ruleset.rests.restate(turn, character, sheet)
            lines += turn.story(character, before=turn.rest.members[character.id].before)
        else:
            turn.set_sheet(character, sheet)
            turn.log(f"{character.name} is brought up to date", [], character)
            lines.append(turn.line(character))
    early = any(ruleset.rests.can_restate(turn.start, c) for c in changed)
    return Card("📝 Updated", lines, footer=_BEFORE_THE_REST if early else "")


def _open_form(
    ruleset: Ruleset, turn: AnyTurn, action: actions.UpdateHP, characters: Sequence[AnyCharacter]
) -> Card:
    if not action.shown:
        shown = [(c.id, c.name, gauges.write(_gauges(ruleset, turn, c))) for c in characters]
        action = actions.UpdateHP(tuple(shown))
        turn.move = replace(turn.move, action=action)
    text = "\n".join(f"{name}: {values}" for _, name, values in action.shown)
    early = any(ruleset.rests.can_restate(turn.campaign, c) for c in characters)
    hint = _BEFORE_THE_REST if early else "One line for each character"
    field = Field("Change the numbers that are out of date", hint, paragraph=True)
    form = Form("Update HP", [field], [text])
    return _save(
        ruleset,
        turn,
        turn.fill(form, lambda answers: _read_form(ruleset, turn, action, answers[0])),
    )


def update_hp(ruleset: Ruleset, turn: AnyTurn, action: actions.UpdateHP) -> Card:
    if not (characters := [c for c in choose.in_play(turn) if _may_update(ruleset, turn, c)]):
        raise Refusal(_IN_REST)
    return _open_form(ruleset, turn, action, characters)


def _form_for_hp(ruleset: Ruleset, turn: AnyTurn, action: actions.SetHP) -> Card:
    """Open the form for /hp, where one number is not enough."""
    if action.who is None:
        return update_hp(ruleset, turn, actions.UpdateHP())
    character = find(turn.campaign, action.who)
    _require_updatable(ruleset, turn, character)
    return _open_form(ruleset, turn, actions.UpdateHP(), [character])


def set_hp(ruleset: Ruleset, turn: AnyTurn, action: actions.SetHP) -> Card:
    if action.value is None or not turn.sheets.has_hp:
        return _form_for_hp(ruleset, turn, action)
    character = choose.mine(turn, action.who, lambda id: replace(action, who=id))
    _require_updatable(ruleset, turn, character)
    now = _gauges(ruleset, turn, character)
    if folded(action.value) in ("full", "max") and "HP" in now:
        values = {"HP": Gauge(now["HP"].full or 0)}
    else:
        values = gauges.read(action.value, list(now))
    return _save(ruleset, turn, {character.id: _updated(ruleset, turn, character, values)})
