"""/do: taking one of the table's own actions, and the skills that their checks need."""

from collections.abc import Sequence

from msgspec.structs import replace

from bot.engine.actions import Do
from bot.engine.cards import Button, Card, Field, Form, Line
from bot.engine.dice.expressions import Formula
from bot.engine.dice.reader import Number
from bot.engine.dice.rolls import extremes
from bot.engine.formatting import signed
from bot.engine.parsing import read_choice, read_number
from bot.engine.prompts import Ask, checksum, confirm
from bot.engine.refusal import AlreadySo, Refusal
from bot.engine.state import MAX_TEXT
from bot.games.dnd5e import consequences
from bot.games.dnd5e.actions import AllowDo, SetSkill
from bot.games.dnd5e.commands import magic
from bot.games.dnd5e.house_rules.event_rules import OwnAction
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rests import hours, spending
from bot.games.dnd5e.rules import own_actions
from bot.games.dnd5e.rules.d20 import Situation
from bot.games.dnd5e.rules.events import Fired
from bot.games.dnd5e.rules.formulas import Scene
from bot.games.dnd5e.rules.sheet import MEDICINE_RANGE, Sheet
from bot.games.dnd5e.state import Campaign5e, Character5e, Turn5e
from bot.games.dnd5e.text import action_text, roll_text, rule_text
from bot.games.dnd5e.text.methods import read_situation
from bot.play.characters import choose
from bot.play.names import find


def buttons(
    house: HouseRules, campaign: Campaign5e, characters: Sequence[Character5e], gm: bool
) -> list[Button]:
    who = characters[0].id if len(characters) == 1 else None
    offered = action_text.open_to(characters, campaign, house, gm)
    return [action_text.button(action, house, who) for action in offered]


def _ask_bonus(turn: Turn5e, character: Character5e, skill: str) -> int:
    kept = character.sheet.skill(skill)
    field = Field(f"{skill} bonus", "+3", about="It is kept on the sheet, under Skills…")
    form = Form(
        f"{character.name}'s skill",
        [field],
        [] if kept is None else [f"{kept:+}"],
        [f"Respite needs {character.name}'s {skill} bonus, once."],
    )
    return turn.fill(form, lambda answers: read_number(field.label, answers[0], *MEDICINE_RANGE))


def set_skill(turn: Turn5e, action: SetSkill) -> Card:
    character = choose.mine(turn, action.who, lambda id: replace(action, who=id))
    if not (skills := turn.house.skills):
        raise Refusal("No action of this table needs a skill now, so nothing changed.")
    if action.skill not in skills and (action.skill or len(skills) > 1):
        offered = [Button(skill, replace(action, skill=skill)) for skill in skills]
        raise Ask(f"Which of {character.name}'s skills?", [], offered)
    skill = action.skill or skills[0]
    turn.means(replace(action, skill=skill))
    bonus, was = _ask_bonus(turn, character, skill), character.sheet.skill(skill)
    if bonus == was:
        raise AlreadySo(f"{character.name} has that already, so nothing changed.")
    turn.set_sheet(character, character.sheet.with_skill(skill, bonus))
    line = f"{skill} {'' if was is None else signed(was) + ' → '}{signed(bonus)}"
    turn.log(headline := f"{character.name}'s {skill} bonus is set", [line], character)
    return Card(headline, [line])


def _doer(turn: Turn5e, do: Do, action: OwnAction, patient: Character5e | None) -> Character5e:
    """Return the character named, or the active one if they can take it, or else ask."""
    campaign, own = turn.campaign, choose.active(turn.campaign, turn.actor)

    def hindrance(character: Character5e) -> str | None:
        return action_text.hindrance(action, character, campaign, turn.house, patient)

    def worth(character: Character5e) -> str:
        bonus = character.sheet.skill(action.skill)
        return f"{action.skill} {'not known yet' if bonus is None else signed(bonus)}"

    def again(id: int) -> Do:
        return replace(do, who=id)

    if do.who is None and (own is None or hindrance(own)):
        theirs = [c for c in campaign.living if turn.may_act_for(c)]
        if able := [c for c in theirs if not hindrance(c)]:
            choose.ask_who(
                f"{action.rule.name}: who?", able, again, worth if action.skill else None
            )
        if theirs and own is None:
            raise Refusal("\n".join(list(dict.fromkeys(filter(None, map(hindrance, theirs))))[:5]))
    character = choose.mine(turn, do.who, again)
    if why := hindrance(character):
        raise Refusal(why)
    return character


