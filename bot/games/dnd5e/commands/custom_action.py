"""/do: taking one of the table's custom actions, and setting the skills that their checks use."""

from collections.abc import Sequence

from msgspec.structs import replace

from bot.engine.actions import Do
from bot.engine.cards import Button, Card, Field, Form, Line
from bot.engine.dice.expressions import Formula
from bot.engine.dice.reader import Number
from bot.engine.dice.rolls import extreme_dice
from bot.engine.formatting import signed
from bot.engine.parsing import read_choice, read_number
from bot.engine.prompts import Ask, checksum, confirm
from bot.engine.refusal import AlreadySo, Refusal
from bot.engine.state import MAX_TEXT
from bot.games.dnd5e import consequences
from bot.games.dnd5e.actions import AllowDo, SetSkill
from bot.games.dnd5e.commands import magic
from bot.games.dnd5e.house_rules.event_rules import CustomAction
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rests import hours, spending
from bot.games.dnd5e.rules import custom_actions
from bot.games.dnd5e.rules.d20 import Situation
from bot.games.dnd5e.rules.events import RuleResult
from bot.games.dnd5e.rules.formulas import Scene
from bot.games.dnd5e.rules.sheet import MEDICINE_RANGE, Sheet
from bot.games.dnd5e.state import Character5e, Turn5e
from bot.games.dnd5e.text import action_text, roll_text, rule_text
from bot.games.dnd5e.text.action_text import describe_action, why_unavailable
from bot.games.dnd5e.text.methods import read_situation
from bot.play.characters import choose
from bot.play.names import find


def _ask_skill_bonus(turn: Turn5e, character: Character5e, skill: str) -> int:
    current = character.sheet.skill(skill)
    field = Field(f"{skill} bonus", "+3", about="It is kept on the sheet, under Skills…")
    values = [] if current is None else [f"{current:+}"]
    why = f"Respite needs {character.name}'s {skill} bonus, once."
    form = Form(f"{character.name}'s skill", [field], values, [why])
    return turn.ask_form(form, lambda typed: read_number(field.label, typed[0], *MEDICINE_RANGE))


def set_skill(turn: Turn5e, action: SetSkill) -> Card:
    """Handle a sheet's Skills… button: ask which skill and its bonus, and store that."""
    character = choose.own_character(turn, action.who, lambda id: replace(action, who=id))
    if not (skills := turn.house.skills):
        raise Refusal("No action of this table needs a skill now, so nothing changed.")
    if action.skill not in skills and (action.skill or len(skills) > 1):
        offered = [Button(skill, replace(action, skill=skill)) for skill in skills]
        raise Ask(f"Which of {character.name}'s skills?", [], offered)
    skill = action.skill or skills[0]
    turn.resolve_action(replace(action, skill=skill))
    bonus, was = _ask_skill_bonus(turn, character, skill), character.sheet.skill(skill)
    if bonus == was:
        raise AlreadySo(f"{character.name} has that already, so nothing changed.")
    turn.set_sheet(character, character.sheet.with_skill(skill, bonus))
    line = f"{skill} {'' if was is None else signed(was) + ' → '}{signed(bonus)}"
    turn.log(headline := f"{character.name}'s {skill} bonus is set", [line], character)
    return Card(headline, [line])


def _choose_doer(
    turn: Turn5e, do: Do, action: CustomAction, patient: Character5e | None
) -> Character5e:
    """Return the named character, or the active one if able, or ask. Refuse one who is unable."""
    campaign, active = turn.campaign, choose.active(turn.campaign, turn.actor)

    def why_unable(character: Character5e) -> str | None:
        return why_unavailable(action, character, campaign, turn.house, patient)

    def skill_note(character: Character5e) -> str:
        bonus = character.sheet.skill(action.skill)
        return f"{action.skill} {'not known yet' if bonus is None else signed(bonus)}"

    def with_doer(id: int) -> Do:
        return replace(do, who=id)

    if do.who is None and (active is None or why_unable(active)):
        controlled = [c for c in campaign.living if turn.may_act_for(c)]
        if able := [c for c in controlled if not why_unable(c)]:
            note = skill_note if action.skill else None
            choose.ask_who(f"{action.rule.name}: who?", able, with_doer, note)
        if controlled and active is None:
            reasons = list(dict.fromkeys(filter(None, map(why_unable, controlled))))
            raise Refusal("\n".join(reasons[:5]))
    character = choose.own_character(turn, do.who, with_doer)
    if why := why_unable(character):
        raise Refusal(why)
    return character


