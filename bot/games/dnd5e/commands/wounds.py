"""/damage, /exhaustion and death saves."""

from msgspec.structs import replace

from bot.engine.actions import Damage, Exhaust, FightForLife, Peek
from bot.engine.cards import Button, Card, Line, Tone
from bot.engine.formatting import count, join_some, percent, signed
from bot.engine.parsing import read_choice, require_in_range
from bot.engine.refusal import Refusal
from bot.engine.ruleset import Trigger
from bot.games.dnd5e import consequences
from bot.games.dnd5e.actions import DeathSave
from bot.games.dnd5e.commands import amount_words, first_aid
from bot.games.dnd5e.house_rules import wording
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules import damage as rules
from bot.games.dnd5e.rules import dying, events
from bot.games.dnd5e.rules.damage import DamageResult
from bot.games.dnd5e.rules.dying import DeathSaveResult
from bot.games.dnd5e.rules.formulas import MIDDLING_DICE, Scene
from bot.games.dnd5e.rules.hit_points import with_exhaustion
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.state import Character5e, Turn5e
from bot.games.dnd5e.text import methods, roll_text
from bot.games.dnd5e.text.sheet_text import exhaustion_effects, format_failures, format_saves
from bot.play import amounts
from bot.play.characters import choose

KINDS = {
    "critical": "two failed saves for anyone at 0 HP",
    "knockout": "knocks out anyone whom it would fell",
    "drain": "lowers max HP too, until a long rest",
}


def _damage_result(
    turn: Turn5e, victim: Character5e, amount: int, kinds: frozenset[str]
) -> DamageResult:
    scene = consequences.scene_for(turn, victim)
    if "knockout" in kinds:
        return rules.knock_out(victim.sheet, amount, scene)
    if "drain" in kinds:
        return rules.drain(victim.sheet, amount, scene, "critical" in kinds)
    return rules.take_damage(victim.sheet, amount, "critical" in kinds, scene)


def _explain_blow(blow: DamageResult, house: HouseRules) -> list[str]:
    """Return a line on any special result of the damage, such as a failed death save."""
    match blow.result:
        case "fails a save":
            is_shown = blow.sheet.dying and not house.hides_saves
            so_far = f": {format_failures(blow.sheet, house)}" if is_shown else "."
            return [f"Damage at 0 HP is a failed death save{so_far}"]
        case "last failure":
            return [f"That is the {roll_text.ORDINALS[house.saves_to_die - 1]} failed death save."]
        case "killed outright":
            least = wording.describe_amount(house.instant_death, house.counters)
            killed = "Enough to kill" if house.has_rule_for("would-die") else "Killed"
            return [f"{killed} outright: the damage past 0 is at least {least}."]
        case "knocked out" if blow.sheet.wakes_in:
            return [roll_text.waking_time(blow.sheet, house)]
        case "relentless":
            return ["Relentless: stays on 1 HP, once between long rests."]
        case "drained to nothing":
            return ["Drained to a max HP of 0."]
    return []


