"""Standing orders, which Finish carries out. With none, nothing of a character's is spent."""

from bot.rulesets.revisited import care, checks, hit_dice, odds, spending, treating, triage
from bot.rulesets.revisited.hit_dice import Way
from bot.rulesets.revisited.house import SPEND, TREAT
from bot.rulesets.revisited.odds import THRIFTY, UNTIL_FULL, Habit
from bot.rulesets.revisited.sheet import Hero, Party, Play

BY_ORDERS = "📜 Standing orders: "
BY_PLAN = "📜 As planned: "


def following(party: Party) -> set[int]:
    """Those who accepted a suggestion. That lends their checks and spends their dice, no more."""
    return {id for id, member in party.resting.items() if member.following}


def heal_up(turn: Play, patient: Hero, habit: Habit, why: str = "") -> None:
    if odds.prefers_half_hp(spending.bedside(turn.campaign, turn.find(patient.id)), habit):
        spending.take_half_hp(turn, patient, why)
    else:
        spending.spend_dice(turn, patient, habit, why=why)


def _habits(party: Party) -> dict[int, Habit]:
    """How each character who will spend dice spends them."""
    habits, followers = {}, following(party)
    for patient, _ in spending.unfinished(party):
        order = "suggested" if patient.id in followers else SPEND.value_in(patient.orders)
        if order != "save":
            habits[patient.id] = THRIFTY if order == "suggested" else UNTIL_FULL
    return habits


def _ordered(party: Party, *orders: str) -> list[Hero]:
    done = {id for id, member in party.resting.items() if member.done}
    able = [c for c in care.awake(party) if c.id not in done]
    return [c for c in able if TREAT.value_in(c.orders) in orders]


def _checkers(party: Party) -> list[Hero]:
    followers = following(party)
    lent = [c for c in care.awake(party) if c.id in followers]
    return _ordered(party, "checks", "kits", "suggested") + lent


def _treat(turn: Play, patient: Hero, habit: Habit | None, giver: Hero | None) -> None:
    party, at = turn.campaign, spending.bedside(turn.campaign, patient)
    if habit is THRIFTY and at.missing <= odds.ALMOST_NOTHING:
        return
    # One's own check costs nothing, and may be the only way to a die.
    checkers = _checkers(party) + [patient] * bool(habit and patient.sheet.conscious)
    if habit and giver is None and not at.stay.kit and checks.kit_helps(at):
        giver = next((c for c in _ordered(party, "kits") if c.sheet.kits), None)
    checker = checks.best_checker(at, checkers, patient, giver is not None)
    planned = giver is None and checker is not None and checker.id in following(party)
    treating.give_care(turn, patient, giver, checker, why=BY_PLAN if planned else BY_ORDERS)


def carry_out(turn: Play) -> None:
    party, givers = turn.campaign, {}
    habits = _habits(party)
    if followers := _ordered(party, "suggested"):
        patients = [party.characters[id] for id in habits]
        steps = triage.plan(party, patients, _checkers(party), followers)
        givers = {step.patient.id: step.giver for step in steps}
    neediest = sorted(treating.untreated(party), key=lambda c: -spending.bedside(party, c).missing)
    for patient in neediest:
        _treat(turn, turn.find(patient.id), habits.get(patient.id), givers.get(patient.id))
    for patient in turn.members():
        if patient.id in habits:
            why = BY_PLAN if patient.id in following(party) else BY_ORDERS
            heal_up(turn, patient, habits[patient.id], why)
        elif Way.HALF_HP in hit_dice.ways(spending.bedside(turn.campaign, patient)):
            spending.take_half_hp(turn, patient)  # it is free, so nobody would turn it down
