"""/party, the live party board with its forms, and the differences between two game states."""

from collections.abc import Sequence
from typing import Any

from bot.engine import actions
from bot.engine.cards import Button, Card, Field, Form, Line, Option, Section
from bot.engine.formatting import changes, heading, join_some
from bot.engine.outcome import PlacedCard, Placement
from bot.engine.refusal import Refusal
from bot.engine.ruleset import Game
from bot.engine.sheets import Sheets
from bot.engine.state import Character
from bot.engine.turn import Turn
from bot.play import amounts, place
from bot.play.autocomplete import label_choices
from bot.play.characters import choose
from bot.play.rests import requests, rest_card


def _status_lines(game: Game) -> list[Line]:
    """Return lines on the party's place and supplies, and on its open rest or its being empty."""
    lines: list[Line] = [*place.place_lines(game)]
    if game.campaign.rest:
        waiting = rest_card.waiting_for(game)
        lines.append(f"🌙 {game.rest.name()} open. {waiting} /rest shows its card.")
    elif not game.campaign.characters:
        lines.append("Nobody yet. Join with /character create.")
    return lines


def show_party(turn: Turn, action: actions.ShowParty) -> Card | PlacedCard:
    """Show the party or, for a GM only, post the `live` board or move the party to `where`."""
    if action.where is not None and not action.live:
        return place.go_to(turn, actions.GoTo(action.where))
    campaign, sheets = turn.campaign, turn.sheets
    if action.live:
        turn.require_gm("post the party board")
        if action.where is not None and place.read_place(action.where) != campaign.place:
            raise Refusal("Use where and live one at a time. The board has a button for the place.")
        return PlacedCard(Placement.NEW_BOARD, board_card(turn.game))
    sections = [sheets.section(c) for c in campaign.present]
    if away := [c for c in campaign.characters.values() if c.away]:
        sections.append(Section("Away", [f"{c.name} · {turn.condition(c)}" for c in away]))
    lines = [turn.ruleset.clock.time(campaign.clock), *_status_lines(turn.game)]
    controls = [sheets.emergency_buttons(campaign.present)]
    return Card("The party", lines, sections, controls, turn.ruleset.title)


def board_card(game: Game) -> Card:
    campaign, sheets = game.campaign, game.sheets
    lines = [
        sheets.line(c, c.sheet, sheets.tallies(c.sheet), resting=not c.sheet.dead)
        for c in campaign.present
    ]
    if away := [c.name for c in campaign.characters.values() if c.away]:
        lines.append(f"Away: {join_some(away)}")
    buttons = [
        Button("Damage", actions.BoardDamage(), "danger"),
        Button("Heal", actions.BoardHeal(), "good"),
        Button("Update HP", actions.UpdateHP()),
        Button("Rest", actions.BoardRest(), "primary"),
    ]
    travel_buttons = [place.travel_button(campaign.haven)] if game.place_matters() else []
    if game.has_supplies():
        travel_buttons.append(Button("Supplies…", actions.Supplies()))
    controls = [buttons, travel_buttons, sheets.emergency_buttons(campaign.present)]
    footer = f"{game.ruleset.clock.time(campaign.clock)} · Stays up to date, so you can pin it."
    return Card("📋 The party", [*lines, *_status_lines(game)], (), controls, footer)


def _describe_sheet_change(old: Sheets, was: Any, new: Sheets, now: Any) -> str:
    """Return how sheet `was`, read by `old`, differs from `now`, read by `new`, or else ""."""
    changed = changes(old.values(was), new.values(now))
    changed += changes(old.fixed_details(was), new.fixed_details(now))
    before, after = old.condition(was), new.condition(now)
    if before != after and (before.down or after.down):
        changed.insert(0, f"State {before} → {after}")
    if not changed and old.campaign.clock == new.campaign.clock:
        changed = changes(old.all_values(was), new.all_values(now))
    return " · ".join(changed)


