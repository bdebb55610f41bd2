"""Whatever the action, nobody dies unasked, and a death, a fall or a waking is never hidden."""

from collections import defaultdict

from msgspec.structs import replace

from bot.engine.prompts import confirm
from bot.engine.state import AnyCharacter, Condition
from bot.engine.text.cards import Card, Line, Menu
from bot.engine.text.formatting import every, listed
from bot.engine.turn import AnyTurn

_PLURALS = {"dies": "die", "lives again": "live again", "wakes": "wake", "falls": "fall"}


def _turn_of_fate(before: Condition, after: Condition) -> str | None:
    if before is after:
        return None
    if after is Condition.DEAD:
        return "dies"
    if before is Condition.DEAD:
        return "lives again"
    if before.conscious == after.conscious:
        return None
    return "wakes" if after.conscious else "falls"


def fates(turn: AnyTurn) -> list[tuple[AnyCharacter, str]]:
    """Return those who have died, fallen or woken in this turn, each with a verb for it."""
    found = []
    for id, was in turn.start.characters.items():
        now = turn.campaign.characters.get(id)
        if now and now.sheet is not was.sheet:
            before = turn.sheets.condition(turn.start, was.sheet)
            if verb := _turn_of_fate(before, turn.condition(now)):
                found.append((now, verb))
    return found


def confirm_deaths(turn: AnyTurn) -> None:
    """Ask before anyone dies whom the action has not allowed for, as recorded damage does."""
    if dead := [c for c, verb in fates(turn) if verb == "dies" and c.id not in turn.at_risk]:
        causes = dict.fromkeys(filter(None, (turn.causes_of_death.get(c.id) for c in dead)))
        lines = [f"{every([c.name for c in dead])} would die.", *causes]
        confirm(turn.move_as_rolled(), "This is fatal", lines)


def announce(turn: AnyTurn, card: Card | None) -> Card:
    """Return a public card for what the rest card would otherwise have told alone."""
    names = defaultdict(list)
    for character, verb in fates(turn):
        names[verb].append(character.name)
    title = "; ".join(
        f"{listed(who)} {_PLURALS[verb] if len(who) > 1 else verb}" for verb, who in names.items()
    )
    return replace(card or Card(""), title=title, tone="good", private=False)


def with_fates(turn: AnyTurn, card: Card) -> Card:
    """Add a line for every such fate, and buttons for anyone on the card who is in danger."""
    lines: list[Line] = list(card.lines)
    found = fates(turn)
    for character, _ in found:
        if character.id not in turn.shown:
            lines += turn.story(character)
    shown = [c for c in turn.campaign.present if c.id in turn.shown]
    if buttons := turn.sheets.emergency(turn.campaign, shown):
        others = [
            row for row in card.controls if isinstance(row, Menu) or not set(row) <= set(buttons)
        ]
        card = replace(card, controls=[buttons, *others])
    if any(verb in ("dies", "falls") for _, verb in found):
        card = replace(card, tone="bad")
    return replace(card, lines=lines)
