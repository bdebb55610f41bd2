"""Running house rules on a change to a sheet, whichever command made it, and logging the result."""

from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.dice.rolls import extreme_dice
from bot.engine.formatting import count
from bot.engine.prompts import confirm
from bot.engine.ruleset import Trigger
from bot.engine.state import MAX_AMOUNT, MAX_LINES, EventKind
from bot.engine.turn import Remark
from bot.games.dnd5e.house_rules.event_rules import EventRule
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules import events
from bot.games.dnd5e.rules.events import RuleResult
from bot.games.dnd5e.rules.formulas import Scene
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.state import Character5e, Turn5e
from bot.games.dnd5e.text import roll_text, rule_text

# Lines of working in one event. It leaves room for a count of the others, and the turn's own lines.
_MOST_LOGGED = MAX_LINES - 3


def scene_for(turn: Turn5e, character: Character5e, by_bot: bool = False) -> Scene:
    """Return the context for a character's formulas. `by_bot` never asks for the table's dice."""
    member = turn.campaign.resting.get(character.id)
    spent = len(member.progress.spent) if member else 0
    dice = turn.dice(character, by_bot)
    return Scene(turn.house, dice, turn.campaign.clock, spent, runs_rules=not character.away)


def _cannot_ask_afterwards(house: HouseRules, turn: Turn5e) -> bool:
    """Return whether confirming a death afterwards could let a player see or reject a roll."""
    return not turn.actor.gm and bool(house.hides_saves or turn.move_as_rolled().rolled)


def _confirm_if_risky(
    turn: Turn5e, character: Character5e, happened: Counter[str], scene: Scene
) -> None:
    """Ask a player to confirm if the events that `happened` could kill another's character.

    It assumes the worst dice and hidden saves, and asks before the rules roll anything.
    """
    sheet = turn.sheets.at_worst(character.sheet)
    trials = [
        events.run_event_rules(sheet, happened, replace(scene, dice=luck))
        for luck in extreme_dice()
    ]
    fatal = [fired[-1].rule for after, fired in trials if fired and after.dead]
    rolls_dice = len(trials) > 1
    if fatal and (rolls_dice or _cannot_ask_afterwards(scene.house, turn)):
        lines = [f"It could kill {character.name}.", _describe_cause(fatal[0], scene.house)]
        confirm(turn.move_as_rolled(), "This could be fatal", lines)


def _describe_cause(rule: EventRule, house: HouseRules) -> str:
    return f"By a house rule: {rule_text.describe_rule(rule, house)}"


class Cause(Struct, frozen=True):
    """What set house rules off: an event for the log, and a `part` for any open rest's story."""

    headline: str = ""
    working: Sequence[str] = ()
    rules: Sequence[str] = ()
    part: str = ""
    part_kind: EventKind = ""


def record(
    house: HouseRules,
    turn: Turn5e,
    character: Character5e,
    sheet: Sheet,
    fired: Sequence[RuleResult],
    cause: Cause | None = None,
) -> None:
    """Store a sheet on which house rules have run, and log the cause and the rules that `fired`."""
    changed_hp = any(each.after.hp != each.before.hp for each in fired)
    turn.set_final_sheet(character, sheet)
    rest = turn.campaign.rest
    has_story = rest and (character.id in rest.members or character.id in rest.outside)
    if cause and cause.part and has_story:
        turn.add_to_story(cause.part, character, kind=cause.part_kind)
    if cause and cause.headline:
        turn.log(cause.headline, cause.working, character, rules=cause.rules)
    if not (lines := rule_text.describe_results(fired, house)):
        return
    first_note = len(turn.new_story_parts)
    for line in lines if has_story else ():
        turn.add_to_story(line, character, kind="" if changed_hp else "house rule")
    if fired[-1].after.dead and fired[-1].rule.when != "would-die":
        fatal_rule = _describe_cause(fired[-1].rule, house)
        turn.explain_death(character, fatal_rule, ask=not _cannot_ask_afterwards(house, turn))
    notes = turn.new_story_parts[first_note:]
    turn.remarks += [Remark(character, line, note) for line, note in zip_longest(lines, notes)]
    saves = [roll_text.d20_working(each.save) for each in fired if each.save]
    dice = [line for each in fired for line in rule_text.format_dice_lines(each, house)]
    working = [*lines, *saves, *dice]
    if len(working) > _MOST_LOGGED:
        working[_MOST_LOGGED:] = [f"And {count(len(working) - _MOST_LOGGED, 'more roll')}"]
    turn.log(f"House rules act on {character.name}", working, character)


def record_if_fired(
    house: HouseRules, turn: Turn5e, character: Character5e, sheet: Sheet, fired: list[RuleResult]
) -> None:
    """Store the sheet and log the rules that `fired`. If none did, store nothing."""
    if fired:
        turn.update_story_totals()  # what led to this comes first in their story
        record(house, turn, character, sheet, fired)


def react(turn: Turn5e, character: Character5e, before: Sheet, trigger: Trigger | None) -> None:
    """Run, store and log the house rules set off by a `trigger` or the change since `before`.

    A player may first be asked to confirm, if the rules could kill another's character. The damage
    and the falls to 0 HP are counted too, for later corrections of HP.
    """
    house, trigger = turn.house, trigger or Trigger()
    member = turn.campaign.resting.get(character.id)
    if trigger.damage and member and (sleep := member.progress.sleep):
        sleep = replace(sleep, damage=sleep.damage + trigger.damage)
        turn.change_member(character, progress=replace(member.progress, sleep=sleep))
    if not house.rules:
        return
    scene = scene_for(turn, character).with_damage(before, trigger.damage)
    scene = replace(scene, roll=trigger.roll, margin=trigger.margin)
    happened = events.events_between(before, character.sheet)
    if (happened or trigger.events) and not (scene.damage or turn.may_act_for(character)):
        _confirm_if_risky(turn, character, happened + Counter(trigger.events), scene)
    if (falls := happened["falls"] + trigger.falls) and house.has_fall_rules:
        turn.put_character(replace(character, falls=min(MAX_AMOUNT, character.falls + falls)))
    sheet, fired = events.run_rules_for_change(before, character.sheet, trigger.events, scene)
    record_if_fired(house, turn, character, sheet, fired)
    if trigger.falls:
        scene, sheet = scene_for(turn, character), turn.current(character).sheet
        sheet, fired = events.run_rules_for_past_falls(sheet, trigger.falls, scene)
        record_if_fired(house, turn, character, sheet, fired)


def overturned(turn: Turn5e, character: Character5e, expected: Sheet) -> bool:
    """Return whether house rules have left the character in another state than `expected`.

    The states are dead, dying, stable and conscious.
    """
    sheets = (expected, turn.current(character).sheet)
    was, now = ((s.dead, s.dying, s.stable, s.down) for s in sheets)
    return was != now


def healed_trigger(before: Sheet, after: Sheet) -> Trigger | None:
    """Return the trigger for `healed` rules if HP has risen, or else None."""
    return Trigger(("healed",)) if after.hp > before.hp else None


def spend_kit(turn: Turn5e, healer: Character5e) -> str:
    """Take one kit use from a healer who has one, and return a line that says so."""
    sheet = turn.current(healer).sheet
    turn.set_sheet(healer, replace(sheet, kits=sheet.kits - 1))
    return f"🧰 Kits {sheet.kits} → {sheet.kits - 1}"
