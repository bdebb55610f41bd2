"""/fightforlife, and the Death save button."""

from collections.abc import Sequence

from msgspec.structs import replace

from bot.engine.actions import FightForLife, Peek
from bot.engine.refusal import Refusal
from bot.engine.text.cards import Button, Card, Line, Tone
from bot.engine.text.formatting import listed, percent
from bot.games.dnd5e.actions import DeathSave
from bot.games.dnd5e.advice import survival
from bot.games.dnd5e.commands import consequences, situations
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules import dying
from bot.games.dnd5e.rules.dying import Save
from bot.games.dnd5e.rules.formulas import MIDDLING_DICE, Scene
from bot.games.dnd5e.state import Character5e, Turn5e
from bot.games.dnd5e.text import rolls
from bot.games.dnd5e.text.sheet import saves
from bot.play.characters import choose

_VERDICTS = {
    "wakes": "wakes",
    "stable": "is stable",
    "periapt": "is stable",
    "success": "holds on",
    "failure": "slips",
    "two failures": "slips",
    "dies": "dies",
}


_NUMBERS = [
    "a failure",
    *(
        f"{n} failures"
        for n in ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
    ),
]


def _explained(save: Save, house: HouseRules) -> list[str]:
    match save.result:
        case "wakes":
            return ["A natural 20 gives 1 HP."]
        case "stable":
            return [f"That is a {rolls.ORDINALS[house.saves_to_live - 1]} success."]
        case "periapt":
            return ["Periapt: stable with no roll."]
        case "dies":
            return [f"That makes {_NUMBERS[house.saves_to_die - 1]}."]
        case "two failures":
            return ["A natural 1 is two failures.", saves(save.sheet, house)]
    return [saves(save.sheet, house)]


def _fighter(turn: Turn5e, action: DeathSave) -> Character5e:
    def again(id: int) -> DeathSave:
        return replace(action, who=id)

    down = [c for c in turn.campaign.present if c.sheet.dying]
    fighter = choose.one_of(turn, down, again) if action.who is None else None
    fighter = fighter or choose.mine(turn, action.who, again)
    choose.require_alive(fighter)
    if not fighter.sheet.dying:
        instead = "To recover, use /rest."
        if down:
            instead = (
                f"{listed([c.name for c in down])}: their player or a GM rolls. You can /heal."
            )
        raise Refusal(
            f"{fighter.name} is {turn.condition(fighter)}, and only the dying roll death saves. "
            f"{instead}"
        )
    return fighter


def _in_secret(
    turn: Turn5e, fighter: Character5e, save: Save, working: Sequence[str], rules: Sequence[str]
) -> Card:
    """Log the roll for those who may know, and show the table no more than it could see."""
    verdict = "rolls in secret" if save.sheet.dying else _VERDICTS[save.result]
    headline = f"Death save: {fighter.name} {verdict}"
    waking = [rolls.waking_time(save.sheet)] if save.sheet.stable else []
    turn.log(headline, waking, fighter, rules=rules, secret=working)
    tone: Tone = "plain" if save.sheet.dying else "good"
    return Card(
        headline, [turn.line(fighter), *waking], controls=[[Button("Peek", Peek())]], tone=tone
    )


def death_save(house: HouseRules, turn: Turn5e, action: DeathSave) -> Card:
    situation, fighter = situations.read(action.modifier, action.roll), _fighter(turn, action)
    turn.move = replace(turn.move, action=replace(action, who=fighter.id))
    forecast = Scene(house, MIDDLING_DICE, turn.campaign.clock)
    if risk := survival.death_by_this_save(fighter.sheet, forecast, situation):
        turn.confirm_roll_for(
            fighter, f"This death save has a {percent(risk)} chance of killing them."
        )
    elif not turn.actor.gm:
        turn.at_risk.add(fighter.id)  # dice in its DC can still make it fatal
    scene = consequences.scene_for(house, turn, fighter, by_bot=house.death_saves == "blind")
    save = dying.death_save(fighter.sheet, scene, situation)
    turn.set_sheet(fighter, save.sheet)
    explained, rolled = _explained(save, house), save.rolled
    working = [rolls.d20_working(rolled), *explained] if rolled else [*explained]
    if save.sheet.dying:
        working.append(f"Left alone, {percent(survival.death_alone(save.sheet, forecast))} to die.")
    rules = ["B3", "B11" if rolled and (rolled.d20.bonus or rolled.d20.modifier) else ""]
    if house.hides_saves:
        return _in_secret(turn, fighter, save, working, rules)
    waking = [rolls.waking_time(save.sheet)] if save.sheet.stable else []
    headline = f"Death save: {fighter.name} {_VERDICTS[save.result]}"
    turn.log(headline, [*working, *waking], fighter, rules=rules)
    lines: list[Line] = [rolls.d20_counted(rolled)] if rolled else []
    bad = save.result in ("failure", "two failures", "dies")
    return Card(
        headline, [*lines, turn.line(fighter), *explained, *waking], tone="bad" if bad else "good"
    )


def fight_for_life(house: HouseRules, turn: Turn5e, action: FightForLife) -> Card:
    return death_save(house, turn, DeathSave(action.who, action.modifier, action.roll))


def mark_deaths(turn: Turn5e) -> None:
    """Tell each new death from the last, so that an old request for revival goes stale."""
    for id, was in turn.start.characters.items():
        now = turn.campaign.characters.get(id)
        if now and now.sheet.dead and not was.sheet.dead:
            turn.set_sheet(now, replace(now.sheet, death=turn.serial))
