"""Custom actions, which house rules add to /do: their limits, their costs, and taking one."""

from collections.abc import Collection, Mapping

from msgspec.structs import replace

from bot.engine import budget
from bot.engine.dice.expressions import Formula
from bot.engine.dice.rolls import HIGHEST_DICE, LOWEST_DICE, Dice
from bot.engine.state import MAX_AMOUNT
from bot.games.dnd5e.house_rules.event_rules import CustomAction
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules import d20, events, hit_dice, limits
from bot.games.dnd5e.rules.d20 import NO_SITUATION, Situation
from bot.games.dnd5e.rules.effects import Effect, HitDice, SetTo, effects_present, formulas_in
from bot.games.dnd5e.rules.events import RuleResult
from bot.games.dnd5e.rules.formulas import Scene
from bot.games.dnd5e.rules.sheet import MAX_KEPT, Sheet, Uses


def _uses_so_far(action: CustomAction, sharing: Collection[Sheet], now: int) -> tuple[int, int]:
    """Return the uses today, and since a rest renewed them, by those who share the limit."""
    uses = [u for sheet in sharing for u in sheet.uses if u.action == action.key]
    today = max((u.that_day for u in uses if u.day == limits.day_number(now)), default=0)
    if action.limit and action.limit.per == "short rest":
        last = max((u.last for u in uses), default=0)
        return today, min((u.since_long for u in uses if u.last == last), default=0)
    rests = [sheet.long_rest_ended for sheet in sharing if sheet.long_rest_ended is not None]
    since_rest = (u.since_long for u in uses if u.last >= max(rests, default=u.last))
    return today, max(since_rest, default=0)


def renew_short_rest_uses(sheet: Sheet, house: HouseRules) -> Sheet:
    """Reset the uses of actions that are limited by short rest. A long rest does this too."""
    keys = [key for key, a in house.actions.items() if a.limit and a.limit.per == "short rest"]
    uses = (replace(u, since_long=0) if u.action in keys else u for u in sheet.uses)
    return replace(sheet, uses=tuple(uses))


def is_used_up(action: CustomAction, sheet: Sheet, party: Collection[Sheet], now: int) -> bool:
    """Return whether the action's limit is reached, for the patient's `sheet` or the party."""
    if not (limit := action.limit):
        return False
    today, since_rest = _uses_so_far(action, party if limit.for_party else [sheet], now)
    return (today if limit.per == "day" else since_rest) >= limit.most


def count_use(
    action: CustomAction, patient: int, party: Mapping[int, Sheet], now: int
) -> dict[int, Sheet]:
    """Record one use of a limited action, and return the changed sheets by id.

    A limit for the party is counted on every sheet, so that it stays used whoever leaves.
    """
    if not action.limit:
        return {}
    sharing = party if action.limit.for_party else {patient: party[patient]}
    more = (min(MAX_AMOUNT, n + 1) for n in _uses_so_far(action, sharing.values(), now))
    used = Uses(action.key, limits.day_number(now), now, *more)
    return {
        id: replace(s, uses=(*(u for u in s.uses if u.action != action.key), used)[-MAX_KEPT:])
        for id, s in sharing.items()
    }


def _extreme_scenes(scene: Scene) -> tuple[Scene, Scene]:
    """Return the scene with the lowest possible dice, and with the highest."""
    low = replace(scene, dice=LOWEST_DICE, roll=1, margin=0)
    return low, replace(scene, dice=HIGHEST_DICE, roll=20, margin=20)


def _reads_hidden_saves(formula: Formula, house: HouseRules) -> bool:
    return house.hides_saves and "failures" in formula.names


def is_ruled_out(action: CustomAction, sheet: Sheet, scene: Scene) -> bool:
    """Return whether the action's `if` is known to fail. Dice or hidden saves leave it unknown."""
    test = action.rule.only_if
    if test is None or test.has_dice or _reads_hidden_saves(test, scene.house):
        return False
    return scene.evaluate(test, sheet, "") <= 0


def find_shortfall(action: CustomAction, sheet: Sheet, scene: Scene) -> tuple[Effect, int] | None:
    """Return the first effect of a success that the sheet cannot afford, and the least it takes."""
    rule, house = action.rule, scene.house
    effects = rule.otherwise if rule.save else rule.effects
    for effect in effects_present(effects, house):
        formula = effects[effect.key]
        is_known = isinstance(formula, Formula) and not _reads_hidden_saves(formula, house)
        if effect.is_resource and is_known:
            least = -max(luck.evaluate(formula, sheet, "") for luck in _extreme_scenes(scene))
            if least > effect.number(sheet, house):
                return effect, least
    return None