def damage(turn: Turn5e, action: Damage) -> Card:
    """Handle /damage: roll the amount once, and deal each victim their share."""
    chosen = read_choice("a kind of damage", action.kind, KINDS) if action.kind else None
    victims, amount = amount_words.read_damage(turn, action, chosen)
    kind = next((k for k in ("knockout", "drain", "critical") if k in amount.meanings), None)
    rolled = amounts.roll(turn, amount, "Damage")
    source = rolled.source or (amount_words.DAMAGE_TITLES[kind] if kind else "Damage")
    title = f"{source}: {rolled.total}"
    if kind and rolled.source:
        title += f" ({kind})"
    lines: list[Line] = list(rolled.working)
    for victim, share in victims:
        taken = share.of(rolled.total)
        blow = _damage_result(turn, victim, taken, amount.meanings)
        turn.set_sheet(victim, blow.sheet)
        turn.allow_deaths([victim.id])
        notes = _explain_blow(blow, turn.house)
        raised: tuple[str, ...] = ("critical",) if taken and "critical" in amount.meanings else ()
        if blow.sheet.dead:
            raised += events.fatal_events(victim.sheet, turn.house, blow.result == "last failure")
        headline = f"{victim.name} takes {taken} {f'{kind} ' if kind else ''}damage"
        if rolled.source:
            headline += f" from {rolled.source}"
        working = [*rolled.working, *notes] if len(victims) == 1 else notes
        turn.log(headline, working, victim, rules=blow.rules, trigger=Trigger(raised, taken))
        after_house_rules = replace(blow, sheet=turn.current(victim).sheet)
        lines += [turn.line(victim, str(share)), *_explain_blow(after_house_rules, turn.house)]
        lines += turn.remarks_on(victim)
    turn.title_if_several(title, rolled.working)
    footer = "Max HP falls too, until a long rest." if kind == "drain" else ""
    return Card(f"💥 {title}", lines, footer=footer, tone="bad")


def exhaust(turn: Turn5e, action: Exhaust) -> Card:
    """Handle /exhaustion, which adds levels or removes them. Only a GM can remove levels."""
    house = turn.house
    most = house.exhaustion_kills
    levels = require_in_range("Levels", action.levels, -most, most)
    if levels == 0:
        raise Refusal("0 changes nothing. Give 1 to add a level, or −1 to remove one.")
    if levels < 0:
        turn.require_gm("remove exhaustion")
    characters = choose.own_characters(turn, action.who, lambda id: replace(action, who=id))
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
    turn.title_if_several(f"Exhaustion {signed(levels)}")
    title = "🥱 Exhaustion" if levels > 0 else "Exhaustion lifts"
    return Card(title, lines, tone="warning" if levels > 0 else "good")


def _describe_save(save: DeathSaveResult, house: HouseRules) -> tuple[str, list[str]]:
    """Return the headline's verb for the result of a death save, and the lines that explain it."""
    counts = [format_saves(save.sheet, house)] if save.sheet.dying else []
    match save.result:
        case "wakes":
            return "wakes", ["A natural 20 gives 1 HP."]
        case "stable":
            ordinal = roll_text.ORDINALS[house.saves_to_live - 1]
            return "is stable", [f"That is the {ordinal} success."]
        case "periapt":
            return "is stable", ["Periapt: stable with no roll."]
        case "dies":
            return "dies", [f"That makes {count(house.saves_to_die, 'failure')}."]
        case "two failures":
            return "slips", ["A natural 1 is two failures.", *counts]
    return ("holds on" if save.result == "success" else "slips"), counts


def _choose_dying_character(turn: Turn5e, action: DeathSave) -> Character5e:
    """Return the actor's character who rolls, asking which if unclear. Refuse one not dying."""

    def with_character(id: int) -> DeathSave:
        return replace(action, who=id)

    dying_now = [c for c in turn.campaign.present if c.sheet.dying]
    found = action.who is None and choose.pressers_character(turn, dying_now, with_character)
    character = found or choose.own_character(turn, action.who, with_character)
    choose.require_alive(character)
    if not character.sheet.dying:
        advice = "To recover, use /rest."
        if dying_now:
            names = join_some([c.name for c in dying_now])
            advice = f"{names}: their player or a GM rolls. You can /heal."
        raise Refusal(
            f"{character.name} is {turn.condition(character)}, "
            f"and only the dying roll death saves. {advice}"
        )
    return character


