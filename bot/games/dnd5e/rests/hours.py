"""The hours themselves: for those who sleep through them, and those who do not."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from bot.engine.dice.rolls import KeptDice, purpose
from bot.engine.formatting import count, every, listed, signed
from bot.engine.refusal import Refusal
from bot.games.dnd5e import consequences
from bot.games.dnd5e.consequences import Cause
from bot.games.dnd5e.rests.open_rest import OpenRest
from bot.games.dnd5e.rules import days, recovery
from bot.games.dnd5e.rules.days import Lived
from bot.games.dnd5e.rules.formulas import Scene
from bot.games.dnd5e.rules.limits import Bar
from bot.games.dnd5e.rules.recovery import Slept
from bot.games.dnd5e.rules.rest import Progress
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.rules.time import Passed
from bot.games.dnd5e.state import Character5e, Turn5e
from bot.games.dnd5e.text import rest_kinds

FELL = "Fell, which ends their rest"
_MOST_NAMED = 3
_SPELLS = {"aid": "Aid", "feast": "Heroes' Feast"}


def require_nobody_dying(turn: Turn5e) -> None:
    if dying := [c.name for c in turn.campaign.in_camp if c.sheet.dying]:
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
    elif passed.lost:  # with an injury that had raised their maximum
        parts.append(f"Max HP falls {signed(-passed.lost)}")
    return parts + _healed(passed.mended)


def _healed(injuries: Sequence[str]) -> list[str]:
    if len(injuries) > _MOST_NAMED:
        return [f"{len(injuries)} injuries heal"]
    return [f"Injury healed ({text.partition(':')[0]})" for text in injuries]


def healed_since(before: Sheet, after: Sheet) -> list[str]:
    """Return the words for the injuries that have gone."""
    had, has = (Counter(each.text for each in sheet.injuries) for sheet in (before, after))
    return _healed(list((had - has).elements()))


def dice_back(dice: int) -> str:
    return f"{count(dice, 'die', 'dice')} back"


def stay_awake(turn: Turn5e, character: Character5e, minutes: int, awake_for: int) -> list[str]:
    """Let time pass for them, and return what it did as parts of a story. The away do not tire."""
    before, scene = turn.now(character).sheet, consequences.scene_for(turn.house, turn, character)
    if turn.campaign.is_passed_by(character):
        awake_for, scene = 0, replace(scene, runs_rules=False)
    lived = days.live(before, minutes, awake_for, scene)
    return record(turn, character, lived)


def record(turn: Turn5e, character: Character5e, lived: Lived) -> list[str]:
    """Store and log what time has done to them, and return it as parts of a story."""
    passed = lived.passed
    by_rules = sum(fired.after.hp - fired.before.hp for fired in lived.fired)
    gain = passed.sheet.hp - turn.now(character).sheet.hp
    worn_down = gain - ("B5" in passed.rules) + passed.lost - by_rules
    parts = _parts(passed)
    if {"R6", "R7"} & set(passed.rules):
        parts.append(f"Stays awake {signed(worn_down)}" if worn_down else "Stays awake")
    headline = f"Time passes for {character.name}" if parts else ""
    cause = Cause(headline, _healed(passed.mended), passed.rules, " · ".join(parts))
    consequences.record(turn.house, turn, character, passed.sheet, lived.fired, cause)
    return parts


def sleep_story(
    rest: OpenRest, character: Character5e, before: Sheet, slept: Slept, bar: Bar | None
) -> list[str]:
    """Return what approving a rest did for someone in it, as parts of their story."""
    house, kind = rest.house, rest.kind_of(character)
    parts, rested = _parts(slept.lived.passed), slept.recovered
    if before.drained and not rested.sheet.drained:
        parts.append("Drain ends")
    if rested.healed:
        parts.append(f"{'Sleep' if kind.is_long else 'Rest'} {signed(rested.healed)}")
    if rested.dice_back:
        parts.append(dice_back(rested.dice_back))
    parts += _healed(rested.mended)
    if before.failures > rested.sheet.failures and not rested.sheet.down and not house.hides_saves:
        parts.append("Failed saves clear")
    if not parts and rested.sheet.exhaustion < slept.lived.passed.sheet.exhaustion:
        parts.append("Exhaustion lifts")
    if not parts and rested.sheet.temp < before.temp:
        parts.append("Temporary HP end")
    if kind is not rest.kind:
        parts.insert(0, kind.name)
    if bar:
        parts.append(f"Restores nothing: {rest_kinds.why(bar, kind)}")
    return parts


def sleep(
    rest: OpenRest, turn: Turn5e, character: Character5e, minutes: int, bar: Bar | None
) -> None:
    """Put someone in the rest. `bar` says why it restores nothing for them, if it does not."""
    before, dice = character.sheet, KeptDice(turn.dice(character), purpose)
    scene = Scene(rest.house, dice, rest.asked.now)
    slept = recovery.sleep(before, rest.asked_for(character), minutes, bar is None, scene)
    most = slept.recovered.most_dice
    turn.join(character, Progress(bar is None, rolled=dice.kept, steps=(), most_dice=most))
    lived, rested = slept.lived, slept.recovered
    if lived.fired:  # a dawn comes before the rest's benefits
        consequences.record(rest.house, turn, character, lived.passed.sheet, lived.fired)
    story = " · ".join(sleep_story(rest, character, before, slept, bar))
    rules = [*lived.passed.rules, *rested.rules, bar.rule if bar else ""]
    cause = Cause(f"{character.name} rests" if story else "", [story], rules, story)
    consequences.record(rest.house, turn, character, rested.sheet, rested.fired, cause)
