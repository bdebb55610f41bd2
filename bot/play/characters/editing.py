"""/character create, /character edit and /adjust."""

import re
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from bot.engine import actions
from bot.engine.refusal import Refusal
from bot.engine.state import AnyCampaign, AnyCharacter, Character
from bot.engine.text.cards import Card, Form, Line, Mention
from bot.engine.text.formatting import changes
from bot.engine.text.parsing import folded, plain, read_choice, read_name
from bot.engine.turn import AnyTurn
from bot.play.characters import choose, roster
from bot.play.names import namesake

ADJUSTABLE = {"name": "the character's name", "player": "@mention a player, or npc"}


def _free_name(campaign: AnyCampaign, typed: str, renaming: int | None = None) -> str:
    name = read_name(typed)
    if (other := namesake(campaign, name)) and other.id != renaming:
        raise Refusal(f"There is already a character called {other.name}. Choose another name.")
    return name


def create(turn: AnyTurn, action: actions.Create) -> Card:
    if action.npc or action.player not in (None, turn.actor.user):
        turn.require_gm("make an NPC or another player's character")
    if action.npc and action.player:
        raise Refusal("An NPC has no player. Give npc or player, not both.")
    name = _free_name(turn.campaign, action.name)
    roster.require_room(turn.campaign)
    sheet = turn.fill(Form(name, turn.sheets.form), turn.sheets.read_form)
    return enlist(turn, name, sheet, None if action.npc else action.player or turn.actor.user)


def enlist(turn: AnyTurn, name: str, sheet: Any, owner: int | None) -> Card:
    character = turn.put(Character(turn.serial, name, sheet, owner))
    typed = zip(turn.sheets.form, turn.sheets.form_values(sheet), strict=True)
    lines = [" · ".join(f"{field.label} {value}" for field, value in typed)]
    headline = f"{name} joins the party" if owner else f"{name} joins the party as an NPC"
    turn.log(headline, lines, character)
    turn.shown.add(character.id)
    return Card(headline, lines, [turn.sheets.section(turn.campaign, character)], tone="good")


def edit(turn: AnyTurn, action: actions.Edit) -> Card:
    character = choose.mine(turn, action.who, actions.Edit)
    sheets, old = turn.sheets, character.sheet
    now = tuple(sheets.form_values(old))
    shown = action.shown if len(action.shown) == len(now) else now
    turn.move = replace(turn.move, action=actions.Edit(character.id, shown))

    def read(answers: Sequence[str]) -> Any:
        # A line left as it was must not bring back a kit use spent while the form was open.
        fresh = [n if a == s else a for a, s, n in zip(answers, shown, now, strict=True)]
        return sheets.revise(turn.campaign, old, sheets.read_form(fresh), turn.actor.gm)

    sheet = turn.fill(Form(character.name, sheets.form, shown), read)
    return rewrite(turn, character, sheet, f"{character.name}'s sheet is edited")


def _no_change(character: AnyCharacter) -> Refusal:
    return Refusal(f"{character.name}'s sheet says that already, so nothing changed.")


def rewrite(turn: AnyTurn, character: AnyCharacter, sheet: Any, headline: str) -> Card:
    """Replace a sheet, and show every value that changed."""
    if sheet == character.sheet:
        raise _no_change(character)
    campaign, sheets, old = turn.campaign, turn.sheets, character.sheet
    turn.set_sheet(character, sheet)
    small_print = changes(sheets.small_print(campaign, old), sheets.small_print(campaign, sheet))
    turn.log(headline, small_print, character)
    turn.shown.add(character.id)
    return Card(headline, changes(sheets.whole(campaign, old), sheets.whole(campaign, sheet)))


def adjust(turn: AnyTurn, action: actions.Adjust) -> Card:
    turn.require_gm("adjust a sheet")
    character = choose.mine(turn, action.who, lambda id: replace(action, who=id))
    field = read_choice("a field", action.field, {**turn.sheets.adjustable, **ADJUSTABLE})
    headline = f"The GM adjusts {character.name}"
    if field == "name":
        name = _free_name(turn.campaign, action.value, character.id)
        changed, text = replace(character, name=name), f"Name {character.name} → {name}"
        line: Line = text
    elif field == "player":
        owner = _read_player(action.value)
        changed = replace(character, owner=owner)
        text = "Handed to a new player" if owner else "Now an NPC"
        line = ("Now played by ", Mention("user", owner)) if owner else text
    else:
        dice = turn.dice(character)
        sheet = turn.sheets.adjust(turn.campaign, character, field, action.value, dice)
        return rewrite(turn, character, sheet, headline)
    if changed == character:
        raise _no_change(character)
    turn.put(changed)
    turn.log(headline, [text], character)
    return Card(headline, [line])


def _read_player(text: str) -> int | None:
    if folded(text) == "npc":
        return None
    mention = re.fullmatch(r"<@!?([0-9]{1,19})>", plain(text))
    if not mention or not 0 < int(mention[1]) < 2**63:
        raise Refusal("Give the player as an @mention, or type npc.")
    return int(mention[1])
