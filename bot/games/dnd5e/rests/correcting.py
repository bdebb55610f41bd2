"""Correcting HP from before a rest, by the sum that a player would do on paper."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.dice.rolls import Dice, ReplayDice, purpose
from bot.engine.formatting import gains, signed
from bot.engine.rests import Correction, RestStart
from bot.engine.state import MAX_AMOUNT, EventKind
from bot.games.dnd5e import consequences
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rests.open_rest import OpenRest
from bot.games.dnd5e.rules import events, hit_points, limits, recovery
from bot.games.dnd5e.rules.days import TimelineResult
from bot.games.dnd5e.rules.events import RuleResult
from bot.games.dnd5e.rules.formulas import MIDDLING_DICE, Scene
from bot.games.dnd5e.rules.hit_dice import adjust_dice_left, replace_pools
from bot.games.dnd5e.rules.recovery import RestBenefits
from bot.games.dnd5e.rules.rest import Progress, Sleep
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.state import Character5e, Turn5e


def _corrected_temp_hp(now: Sheet, old: Sheet, new: Sheet, damage: int) -> tuple[int, int]:
    """B1: return the corrected temporary HP, and how much more of `damage` they would absorb.

    `old` and `new` are the sheet on waking, without and with the correction. `damage` came since.
    """
    if now.temp > old.temp:  # they have had more since, which do not add up
        return max(now.temp, new.temp), 0
    if new.temp == old.temp:
        return now.temp, 0
    return max(0, new.temp - damage), min(damage, new.temp) - min(damage, old.temp)


def _with_later_edits(sheet: Sheet, now: Sheet, house: HouseRules) -> Sheet:
    """Return an earlier `sheet`, with the max HP, Hit Dice, bonuses and traits that `now` has."""
    lasting = {field: getattr(now, field) for field in ("max_hp", "con", "medicine", "traits")}
    sheet = replace(replace_pools(sheet, now.dice), **lasting)
    return hit_points.cap_hp(replace(sheet, drained=min(sheet.drained, now.max_hp - 1)), house)


def start_of(rest: OpenRest, character: Character5e) -> RestStart[Sheet] | None:
    """Return how a member began the rest, unless a fall since has ruled out a correction."""
    member, now = rest.members[character.id], character.sheet
    if member.progress.sleep is None:
        return None
    began = _with_later_edits(member.before, now, rest.house)
    return RestStart(began, member.progress.is_untouched(now), member.progress.sleep.falls)


class _Corrected(Struct, frozen=True):
    """A member's corrected sheets and progress, with the sleep's healing as it was and now is."""

    before: Sheet
    sheet: Sheet
    progress: Progress
    fired: Sequence[RuleResult]
    old_sleep: RestBenefits
    new_sleep: RestBenefits
    over_max: int


def _corrected_waking(woke: Sheet, old: Sheet, new: Sheet, house: HouseRules) -> Sheet:
    """Return the sheet `woke`, had the rest's hours without house rules given `new` and not `old`.

    HP that a maximum cut off in those hours make up for a lower start, but never come back.
    """
    cut_by_rules = max(0, (woke.over_max or 0) - (old.over_max or 0))
    absorbed = max(new.hp - old.hp, -cut_by_rules) if cut_by_rules else 0
    over_max = (new.over_max or 0) + cut_by_rules + absorbed
    old, new = replace(old, hp=old.hp + absorbed, over_max=0), replace(new, over_max=0)
    sheet = recovery.with_difference(replace(woke, over_max=0), old, new, house)
    return replace(sheet, over_max=over_max + (sheet.over_max or 0))


def _compute_correction(
    rest: OpenRest, character: Character5e, correction: Correction[Sheet], dice: Dice
) -> _Corrected:
    """Replay a member's sleep from the old and the corrected start. Nothing is stored."""
    member, now, house = rest.members[character.id], character.sheet, rest.house
    progress, asked = member.progress, rest.asked_for(character)
    assert progress.sleep
    sleep, is_over = progress.sleep, now.over_max is None
    scene = Scene(house, dice, asked.now)
    old = _with_later_edits(member.before, now, house)
    new, fired = events.run_rules_for_past_falls(correction.began, correction.falls, scene)
    # W2 and W3: HP can decide whether it restores them, unless a GM has allowed it in full.
    block = limits.find_block(new, asked, rest.length, house)
    restores = progress.restores or (not block and rest.is_long_enough(character, rest.length))

    def replay_hours(sheet: Sheet, restores: bool) -> TimelineResult:
        in_bed = replace(sheet, over_max=0)
        return recovery.pass_rest_hours_alone(in_bed, asked, rest.length, restores, scene)

    def replay_benefits(
        lived: TimelineResult, on_waking: Sheet, at_bedtime: Sheet, restores: bool
    ) -> RestBenefits:
        same_dice = ReplayDice(MIDDLING_DICE, purpose, sleep.rolled)
        lived = replace(lived, passed=replace(lived.passed, sheet=on_waking))
        again = Scene(house, same_dice, asked.now, runs_rules=False)
        rested = recovery.wake_from_rest(lived, at_bedtime, asked.kind, restores, again)
        sheet = replace(rested.sheet, over_max=0)
        if is_over and restores:  # the Hit Dice that come back at its end depend on those spent
            for size in progress.spent:
                sheet = adjust_dice_left(sheet, size, -(size in sheet.dice_left))
            sheet = recovery.finish_rest(sheet, asked.kind, progress.spent, again, at_bedtime).sheet
        return replace(rested, sheet=sheet)

    old_hours, new_hours = replay_hours(old, progress.restores), replay_hours(new, restores)
    woke = _with_later_edits(sleep.on_waking, now, house)
    on_waking = _corrected_waking(woke, old_hours.passed.sheet, new_hours.passed.sheet, house)
    old_sleep = replay_benefits(old_hours, woke, old, progress.restores)
    new_sleep = replay_benefits(new_hours, on_waking, new, restores)
    over_max = (now.over_max or 0) + sleep.over_max
    # A correction of something else, such as Hit Dice, leaves HP as it stands.
    held_back = 0 if correction.of_hp or old_sleep.sheet.hp != new_sleep.sheet.hp else over_max
    temp, saved = _corrected_temp_hp(now, old_sleep.sheet, new_sleep.sheet, sleep.damage)
    so_far = replace(now, over_max=over_max - held_back + saved)
    sheet = recovery.with_difference(so_far, old_sleep.sheet, new_sleep.sheet, house)
    over_max = (sheet.over_max or 0) + held_back
    sheet = replace(sheet, temp=0 if sheet.dead else temp, over_max=None if is_over else over_max)
    falls = min(MAX_AMOUNT, sleep.falls + correction.falls)
    kept_over_max = over_max if is_over else 0
    sleep = Sleep(on_waking, new_sleep.sheet.hp, sleep.rolled, falls, sleep.damage, kept_over_max)
    progress = replace(progress, restores=restores, sleep=sleep, most_dice=new_sleep.most_dice)
    return _Corrected(new, sheet, progress, fired, old_sleep, new_sleep, over_max)


