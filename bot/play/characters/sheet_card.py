"""/character sheet and /character orders, with buttons to all that a player can change."""

from msgspec.structs import replace

from bot.engine import actions
from bot.engine.cards import Button, Card, Line, Mention, Menu, Option, Row, Section
from bot.engine.parsing import read_choice
from bot.engine.refusal import Refusal
from bot.engine.ruleset import Game, Ruleset
from bot.engine.state import Character
from bot.engine.turn import Turn
from bot.play.characters import choose


def has_orders(game: Game, character: Character) -> bool:
    """Return whether any of their orders differs from the default."""
    chosen = character.orders
    return any(order.value_in(chosen) != order.default for order in game.ruleset.orders)


def orders_described(game: Game, character: Character) -> list[str]:
    return [f"{o.about}: {o.values[o.value_in(character.orders)]}" for o in game.ruleset.orders]


def orders(turn: Turn, action: actions.Orders) -> Card:
    if not turn.ruleset.orders:
        raise Refusal(f"{turn.ruleset.title} has no standing orders. Play rests from their card.")
    character = choose.mine(turn, action.who, actions.Orders)
    for order in turn.ruleset.orders:
        if order.name == action.order and turn.move.answers:
            value = read_choice("an order", turn.move.answers[0], order.values)
            character = turn.put(replace(character, orders={**character.orders, order.name: value}))
            line = f"{order.about}: {order.values[value]}"
            turn.log(f"{character.name} has new standing orders", [line], character)
    menus = []
    for order in turn.ruleset.orders:
        now = order.value_in(character.orders)
        options = [Option(f"{order.about}: {t}", v, v == now) for v, t in order.values.items()]
        menus.append(Menu(order.about, actions.Orders(character.id, order.name), options))
    lines = [f"What {character.name} does if the GM finishes a rest before you have pressed Done."]
    title = f"{character.name}'s standing orders"
    controls: list[Row] = [*menus, [Button("Sheet", actions.OpenSheet(character.id))]]
    return Card(title, lines, (), controls, "Each choice is saved at once.", private=True)


def _usual_buttons(ruleset: Ruleset, character: Character) -> list[Button]:
    id = character.id
    buttons = [Button("Edit", actions.Edit(id))]
    if actions.Traits in ruleset.commands:
        buttons.append(Button("Traits", actions.Traits(id)))
    if ruleset.orders:
        buttons.append(Button("Orders", actions.Orders(id)))
    away = Button("Bring back" if character.away else "Away", actions.Away(id, not character.away))
    return [*buttons, away, Button("More…", actions.OpenSheet(id, more=True))]


def _of_house_rules(turn: Turn, character: Character) -> list[Button]:
    """Return the buttons that the table's own rules add, but for those on the card of a fall."""
    game = turn.game
    shown = {button.purpose for button in turn.sheets.emergency([character])}
    buttons = [b for b in game.own_actions([character], turn.actor.gm) if b.purpose not in shown]
    if game.has_supplies():
        buttons.append(Button("Supplies…", actions.Supplies(None, character.id)))
    return buttons + game.sheet_buttons(character)


def _look_ups(ruleset: Ruleset, character: Character) -> list[Button]:
    odds = [Button("Odds", actions.Odds(character.id))] if actions.Odds in ruleset.commands else []
    return [*odds, Button("Log", actions.ShowLog(character.id))]


def _other_changes(turn: Turn, character: Character) -> list[Button]:
    id = character.id
    buttons = [Button("Rename…", actions.Rename(id))]
    if actions.Kits in turn.ruleset.commands:
        buttons.insert(0, Button("Kits…", actions.Kits(None, id)))
    in_play = not (character.away or character.sheet.dead)
    if in_play and choose.active(turn.campaign, turn.actor) != character:
        buttons.append(Button("Play as them", actions.Use(id)))
    return [*buttons, Button("Delete…", actions.Delete(id), "danger")]


def sheet(turn: Turn, action: actions.ShowSheet) -> Card:
    character = choose.anyone(turn, action.who, actions.ShowSheet)
    rows = _usual_buttons(turn.ruleset, character), _of_house_rules(turn, character)
    return _card(turn, character, *rows)


def _whose(turn: Turn, action: actions.OpenSheet) -> Character:
    """Return the character named, or else ask among the reader's own, the benched included."""
    theirs = [c for c in turn.campaign.characters.values() if c.owner == turn.actor.user]
    if turn.actor.gm:
        theirs += [c for c in turn.campaign.present if c not in theirs]
    if action.who is None and len(theirs) > 1:
        choose.ask_who("Which character?", theirs, actions.OpenSheet)
    return choose.anyone(turn, action.who, actions.OpenSheet)


def open_sheet(turn: Turn, action: actions.OpenSheet) -> Card:
    """Return a sheet in private, with only the buttons that its reader may use."""
    character = _whose(turn, action)
    if not turn.may_act_for(character):
        rows = [_look_ups(turn.ruleset, character)]
    elif action.more:
        back = Button("Back", actions.OpenSheet(character.id))
        rows = [_other_changes(turn, character), [*_look_ups(turn.ruleset, character), back]]
    else:
        rows = [_usual_buttons(turn.ruleset, character), _of_house_rules(turn, character)]
    return replace(_card(turn, character, *rows), private=True)


def _card(turn: Turn, character: Character, *rows: list[Button]) -> Card:
    campaign, sheets = turn.campaign, turn.sheets
    top = sheets.section(character)
    small_print = sheets.small_print(character.sheet)
    lines: list[Line] = [*top.lines, *(f"{label} {value}" for label, value in small_print.items())]
    lines.append(("Played by ", Mention("user", character.owner)) if character.owner else "NPC")
    sections = []
    if has_orders(turn.game, character):
        sections.append(Section("📜 Standing orders", orders_described(turn.game, character)))
    buttons = sheets.emergency([character])
    if (peek := Button("Peek", actions.Peek())) not in buttons and sheets.secrets(character.sheet):
        buttons.append(peek)
    return Card(
        top.heading, lines, sections, [buttons, *rows], turn.ruleset.clock.time(campaign.clock)
    )
