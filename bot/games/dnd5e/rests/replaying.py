"""Update HP in a rest, when it says how someone stood before it: their part is played again."""

from collections.abc import Sequence
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.actions import Action
from bot.engine.dice.rolls import Dice, KeptDice, purpose
from bot.engine.formatting import count, signed
from bot.engine.refusal import Refusal
from bot.engine.rests import Beginning
from bot.games.dnd5e import consequences
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rests import hours
from bot.games.dnd5e.rests.open_rest import OpenRest
from bot.games.dnd5e.rules import events, hit_points, limits, recovery, replay
from bot.games.dnd5e.rules.formulas import MIDDLING_DICE, Scene
from bot.games.dnd5e.rules.hit_dice import with_dice
from bot.games.dnd5e.rules.recovery import Slept
from bot.games.dnd5e.rules.replay import Replayed
from bot.games.dnd5e.rules.rest import TREATMENT, Step
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.state import Character5e, Turn5e
from bot.games.dnd5e.text import roll_text, rule_text
from bot.play.rests.story import SHAREABLE

_UNEXPLAINED = "Other changes"


class _Again(Struct, frozen=True):
    """Their sleep as it was and as it now is, and what then comes of their steps."""

    old: Slept
    new: Slept
    restores: bool
    replayed: Replayed


def keep_other_steps(turn: Turn5e) -> None:
    """Keep whatever else this action has healed or hurt. A correction is neither."""
    cause = turn.move.action.in_story
    if cause == Action.in_story:
        return
    for id, member in turn.campaign.resting.items():
        was, character = turn.start.resting.get(id), turn.campaign.characters[id]
        if was and was.before is member.before:
            kept = member.progress.gained - was.progress.gained
            if gain := character.sheet.hp - turn.start.characters[id].sheet.hp - kept:
                consequences.keep_step(turn, character, Step(cause, gain, gain))


def beginning(rest: OpenRest, character: Character5e) -> Beginning[Sheet]:
    """Return how they began the rest, with whatever a new level or an edit has changed since."""
    member, now = rest.members[character.id], character.sheet
    lasting = {field: getattr(now, field) for field in ("max_hp", "con", "medicine", "traits")}
    sheet = replace(with_dice(member.before, now.dice), **lasting)
    sheet = hit_points.capped(
        replace(sheet, drained=min(sheet.drained, now.max_hp - 1)), rest.house
    )
    return Beginning(sheet, member.progress.is_untouched)


def _restores(rest: OpenRest, character: Character5e, old: Sheet, new: Sheet) -> tuple[bool, bool]:
    """W2 and W3: return whether the rest restored them, and whether it does from `new`."""
    progress, asked = rest.members[character.id].progress, rest.asked_for(character)
    did = progress.restores or progress.fell
    then, now = (limits.barred(sheet, asked, rest.length, rest.house) for sheet in (old, new))
    allowed_in_full = then is not None and did
    return did, did if then == now or allowed_in_full else now is None


def _require_kits(was: Sheet, before: Sheet, now: Sheet) -> None:
    if was.kits != before.kits and was.kits < (used := before.kits - now.kits):
        raise Refusal(
            f"{count(used, 'kit use')} went in this rest, so there were at least that many. "
            "/kits changes how many are left."
        )


def _play_again(rest: OpenRest, character: Character5e, was: Sheet, dice: Dice) -> _Again:
    house, now, patient = rest.house, character.sheet, rest.patient(character)
    progress, before = patient.progress, beginning(rest, character).sheet
    _require_kits(was, before, now)
    asked, (did, restores) = rest.asked_for(character), _restores(rest, character, before, was)
    first = KeptDice(dice, purpose, progress.rolled)
    old = recovery.sleep(before, asked, rest.length, did, Scene(house, first, asked.now))
    second = KeptDice(dice, purpose, first.kept)
    new = recovery.sleep(was, asked, rest.length, restores, Scene(house, second, asked.now))

    steps, same_hp = list(progress.steps or ()), was.hp == before.hp
    # HP that is typed takes the place of any correction, but not of steps that were never kept.
    unexplained = now.hp - old.recovered.sheet.hp - progress.woken - progress.gained
    if unexplained and (same_hp or progress.steps is None):
        steps.insert(0, Step(_UNEXPLAINED, unexplained, unexplained))
    patient = patient.having(
        restores=restores, fell=False, most_dice=new.recovered.most_dice, rolled=second.kept
    )
    scene = Scene(house, MIDDLING_DICE, rest.campaign.clock)
    replayed = replay.replay(patient, old.recovered.sheet, new.recovered.sheet, steps, scene)
    return _Again(old, new, restores, replayed)