def could_have_begun(rest: OpenRest, character: Character5e, began: Sheet) -> bool:
    """Return False if, starting as `began`, the character would be dying after the rest's hours.

    That would have stopped the rest for everyone.
    """
    if not rest.house.rules:
        return True
    correction = Correction(began, falls=0, of_hp=True)
    sleep = _compute_correction(rest, character, correction, MIDDLING_DICE).progress.sleep
    return not (sleep and sleep.on_waking.dying)


def corrected(rest: OpenRest, character: Character5e, correction: Correction[Sheet]) -> Sheet:
    """Return the sheet that a correction would leave, for a preview. No die is rolled."""
    return _compute_correction(rest, character, correction, MIDDLING_DICE).sheet


def _credit_cut_off(
    progress: Progress, over_max: int, gain: int
) -> tuple[Progress, dict[str, int]]:
    """Return the updated progress, and the HP that a correction gains, by the story's label.

    Healing that max HP had cut off is credited first. `over_max` is how much is still cut off.
    """
    freed = progress.dice_cut_off + progress.other_cut_off - over_max  # below 0 if more is cut off
    freed = max(min(0, gain), min(freed, max(0, gain)))  # between 0 and the gain
    dice = min(max(0, freed), progress.dice_cut_off)
    other = freed - dice
    causes = {"Hit Dice": dice, "Healing" if other > 0 else "Over max HP": other}
    dice_left, other_left = progress.dice_cut_off - dice, progress.other_cut_off - other
    progress = replace(progress, dice_cut_off=dice_left, other_cut_off=other_left)
    return progress, causes | {"Updated": gain - freed}


