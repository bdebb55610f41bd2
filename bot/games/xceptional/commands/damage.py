"""/damage."""

from msgspec.structs import replace

from bot.engine.actions import Damage
from bot.engine.prompts import Ask
from bot.engine.text.cards import Button, Card, Line
from bot.engine.text.formatting import count, every
from bot.engine.text.parsing import read_choice
from bot.games.xceptional.commands.rolling import XceptionalTurn
from bot.games.xceptional.rules import healing
from bot.games.xceptional.rules.sheet import SCORES
from bot.games.xceptional.text import scores
from bot.play import amounts

KINDS = {score.lower(): f"Hits to {score}" for score in SCORES}


def damage(turn: XceptionalTurn, action: Damage) -> Card:
    victims, amount = amounts.victims(turn, action), amounts.read(action.amount)
    if action.kind is None and amount.source.lower() in KINDS:
        action, amount = replace(action, kind=amount.source), replace(amount, source="")
    if action.kind is None:
        values = scores.values(victims[0][0].sheet)
        buttons = [
            Button(
                f"{score} {values[score]}" if len(victims) == 1 else score,
                replace(action, kind=score.lower()),
            )
            for score in SCORES
        ]
        raise Ask(
            "Hits to which score?",
            [f"{every([c.name for c, _ in victims])}: {amount.expression}"],
            buttons,
        )
    score = SCORES.index(read_choice("a kind of damage", action.kind, KINDS).title())
    rolled = amounts.roll(turn, amount, "Hits")
    title = f"{count(rolled.total, 'Hit')} to {SCORES[score]}"
    if rolled.source:
        title = f"{rolled.source}: {title}"
    lines: list[Line] = list(rolled.working)
    if len(victims) > 1:
        turn.tell(title, rolled.working)
    fell = False
    for victim, share in victims:
        hits = share.of(rolled.total)
        after = healing.take_hits(victim.sheet, score, hits)
        fell |= victim.sheet.conscious and after.unconscious
        headline = f"{victim.name} takes {count(hits, 'Hit')}"
        if rolled.source:
            headline += f" from {rolled.source}"
        working = rolled.working if len(victims) == 1 else ()
        turn.tell(
            headline,
            working,
            turn.set_sheet(victim, after),
            rules=["X4"] if after.unconscious else [],
        )
        lines.append(turn.line(victim, str(share)))
    if fell:
        lines.append(
            "Try /heal. Anyone still unconscious and untended tonight must Fight for Life."
        )
    return Card(f"💥 {title}", lines, tone="bad")
