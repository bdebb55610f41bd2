"""Suggest and Accept. Only the plan that was shown can be accepted."""

from collections.abc import Sequence
from fractions import Fraction

from bot.engine.actions import Accept, Suggest
from bot.engine.outcome import Shown, on_rest_card
from bot.engine.refusal import Refusal
from bot.engine.text.cards import Button, Card, Line, Strong
from bot.engine.text.formatting import count, listed
from bot.games.dnd5e.text import rolls
from bot.rulesets.revisited.advice import planner, warnings
from bot.rulesets.revisited.advice.planner import Step
from bot.rulesets.revisited.commands import agreed, steps
from bot.rulesets.revisited.variant import VARIANT, RevisitedCampaign, RevisitedTurn


def _describe(step: Step) -> Line:
    care = []
    if step.giver:
        care.append("own kit" if step.giver == step.patient else f"kit from {step.giver.name}")
    if step.checker:
        own = step.checker == step.patient
        care.append("own check" if own else f"check by {step.checker.name}")
    text = f": {', then '.join(care) or 'no more treatment'}. {step.prospect}"
    if step.giver:
        text += f" (the kit: {warnings.gain(step.prospect, step.without_kit)})"
    return Strong(step.patient.name), text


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


def _card(plan: Sequence[Step], kits: bool, title: str) -> Card:
    buttons = []
    if plan:
        buttons.append(Button("Accept", Accept(tuple(step.ids for step in plan), kits), "good"))
    if any(step.giver for step in plan):
        buttons.append(Button("Plan without kits", Suggest(kits=False)))
    elif not kits:
        buttons.append(Button("Plan with kits", Suggest()))
    if not plan:
        lines = ["No check or Hit Die would add more than 1 HP now."]
        if kits:
            lines = ["No kit, check or Hit Die would add more than 1 HP now. Press Done."]
        return Card(title, lines, controls=[buttons], private=True)
    described = [_describe(step) for step in plan]
    if len(plan) > 1:
        described = [*_totals(plan), *described]
    footer = (
        "Figures are averages. Accept plays your characters' part, and a GM's plays everyone's."
    )
    return Card(title, described, controls=[buttons], footer=footer, private=True)


def suggest(turn: RevisitedTurn, action: Suggest) -> Card:
    turn.require_approved()
    return _card(planner.best_plan(turn.campaign, action.kits), action.kits, "Suggested plan")


def _still_to_come(
    campaign: RevisitedCampaign, shown: Sequence[tuple[int, int, int]]
) -> set[tuple[int, int, int]]:
    """The steps that were shown, less whatever has since been done just as shown."""
    unfinished = {c.id: patient.progress for c, patient in VARIANT.unfinished(campaign)}
    left = set()
    for id, giver, checker in shown:
        if progress := unfinished.get(id):
            checked = progress.checked_by == checker
            left.add((id, 0 if progress.kit else giver, 0 if checked else checker))
    return left


def _has_changed(turn: RevisitedTurn, action: Accept, plan: Sequence[Step], mine: set[int]) -> bool:
    """In anything that concerns the presser's characters."""
    shown = {step for step in _still_to_come(turn.campaign, action.plan) if mine.intersection(step)}
    now = {step.ids for step in plan if mine.intersection(step.ids)}
    return bool(now - shown) or any(giver or checker for _, giver, checker in shown - now)


def accept(turn: RevisitedTurn, action: Accept) -> Card | Shown:
    turn.require_approved()
    theirs = [c for c in turn.members() if turn.may_act_for(c) and not (c.away or c.sheet.dead)]
    if not theirs:
        raise Refusal("The plan has no step for your characters. Their players or a GM can accept.")
    plan, mine = planner.best_plan(turn.campaign, action.kits), {c.id for c in theirs}
    if _has_changed(turn, action, plan, mine):
        return _card(plan, action.kits, "The plan has changed, and nothing is spent")
    turn.tell("Suggested plan accepted", [f"For {listed([c.name for c in theirs])}"], *theirs)
    for character in theirs:
        agreed.store(turn, character, plan)
    for step in plan:
        if step.giver is None or step.giver.id in mine:
            checker = step.checker if step.checker and step.checker.id in mine else None
            steps.give_care(turn, step.patient, step.giver, checker)
    agreed.carry_on(turn)
    agreed.drop_unmet(turn, theirs)
    lines = steps.told(turn)
    if any(member.following for member in turn.rest.members.values()):
        lines.append("What is left of it happens as the others accept.")
    return on_rest_card(Card("Plan accepted", lines))
