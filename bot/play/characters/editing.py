"""/character create, /character edit, renaming and /adjust."""

import re
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from bot.engine import actions
from bot.engine.cards import Button, Card, Field, Form, Line, Mention, Strong
from bot.engine.formatting import changes, join_some
from bot.engine.parsing import folded, normalise_text, read_choice, read_name, require_short
from bot.engine.prompts import confirm
from bot.engine.refusal import Refusal
from bot.engine.state import Actor, Campaign, Character
from bot.engine.turn import Turn
from bot.play.characters import choose, roster
from bot.play.names import Names

ADJUSTABLE = {"name": "the character's name", "player": "@mention a player, or npc"}


def _read_unused_name(campaign: Campaign, typed: str, own_id: int | None = None) -> str:
    """Return a typed name, or refuse one that could mean any character but `own_id`."""
    name, names = read_name(typed), Names(campaign)
    if (other := names.namesake(name)) and other.id != own_id:
        raise Refusal(f"There is already a character called {other.name}. Choose another name.")
    if names.is_list(name, own_id):
        raise Refusal(f"{name} would read as a list of other characters. Choose another name.")
    return name


def _confirm_suspect_values(turn: Turn, name: str, sheet: Any, old: Any = None) -> None:
    if doubts := turn.sheets.suspect_values(sheet, old):
        fix = Button("Fix it", replace(turn.move, answers=None, draft=turn.move.answers), "primary")
        confirm(turn.move, f"Is that right for {name}?", doubts, "Go ahead", fix)


def create(turn: Turn, action: actions.Create) -> Card:
    """Ask for a new character's sheet in a form. Only a GM may make an NPC, or another's."""
    if action.npc or action.player not in (None, turn.actor.user):
        turn.require_gm("make an NPC or another player's character")
    if action.npc and action.player:
        raise Refusal("An NPC has no player. Give npc or player, not both.")
    name = _read_unused_name(turn.campaign, action.name)
    roster.require_room(turn.campaign)
    sheet = turn.ask_form(Form(name, turn.sheets.form), turn.sheets.read_form)
    _confirm_suspect_values(turn, name, sheet)
    return add_to_party(turn, name, sheet, None if action.npc else action.player or turn.actor.user)


def add_to_party(turn: Turn, name: str, sheet: Any, owner: int | None) -> Card:
    """Add and log a character, benched if too many are in play. With no `owner` it is an NPC."""
    full = not roster.free_seats(turn.campaign)
    character = turn.put_character(Character(turn.serial, name, sheet, owner, away=full))
    typed = zip(turn.sheets.form, turn.sheets.form_values(sheet), strict=True)
    lines = [" · ".join(f"{field.label} {value}" for field, value in typed)]
    headline = f"{name} joins the party" if owner else f"{name} joins the party as an NPC"
    turn.log(headline, lines, character)
    turn.shown.add(character.id)
    lines += roster.no_room_lines([name] if full else [])
    section = turn.sheets.section(turn.current(character))
    hints, buttons = turn.sheets.welcome(character)
    buttons.append(Button("Sheet", actions.OpenSheet(character.id)))
    lines += [*hints, *_active_character_lines(turn, owner)]
    return Card(headline, lines, [section], [buttons], tone="good")


def _active_character_lines(turn: Turn, owner: int | None) -> list[str]:
    """Return a line for a player with several characters, to say which their commands mean."""
    owned = [c for c in turn.campaign.characters.values() if c.owner == owner]
    if owner is None or len(owned) < 2:
        return []
    player = turn.actor if owner == turn.actor.user else Actor(owner)
    active = choose.active(turn.campaign, player) or owned[0]
    return [
        f"{active.name} is the active character, whom a command means when it names nobody. "
        "/character use changes that."
    ]


def edit(turn: Turn, action: actions.Edit) -> Card:
    """Ask in a form for changes to the sheet of a character of the actor's, and save them."""
    character = choose.own_character(turn, action.who, actions.Edit)
    sheets, old = turn.sheets, character.sheet
    now = tuple(sheets.form_values(old))
    shown = action.shown if len(action.shown) == len(now) else now
    turn.resolve_action(actions.Edit(character.id, shown))

    def read(answers: Sequence[str]) -> Any:
        # A line left as it was must not bring back a kit use spent while the form was open.
        fresh = [n if a == s else a for a, s, n in zip(answers, shown, now, strict=True)]
        return turn.sheets.revise(old, sheets.read_form(fresh), turn.actor.gm)

    sheet = turn.ask_form(Form(character.name, sheets.form, shown), read)
    _confirm_suspect_values(turn, character.name, sheet, old)
    return replace_sheet(turn, character, sheet, f"{character.name}'s sheet is edited")


def rename(turn: Turn, action: actions.Rename) -> Card:
    """Rename a character of the actor's, asking in a form if the action has no name."""
    character = choose.own_character(turn, action.who, lambda id: replace(action, who=id))
    turn.resolve_action(replace(action, who=character.id))

    def read(answers: Sequence[str]) -> str:
        return _read_unused_name(turn.campaign, answers[0], character.id)

    form = Form(f"Rename {character.name}", [Field("Name")], [character.name])
    name = turn.ask_form(form, read) if action.name is None else read([action.name])
    return _set_name(turn, character, name)