def outcome(rest: OpenRest, character: Character5e, was: Sheet) -> Sheet:
    again = _play_again(rest, character, was, MIDDLING_DICE)
    return again.replayed.patient.sheet


def _steps_told(replayed: Replayed) -> list[str]:
    parts = [f"Wakes {signed(replayed.woke)}"] if replayed.woke else []
    for (cause, unused), alike in groupby(replayed.steps, lambda step: (step.cause, step.unused)):
        run = list(alike)
        gain = sum(step.gain for step in run)
        if run[0].size:
            dice = roll_text.dice_counted([replay.die_of(step, replayed.patient) for step in run])
            parts.append(f"{dice}: {'not spent after all' if unused else signed(gain)}")
        elif gain:
            parts.append(f"{cause} {signed(gain)}")
    return parts


def _rules_told(slept: Slept, house: HouseRules) -> tuple[list[str], list[str]]:
    """Return what the house rules did before the rest's benefits, and after them."""
    return rule_text.told(slept.lived.fired, house), rule_text.told(slept.recovered.fired, house)


def _retell(
    rest: OpenRest, turn: Turn5e, character: Character5e, was: Sheet, again: _Again
) -> None:
    """Tell their story afresh. Treatment stands, and what rules have done since they woke."""
    id, story = character.id, turn.rest.events
    outdated = {line for lines in _rules_told(again.old, rest.house) for line in lines}
    kept = [
        event
        for event in story
        if event.about[:1] == (id,)
        and event.rules in (TREATMENT, SHAREABLE)
        and event.headline not in outdated
    ]
    totals = {other: gains for other, gains in turn.rest.totals.items() if other != id}
    turn.change_rest(events=tuple(e for e in story if e.about[:1] != (id,)), totals=totals)
    asked = rest.asked_for(character)
    bar = None if again.restores else limits.barred(was, asked, rest.length, rest.house)
    at_dawn, on_waking = _rules_told(again.new, rest.house)
    sleep = " · ".join(hours.sleep_story(rest, character, was, again.new, bar))
    for part in filter(None, [*at_dawn, sleep, *on_waking]):
        turn.note(part, character)
    turn.change_rest(events=(*turn.rest.events, *kept))
    for part in _steps_told(again.replayed):
        turn.note(part, character)
    if again.replayed.patient.progress.fell:
        turn.note(hours.FELL, character)


def _new(fired: Sequence[events.Fired], earlier: Sequence[events.Fired]) -> list[events.Fired]:
    """Return the rules that act this time, and did not before."""
    return [each for each in fired if not any(each.rule is other.rule for other in earlier)]


def play_again(rest: OpenRest, turn: Turn5e, character: Character5e, was: Sheet) -> None:
    """Give them what the rest owes to someone who began it as `was`."""
    now, typed = character.sheet, was
    before = beginning(rest, character).sheet
    scene = Scene(rest.house, turn.dice(character), rest.asked.now)
    was, fired = events.run(typed, events.between(before, typed), scene)
    again = _play_again(rest, character, was, scene.dice)
    patient = again.replayed.patient
    progress = patient.progress
    if progress.steps is not None:
        steps = tuple(step for step in again.replayed.steps if step.cause != _UNEXPLAINED)
        progress = replace(progress, steps=steps)
    turn.set_ruled(character, patient.sheet)
    turn.change_member(character, before=was, progress=progress)
    if was.hp != before.hp or was.dice != before.dice:
        turn.change_member(character, done=False, following=False)
    old, new = again.old, again.new
    in_sleep = _new(
        [*new.lived.fired, *new.recovered.fired], [*old.lived.fired, *old.recovered.fired]
    )
    working = [f"Before the rest: {turn.sheets.summary(typed)}"]
    turn.log(
        f"{character.name} is brought up to date", working, character, rules=new.recovered.rules
    )
    consequences.report(rest.house, turn, character, [*fired, *in_sleep])
    _retell(rest, turn, character, was, again)
    since = events.between(new.recovered.sheet, patient.sheet) - events.between(
        old.recovered.sheet, now
    )
    scene = consequences.scene_for(turn.house, turn, character)
    consequences.run_rules(turn.house, turn, character, since, scene)
