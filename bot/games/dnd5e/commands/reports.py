"""The answer to a step that was taken away from the rest card."""

from collections.abc import Sequence

from bot.engine.text.cards import Card, Line
from bot.games.dnd5e.advice.choices import choices
from bot.games.dnd5e.advice.standing import standing
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.open_rest import OpenRest
from bot.games.dnd5e.state import Character5e, Turn5e


def report(house: HouseRules, turn: Turn5e, character: Character5e, parts: Sequence[str]) -> Card:
    """Return what came of the step, and what they may do next."""
    rest, character, controls = OpenRest(house, turn.campaign), turn.now(character), []
    lines: list[Line] = [turn.line(character)]
    if parts:
        lines.append(" · ".join(parts))
    step = standing(rest, character)
    if step.text:
        lines.append(step.text)
    if step.awaited and turn.may_act_for(character):
        controls = choices(character.id, rest.patient(character))
    return Card(turn.events[-1].headline, lines, controls=controls, tone="good")
