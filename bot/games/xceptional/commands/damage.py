"""/damage: Hits to one score."""

import re

from msgspec.structs import replace

from bot.engine.actions import Damage
from bot.engine.amounts.reading import Vocabulary
from bot.engine.amounts.words import Meaning
from bot.engine.prompts import Ask
from bot.engine.refusal import Refusal
from bot.engine.text.cards import Button, Card, Line
from bot.engine.text.formatting import count, every
from bot.engine.text.parsing import folded, read_choice
from bot.games.xceptional.commands.rolling import XceptionalTurn
from bot.games.xceptional.rules import healing
from bot.games.xceptional.rules.sheet import SCORES
from bot.games.xceptional.text import scores
from bot.play import amounts

KINDS = {score.lower(): f"Hits to {score}" for score in SCORES}
# A score's name counts where it stands alone, and not in a source such as "berserker rage".
_IN_WORDS = tuple(
    Meaning(
        score.lower(),
        score,
        rf"(?:^|(?<=[(\[])|(?<=\bto )|(?<=^hit )|(?<=^hits ))(?:{score}|{score[:6]})"
        r"(?=$|[,)\]]| (?:hits?|damage|dmg|from|half|halved|doubled)\b| \()",
    )
    for score in SCORES
)


_COUNTED_SCORE = re.compile(r"[0-9] ?(?:hits? )?(?:to )?(rage|precog|grace)")


def damage(turn: XceptionalTurn, action: Damage) -> Card:
    if len(set(_COUNTED_SCORE.findall(folded(action.amount)))) > 1:
        raise Refusal("Record Hits to one score at a time, with a /damage for each.")
    chosen = read_choice("a kind of damage", action.kind, KINDS) if action.kind else None
    vocabulary = Vocabulary(_IN_WORDS, "Another score", chosen)
    victims, amount = amounts.read_damage(turn, action, vocabulary)
    if not amount.meanings:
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
    (kind,) = amount.meanings
    score = SCORES.index(kind.title())
    rolled = amounts.roll(turn, amount, "Hits")
    title = f"{count(rolled.total, 'Hit')} to {SCORES[score]}"
    if rolled.source:
        title = f"{rolled.source}: {title}"
    lines: list[Line] = list(rolled.working)
    if len(victims) > 1:
        turn.log(title, rolled.working)
    fell = False
    for victim, share in victims:
        hits = share.of(rolled.total)
        after = healing.take_hits(victim.sheet, score, hits)
        fell |= victim.sheet.conscious and after.unconscious
        headline = f"{victim.name} takes {count(hits, 'Hit')}"
        if rolled.source:
            headline += f" from {rolled.source}"
        working = rolled.working if len(victims) == 1 else ()
        turn.log(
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