def _choose_patient(turn: Turn5e, do: Do, action: CustomAction, doer: Character5e) -> Character5e:
    """Return the doer if the action is always on oneself, or else ask whom it is for."""
    if action.on == "self":
        return doer
    campaign, house = turn.campaign, turn.house
    able = [c for c in campaign.living if not why_unavailable(action, doer, campaign, house, c)]
    choose.ask_who(
        f"{action.rule.name}: on whom?",
        able,
        lambda id: replace(do, patient=id),
        lambda c: f"{c.sheet.hp}/{c.sheet.status(house).max_hp} HP",
    )


def _with_dc(turn: Turn5e, action: CustomAction, dc: int) -> CustomAction:
    """Return the action with this DC for its check, or else for its save. Only a GM may set one."""
    turn.require_gm("set a DC")
    formula = Formula(Number(read_number("The DC", str(dc), 1, 99)))
    if action.check:
        return replace(action, check=formula)
    if not action.rule.save:
        raise Refusal(f"“{action.rule.name}” has no check or save. Leave out dc.")
    return replace(action, rule=replace(action.rule, save=formula))


def _describe_death_risk(name: str, trials: Sequence[RuleResult], house: HouseRules) -> str:
    """Return a sentence saying that the action could kill, would kill, or would on a pass."""
    passes = [trial for trial in trials if trial.check and trial.check.passed]
    for subject, outcomes in (("It", trials), ("Passing the check", passes)):
        if outcomes and all(trial.after.dead for trial in outcomes):
            exhausted = all(each.after.exhaustion >= house.exhaustion_kills for each in outcomes)
            return f"{subject} would kill {name}{', by exhaustion' * exhausted}."
    return f"It could kill {name}."


def _scene_for_patient(turn: Turn5e, patient: Character5e) -> Scene:
    """Return the scene for the action's formulas, limited to healing on another's character."""
    scene = consequences.scene_for(turn, patient)
    return replace(scene, only_heals=not turn.may_act_for(patient))


def _confirm_risks(
    turn: Turn5e,
    action: CustomAction,
    doer: Character5e,
    patient: Character5e,
    situation: Situation,
) -> None:
    """Before any roll, ask to confirm if the action could kill, or end a rest's treatment.

    The action is tried with the best and worst dice, and the best and worst hidden death saves.
    """
    house, scene = turn.house, _scene_for_patient(turn, patient)
    sheets = [turn.sheets.at_worst(patient.sheet)]
    if house.hides_saves:
        sheets.append(replace(patient.sheet, failures=0))
    trials = [
        custom_actions.take_action(action, sheet, replace(scene, dice=luck), situation, helper)
        for sheet in sheets
        for luck in extreme_dice()
        for helper in [None if doer.id == patient.id else (doer.sheet, luck)]
    ]
    if any(trial.after.dead for trial in trials):
        risk = _describe_death_risk(patient.name, trials, house)
        confirm(turn.move, "This could be fatal", [risk, describe_action(action, house)])
        turn.allow_deaths([patient.id])
    spenders = [doer] if "dice" in action.cost else []
    if any(custom_actions.dice_taken(trial.before, trial.after) for trial in trials):
        spenders.append(patient)
    for character in spenders:
        if character.id in turn.campaign.resting:
            spending.warn_of_lost_care(turn, character, action.rule.name)


def _apply_result(
    turn: Turn5e, character: Character5e, after: Sheet, story: str, other: Character5e
) -> None:
    """Store the sheet. In a rest, also record Hit Dice spent, and a `story` line about `other`."""
    before = turn.current(character).sheet
    turn.set_sheet(character, after)
    if character.id not in turn.campaign.resting:
        return
    for size in custom_actions.dice_taken(before, after):
        progress = turn.rest.members[character.id].progress
        turn.change_member(character, progress=progress.with_spent(size))
    gain = after.hp - before.hp
    story = story[: MAX_TEXT - 10]
    turn.add_to_story(story, character, other, hp=gain, kind="" if gain else "house rule")


def answer_request(turn: Turn5e, answer: AllowDo) -> Card:
    """Handle a GM's Approve or Deny of a custom action on another player's character."""
    turn.require_gm("approve or deny an action")
    if not answer.allowed:
        return magic.deny_request(turn, find(turn.campaign, answer.who or 0), "action")
    action = turn.house.actions.get(answer.action)
    if not action or answer.mark != checksum(describe_action(action, turn.house)):
        raise Refusal("That action has changed since it was asked for. Ask anew with /do.")
    return do(turn, answer)