def spendable(sheet: Sheet, house: HouseRules) -> dict[str, int]:
    """Return how much the character has of each thing that an action can cost."""
    built_in = {"kits": sheet.kits, "dice": len(sheet.dice_left), "hp": sheet.hp}
    return sheet.counter_values(house) | built_in


def pay_cost(action: CustomAction, sheet: Sheet, house: HouseRules) -> Sheet:
    """Return the sheet less the action's cost. The caller checks that the doer can afford it."""
    has = spendable(sheet, house)
    left = {name: has[name] - n for name, n in action.cost.items()}
    sheet = replace(sheet, kits=left.pop("kits", sheet.kits), hp=left.pop("hp", sheet.hp))
    left.pop("dice", None)
    return hit_dice.lose(sheet.with_counters(left), action.cost.get("dice", 0))


def _subtracts(value: object) -> bool:
    """Return whether an effect's value is written as a loss, as -1d6 is and 1d4 + con is not."""
    return isinstance(value, Formula) and (str(value).startswith("-") or (value.constant or 0) < 0)


def can_find_supplies(action: CustomAction, supplies: Collection[str], house: HouseRules) -> bool:
    """Return whether any outcome of the action could add to one of these supplies."""
    values = (each.get(name) for each in house.effects_of(action.rule) for name in supplies)
    return any(value and not _subtracts(value) for value in values)


def only_heals(action: CustomAction, house: HouseRules) -> bool:
    """Return whether the action only adds HP or temporary HP, and reads no hidden saves."""
    formulas = [action.check, action.rule.only_if, action.rule.save]
    for effects in house.effects_of(action.rule):
        formulas += formulas_in(effects)
        for key in (effect.key for effect in effects_present(effects, house)):
            takes = isinstance(effects[key], SetTo) or _subtracts(effects[key])
            if takes or key not in ("hp", "temp", "say"):
                return False
    return not any(formula and _reads_hidden_saves(formula, house) for formula in formulas)


def _dice_to_spend(action: CustomAction, sheet: Sheet, scene: Scene) -> tuple[int, ...]:
    """Return the sizes of the Hit Dice that the action's effects could take."""
    most = 0
    for effects in scene.house.effects_of(action.rule):
        for luck in _extreme_scenes(scene) if "dice" in effects else ():
            n = HitDice().evaluate(effects, sheet, luck)
            most = max(most, len(sheet.dice_left) - n.target if isinstance(n, SetTo) else -n)
    return sheet.dice_left[:most]


def take_action(
    action: CustomAction,
    sheet: Sheet,
    scene: Scene,
    situation: Situation = NO_SITUATION,
    helper: tuple[Sheet, Dice] | None = None,
) -> RuleResult:
    """Test the action's `if`, roll any check and save, and apply its effects or its `otherwise`.

    The caller raises any events.
    `helper` is the doer's sheet and dice, if the doer is not the patient. Otherwise the patient
    pays the cost first, and the result's `before` is the sheet after that.
    """
    budget.spend(200)
    rule, (doer, dice) = action.rule, helper or (sheet, scene.dice)
    start = sheet if helper else pay_cost(action, sheet, scene.house)
    fired = RuleResult(rule, start, start)
    if rule.only_if and scene.evaluate(rule.only_if, sheet, rule.name) <= 0:
        return fired
    spending = doer.dice_left[: action.cost.get("dice", 0)] + _dice_to_spend(action, start, scene)
    scene = replace(scene, hit_dice_spent=spending)
    if action.check:
        dc = scene.evaluate(action.check, start, "The check's DC")
        check = d20.action_check(doer, action.skill, dc, scene.house, situation)
        rolled = d20.roll(check, f"{action.skill} check" if action.skill else rule.name, dice)
        fired = replace(fired, check=rolled)
        scene = replace(scene, roll=rolled.counted, margin=rolled.total - dc)
        if not rolled.passed:
            return events.apply_rule(fired, scene, otherwise=True)
    return events.apply_with_save(fired, scene)


def dice_taken(before: Sheet, after: Sheet) -> tuple[int, ...]:
    """Return the sizes of the Hit Dice that were spent between the two sheets."""
    return before.dice_left[: max(0, after.dice_spent - before.dice_spent)]