def _log_save(turn: Turn5e, character: Character5e, save: DeathSaveResult, scene: Scene) -> str:
    """Log a death save, with its working secret if saves are hidden. Return the card's title."""
    house, rolled, trigger = turn.house, save.rolled, None
    verb, working = _describe_save(save, house)
    if save.sheet.dying and not turn.quiet:
        risk = first_aid.death_chance_unaided(save.sheet, scene)
        working.append(f"Left alone, {percent(risk)} to die.")
    if rolled:
        working.insert(0, roll_text.d20_working(rolled))
        fatal = events.fatal_events(character.sheet, house, by_failures=True)
        raised = ("death-save", *fatal) if save.sheet.dead else ("death-save",)
        trigger = Trigger(raised, roll=rolled.counted, margin=rolled.total - rolled.d20.dc)
    if house.hides_saves and save.sheet.dying:
        verb = "rolls in secret"
    elif save.sheet.dead and house.has_rule_for("would-die"):
        verb = "would die"
    rules = ["B3", "B11" if rolled and (rolled.d20.bonus or rolled.d20.modifier) else ""]
    secret, public = (working, []) if house.hides_saves else ([], working)
    prefix = f"Death save: {character.name}"
    lines = [*public, *_waking_time_lines(save.sheet, turn.house)]
    turn.log(f"{prefix} {verb}", lines, character, rules=rules, secret=secret, trigger=trigger)
    if (now := turn.current(character).sheet).dead:
        verb = "dies"
    elif save.sheet.dead:
        verb = "cheats death"
    elif consequences.overturned(turn, character, save.sheet):
        verb = "is still dying" if now.dying else "is stable" if now.stable else "wakes"
    return f"{prefix} {verb}"


def _waking_time_lines(sheet: Sheet, house: HouseRules) -> list[str]:
    return [roll_text.waking_time(sheet, house)] if sheet.stable else []


def death_save(turn: Turn5e, action: DeathSave) -> Card:
    """Roll a death save. A GM must confirm one that could kill a player's character."""
    house, hidden = turn.house, turn.house.hides_saves
    situation = methods.read_situation(action.modifier, action.roll)
    character = _choose_dying_character(turn, action)
    turn.resolve_action(replace(action, who=character.id))
    odds_scene = Scene(house, MIDDLING_DICE, turn.campaign.clock)
    if turn.quiet:  # the odds cost far more than the save, and nobody would read them
        turn.allow_deaths([character.id])
    elif (risk := first_aid.next_save_kills(character.sheet, odds_scene, situation)) or hidden:
        why = " While saves are hidden, I ask every time." if hidden else ""
        warning = f"This death save has a {percent(risk)} chance of killing them.{why}"
        turn.confirm_roll_for(character, warning)
    elif not turn.actor.gm:
        turn.allow_deaths([character.id])  # dice in its DC can still make it fatal
    scene = consequences.scene_for(turn, character, by_bot=house.death_saves == "blind")
    save = dying.roll_death_save(character.sheet, scene, situation)
    turn.set_sheet(character, save.sheet)
    headline = _log_save(turn, character, save, odds_scene)
    now = turn.current(character).sheet  # as the house rules have left them
    _, explained = _describe_save(replace(save, sheet=now), house)
    waking = _waking_time_lines(now, house)
    if hidden:
        tone: Tone = "bad" if now.dead else "plain" if now.dying else "good"
        peek = [Button("Peek", Peek())]
        return Card(headline, [turn.line(character), *waking], controls=[peek], tone=tone)
    lines: list[Line] = [roll_text.d20_card_line(save.rolled)] if save.rolled else []
    tone = "bad" if now.dead or (now.dying and save.result != "success") else "good"
    return Card(headline, [*lines, turn.line(character), *explained, *waking], tone=tone)


def fight_for_life(turn: Turn5e, action: FightForLife) -> Card:
    """Handle /fightforlife, which in fifth edition is a death save."""
    return death_save(turn, DeathSave(action.who, action.modifier, action.roll))


def number_deaths(turn: Turn5e) -> None:
    """Number each new death, so that a request to revive from an earlier one is stale."""
    for id, was in turn.start.characters.items():
        now = turn.campaign.characters.get(id)
        if now and now.sheet.dead and not was.sheet.dead:
            turn.set_sheet(now, replace(now.sheet, death=turn.serial))
