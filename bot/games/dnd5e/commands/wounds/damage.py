"""/damage and /exhaustion."""

from msgspec.structs import replace

from bot.engine.actions import Damage, Exhaust
from bot.engine.refusal import Refusal
from bot.engine.text.cards import Card, Line
from bot.engine.text.formatting import count
from bot.engine.text.parsing import read_choice, within
from bot.engine.turn import Hit
from bot.games.dnd5e.commands import amount_words, consequences
from bot.games.dnd5e.commands.consequences import keep_step
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules import damage as rules
from bot.games.dnd5e.rules.damage import Blow
from bot.games.dnd5e.rules.hit_points import with_exhaustion
from bot.games.dnd5e.rules.rest import Step
from bot.games.dnd5e.state import Character5e, Turn5e
from bot.games.dnd5e.text import rolls
from bot.games.dnd5e.text.sheet import exhaustion_effects, failures
from bot.play import amounts
from bot.play.characters import choose

KINDS = {
    "critical": "two failed saves for anyone at 0 HP",
    "knockout": "knocks out anyone whom it would fell",
    "drain": "lowers max HP too, until a long rest",
}
_TITLES = {
    None: "Damage",
    "critical": "Critical hit",
    "knockout": "Knockout",
    "drain": "Life drain",
}
_RESULTS = {
    "relentless": "Relentless: stays on 1 HP, once between long rests.",
    "drained to nothing": "Drained to a max HP of 0.",
}


def _strike(
    turn: Turn5e, victim: Character5e, amount: int, kinds: frozenset[str], house: HouseRules
) -> Blow:
    scene = consequences.scene_for(house, turn, victim)
    if "knockout" in kinds:
        return rules.knock_out(victim.sheet, amount, scene)
    if "drain" in kinds:
        return rules.drain(victim.sheet, amount, scene, "critical" in kinds)
    return rules.take_damage(victim.sheet, amount, "critical" in kinds, scene)


def _aftermath(blow: Blow, house: HouseRules) -> list[str]:
    match blow.result:
        case "fails a save":
            so_far = "." if house.hides_saves else f": {failures(blow.sheet, house)}"
            return [f"Damage at 0 HP is a failed death save{so_far}"]
        case "last failure":
            return [f"That is a {rolls.ORDINALS[house.saves_to_die - 1]} failed death save."]
        case "killed outright":
            least = str(house.instant_death).replace("max_hp", "max HP")
            return [f"Killed outright: the damage past 0 is at least {least}."]
        case "knocked out":
            return [rolls.waking_time(blow.sheet)]
    return [_RESULTS[blow.result]] if blow.result in _RESULTS else []


def damage(house: HouseRules, turn: Turn5e, action: Damage) -> Card:
    chosen = read_choice("a kind of damage", action.kind, KINDS) if action.kind else None
    victims, amount = amounts.read_damage(turn, action, amount_words.of_damage(chosen))
    amount_words.require_hp(house, turn, amount, [victim for victim, _ in victims], heals=False)
    kind = next((k for k in ("knockout", "drain", "critical") if k in amount.meanings), None)
    for victim, _ in victims:
        if kind == "knockout" and not victim.sheet.conscious:
            raise Refusal(f"{victim.name} is unconscious already. Record it as ordinary damage.")
    rolled = amounts.roll(turn, amount, "Damage")
    title = f"{rolled.source or _TITLES[kind]}: {rolled.total}"
    if kind and rolled.source:
        title += f" ({kind})"
    lines: list[Line] = list(rolled.working)
    if len(victims) > 1:
        turn.log(title, rolled.working)
    for victim, share in victims:
        taken = share.of(rolled.total)
        blow = _strike(turn, victim, taken, amount.meanings, house)
        turn.set_sheet(victim, blow.sheet)
        through = taken - min(taken, victim.sheet.temp)
        keep_step(turn, victim, Step(action.in_story, -through, blow.sheet.hp - victim.sheet.hp))
        turn.at_risk.add(victim.id)
        after, hit = _aftermath(blow, house), Hit(taken, "critical" in amount.meanings)
        headline = f"{victim.name} takes {taken} {f'{kind} ' if kind else ''}damage"
        if rolled.source:
            headline += f" from {rolled.source}"
        working = [*rolled.working, *after] if len(victims) == 1 else after
        turn.log(headline, working, victim, rules=blow.rules, hit=hit)
        lines += [turn.line(victim, str(share)), *after]
        lines += turn.take_remarks()
    footer = "Max HP falls too, until a long rest." if kind == "drain" else ""
    return Card(f"💥 {title}", lines, footer=footer, tone="bad")


def exhaust(house: HouseRules, turn: Turn5e, action: Exhaust) -> Card:
    levels = within("Levels", action.levels, -house.exhaustion_kills, house.exhaustion_kills)
    if levels == 0:
        raise Refusal("0 changes nothing. Give 1 to add a level, or −1 to remove one.")
    if levels < 0:
        turn.require_gm("remove exhaustion")
    characters = choose.all_mine(turn, action.who, lambda id: replace(action, who=id))
    for character in characters:
        choose.require_alive(character)
    if not (characters := [c for c in characters if levels > 0 or c.sheet.exhaustion]):
        raise Refusal("There is no exhaustion to remove, so nothing changed.")
    lines, effects = [], {}
    for character in characters:
        sheet = with_exhaustion(character.sheet, character.sheet.exhaustion + levels, house)
        change = count(abs(sheet.exhaustion - character.sheet.exhaustion), "level")
        headline = f"{character.name} {'gains' if levels > 0 else 'loses'} {change} of exhaustion"
        turn.log(headline, [], turn.set_sheet(character, sheet), rules=["B6"])
        lines.append(turn.line(character))
        if sheet.exhaustion and not sheet.dead:
            effects[sheet.exhaustion] = exhaustion_effects(sheet, house)
    lines += [f"Level {level} gives {effects[level]}." for level in sorted(effects)]
    title = "🥱 Exhaustion" if levels > 0 else "Exhaustion lifts"
    return Card(title, lines, tone="warning" if levels > 0 else "good")
