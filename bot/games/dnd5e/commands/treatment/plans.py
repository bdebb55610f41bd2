"""Suggest and Accept. Only the plan that was shown can be accepted."""

from collections.abc import Sequence
from fractions import Fraction

from bot.engine.actions import Accept, Suggest
from bot.engine.checksum import checksum
from bot.engine.outcome import PlacedCard, on_rest_card
from bot.engine.refusal import Refusal
from bot.engine.state import Actor
from bot.engine.text.cards import Button, Card, Line, Strong
from bot.engine.text.formatting import count, listed
from bot.games.dnd5e.advice import left_out, planner, warnings
from bot.games.dnd5e.advice.cases import Case
from bot.games.dnd5e.advice.planner import Step
from bot.games.dnd5e.commands.treatment import agreed, steps
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.open_rest import OpenRest
from bot.games.dnd5e.state import Turn5e
from bot.games.dnd5e.text import rolls


def _describe(rest: OpenRest, step: Step) -> Line:
    care = []
    if step.giver:
        care.append(": own kit" if step.giver == step.patient else f": kit from {step.giver.name}")
    if step.checker:
        check = Case(rest, step.patient).check_by(step.checker, step.giver is not None)
        whose = (
            "own Medicine check"
            if step.checker == step.patient
            else f"Medicine check by {step.checker.name}"
        )
        edge = f", with {check.edge}" if check.edge else ""
        care.append(f"{', then' if care else ':'} {whose} (DC {check.dc}{edge})")
    worth = f". {step.prospect}"
    if step.giver:
        worth += f" (the kit: {warnings.gain(step.prospect, step.without_kit)})"
    return Strong(step.patient.name), *(care or [": no more treatment"]), worth


def _checksum(rest: OpenRest, shown: Sequence[tuple[int, int, int]], actor: Actor) -> int:
    """Return a mark of the checks that concern the actor, and of their own wounds."""
    here, facts = {c.id: c for c in rest.sleepers}, list[object]()
    for id, giver, checker in shown:
        if id in here and actor.may_act_for(here[id]):
            facts.append((max(1, here[id].sheet.hp), here[id].sheet.dice))
        if {id, checker} <= here.keys() and any(actor.may_act_for(here[n]) for n in (id, checker)):
            facts.append(Case(rest, here[id]).check_by(here[checker], kit=bool(giver)))
    return checksum(facts)


def _totals(plan: Sequence[Step]) -> list[Line]:
    hp = sum((step.prospect.hp for step in plan), Fraction(0))
    dice = sum((step.prospect.dice for step in plan), Fraction(0))
    kits = sum(step.giver is not None for step in plan)
    cost = f"{rolls.dice_used(dice)} and {count(kits, 'kit use') if kits else 'no kits'}"
    lines: list[Line] = [f"{rolls.average(hp)} for the party, for {cost}."]
    if kits > 1:
        added = hp - sum(step.without_kit.hp for step in plan)
        saved = sum(step.without_kit.dice for step in plan) - dice
        lines.append(f"🧰 The kits are worth {warnings.in_words(added, saved)}.")
    return lines


def _card(rest: OpenRest, actor: Actor, plan: Sequence[Step], kits: bool, title: str) -> Card:
    buttons = []
    if plan:
        ids = tuple(step.ids for step in plan)
        buttons.append(Button("Accept", Accept(ids, kits, _checksum(rest, ids, actor)), "good"))
    if any(step.giver for step in plan):
        buttons.append(Button("Plan without kits", Suggest(kits=False)))
    elif not kits:
        buttons.append(Button("Plan with kits", Suggest()))
    if not plan:
        lines = ["No check or Hit Die would add more than 1 HP now."]
        if kits:
            lines = ["No kit, check or Hit Die would add more than 1 HP now. Press Done."]
        return Card(title, lines, controls=[buttons], private=True)
    described = [_describe(rest, step) for step in plan]
    if len(plan) > 1:
        described = [*_totals(plan), *described]
    footer = (
        "Figures are averages. Accept plays your characters' part, and a GM's plays everyone's."
    )
    described += left_out.note(rest.house, ("rest", "wakes"))
    return Card(title, described, controls=[buttons], footer=footer, private=True)


def suggest(house: HouseRules, turn: Turn5e, action: Suggest) -> Card:
    turn.require_approved()
    rest = OpenRest(house, turn.campaign)
    return _card(
        rest, turn.actor, planner.best_plan(rest, action.kits), action.kits, "Suggested plan"
    )


def _still_to_come(
    rest: OpenRest, shown: Sequence[tuple[int, int, int]]
) -> set[tuple[int, int, int]]:
    """Return the steps that were shown, less whatever has since been done just as shown."""
    unfinished = {c.id: patient.progress for c, patient in rest.unfinished}
    left = set()
    for id, giver, checker in shown:
        if progress := unfinished.get(id):
            checked = progress.checked_by == checker
            left.add((id, 0 if progress.kit else giver, 0 if checked else checker))
    return left


def _has_changed(rest: OpenRest, action: Accept, plan: Sequence[Step], mine: set[int]) -> bool:
    """Return whether the plan differs in anything that concerns the presser's characters."""
    shown = {step for step in _still_to_come(rest, action.plan) if mine.intersection(step)}
    now = {step.ids for step in plan if mine.intersection(step.ids)}
    return bool(now - shown) or any(giver or checker for _, giver, checker in shown - now)


def accept(house: HouseRules, turn: Turn5e, action: Accept) -> Card | PlacedCard:
    turn.require_approved()
    rest = OpenRest(house, turn.campaign)
    theirs = [c for c in turn.members() if turn.may_act_for(c) and not (c.away or c.sheet.dead)]
    if not theirs:
        raise Refusal("The plan has no step for your characters. Their players or a GM can accept.")
    plan, mine = planner.best_plan(rest, action.kits), {c.id for c in theirs}
    if action.rolls != _checksum(rest, action.plan, turn.actor) or _has_changed(
        rest, action, plan, mine
    ):
        return _card(
            rest, turn.actor, plan, action.kits, "The plan has changed, and nothing is spent"
        )
    turn.log("Suggested plan accepted", [f"For {listed([c.name for c in theirs])}"], *theirs)
    for character in theirs:
        agreed.store(house, turn, character, plan)
    for step in plan:
        if step.giver is None or step.giver.id in mine:
            checker = step.checker if step.checker and step.checker.id in mine else None
            steps.give_care(house, turn, step.patient, step.giver, checker)
    agreed.carry_on(house, turn)
    agreed.drop_unmet(house, turn, theirs)
    lines = steps.told(turn)
    if any(member.following for member in turn.rest.members.values()):
        lines.append("What is left of it happens as the others accept.")
    return on_rest_card(Card("Plan accepted", lines))
