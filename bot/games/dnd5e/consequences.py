"""The one place where a change to a sheet meets the house rules, whatever made it."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.actions import Action, SetHP
from bot.engine.dice.rolls import Dice, Faces, Judge, Throw, extremes, purpose
from bot.engine.prompts import confirm
from bot.engine.state import MAX_LINES
from bot.engine.turn import Occasion
from bot.games.dnd5e.house_rules.event_rules import EventRule
from bot.games.dnd5e.house_rules.loading import house_rules
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules import events, replay
from bot.games.dnd5e.rules.events import Fired
from bot.games.dnd5e.rules.formulas import Scene
from bot.games.dnd5e.rules.rest import Step, joined
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.state import Character5e, Turn5e
from bot.games.dnd5e.text import roll_text, rule_text
from bot.play.rests import story


def keep_step(turn: Turn5e, character: Character5e, step: Step) -> None:
    """Keep a change to their HP, if they are in a rest."""
    if member := turn.campaign.resting.get(character.id):
        turn.change_member(character, progress=member.progress.with_steps([step]))


class _StepDice(Struct, frozen=True):
    """Dice whose rolls a member of a rest keeps, so that playing a step again rolls nothing."""

    dice: Dice
    turn: Turn5e
    character: Character5e

    def roll(self, throw: Throw, judge: Judge = tuple) -> Faces:
        faces = self.dice.roll(throw, judge)
        member = self.turn.campaign.resting.get(self.character.id)
        if member and member.progress.steps is not None:
            rolled = joined(member.progress.rolled, ((purpose(throw), tuple(faces)),))
            self.turn.change_member(
                self.character, progress=replace(member.progress, rolled=rolled)
            )
        return faces


def keeping_dice(turn: Turn5e, character: Character5e, scene: Scene) -> Scene:
    """Return the scene for something that is kept as a step, if they are in a rest."""
    return replace(scene, dice=_StepDice(scene.dice, turn, character))


def _rules_of_rest(turn: Turn5e) -> Sequence[EventRule]:
    if (then := turn.rest.approved_under) is None:
        return turn.house.rules
    return house_rules(turn.house.preset.key, then.settings, then.house_rules).rules


def _close_steps(
    turn: Turn5e, character: Character5e, before: Sheet, occasion: Occasion | None
) -> bool:
    """Keep this change, if its command has not. Return whether its rules will be played again."""
    was, member = (c.resting.get(character.id) for c in (turn.start, turn.campaign))
    if not member or (steps := member.progress.steps) is None:
        return False
    earlier = (was and was.progress.steps) or ()
    action, sheet = turn.move.action, character.sheet
    is_edit = action.in_story == Action.in_story and sheet.exhaustion == before.exhaustion
    if len(steps) > len(earlier) and steps[-1].ruled is None:
        steps, new = steps[:-1], [steps[-1]]
    elif before.stable and sheet.hp and member.progress.woken and not (was and was.progress.woken):
        new = [Step("Wakes", 0, sheet.hp, kind="treatment")]
    elif is_edit or action.in_story == SetHP.in_story:
        new = replay.corrections(action.in_story, before, sheet)
    else:
        new = replay.steps_between(action.in_story, before, sheet)
    if not new:
        return False
    # A part is played again under the rest's own rules, so what newer ones do is left to stand.
    ruled = not character.away and turn.house.rules == _rules_of_rest(turn)
    by_healer = bool(occasion and "healed" in occasion.events)
    new[-1] = replace(new[-1], ruled=ruled, by_healer=by_healer)
    turn.change_member(character, progress=replace(member.progress, steps=steps).with_steps(new))
    return ruled


def scene_for(
    house: HouseRules, turn: Turn5e, character: Character5e, by_bot: bool = False
) -> Scene:
    member = turn.campaign.resting.get(character.id)
    spent = len(member.progress.spent) if member else 0
    dice = turn.dice(character, by_bot)
    return Scene(house, dice, turn.campaign.clock, spent, runs_rules=not character.away)


def _cannot_ask_afterwards(house: HouseRules, turn: Turn5e) -> bool:
    """Return whether asking about a death could show the actor a roll, or let them shun one."""
    return not turn.actor.gm and bool(house.hides_saves or turn.move_as_rolled().rolled)


def _ask_beforehand(
    turn: Turn5e, character: Character5e, happened: Counter[str], scene: Scene
) -> None:
    """Warn a player whose press sets off rules that could kill another's character.

    It goes by the worst of luck and of hidden saves, before the rules roll anything.
    """
    sheet = turn.sheets.at_worst(character.sheet)
    trials = [events.run(sheet, happened, replace(scene, dice=luck)) for luck in extremes()]
    fatal = [fired[-1].rule for after, fired in trials if fired and after.dead]
    rolls_dice = len(trials) > 1
    if fatal and (rolls_dice or _cannot_ask_afterwards(scene.house, turn)):
        lines = [f"It could kill {character.name}.", _cause(fatal[0], scene.house)]
        confirm(turn.move_as_rolled(), "This could be fatal", lines)


def _cause(rule: EventRule, house: HouseRules) -> str:
    return f"By a house rule: {rule_text.sentence(rule, house)}"


def report(house: HouseRules, turn: Turn5e, character: Character5e, fired: Sequence[Fired]) -> None:
    """Log what rules have done to them, and tell it on the card."""
    if not (lines := rule_text.told(fired, house)):
        return
    if fired[-1].after.dead and fired[-1].rule.when != "would-die":
        cause = _cause(fired[-1].rule, house)
        turn.explain_death(character, cause, ask=not _cannot_ask_afterwards(house, turn))
    turn.remarks += [(character, line) for line in lines]
    saves = [roll_text.d20_working(each.save) for each in fired if each.save][: len(lines)]
    dice = [line for each in fired for line in rule_text.dice(each, house)]
    working = [*lines, *saves, *dice][: MAX_LINES - 2]
    turn.log(f"House rules act on {character.name}", working, character)


class Cause(Struct, frozen=True):
    """What set some rules off: its event for the log, and its `part` of any rest's story."""

    headline: str = ""
    working: Sequence[str] = ()
    rules: Sequence[str] = ()
    part: str = ""


