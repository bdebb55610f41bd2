"""/character traits: the feats, features and items that change a character's rolls."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from bot.engine import actions
from bot.engine.cards import Button, Card, Field, Form, Line, Menu, Option, Strong
from bot.engine.formatting import changes, join_or, quoted
from bot.engine.parsing import folded, read_choice, read_number
from bot.engine.prompts import Ask
from bot.engine.refusal import Refusal
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules.sheet import SAVE_BONUS_RANGE, Traits
from bot.games.dnd5e.state import Character5e, Turn5e
from bot.games.dnd5e.text import sheet_text
from bot.games.dnd5e.text.sheet_text import trait_option_name
from bot.play.characters import choose

NAMES = {trait_option_name(field): title for field, title in sheet_text.TRAIT_TITLES.items()}
_SONGS = ("d6", "d8", "d10", "d12")
VALUES = {"on": "has it", "off": "does not have it", **dict.fromkeys(_SONGS, "for song-of-rest")}
_YES_OR_NO = {"on": "yes", "off": "no"}


def _read_value(field: str, value: str) -> Any:
    """Return what to store in a field of `Traits` for the text typed. "off" gives its default."""
    if folded(value).split(":")[0] in ("off", "no", "none"):
        return getattr(Traits(), field)
    if field == "save_bonus":
        return read_number("The save bonus", value, *SAVE_BONUS_RANGE)
    if field == "song_of_rest":
        die = "d" + folded(value).split(":")[0].removeprefix("1d").removeprefix("d")
        if die not in _SONGS:
            raise Refusal(f"{quoted(value)} is not a die for the song. Choose {join_or(_SONGS)}.")
        return int(die[1:])
    return read_choice("a value", value.split(":")[0], _YES_OR_NO) == "on"


def with_values(traits: Traits, values: Mapping[str, str]) -> Traits:
    """Return the traits with `values` set. Names and values are as typed in the command."""
    fields = {name.replace("-", "_"): value for name, value in values.items()}
    return replace(traits, **{field: _read_value(field, value) for field, value in fields.items()})


def welcome(character: Character5e) -> tuple[list[str], list[Button]]:
    """Return the line about traits for a new character's card, and the Traits button."""
    line = "Song of Rest, Healer, Durable and the like count only once they are added under Traits."
    if has := sheet_text.list_traits(character.sheet.traits):
        line = f"Traits: {', '.join(has)}"
    return [line], [Button("Traits", actions.Traits(character.id), "primary")]


def _menu_card(house: HouseRules, character: Character5e) -> Card:
    current, effects = character.sheet.traits, sheet_text.trait_effects(house.edition)
    lines: list[Line] = []
    options, calls_for_saves = [], any(rule.save for rule in house.rules_and_actions)
    for field, title in sheet_text.TRAIT_TITLES.items():
        if field == "con_save" and not (current.con_save or calls_for_saves):
            continue
        if value := getattr(current, field):
            title = f"✅ {sheet_text.format_trait(field, value)}"
            lines.append((Strong(title), f": {effects[field]}"))
        options.append(Option(title, trait_option_name(field), about=effects[field]))
    lines = lines or ["None yet. Pick any feat, feature or item of theirs. It then acts by itself."]
    menu = Menu("Add or remove a trait", actions.Traits(character.id), options)
    sheet = Button("Sheet", actions.OpenSheet(character.id))
    return Card(f"{character.name}'s traits", lines, controls=[menu, [sheet]], private=True)


def _ask_value(turn: Turn5e, character: Character5e, name: str) -> str:
    """Ask for a trait's value. An on/off trait that the character lacks is simply "on"."""
    current = getattr(character.sheet.traits, name.replace("-", "_"))
    if name == "save-bonus":
        field = Field("Bonus", "+1, or 0 for none")
        form = Form(f"{character.name}'s save bonus", [field], [str(current or "")])
        return turn.ask_form(form, lambda answers: str(_read_value("save_bonus", answers[0])))
    buttons = [Button("Back", actions.Traits(character.id))]
    if current:
        buttons.insert(0, Button("Remove it", actions.Traits(character.id, name, "off"), "danger"))
    if name == "song-of-rest":
        dice = [Button(die, actions.Traits(character.id, name, die), "primary") for die in _SONGS]
        lines = ["A d6 from bard level 2, d8 from 9, d10 from 13, d12 from 17."]
        raise Ask("Song of Rest", lines, dice, buttons)
    if current:
        raise Ask(f"{character.name} has {NAMES[name]}", [], buttons)
    return "on"


def traits(turn: Turn5e, action: actions.Traits) -> Card:
    """Handle /character traits: set one trait, or show the menu of traits."""
    character = choose.own_character(turn, action.who, lambda id: replace(action, who=id))
    action = replace(action, who=character.id)
    turn.resolve_action(action)
    if action.trait is None and turn.move.answers:
        action = replace(action, trait=turn.move.answers[0])
        turn.resolve_action(action, answered=True)
    if action.trait is None:
        if action.value is not None:
            raise Refusal("Name the trait too. /character traits on its own lists them.")
        return _menu_card(turn.house, character)
    name = read_choice("a trait", action.trait, NAMES)
    field, old = name.replace("-", "_"), character.sheet.traits
    new = with_values(old, {name: action.value or _ask_value(turn, character, name)})
    if new == old:
        raise Refusal(f"{character.name}'s sheet says that already, so nothing changed.")
    turn.set_sheet(character, replace(character.sheet, traits=new))
    if getattr(new, field):
        headline = f"{character.name} has {sheet_text.format_trait(field, getattr(new, field))}"
        lines = [sheet_text.trait_effects(turn.house.edition)[field]]
    else:
        headline, lines = f"{character.name} no longer has {NAMES[name]}", []
    sheets = (character.sheet, turn.current(character).sheet)
    lines += changes(*(sheet_text.counter_values(sheet, turn.house) for sheet in sheets))
    turn.log(headline, [], character)
    return Card(headline, lines, menu=_menu_card(turn.house, turn.current(character)))