def _no_change_refusal(character: Character) -> Refusal:
    return Refusal(f"{character.name}'s sheet says that already, so nothing changed.")


def replace_sheet(turn: Turn, character: Character, sheet: Any, headline: str) -> Card:
    """Replace and log a sheet, and return a card of the changes. Refuse if there are none."""
    if sheet == character.sheet:
        raise _no_change_refusal(character)
    sheets, old = turn.sheets, character.sheet
    turn.set_sheet(character, sheet)
    small_print = changes(sheets.details(old), sheets.details(sheet))
    turn.log(headline, small_print, character)
    turn.shown.add(character.id)
    return Card(headline, changes(sheets.all_values(old), sheets.all_values(sheet)))


def adjust(turn: Turn, action: actions.Adjust) -> Card:
    """Play a GM's /adjust: set one field for each character. Refuse if nothing changes."""
    turn.require_gm("adjust a sheet")
    characters = choose.own_characters(turn, action.who, lambda id: replace(action, who=id))
    field = read_choice("a field", action.field, {**turn.sheets.adjustable(), **ADJUSTABLE})
    if field in ADJUSTABLE and len(characters) > 1:
        raise Refusal(f"Change the {field} of one character at a time.")
    if field == "name":
        name = _read_unused_name(turn.campaign, action.value, characters[0].id)
        return _set_name(turn, characters[0], name)
    if field == "player":
        return _set_player(turn, characters[0], _read_player(action.value))
    if len(characters) == 1:
        (only,) = characters
        sheet = turn.sheets.adjust(only, field, action.value, turn.dice(only))
        return _save_adjustment(turn, only, sheet)
    lines: list[Line] = []
    for character in characters:
        try:
            sheet = turn.sheets.adjust(character, field, action.value, turn.dice(character))
        except Refusal as why:
            raise Refusal(why.message_naming(character.name)) from None
        changed = "no change"
        if sheet != character.sheet:
            changed = " · ".join(map(str, _save_adjustment(turn, character, sheet).lines))
        lines.append((Strong(character.name), f": {changed}"))
    if not turn.events:
        raise Refusal("They all have that already, so nothing changed.")
    turn.title_if_several(f"The GM adjusts {field.replace('_', ' ')}")
    return Card(f"The GM adjusts {join_some([c.name for c in characters])}", lines)


def _save_adjustment(turn: Turn, character: Character, sheet: Any) -> Card:
    """Save and log a sheet as the GM's adjustment. Refuse if it is unchanged."""
    headline = f"The GM adjusts {character.name}"
    logged = headline + _describe_adjustment(turn, character.sheet, sheet)
    return replace(replace_sheet(turn, character, sheet, logged), title=headline)


def _describe_adjustment(turn: Turn, old: Any, new: Any) -> str:
    """Return the end of a headline: a death, fall or waking, or else the changed values' labels."""
    sheets = turn.sheets
    was, now = sheets.condition(old), sheets.condition(new)
    if was != now and (was.down or now.down):
        return f": {was} → {now}"
    before, after = (sheets.values(sheet) | sheets.details(sheet) for sheet in (old, new))
    changed = [k for k in before | after if before.get(k) != after.get(k)]
    # Any other value may have changed only as a result of one of these.
    basic = {k for sheet in (old, new) for k in sheets.values(sheet) | sheets.fixed_details(sheet)}
    labels = [k.rstrip(":") for k in [k for k in changed if k in basic] or changed]
    return f": {join_some(labels)}" if labels else ""


def _set_name(turn: Turn, character: Character, name: str) -> Card:
    """Rename a character, and log it. Refuse if the name is the same."""
    if name == character.name:
        raise _no_change_refusal(character)
    headline = f"{character.name} is renamed {name}"
    turn.log(headline, [], turn.put_character(replace(character, name=name)))
    return Card(headline)


def _set_player(turn: Turn, character: Character, owner: int | None) -> Card:
    """Give a character to `owner`, or None for an NPC, and log it. Refuse if that is no change."""
    if owner == character.owner:
        raise _no_change_refusal(character)
    headline = f"{character.name} {'has a new player' if owner else 'is now an NPC'}"
    turn.log(headline, [], turn.put_character(replace(character, owner=owner)))
    lines: list[Line] = [("Now played by ", Mention("user", owner))] if owner else []
    return Card(headline, [*lines, *_active_character_lines(turn, owner)])


def _read_player(text: str) -> int | None:
    """Return the user id in an @mention, or None for "npc". Refuse anything else."""
    if folded(require_short(text)) == "npc":
        return None
    mention = re.fullmatch(r"<@!?([0-9]{1,19})>", normalise_text(text))
    if not mention or not 0 < int(mention[1]) < 2**63:
        raise Refusal("Give the player as an @mention, or type npc.")
    return int(mention[1])
