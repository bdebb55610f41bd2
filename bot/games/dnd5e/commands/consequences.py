"""The one place where a change to a sheet meets the house rules, whatever made it."""

from collections import Counter
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from bot.engine.refusal import Refusal
from bot.engine.state import MAX_LINES
from bot.engine.turn import Hit
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules import events
from bot.games.dnd5e.rules.events import Fired
from bot.games.dnd5e.rules.formulas import Scene
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.state import Character5e, Turn5e
from bot.games.dnd5e.text import event_rules, rolls
from bot.play.rests import story

_MOST_RUNS = 20_000


def scene_for(
    house: HouseRules, turn: Turn5e, character: Character5e, by_bot: bool = False
) -> Scene:
    member = turn.campaign.resting.get(character.id)
    spent = len(member.progress.spent) if member else 0
    dice = turn.dice(character, by_bot)
    return Scene(house, dice, turn.campaign.clock, spent, runs_rules=not character.away)


def require_within_limit(house: HouseRules, turn: Turn5e, times: Mapping[str, int]) -> None:
    """Refuse to pass time in which the rules for these events would run too often."""
    each = sum(times.get(rule.when.partition(":")[0], 0) for rule in house.rules)
    if each * len(turn.campaign.living) > _MOST_RUNS:
        raise Refusal(
            f"The house rules would run over {_MOST_RUNS:,} times, so nothing was changed. "
            "Let the time pass in shorter steps."
        )


def _allow_for_death(house: HouseRules, turn: Turn5e, character: Character5e) -> None:
    """Have a GM confirm a rule that kills. For a player, that could show or shun a roll."""
    if turn.actor.gm or not (house.hides_saves or turn.move_as_rolled().rolled):
        turn.at_risk.discard(character.id)
    else:
        turn.at_risk.add(character.id)


def report(house: HouseRules, turn: Turn5e, character: Character5e, fired: Sequence[Fired]) -> None:
    """Log what rules have done to a sheet that is set already, and tell it on the card."""
    if not (lines := event_rules.told(fired, house)):
        return
    if fired[-1].after.dead:
        _allow_for_death(house, turn, character)
        turn.causes_of_death[character.id] = (
            f"By a house rule: {event_rules.sentence(fired[-1].rule, house)}"
        )
    turn.remarks += [(character, line) for line in lines]
    rest = turn.campaign.rest
    if rest and (character.id in rest.members or character.id in rest.outside):
        rules = () if turn.count_gain(character) else story.SHAREABLE
        for line in lines:
            turn.note(line, character, rules=rules)
    saves = [rolls.d20_working(each.save) for each in fired if each.save][: len(lines)]
    turn.log(f"House rules act on {character.name}", [*lines, *saves][: MAX_LINES - 2], character)


def run_rules(
    house: HouseRules, turn: Turn5e, character: Character5e, happened: Counter[str], scene: Scene
) -> None:
    sheet, fired = events.run(turn.now(character).sheet, happened, scene)
    if fired:
        story.total_the_rest(turn)  # what led to this comes first in their story
        report(house, turn, turn.set_sheet(character, sheet, settled=True), fired)


def react(
    house: HouseRules, turn: Turn5e, character: Character5e, before: Sheet, hit: Hit | None
) -> None:
    if not house.rules:
        return
    scene = scene_for(house, turn, character)
    if hit:
        scene = replace(scene, damage=hit.damage, hp_before=before.hp)
    happened = events.between(before, character.sheet, scene.damage, bool(hit and hit.critical))
    run_rules(house, turn, character, happened, scene)