def describe_differences(old: Game, new: Game) -> list[Section]:
    """Return a section for each character who differs between two states of a campaign."""
    sections = []
    for id, character in (old.campaign.characters | new.campaign.characters).items():
        was = old.campaign.characters.get(id)
        title = heading(character.name, new.sheets.condition(character.sheet))
        if id not in new.campaign.characters:
            sections.append(Section(character.name, ["No longer in the campaign"]))
        elif was is None:
            sections.append(Section(title, ["Back in the campaign"]))
        elif was != character:
            lines = [_describe_sheet_change(old.sheets, was.sheet, new.sheets, character.sheet)]
            if was.away != character.away:
                lines.append("Now away" if character.away else "Back in play")
            if any(lines):
                sections.append(Section(title, list(filter(None, lines))))
    return sections


def _character_options(characters: Sequence[Character]) -> tuple[Option, ...]:
    return tuple(Option(c.name, str(c.id), chosen=len(characters) == 1) for c in characters)


def _read_ids(answer: str) -> tuple[int, ...] | None:
    """Return the character ids picked in a form's menu, or None if none was picked."""
    return tuple(int(id) for id in answer.split(",") if id.isdecimal()) or None


def _play_form_action(turn: Turn, action: actions.Action) -> Card | PlacedCard:
    """Play the action that a filled-in form stands for. Refuse if the ruleset lacks it."""
    if type(action) not in turn.ruleset.commands:
        raise Refusal(f"{turn.ruleset.title} has no use for that. /help shows what applies here.")
    turn.resolve_action(action, answered=True)
    return turn.ruleset.commands[type(action)](turn, action)


def damage_form(turn: Turn, action: actions.BoardDamage) -> Card | PlacedCard:
    """Show the board's Damage form, for the actor's own characters, and then deal the damage."""
    theirs = choose.own_living(turn)
    halves = tuple(Option(c.name, str(c.id)) for c in theirs)
    fields = [
        Field("Who is hurt", options=_character_options(theirs), many=True),
        Field("Amount", "7, or 8d6 fireball"),
        Field("Who takes half", required=False, options=halves, many=True),
    ]
    if kinds := label_choices(turn.ruleset.choices.get("damage", {})):
        options = tuple(Option(label, kind) for kind, label in kinds.items())
        fields.append(Field("Kind", required=False, options=options))

    def read(answers: Sequence[str]) -> actions.Damage:
        who, amount, half = answers[:3]
        amounts.require_amount(amount)
        kind = answers[3] if kinds else ""
        return actions.Damage(_read_ids(who) or (), amount, kind or None, _read_ids(half))

    return _play_form_action(turn, turn.ask_form(Form("Damage", fields), read))


def heal_form(turn: Turn, action: actions.BoardHeal) -> Card | PlacedCard:
    """Show the board's Heal form, and then heal. Refuse a player who has nobody able to act."""
    theirs = choose.own_living(turn)
    if not turn.actor.gm and not any(turn.sheets.can(c.sheet, "act") for c in theirs):
        choose.require_fit(turn, theirs[0], deed="act")  # or they fill in a form for nothing
    potions = amounts.has_potions(turn.ruleset)
    fields = [
        Field("Who is healed", options=_character_options(turn.campaign.living), many=True),
        Field("Amount", "7, 2d4+3 healing word, or potion" if potions else "How many, such as 2"),
    ]

    def read(answers: Sequence[str]) -> actions.Heal:
        who, amount = answers
        amounts.require_amount(amount, potions)
        if not (patients := _read_ids(who)):
            raise Refusal("Nobody is picked. Say who is healed.")
        return actions.Heal(patients, amount=amount)

    return _play_form_action(turn, turn.ask_form(Form("Heal", fields), read))


def ask_rest_from_board(turn: Turn, action: actions.BoardRest) -> Card | PlacedCard:
    return requests.ask(turn, actions.AskRest())
