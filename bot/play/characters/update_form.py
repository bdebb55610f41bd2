"""The Update HP form and /hp: showing characters' current values, and reading what is typed."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from bot.engine import actions
from bot.engine.cards import Card, Field, Form
from bot.engine.formatting import quoted
from bot.engine.parsing import folded, is_word_prefix
from bot.engine.prompts import confirm
from bot.engine.refusal import Refusal
from bot.engine.settings import fights_elsewhere
from bot.engine.sheets import Gauge
from bot.engine.state import MAX_PRESENT, Character
from bot.engine.turn import Turn
from bot.play import finished_rest
from bot.play.characters import choose, gauges, updating
from bot.play.characters.gauges import Values
from bot.play.names import find, namesake

_MOST_LINES = 2 * MAX_PRESENT
_MOST_TEXT = 3900  # characters of a box's 4,000, so that no line is cut short and some can be added
_TOO_LATE = (
    "That happened after the form was opened, so nothing is saved yet. These would be the numbers "
    f"as they are now, with no rest to follow. {updating.UNDO_REST}"
)
_NO_ROOM = "Not everyone fits here. Name any other in /hp"


def _format_values(turn: Turn, character: Character) -> str:
    """Return the character's values for the form, without any that the actor may not know."""
    found = updating.gauges_of(turn, character)
    if finished_rest.is_reopened(turn) and turn.sheets.has_hp:
        found = {"HP": found["HP"]}
    known = {k: v for k, v in found.items() if not updating.is_hidden(turn, character, v)}
    return gauges.format_gauges(known)


def _changed_values(shown: str, typed: str, others: Iterable[str]) -> dict[str, Gauge]:
    """Return the typed values that are not as shown. `others` are labels that may be added."""
    labels = list(dict.fromkeys([*gauges.labels_in(shown), *others]))
    before = gauges.read_gauges(shown, labels)
    changed = {}
    for label, value in gauges.read_gauges(typed, labels).items():
        was = before.get(label)
        if was is None or value.full not in (None, was.full):
            changed[label] = value
        elif value.now != was.now:
            changed[label] = Gauge(value.now)  # the maximum is the form's, and may be out of date
    return changed


def _split_line(turn: Turn, line: str, names: Mapping[int, str]) -> tuple[int, str]:
    """Split a line into its character's id and typed values, or refuse. A name may hold a colon."""
    typed = folded(line)
    longest_first = sorted(names, key=lambda id: -len(folded(names[id])))
    for after_name in (" ?:", "[ =]"):
        for id in longest_first:
            if found := re.match(re.escape(folded(names[id])) + after_name, typed):
                return id, typed[found.end() :].strip()
    name, _, values = typed.partition(":" if ":" in typed else " ")
    fitting = [id for id, whole in names.items() if is_word_prefix(name.strip(), folded(whole))]
    if len(fitting) == 1 and not name.isdecimal():
        return fitting[0], values.strip()
    if len(names) == 1 and (name.isdecimal() or not namesake(turn.campaign, name)):
        return longest_first[0], typed
    raise Refusal(f"{quoted(line)} does not start with one of the names in the form.")


def _read_form(turn: Turn, action: actions.UpdateHP, text: str) -> dict[int, Values]:
    """Return the changed values by character id, for each edited line, or for all if none is.

    A value left as it was shown changes nothing, even if the sheet has changed since. One refusal
    lists every mistake, such as a line for a character who is dead or not the actor's.
    """
    if len(text.splitlines()) > _MOST_LINES:
        raise Refusal(f"That has over {_MOST_LINES} lines. Keep one for each character.")
    names = {id: name for id, name, _ in action.shown}
    shown = {id: values for id, _, values in action.shown}
    typed: dict[int, list[str]] = defaultdict(list)
    found: dict[int, Values] = {}
    mistakes = []
    for line in filter(str.strip, text.splitlines()):
        try:
            id, values = _split_line(turn, line, names)
            typed[id].append(values)
        except Refusal as mistake:
            mistakes.append(str(mistake))
    touched = [id for id, parts in typed.items() if parts != [folded(shown[id])]]
    updatable = [c.id for c in turn.campaign.living if turn.may_act_for(c)]
    for id in touched or [id for id in typed if id in updatable]:
        try:
            character = find(turn.campaign, id)
            updating.require_updatable(turn, character)
            labels = updating.gauges_of(turn, character)
            found[id] = _changed_values(shown[id], ", ".join(typed[id]), labels)
            updating.preview_values(turn, character, found[id])
        except Refusal as mistake:
            mistakes.append(mistake.message_naming(names[id]))
    if mistakes:
        raise Refusal("\n".join(mistakes))
    return found


