"""A power that gives Hits back, with no test."""

from collections.abc import Sequence

from msgspec.structs import replace

from bot.engine.actions import Heal
from bot.engine.prompts import Ask
from bot.engine.refusal import Refusal
from bot.engine.state import Character
from bot.engine.text.cards import Button, Card
from bot.engine.text.formatting import count, every
from bot.games.xceptional.commands import guards
from bot.games.xceptional.commands.rolling import XceptionalTurn
from bot.games.xceptional.rules import healing
from bot.games.xceptional.rules.settings import favourite
from bot.games.xceptional.rules.sheet import Sheet
from bot.play import amounts
from bot.play.characters import healers


def _hurt(patients: Sequence[Character[Sheet]]) -> list[Character[Sheet]]:
    """Return those who are hurt. The unhurt in a list are passed over."""
    for patient in patients:
        if len(patients) == 1 or patient.sheet.hits or patient.sheet.dead:
            guards.require_hurt(patient)
    if hurt := [c for c in patients if c.sheet.hits]:
        return hurt
    raise Refusal("None of them is hurt. /party shows who is.")


def power(turn: XceptionalTurn, action: Heal, named: Sequence[Character[Sheet]]) -> Card:
    patients = _hurt(named)
    healer = healers.magic_healer(turn, action.healer, lambda id: replace(action, healer=id))
    if action.amount is None:
        most = max(c.sheet.hits for c in patients)
        buttons = [
            Button(count(n, "Hit"), replace(action, amount=str(n))) for n in range(1, most + 1)
        ]
        raise Ask("How many Hits come back?", [f"For {every([c.name for c in patients])}"], buttons)
    amount = amounts.read(turn, action.amount)
    rolled = amounts.roll(turn, amount, "Hits back")
    amounts.remember(turn, healer, amount)
    title = rolled.source or "A power"
    if healer:
        title += f" from {healer.name}"
    if len(patients) > 1:
        turn.log(f"{title}: {rolled.total}", rolled.working, healer)
    for patient in patients:
        after = healing.regain_hits(patient.sheet, rolled.total, favourite(patient))
        gained = count(patient.sheet.hits - after.hits, "Hit")
        working = rolled.working if len(patients) == 1 else ()
        healed = turn.set_sheet(patient, after)
        turn.log(f"{patient.name} regains {gained}: {title}", working, healed, healer, rules=["X5"])
    return Card(f"✨ {title}", [*rolled.working, *map(turn.line, patients)], tone="good")
