"""The hours themselves: for those who sleep through them, and those who do not."""

from typing import Any

from bot.engine.refusal import Refusal
from bot.engine.state import AnyCharacter
from bot.engine.text.formatting import count, listed, signed
from bot.engine.turn import AnyTurn
from bot.games.dnd5e.rules.rest import Bar, Slept
from bot.games.dnd5e.rules.time import Passed
from bot.games.dnd5e.variant import Variant


def require_nobody_dying(turn: AnyTurn) -> None:
    if dying := [c.name for c in turn.campaign.present if c.sheet.dying]:
        raise Refusal(
            f"Time cannot pass while someone is dying: {listed(dying)}. "
            "Settle it with /heal or /fightforlife, or bench them with /character away."
        )


def _parts(passed: Passed[Any]) -> list[str]:
    parts = ["Wakes +1"] if passed.woke else []
    if passed.aid_ended:
        parts.append(f"Aid ends {signed(-passed.lost)}" if passed.lost else "Aid ends")
    return parts


def dice_back(dice: int) -> str:
    return f"{count(dice, 'die', 'dice')} back"


def stay_awake(
    variant: Variant, turn: AnyTurn, character: AnyCharacter, minutes: int, awake_for: int
) -> list[str]:
    """What befell them, as parts of a story. The away feel none of the hours."""
    before = turn.now(character).sheet
    passed = variant.stay_awake(turn.campaign, before, minutes, 0 if character.away else awake_for)
    turn.set_sheet(character, passed.sheet)
    parts, worn_down = _parts(passed), turn.count_gain(character) - passed.woke + passed.lost
    if passed.sheet.exhaustion > before.exhaustion:
        parts.append(f"Stays awake {signed(worn_down)}" if worn_down else "Stays awake")
    if parts:
        turn.tell(f"Time passes for {character.name}", [], character, rules=passed.rules)
    return parts


def sleep(
    variant: Variant, turn: AnyTurn, character: AnyCharacter, slept: Slept[Any], bar: Bar | None
) -> None:
    """`bar` says why the rest restores nothing for them, if it does not."""
    before = turn.now(character).sheet
    turn.set_sheet(character, slept.sheet)
    turn.count_gain(character)
    parts = _parts(slept.passed)
    if before.drained and not slept.sheet.drained:
        parts.append("Drain ends")
    if slept.healed:
        parts.append(f"Sleep {signed(slept.healed)}")
    if slept.dice_back:
        parts.append(dice_back(slept.dice_back))
    if bar:
        parts.append(f"Restores nothing: {variant.bars[bar.cause]}")
    if not parts and (before.exhaustion, before.temp) != (slept.sheet.exhaustion, slept.sheet.temp):
        parts.append("Rests")
    if parts:
        turn.note(" · ".join(parts), character)
        rules = [*slept.passed.rules, *slept.rules, bar.rule if bar else ""]
        turn.tell(f"{character.name} rests", [" · ".join(parts)], character, rules=rules)
