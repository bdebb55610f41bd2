"""/fightforlife, and the Death save button."""

from msgspec.structs import replace

from bot.engine.actions import FightForLife
from bot.engine.refusal import Refusal
from bot.engine.text.cards import Card, Line
from bot.engine.text.formatting import percent
from bot.games.dnd5e.actions import DeathSave
from bot.games.dnd5e.advice import survival
from bot.games.dnd5e.commands import situations
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules import d20, dying
from bot.games.dnd5e.rules.dying import Save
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


def _explained(save: Save) -> list[str]:
    match save.result:
        case "wakes":
            return ["A natural 20 gives 1 HP."]
        case "stable":
            return ["That is a third success.", rolls.waking_time(save.sheet)]
        case "periapt":
            return ["Periapt: stable with no roll.", rolls.waking_time(save.sheet)]
        case "dies":
            return ["That makes three failures."]
        case "two failures":
            return ["A natural 1 is two failures.", saves(save.sheet)]
    return [saves(save.sheet)]


def _fighter(turn: Turn5e, action: DeathSave) -> Character5e:
    def again(id: int) -> DeathSave:
        return replace(action, who=id)

    down = [c for c in turn.campaign.present if c.sheet.dying]
    fighter = choose.one_of(turn, down, again) if action.who is None else None
    fighter = fighter or choose.mine(turn, action.who, again)
    choose.require_alive(fighter)
    if not fighter.sheet.dying:
        instead = "For someone else, use /heal." if down else "To recover, use /rest."
        raise Refusal(
            f"{fighter.name} is {turn.condition(fighter)}, and only the dying roll death saves. "
            f"{instead}"
        )
    return fighter


def death_save(house: HouseRules, turn: Turn5e, action: DeathSave) -> Card:
    situation = situations.read(action.modifier, action.roll)

    fighter = _fighter(turn, action)
    turn.move = replace(turn.move, action=replace(action, who=fighter.id))
    roll = d20.death_save(fighter.sheet, house, situation)
    if risk := survival.death_by_this_save(fighter.sheet, roll, house):
        turn.confirm_roll_for(
            fighter, f"This death save has a {percent(risk)} chance of killing them."
        )
    save = dying.death_save(fighter.sheet, house, turn.dice(fighter), situation)
    turn.set_sheet(fighter, save.sheet)
    working, lines = _explained(save), list[Line]()
    if save.rolled:
        working.insert(0, rolls.d20_working(save.rolled))
        lines.append(rolls.d20_counted(save.rolled))
    if save.sheet.dying:
        working.append(f"Left alone, {percent(survival.death_alone(save.sheet, house))} to die.")
    headline = f"Death save: {fighter.name} {_VERDICTS[save.result]}"
    turn.log(headline, working, fighter, rules=["B3", "B11" if roll.bonus or roll.modifier else ""])
    bad = save.result in ("failure", "two failures", "dies")
    return Card(
        headline, [*lines, turn.line(fighter), *_explained(save)], tone="bad" if bad else "good"
    )


def fight_for_life(house: HouseRules, turn: Turn5e, action: FightForLife) -> Card:
    return death_save(house, turn, DeathSave(action.who, action.modifier, action.roll))


def mark_deaths(turn: Turn5e) -> None:
    """Tell each new death from the last, so that an old request for revival goes stale."""
    for id, was in turn.start.characters.items():
        now = turn.campaign.characters.get(id)
        if now and now.sheet.dead and not was.sheet.dead:
            turn.set_sheet(now, replace(now.sheet, death=turn.serial))
