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
    """Return whether any of the character's standing orders differs from its default."""
    chosen = character.orders
    return any(order.value_in(chosen) != order.default for order in game.ruleset.orders)


def edit_orders(turn: Turn, action: actions.Orders) -> Card:
    """Show the standing orders of a character of the actor's, saving any just picked in a menu."""
    if not turn.ruleset.orders:
        raise Refusal(f"{turn.ruleset.title} has no standing orders. Play rests from their card.")
    character = choose.own_character(turn, action.who, actions.Orders)
    for order in turn.ruleset.orders:
        if order.name == action.order and turn.move.answers:
            value = read_choice("an order", turn.move.answers[0], order.values)
            chosen = {**character.orders, order.name: value}
            character = turn.put_character(replace(character, orders=chosen))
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


def _main_buttons(ruleset: Ruleset, character: Character) -> list[Button]:
    """Return the sheet's usual row: Edit, Traits, Orders, Away and More…."""
    id = character.id
    buttons = [Button("Edit", actions.Edit(id))]
    if actions.Traits in ruleset.commands:
        buttons.append(Button("Traits", actions.Traits(id)))
    if ruleset.orders:
        buttons.append(Button("Orders", actions.Orders(id)))
    away = Button("Bring back" if character.away else "Away", actions.Away(id, not character.away))
    return [*buttons, away, Button("More…", actions.OpenSheet(id, more=True))]


def _house_rule_buttons(turn: Turn, character: Character) -> list[Button]:
    """Return the buttons that house rules add, less any that are among the emergency buttons."""
    game = turn.game
    shown = {button.purpose for button in turn.sheets.emergency_buttons([character])}
    custom = game.custom_action_buttons([character], turn.actor.gm)
    buttons = [button for button in custom if button.purpose not in shown]
    if game.has_supplies():
        buttons.append(Button("Supplies…", actions.Supplies(None, character.id)))
    return buttons + game.sheet_buttons(character)


def _more_buttons(turn: Turn, character: Character) -> list[Button]:
    """Return the buttons behind More…: Kits, Rename, Play as them and Delete."""
    id = character.id
    buttons = [Button("Rename…", actions.Rename(id))]
    if actions.Kits in turn.ruleset.commands:
        buttons.insert(0, Button("Kits…", actions.Kits(None, id)))
    in_play = not (character.away or character.sheet.dead)
    if in_play and choose.active(turn.campaign, turn.actor) != character:
        buttons.append(Button("Play as them", actions.Use(id)))
    return [*buttons, Button("Delete…", actions.Delete(id), "danger")]


def show_sheet(turn: Turn, action: actions.ShowSheet) -> Card:
    """Return anyone's sheet in public, with the same buttons whoever asks."""
    character = choose.any_character(turn, action.who, actions.ShowSheet)
    rows = _main_buttons(turn.ruleset, character), _house_rule_buttons(turn, character)
    return _build_sheet_card(turn, character, *rows)


def open_sheet(turn: Turn, action: actions.OpenSheet) -> Card:
    """Return a sheet in private, with only the buttons that its reader may use."""
    theirs = [c for c in turn.campaign.characters.values() if c.owner == turn.actor.user]
    if turn.actor.gm:
        theirs += [c for c in turn.campaign.present if c not in theirs]
    if action.who is None and len(theirs) > 1:
        choose.ask_who("Which character?", theirs, actions.OpenSheet)
    character = choose.any_character(turn, action.who, actions.OpenSheet)
    look_ups = [Button("Log", actions.ShowLog(character.id))]
    if actions.Odds in turn.ruleset.commands:
        look_ups.insert(0, Button("Odds", actions.Odds(character.id)))
    if not turn.may_act_for(character):
        rows = [look_ups]
    elif action.more:
        back = Button("Back", actions.OpenSheet(character.id))
        rows = [_more_buttons(turn, character), [*look_ups, back]]
    else:
        rows = [_main_buttons(turn.ruleset, character), _house_rule_buttons(turn, character)]
    return replace(_build_sheet_card(turn, character, *rows), private=True)


def _build_sheet_card(turn: Turn, character: Character, *rows: list[Button]) -> Card:
    ruleset, sheets = turn.ruleset, turn.sheets
    top = sheets.section(character)
    small_print = sheets.details(character.sheet)
    lines: list[Line] = [*top.lines, *(f"{label} {value}" for label, value in small_print.items())]
    lines.append(("Played by ", Mention("user", character.owner)) if character.owner else "NPC")
    sections = []
    if has_orders(turn.game, character):
        chosen = [f"{o.about}: {o.values[o.value_in(character.orders)]}" for o in ruleset.orders]
        sections.append(Section("📜 Standing orders", chosen))
    buttons = sheets.emergency_buttons([character])
    if (peek := Button("Peek", actions.Peek())) not in buttons and sheets.secrets(character.sheet):
        buttons.append(peek)
    footer = ruleset.clock.time(turn.campaign.clock)
    return Card(top.heading, lines, sections, [buttons, *rows], footer)
