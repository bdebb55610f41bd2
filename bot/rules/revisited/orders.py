"""Steps taken on a player's behalf: an accepted suggestion, and standing orders."""

from collections.abc import Collection, Sequence

from bot.rules.actions import Accept
from bot.rules.cards import Card
from bot.rules.revisited import healers, hit_dice, odds, spending, treating, triage
from bot.rules.revisited.hit_dice import Way
from bot.rules.revisited.house import SPEND, TREAT
from bot.rules.revisited.odds import THRIFTY, UNTIL_FULL, Habit
from bot.rules.revisited.sheet import Hero, Party, Play
from bot.rules.stops import Refusal

BY_ORDERS = "📜 Standing orders: "


def _following(party: Party) -> set[int]:
    return {id for id, member in party.resting.items() if member.following}


def _on_call(party: Party) -> list[Hero]:
    """Healers who have not pressed Done, or who only wait to play their part in a plan."""
    off = {id for id, member in party.resting.items() if member.done and not member.following}
    return [c for c in healers.awake(party) if c.id not in off]


def suggestion(party: Party) -> list[triage.Step]:
    return triage.plan(party, [c for c, _ in spending.unfinished(party)], _on_call(party))


def _heal_up(turn: Play, patient: Hero, habit: Habit, why: str = "") -> None:
    if odds.prefers_half_hp(spending.bedside(turn.campaign, turn.find(patient.id)), habit):
        spending.take_half_hp(turn, patient, why)
    else:
        spending.spend_dice(turn, patient, habit, why=why)


def _give_care(turn: Play, step: triage.Step, agreed: Collection[int]) -> bool:
    """As much of a step as has been agreed to. A check waits for its kit."""
    if step.giver and step.giver.id not in agreed:
        return False
    checker = step.checker if step.checker and step.checker.id in agreed else None
    treating.give_care(turn, step.patient, step.giver, checker)
    return checker is step.checker


def accept(turn: Play, action: Accept) -> Card:
    turn.require_approved()
    party = turn.campaign
    steps = suggestion(party)
    involved = [*_on_call(party), *(c for c, _ in spending.unfinished(party))]
    mine = list({c.id: c for c in involved if turn.may_act_for(c)}.values())
    if not mine:
        raise Refusal("The plan has no step for your characters. Their players or a GM can accept.")
    turn.tell("Suggested plan accepted", [c.name for c in mine], *mine)
    for character in mine:
        if character.id in party.resting:
            turn.change_member(character, following=True)
    agreed = _following(turn.campaign) | {c.id for c in mine}
    waiting = {step.patient.id for step in steps if not _give_care(turn, step, agreed)}
    for patient, _ in spending.unfinished(turn.campaign):
        if patient.id in agreed - waiting:
            _heal_up(turn, patient, THRIFTY)
            turn.change_member(patient, done=True)
    turn.on_card = True
    return turn.report()


def _habits(party: Party) -> dict[int, Habit]:
    """How each character who will spend dice at Finish spends them."""
    habits, following = {}, _following(party)
    for patient, _ in spending.unfinished(party):
        order = "suggested" if patient.id in following else SPEND.value_in(patient.orders)
        if order != "save":
            habits[patient.id] = THRIFTY if order == "suggested" else UNTIL_FULL
    return habits


def _ordered(party: Party, *orders: str) -> list[Hero]:
    following = _following(party)
    return [
        c
        for c in _on_call(party)
        if ("suggested" if c.id in following else TREAT.value_in(c.orders)) in orders
    ]


def _treat_as_ordered(turn: Play, patient: Hero, habit: Habit | None) -> None:
    party, at = turn.campaign, spending.bedside(turn.campaign, patient)
    if habit is THRIFTY and at.missing <= odds.ALMOST_NOTHING:
        return
    holders = [c for c in _ordered(party, "kits") if c.sheet.kits]
    giver = holders[0] if holders and habit and not at.stay.kit else None
    checkers: Sequence[Hero] = _ordered(party, "checks", "kits")
    if habit and patient.sheet.conscious:
        checkers = [*checkers, patient]  # a check costs nothing, and may be the only way to a die
    checker = triage.best_checker(party, patient, checkers, giver is not None)
    treating.give_care(turn, patient, giver, checker, why=BY_ORDERS)


def carry_out(turn: Play) -> None:
    """At Finish. With no orders, nothing of a character's is spent."""
    party = turn.campaign
    habits = _habits(party)
    if followers := _ordered(party, "suggested"):
        patients = [party.characters[id] for id in habits]
        for step in triage.plan(party, patients, followers):
            treating.give_care(turn, step.patient, step.giver, step.checker, why=BY_ORDERS)
    neediest = sorted(
        treating.untreated(turn.campaign), key=lambda c: -spending.bedside(party, c).missing
    )
    for patient in neediest:
        _treat_as_ordered(turn, turn.find(patient.id), habits.get(patient.id))
    for patient, at in spending.unfinished(turn.campaign):
        if patient.id in habits:
            _heal_up(turn, patient, habits[patient.id], BY_ORDERS)
        elif Way.HALF_HP in hit_dice.ways(at):
            spending.take_half_hp(turn, patient)