def do(turn: Turn5e, do: Do) -> Card:
    """Handle /do: choose the doer and patient, get any approval, and run the custom action."""
    house = turn.house
    if not house.actions:
        raise Refusal("This table has no actions of its own. A GM can add some in /houserules.")
    if (action := house.actions.get(do.action)) is None:  # it is a typed name, not a button's key
        keys = {each.rule.name: key for key, each in house.actions.items()}
        action = house.actions[keys[read_choice("an action", do.action, keys)]]
    name = action.rule.name
    if action.asked_by == "gm":
        turn.require_gm(f"give “{name}”")
    if do.dc is not None:
        action = _with_dc(turn, action, do.dc)
    situation = read_situation(do.modifier, do.roll)
    if (do.modifier or do.roll) and not action.check:
        raise Refusal(f"“{name}” has no check. Leave out modifier and roll.")
    patient = None if do.patient is None else find(turn.campaign, do.patient, turn.actor)
    do = replace(do, action=action.key, patient=patient.id if patient else None)
    doer = _choose_doer(turn, do, action, patient)
    turn.resolve_action(do := replace(do, who=doer.id))
    patient = patient or _choose_patient(turn, do, action, doer)
    headline, on_self = f"{doer.name}: {name}", patient.id == doer.id
    if not on_self:
        headline += f", on {patient.name}"
        is_aid = action.skill == "Medicine" or "kits" in action.cost
        in_rest = patient.id in turn.campaign.resting
        choose.require_fit(turn, doer, in_rest, "give aid" if is_aid else "act")
    skill_note = []
    if action.skill and doer.sheet.skill(action.skill) is None:
        bonus = _ask_skill_bonus(turn, doer, action.skill) if do.bonus is None else do.bonus
        turn.resolve_action(replace(do, bonus=bonus), answered=True)
        doer = turn.set_sheet(doer, doer.sheet.with_skill(action.skill, bonus))
        skill_note = [f"{action.skill} {signed(bonus)} is kept on the sheet, under Skills…"]
    patient = turn.current(patient)
    if not (turn.may_act_for(patient) or custom_actions.only_heals(action, house)):
        rule = describe_action(action, house)
        approval = AllowDo(action.key, doer.id, do.modifier, do.roll, patient=patient.id)
        roll_options = [f"With {typed}." for typed in (do.modifier, do.roll) if typed]
        waiting = [rule[:MAX_TEXT], *roll_options, *skill_note, "Waiting for a GM to approve."]
        approval = replace(approval, mark=checksum(rule))
        return magic.ask_gm_to_approve(turn, f"{headline}?", waiting, approval, patient, doer)
    _confirm_risks(turn, action, doer, patient, situation)

    scene = _scene_for_patient(turn, patient)
    helper = None if on_self else (doer.sheet, turn.dice(doer))
    fired = custom_actions.take_action(action, patient.sheet, scene, situation, helper)
    cost = [f"Cost: {action_text.describe_cost(action)}"] if action.cost else []
    if cost:
        paid = custom_actions.pay_cost(action, doer.sheet, house)
        _apply_result(turn, doer, paid, f"{name} cost {action_text.describe_cost(action)}", patient)
    effects = " · ".join(rule_text.describe_outcome(fired, house))
    outcome = effects[:MAX_TEXT] or "Nothing comes of it"
    _apply_result(turn, patient, fired.after, f"{name}: {outcome}", doer)
    party = {id: c.sheet for id, c in turn.campaign.characters.items()}
    for id, sheet in custom_actions.count_use(action, patient.id, party, scene.now).items():
        turn.set_sheet(turn.campaign.characters[id], sheet)
    check_name = f"{action.skill} check".capitalize() if action.skill else "Check"
    tests = ((check_name, fired.check), ("Con save", fired.save))
    rolls = [(label, rolled) for label, rolled in tests if rolled]
    working = [roll_text.d20_working(rolled) for _, rolled in rolls]
    dice = rule_text.format_dice_lines(fired, house)
    turn.log(headline, [*working, *dice, outcome, *cost, *skill_note], patient, doer)

    lines: list[Line] = [action.rule.about] if action.rule.about else []
    for label, rolled in rolls:
        result = "passed" if rolled.passed else "failed"
        lines.append(f"{roll_text.d20_card_line(rolled)} · {label} {result}")
    meals = []
    if dict(fired.settled).keys() & set(house.supplies):
        meals = hours.restocked_lines(turn.campaign, house)
    payer = [turn.line(doer)] if cost and not on_self else []
    lines += [*dice, outcome, turn.line(patient), *cost, *payer, *meals, *skill_note]
    failed = any(not rolled.passed for _, rolled in rolls)
    return Card(f"⚖️ {headline}", lines, tone="warning" if failed else "good")
