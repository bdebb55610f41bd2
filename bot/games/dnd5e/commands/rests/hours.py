"""The hours themselves: for those who sleep through them, and those who do not."""

from bot.engine.refusal import Refusal
from bot.engine.text.formatting import count, every, listed, signed
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.open_rest import OpenRest
from bot.games.dnd5e.rules import recovery, sleeplessness
from bot.games.dnd5e.rules.formulas import Scene
from bot.games.dnd5e.rules.limits import Bar
from bot.games.dnd5e.rules.recovery import Slept
from bot.games.dnd5e.rules.rest import Progress
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.rules.time import Passed
from bot.games.dnd5e.state import Character5e, Turn5e
from bot.games.dnd5e.text.limits import BARS

_SPELLS = {"aid": "Aid", "feast": "Heroes' Feast"}


def require_nobody_dying(turn: Turn5e) -> None:
    if dying := [c.name for c in turn.campaign.present if c.sheet.dying]:
        raise Refusal(
            f"Time cannot pass while someone is dying: {listed(dying)}. "
            "Settle it with /heal or /fightforlife, or bench them with /character away."
        )


def _parts(passed: Passed) -> list[str]:
    parts = []
    if passed.woke:
        parts.append("Wakes +1" if "B5" in passed.rules else "Wakes")
    if passed.ended:
        spells = every([_SPELLS[spell] for spell in passed.ended])
        ends = f"{spells} {'end' if len(passed.ended) > 1 else 'ends'}"
        parts.append(f"{ends} {signed(-passed.lost)}" if passed.lost else ends)
    return parts


def dice_back(dice: int) -> str:
    return f"{count(dice, 'die', 'dice')} back"


def stay_awake(
    house: HouseRules, turn: Turn5e, character: Character5e, minutes: int, awake_for: int
) -> list[str]:
    """Let time pass for them, and return what it did as parts of a story. The away do not tire."""
    before = turn.now(character).sheet
    passed = sleeplessness.stay_awake(before, minutes, 0 if character.away else awake_for, house)
    turn.set_sheet(character, passed.sheet)
    parts, worn_down = (
        _parts(passed),
        turn.count_gain(character) - ("B5" in passed.rules) + passed.lost,
    )
    if passed.sheet.exhaustion > before.exhaustion:
        parts.append(f"Stays awake {signed(worn_down)}" if worn_down else "Stays awake")
    if parts:
        turn.log(f"Time passes for {character.name}", [], character, rules=passed.rules)
    return parts


def sleep_story(before: Sheet, slept: Slept) -> list[str]:
    """Return what approving a rest did for someone in it, as parts of their story."""
    parts, rested = _parts(slept.passed), slept.recovered
    if before.drained and not rested.sheet.drained:
        parts.append("Drain ends")
    if rested.healed:
        parts.append(f"Sleep {signed(rested.healed)}")
    if rested.dice_back:
        parts.append(dice_back(rested.dice_back))
    if not parts and (before.exhaustion, before.temp) != (
        rested.sheet.exhaustion,
        rested.sheet.temp,
    ):
        parts.append("Rests")
    return parts


def sleep(
    rest: OpenRest, turn: Turn5e, character: Character5e, minutes: int, bar: Bar | None
) -> None:
    """Put someone in the rest. `bar` says why it restores nothing for them, if it does not."""
    before, scene = character.sheet, Scene(rest.house, turn.dice(character), rest.asked.now)
    slept = recovery.sleep(before, rest.asked, minutes, bar is None, scene)
    turn.join(character, Progress(restores=bar is None, most_dice=slept.recovered.most_dice))
    turn.set_sheet(character, slept.recovered.sheet)
    turn.count_gain(character)
    parts = sleep_story(before, slept)
    if bar:
        parts.append(f"Restores nothing: {BARS[bar.cause]}")
    if parts:
        turn.note(" · ".join(parts), character)
        rules = [*slept.passed.rules, *slept.recovered.rules, bar.rule if bar else ""]
        turn.log(f"{character.name} rests", [" · ".join(parts)], character, rules=rules)