def record(
    house: HouseRules,
    turn: Turn5e,
    character: Character5e,
    sheet: Sheet,
    fired: Sequence[Fired],
    cause: Cause | None = None,
) -> None:
    """Store a sheet that the rules have been run on, and tell its cause and what they did."""
    own_hp = any(each.after.hp != each.before.hp for each in fired)
    turn.set_ruled(character, sheet)
    rest = turn.campaign.rest
    has_story = rest and (character.id in rest.members or character.id in rest.outside)
    if cause and cause.part and has_story:
        turn.note(cause.part, character)
    if cause and cause.headline:
        turn.log(cause.headline, cause.working, character, rules=cause.rules)
    for line in rule_text.told(fired, house) if has_story else ():
        turn.note(line, character, rules=() if own_hp else story.SHAREABLE)
    report(house, turn, character, fired)


def run_rules(
    house: HouseRules, turn: Turn5e, character: Character5e, happened: Counter[str], scene: Scene
) -> None:
    _keep(house, turn, character, *events.run(turn.now(character).sheet, happened, scene))


def _keep(
    house: HouseRules, turn: Turn5e, character: Character5e, sheet: Sheet, fired: Sequence[Fired]
) -> None:
    if fired:
        turn.total_story()  # what led to this comes first in their story
        record(house, turn, character, sheet, fired)


def react(turn: Turn5e, character: Character5e, before: Sheet, occasion: Occasion | None) -> None:
    is_step = _close_steps(turn, character, before, occasion)
    if not turn.house.rules:
        return
    scene, raised = scene_for(turn.house, turn, character), occasion.events if occasion else ()
    if is_step:
        scene = keeping_dice(turn, character, scene)
    scene = scene.of_blow(before, occasion.damage if occasion else 0)
    if occasion:
        scene = replace(scene, roll=occasion.roll, margin=occasion.margin)
    if not (scene.damage or turn.may_act_for(character)):
        happened = events.between(before, character.sheet) + Counter(raised)
        if happened:
            _ask_beforehand(turn, character, happened, scene)
    _keep(turn.house, turn, character, *events.follow(before, character.sheet, raised, scene))
    if occasion and occasion.falls:
        scene, sheet = scene_for(turn.house, turn, character), turn.now(character).sheet
        _keep(turn.house, turn, character, *replay.fall_and_rise(sheet, occasion.falls, scene))


def healed(before: Sheet, after: Sheet) -> Occasion | None:
    """Return the event `healed`, for a method of /heal that has given HP back."""
    return Occasion(("healed",)) if after.hp > before.hp else None


def spend_kit(turn: Turn5e, healer: Character5e) -> str:
    """Take one kit use from a healer who has one, and return a line that says so."""
    sheet = turn.now(healer).sheet
    turn.set_sheet(healer, replace(sheet, kits=sheet.kits - 1))
    return f"🧰 Kits {sheet.kits} → {sheet.kits - 1}"
