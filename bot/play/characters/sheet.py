"""/character sheet."""

from bot.engine import actions
from bot.engine.ruleset import Ruleset
from bot.engine.text.cards import Button, Card, Line, Mention, Section
from bot.engine.turn import AnyTurn
from bot.play.characters import choose, orders


def sheet(ruleset: Ruleset, turn: AnyTurn, action: actions.ShowSheet) -> Card:
    character = choose.anyone(turn, action.who, actions.ShowSheet)
    campaign, sheets = turn.campaign, ruleset.sheets
    top = sheets.section(campaign, character)
    small_print = sheets.small_print(campaign, character.sheet)
    lines: list[Line] = [*top.lines, *(f"{label} {value}" for label, value in small_print.items())]
    lines.append(("Played by ", Mention("user", character.owner)) if character.owner else "NPC")
    sections = []
    if orders.has_orders(ruleset, campaign, character):
        sections.append(
            Section("📜 Standing orders", orders.described(ruleset, campaign, character))
        )
    buttons = sheets.emergency(campaign, [character])
    if not buttons and sheets.secrets(campaign, character.sheet):
        buttons = [Button("Peek", actions.Peek())]
    return Card(top.heading, lines, sections, [buttons], ruleset.clock.time(campaign.clock))
