"""Making, changing and removing characters."""

import re
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from bot.engine import actions
from bot.engine.prompts import confirm
from bot.engine.refusal import Refusal
from bot.engine.state import MAX_CHARACTERS, MAX_PRESENT, AnyCampaign, Character
from bot.engine.text.cards import Card, Form, Menu, Option
from bot.engine.text.formatting import changes
from bot.engine.text.parsing import folded, plain, read_choice, read_name
from bot.engine.turn import AnyTurn

ADJUSTABLE = {"name": "the character's name", "player": "@mention a player, or npc"}


def namesake(campaign: AnyCampaign, name: str) -> Character[Any] | None:
    return next((c for c in campaign.characters.values() if folded(c.name) == folded(name)), None)


def _free_name(campaign: AnyCampaign, typed: str, renaming: int | None = None) -> str:
    name = read_name(typed)
    if (other := namesake(campaign, name)) and other.id != renaming:
        raise Refusal(f"There is already a character called {other.name}. Choose another name.")
    return name


def _require_seat(campaign: AnyCampaign) -> None:
    if len(campaign.present) >= MAX_PRESENT:
        raise Refusal(
            f"{MAX_PRESENT} characters are in play, which is the limit. "
            "Bench one with /character away first."
        )


def require_room(campaign: AnyCampaign) -> None:
    if len(campaign.characters) >= MAX_CHARACTERS:
        raise Refusal(
            f"A campaign holds {MAX_CHARACTERS} characters. Make room with /character delete."
        )
    _require_seat(campaign)


def create(turn: AnyTurn, action: actions.Create) -> Card:
    if action.npc or action.player not in (None, turn.actor.user):
        turn.require_gm("make an NPC or another player's character")
    if action.npc and action.player:
        raise Refusal("An NPC has no player. Give npc or player, not both.")
    name = _free_name(turn.campaign, action.name)
    require_room(turn.campaign)
    sheet = turn.fill(Form(name, turn.ruleset.form), turn.ruleset.read_form)
    return enlist(turn, name, sheet, None if action.npc else action.player or turn.actor.user)


def enlist(turn: AnyTurn, name: str, sheet: Any, owner: int | None) -> Card:
    character = turn.put(Character(turn.serial, name, sheet, owner))
    typed = zip(turn.ruleset.form, turn.ruleset.form_values(sheet), strict=True)
    lines = [" · ".join(f"{field.label} {value}" for field, value in typed)]
    turn.tell(f"{name} joins the party" + ("" if owner else " as an NPC"), lines, character)
    return turn.report(character, tone="good")


def edit(turn: AnyTurn, action: actions.Edit) -> Card:
    character = turn.mine(action.who, actions.Edit)
    ruleset, old = turn.ruleset, character.sheet
    now = tuple(ruleset.form_values(old))
    shown = action.shown if len(action.shown) == len(now) else now
    turn.move = replace(turn.move, action=actions.Edit(character.id, shown))

    def read(answers: Sequence[str]) -> Any:
        # A line left as it was must not bring back a kit use spent while the form was open.
        fresh = [n if a == s else a for a, s, n in zip(answers, shown, now, strict=True)]
        return ruleset.revise(turn, old, ruleset.read_form(fresh))

    sheet = turn.fill(Form(character.name, ruleset.form, shown), read)
    return rewrite(turn, character, sheet, f"{character.name}'s sheet is edited")


def rewrite(turn: AnyTurn, character: Character[Any], sheet: Any, headline: str) -> Card:
    if sheet == character.sheet:
        raise Refusal(f"{character.name}'s sheet says that already, so nothing changed.")
    turn.set_sheet(character, sheet)
    lines = changes(*(turn.ruleset.whole_sheet(turn.campaign, s) for s in (character.sheet, sheet)))
    turn.tell(headline, lines, character)
    return turn.report(character)


def adjust(turn: AnyTurn, action: actions.Adjust) -> Card:
    turn.require_gm("adjust a sheet")
    character = turn.mine(action.who, lambda id: replace(action, who=id))
    field = read_choice("a field", action.field, {**turn.ruleset.adjustable, **ADJUSTABLE})
    headline = f"The GM adjusts {character.name}"
    if field == "name":
        name = _free_name(turn.campaign, action.value, character.id)
        turn.tell(headline, [f"Name {character.name} → {name}"], character)
        turn.put(replace(character, name=name))
    elif field == "player":
        owner = turn.put(replace(character, owner=_read_player(action.value))).owner
        turn.tell(headline, ["Handed to a new player" if owner else "Now an NPC"], character)
    else:
        sheet = turn.ruleset.adjust(turn, character, field, action.value)
        return rewrite(turn, character, sheet, headline)
    return turn.report(character)


def _read_player(text: str) -> int | None:
    if folded(text) == "npc":
        return None
    mention = re.fullmatch(r"<@!?([0-9]{1,19})>", plain(text))
    if not mention or not 0 < int(mention[1]) < 2**63:
        raise Refusal("Give the player as an @mention, or type npc.")
    return int(mention[1])


def use(turn: AnyTurn, action: actions.Use) -> Card:
    owned = [c for c in turn.campaign.present if turn.may_act_for(c)]
    if action.who is None and len(owned) > 1:
        turn.ask_who("Who will you play?", owned, actions.Use)
    character = turn.mine(action.who, actions.Use)
    turn.change(active={**turn.campaign.active, turn.actor.user: character.id})
    lines = ["Your commands use them when you name nobody."]
    turn.tell(f"{character.name} is now the active character", lines, character)
    return replace(turn.report(character), private=True)


def away(turn: AnyTurn, action: actions.Away) -> Card:
    character = turn.mine(action.who, actions.Away)
    if character.away:
        _require_seat(turn.campaign)
        turn.tell(f"{character.name} is back", [], character)
    else:
        lines = ["Rests pass them by until /character away brings them back."]
        turn.tell(f"{character.name} is away", lines, character)
    turn.put(replace(character, away=not character.away))
    return turn.report(character)


def delete(turn: AnyTurn, action: actions.Delete) -> Card:
    character = turn.mine(action.who, actions.Delete)
    lines = ["To keep them for later, use /character away instead."]
    move = replace(turn.move, action=actions.Delete(character.id))
    confirm(move, f"Delete {character.name}?", lines)
    turn.tell(f"{character.name} is deleted", ["A GM's /undo brings them back."], character)
    turn.campaign = turn.campaign.without({character.id})
    return turn.report(tone="bad")


def orders(turn: AnyTurn, action: actions.Orders) -> Card:
    if not turn.ruleset.orders:
        raise Refusal(f"{turn.ruleset.title} has no standing orders. Play rests from their card.")
    character = turn.mine(action.who, actions.Orders)
    for order in turn.ruleset.orders:
        if order.name == action.order and turn.move.answers:
            value = read_choice("an order", turn.move.answers[0], order.values)
            character = turn.put(replace(character, orders={**character.orders, order.name: value}))
            line = f"{order.about}: {order.values[value]}"
            turn.tell(f"{character.name} has new standing orders", [line], character)
    lines = [f"What {character.name} does at Finish if you have not pressed Done."]
    menus = []
    for order in turn.ruleset.orders:
        now = order.value_in(character.orders)
        lines.append(f"{order.about}: {order.values[now]}")
        options = [Option(f"{order.about}: {t}", v, v == now) for v, t in order.values.items()]
        menus.append(Menu(order.about, actions.Orders(character.id, order.name), options))
    title = f"{character.name}'s standing orders"
    return Card(title, lines, controls=menus, footer="Each choice is saved at once.", private=True)