def _run_form(turn: Turn, action: actions.UpdateHP, characters: Sequence[Character]) -> Card:
    """Show the Update HP form for these characters, or save its answers."""
    if not action.shown:
        shown = [(c.id, c.name, _format_values(turn, c)) for c in characters]
        while sum(len(f"{name}: {values}\n") for _, name, values in shown) > _MOST_TEXT:
            shown.pop()
        action = actions.UpdateHP(tuple(shown), updating.update_time(turn.campaign))
        turn.resolve_action(action)
    text = "\n".join(f"{name}: {values}" for _, name, values in action.shown)
    early = any(updating.shows_before_rest(turn, c) for c in characters)
    hint = updating.BEFORE_THE_REST if early else "One line for each character"
    fits = len(action.shown) >= len(characters)
    label = "Change the numbers that are out of date" if fits else _NO_ROOM
    if fits and finished_rest.is_reopened(turn):
        label = "Change these numbers from before the rest"
    form = Form("Update HP", [Field(label, hint, paragraph=True)], [text])

    def read(answers: Sequence[str]) -> Card | dict[int, Values]:
        if action.as_of not in (None, updating.update_time(turn.campaign)):
            confirm(turn.move, "The rest is over, or time has passed", [_TOO_LATE], "Save anyway")
        added = answers[0]  # a paste may land before, after or in place of the form's own lines
        for line in sorted(text.splitlines(), key=len, reverse=True):
            added = added.replace(line, "\n")
        return turn.game.read_pasted(turn, added) or _read_form(turn, action, answers[0])

    result = turn.ask_form(form, read)
    if isinstance(result, Card):
        return result
    # A change to supplies alone implies no fight. Someone with an unchanged line may have fallen.
    fought = not any(result.values()) or any("HP" in values for values in result.values())
    shown_ids = [id for id, _, _ in action.shown]
    fighters = [c.id for c in characters if fought and c.id in shown_ids]
    confirms = fights_elsewhere(turn.campaign.settings)
    return updating.save_values(turn, result, confirms, fighters=fighters)


def update_hp(turn: Turn, action: actions.UpdateHP) -> Card:
    """Show or save the Update HP form for the actor's living characters.

    From a finished rest's summary it corrects HP from before that rest, or refuses if too late.
    """
    characters, finished = choose.own_living(turn), turn.campaign.finished
    from_summary = finished and action.as_of == finished.began
    last_rest = finished_rest.correctable_rest(turn.game) if from_summary else None
    if rested := [c for c in characters if last_rest and c.id in last_rest.members]:
        turn.change_campaign(rest=last_rest)
        card = _run_form(turn, action, rested)
        finished_rest.close_and_keep(turn)
        return card
    if action.as_of is not None and not action.shown:
        raise Refusal(
            "Things have changed since that rest, so it cannot be corrected here. "
            f"/hp says how you stand now. {updating.UNDO_REST}"
        )
    return _run_form(turn, action, characters)


def set_hp(turn: Turn, action: actions.SetHP) -> Card:
    """Handle /hp: save the typed values, or open the form if none, or if they need a label."""
    # Where there are no HP, a bare number could be any score.
    if action.value is None or not (turn.sheets.has_hp or re.search("[a-z]", folded(action.value))):
        if action.who is None:
            return update_hp(turn, actions.UpdateHP())
        character = find(turn.campaign, action.who, turn.actor)
        updating.require_updatable(turn, character)
        return _run_form(turn, actions.UpdateHP(), [character])
    character = choose.own_character(turn, action.who, lambda id: replace(action, who=id))
    updating.require_updatable(turn, character)
    now = updating.gauges_of(turn, character)
    if folded(action.value) in ("full", "max") and "HP" in now:
        values = {"HP": Gauge(now["HP"].full or 0)}
    else:
        values = gauges.read_gauges(action.value, list(now))
    confirms = fights_elsewhere(turn.campaign.settings)
    return updating.save_values(turn, {character.id: values}, confirms, of_hp="HP" in values)