def correct(
    rest: OpenRest, turn: Turn5e, character: Character5e, correction: Correction[Sheet]
) -> list[str]:
    """Store a correction of how a member began the rest. Return any line on the HP gained since.

    House rules that the correction sets off are rolled and logged, and the story is added to.
    """
    was, now = rest.members[character.id].before, character.sheet
    found = _compute_correction(rest, character, correction, turn.dice(character))
    sheet, fired = found.sheet, list(found.fired)
    # With no damage in the rest, a fall is the doing of a rule, and so sets off no other.
    took_damage = found.progress.sleep and found.progress.sleep.damage
    if sheet.down != now.down and (now.down or took_damage):
        scene = replace(consequences.scene_for(turn, character), house=rest.house)
        sheet, later = events.run_event_rules(sheet, events.events_between(now, sheet), scene)
        fired += later
    consequences.record(rest.house, turn, character, sheet, fired)

    name = "Sleep" if rest.kind_of(character).is_long else "Rest"
    slept, gained = found.new_sleep.healed, found.sheet.hp - found.before.hp
    more_sleep = slept - found.old_sleep.healed
    if more_sleep:
        kind: EventKind = "routine" if more_sleep > 0 else ""
        turn.add_to_story(f"{name} {signed(more_sleep)}", character, kind=kind)
    other_gain = gained - (now.hp - was.hp) - more_sleep
    progress, causes = _credit_cut_off(found.progress, found.over_max, other_gain)
    turn.change_member(character, before=found.before, progress=progress)
    for part in gains(causes):
        turn.add_to_story(part, character)
    the_sum = [f"{name} {signed(slept)}"] if slept else []
    the_sum += gains({"All else in the rest": gained - slept})
    return [" · ".join(the_sum)] if the_sum else []


def count_healing_cut_off(turn: Turn5e) -> None:
    """Add to each member's progress the turn's healing that max HP cut off, Hit Dice apart."""
    for character in turn.members():
        id, now = character.id, character.sheet
        earlier, member = turn.start.resting.get(id), turn.rest.members[id]
        if earlier and earlier.before == member.before:
            was, progress = turn.start.characters[id].sheet, member.progress
            by_dice = progress.dice_cut_off - earlier.progress.dice_cut_off
            cut_off = (now.over_max or 0) - (was.over_max or 0) - by_dice
            if cut_off > 0 and now.hp >= was.hp:
                progress = replace(progress, other_cut_off=progress.other_cut_off + cut_off)
                turn.change_member(character, progress=progress)


def exclude_fallen(turn: Turn5e) -> None:
    """Rule out corrections for members who have fallen or died, as damage past 0 HP is unknown."""
    for character in turn.members():
        was, now = turn.start.characters.get(character.id, character).sheet, character.sheet
        fell = (now.down and not was.down) or now.relentless_used > was.relentless_used
        progress = turn.rest.members[character.id].progress
        if progress.sleep and (fell or now.dying or now.dead):
            turn.change_member(character, progress=replace(progress, sleep=None))


def store_over_max(turn: Turn5e) -> None:
    """As the rest ends, move each member's HP over the maximum from its sheet to its progress.

    Corrections are first ruled out for any member who has fallen.
    """
    exclude_fallen(turn)
    for character in turn.members():
        progress, over_max = turn.rest.members[character.id].progress, character.sheet.over_max
        if progress.sleep and over_max:
            sleep = replace(progress.sleep, over_max=over_max)
            turn.change_member(character, progress=replace(progress, sleep=sleep))
        turn.set_sheet(character, replace(character.sheet, over_max=None))