def _patient(turn: Turn5e, do: Do, action: OwnAction, doer: Character5e) -> Character5e:
    """Return the doer, if it is done on oneself, or else ask."""
    if action.on == "self":
        return doer
    campaign, house = turn.campaign, turn.house
    able = [
        c for c in campaign.living if not action_text.hindrance(action, doer, campaign, house, c)
    ]
    choose.ask_who(
        f"{action.rule.name}: on whom?",
        able,
        lambda id: replace(do, patient=id),
        lambda c: f"{c.sheet.hp}/{c.sheet.status(house).max_hp} HP",
    )


def _at_dc(turn: Turn5e, action: OwnAction, dc: int) -> OwnAction:
    """Return the action with a GM's DC for its check, or else for its save."""
    turn.require_gm("set a DC")
    formula = Formula(Number(read_number("The DC", str(dc), 1, 99)))
    if action.check:
        return replace(action, check=formula)
    if not action.rule.save:
        raise Refusal(f"“{action.rule.name}” has no check or save. Leave out dc.")
    return replace(action, rule=replace(action.rule, save=formula))


def _peril(name: str, trials: Sequence[Fired], house: HouseRules) -> str:
    """Return how it could kill: say so if that is certain, or if passing its check is no escape."""
    passes = [trial for trial in trials if trial.check and trial.check.passed]
    for what, some in (("It", trials), ("Passing the check", passes)):
        if some and all(trial.after.dead for trial in some):
            worn_out = all(trial.after.exhaustion >= house.exhaustion_kills for trial in some)
            return f"{what} would kill {name}{', by exhaustion' * worn_out}."
    return f"It could kill {name}."


def _scene(turn: Turn5e, patient: Character5e) -> Scene:
    scene = consequences.scene_for(turn.house, turn, patient)
    return replace(scene, only_heals=not turn.may_act_for(patient))


def _warn(
    turn: Turn5e, action: OwnAction, doer: Character5e, patient: Character5e, situation: Situation
) -> None:
    """Ask before anything is rolled, going by the extremes of luck and of hidden saves."""
    house, scene, sheets = turn.house, _scene(turn, patient), [turn.sheets.at_worst(patient.sheet)]
    if house.hides_saves:
        sheets.append(replace(patient.sheet, failures=0))
    trials = [
        own_actions.take(action, sheet, replace(scene, dice=luck), situation, helper)
        for sheet in sheets
        for luck in extremes()
        for helper in [None if doer.id == patient.id else (doer.sheet, luck)]
    ]
    if any(trial.after.dead for trial in trials):
        lines = [_peril(patient.name, trials, house), action_text.sentence(action, house)]
        confirm(turn.move, "This could be fatal", lines)
        turn.allow_deaths([patient.id])
    spenders = [doer] if "dice" in action.cost else []
    if any(own_actions.dice_taken(trial.before, trial.after) for trial in trials):
        spenders.append(patient)
    for character in spenders:
        if character.id in turn.campaign.resting:
            spending.warn_of_lost_care(turn, character, action.rule.name)


def _named(house: HouseRules, typed: str) -> OwnAction:
    """Return the action with that key, as a button gives it, or else that name."""
    keys = {action.rule.name: key for key, action in house.actions.items()}
    return house.actions.get(typed) or house.actions[keys[read_choice("an action", typed, keys)]]


def _change(
    turn: Turn5e, character: Character5e, after: Sheet, part: str, other: Character5e
) -> None:
    """Change their sheet, and tell any rest that they are in. `other` is the doer or patient."""
    before = turn.now(character).sheet
    turn.set_sheet(character, after)
    if character.id not in turn.campaign.resting:
        return
    for size in own_actions.dice_taken(before, after):
        progress = turn.rest.members[character.id].progress
        turn.change_member(character, progress=progress.with_spent(size))
    gain = after.hp - before.hp
    turn.note(part[: MAX_TEXT - 10], character, other, hp=gain, kind="" if gain else "house rule")


def answer(turn: Turn5e, answer: AllowDo) -> Card:
    turn.require_gm("approve or deny an action")
    if not answer.allowed:
        return magic.denied(turn, find(turn.campaign, answer.who or 0), "action")
    action = turn.house.actions.get(answer.action)
    if not action or answer.mark != checksum(action_text.sentence(action, turn.house)):
        raise Refusal("That action has changed since it was asked for. Ask anew with /do.")
    return do(turn, answer)


def do(turn: Turn5e, do: Do) -> Card:
    house = turn.house
    if not house.actions:
        raise Refusal("This table has no actions of its own. A GM can add some in /houserules.")
    action = _named(house, do.action)
    name = action.rule.name
    if action.asked_by == "gm":
        turn.require_gm(f"give “{name}”")
    if do.dc is not None:
        action = _at_dc(turn, action, do.dc)
    situation = read_situation(do.modifier, do.roll)
    if (do.modifier or do.roll) and not action.check:
        raise Refusal(f"“{name}” has no check. Leave out modifier and roll.")
    patient = None if do.patient is None else find(turn.campaign, do.patient, turn.actor)
    do = replace(do, action=action.key, patient=patient.id if patient else None)
    doer = _doer(turn, do, action, patient)
    turn.means(do := replace(do, who=doer.id))
    patient = patient or _patient(turn, do, action, doer)
    if is_own := patient.id == doer.id:
        headline = f"{doer.name}: {name}"
    else:
        headline = f"{doer.name}: {name}, on {patient.name}"
        is_aid = action.skill == "Medicine" or "kits" in action.cost
        in_rest = patient.id in turn.campaign.resting
        choose.require_fit(turn, doer, in_rest, "give aid" if is_aid else "act")
    learnt = []
    if action.skill and doer.sheet.skill(action.skill) is None:
        bonus = _ask_bonus(turn, doer, action.skill) if do.bonus is None else do.bonus
        turn.means(replace(do, bonus=bonus), answered=True)
        doer = turn.set_sheet(doer, doer.sheet.with_skill(action.skill, bonus))
        learnt = [f"{action.skill} {signed(bonus)} is kept on the sheet, under Skills…"]
    patient = turn.now(patient)
    if not (turn.may_act_for(patient) or own_actions.only_heals(action, house)):
        said = action_text.sentence(action, house)
        asked = AllowDo(action.key, doer.id, do.modifier, do.roll, patient=patient.id)
        how = [f"With {typed}." for typed in (do.modifier, do.roll) if typed]
        waiting = [said[:MAX_TEXT], *how, *learnt, "Waiting for a GM to approve."]
        asked = replace(asked, mark=checksum(said))
        return magic.ask_gm(turn, f"{headline}?", waiting, asked, patient, doer)
    _warn(turn, action, doer, patient, situation)

    scene, helper = _scene(turn, patient), None if is_own else (doer.sheet, turn.dice(doer))
    fired = own_actions.take(action, patient.sheet, scene, situation, helper)
    cost = [f"Cost: {action_text.cost(action)}"] if action.cost else []
    if cost:
        paid = own_actions.paid(action, doer.sheet, house)
        _change(turn, doer, paid, f"{name} cost {action_text.cost(action)}", patient)
    outcome = (" · ".join(rule_text.outcome(fired, house)) or "Nothing comes of it")[:MAX_TEXT]
    _change(turn, patient, fired.after, f"{name}: {outcome}", doer)
    party = {id: c.sheet for id, c in turn.campaign.characters.items()}
    for id, sheet in own_actions.counted(action, patient.id, party, scene.now).items():
        turn.set_sheet(turn.campaign.characters[id], sheet)
    tests = ((f"{action.skill} check".lstrip().capitalize(), fired.check), ("Con save", fired.save))
    rolls = [(name, rolled) for name, rolled in tests if rolled]
    working = [roll_text.d20_working(rolled) for _, rolled in rolls]
    dice = rule_text.dice(fired, house)
    turn.log(headline, [*working, *dice, outcome, *cost, *learnt], patient, doer)

    lines: list[Line] = [action.rule.about] if action.rule.about else []
    for name, rolled in rolls:
        result = "passed" if rolled.passed else "failed"
        lines.append(f"{roll_text.d20_counted(rolled)} · {name} {result}")
    meals = []
    if dict(fired.settled).keys() & set(house.supplies):
        meals = hours.after_restocking(turn.campaign, house)
    payer = [turn.line(doer)] if cost and not is_own else []
    lines += [*dice, outcome, turn.line(patient), *cost, *payer, *meals, *learnt]
    failed = any(not rolled.passed for _, rolled in rolls)
    return Card(f"⚖️ {headline}", lines, tone="warning" if failed else "good")
