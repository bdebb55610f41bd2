"""The Accept and Without kits buttons, which agree to a rest's plan and play what they can."""

from collections.abc import Collection, Sequence
from string import ascii_lowercase
from typing import NoReturn

from msgspec.structs import replace

from bot.engine.actions import CarryOn
from bot.engine.cards import Button, Card
from bot.engine.formatting import count, join_and, join_some
from bot.engine.outcome import PlacedCard, on_rest_card
from bot.engine.prompts import Ask, confirm
from bot.engine.refusal import Refusal
from bot.engine.settings import DICE
from bot.games.dnd5e.actions import PlayPart, Refill
from bot.games.dnd5e.rests import parts, spending, steps
from bot.games.dnd5e.rests.open_rest import has_orders_to_treat
from bot.games.dnd5e.rests.plans import PlannedRest, PlanStep, kit_uses_by_giver
from bot.games.dnd5e.rests.prospects import ROLLING, THRIFTY
from bot.games.dnd5e.state import Character5e, Turn5e
from bot.play.rests import rest_card


def _give_agreed_care(turn: Turn5e, step: PlanStep, pressers: Collection[int]) -> bool:
    """Use a step's kit and make its check, as far as is agreed. Return whether all was done.

    `pressers` has the ids of the characters for whom Accept is being pressed.
    """
    rest, patient, giver, checker = PlannedRest.of(turn), step.patient, step.giver, step.checker
    accepted = rest.has_accepted(patient)
    if giver and giver.id not in pressers and not (accepted and has_orders_to_treat(giver)):
        return False  # the check waits too, since no kit can follow it
    if checker and not rest.has_accepted(checker) and (rest.awaited_checker(step) or not accepted):
        checker = None
    by_orders = any(c and has_orders_to_treat(c) and c.id not in pressers for c in (giver, checker))
    steps.give_care(turn, patient, giver, checker, by_orders=by_orders)
    return checker == step.checker


def _play_steps(turn: Turn5e, plan: Sequence[PlanStep], pressers: Collection[int]) -> None:
    """Play the steps as far as they are agreed. Checks come first, to share one dice form."""
    turn.parts_played.update(step.patient.id for step in plan)
    treated = [step.patient for step in plan if _give_agreed_care(turn, step, pressers)]
    real_dice = DICE.value_in(turn.campaign.settings) == "table"
    for patient in filter(PlannedRest.of(turn).has_accepted, treated):
        if turn.may_act_for(patient) or not real_dice:
            steps.heal_up(turn, patient, THRIFTY)


def after_treatment(turn: Turn5e, patients: Sequence[Character5e]) -> None:
    """Play the remaining part of each just-treated patient who had already accepted."""
    rest = PlannedRest.of(turn)
    if waiting := {c.id for c in patients if rest.has_accepted(c)}:
        turn.parts_played.update(waiting)
        _play_steps(turn, [step for step in rest.plan if step.patient.id in waiting], pressers=())


def withdraw_outdated(turn: Turn5e) -> None:
    """Cancel the Accept of any member whose HP or Hit Dice another action has changed."""
    for id, member in turn.campaign.resting.items():
        if member.accepted and id not in turn.parts_played:
            was, now = turn.start.characters[id], turn.campaign.characters[id]
            if (was.sheet.hp, was.sheet.dice) != (now.sheet.hp, now.sheet.dice):
                turn.change_member(now, accepted=False, no_kits=False)


def _count_at(letters: str, place: int) -> int:
    """Return the count that one letter of a `PlayPart` stands for: a is 0, b is 1."""
    return max(0, ascii_lowercase.find(letters[place : place + 1]))


def _ask_before_spending_more(
    turn: Turn5e, action: PlayPart, rest: PlannedRest, accepters: Sequence[Character5e]
) -> None:
    """Ask before spending more dice or kits than the card showed, or those of another player."""
    kits, now = kit_uses_by_giver(rest.plan), parts.accept_action(rest)
    own = [c for c in accepters if c.owner in (turn.actor.user, None) or action.who]
    lines, others = [], []
    for character in accepters:
        place, given = list(rest.members).index(character.id), kits[character.id]
        dice, dice_shown = _count_at(now.dice, place), _count_at(action.dice, place)
        more_dice = dice > dice_shown + bool(dice_shown)  # the card said "about"
        more_kits = _count_at(now.kits, place) > _count_at(action.kits, place)
        if character not in own:
            more_dice = more_dice or (dice > 0 and not rest.is_left_to_finish(character))
            more_kits = more_kits or (given > 0 and not has_orders_to_treat(character))
        if more_dice or more_kits:
            step = rest.step_for(character)
            costs = [given and count(given, "kit use"), step and parts.describe_dice(step)]
            lines.append(f"{character.name}: {join_and([cost for cost in costs if cost])}")
            others += [] if character in own else [character]
    if not lines:
        return
    instead = [Button(c.name, replace(action, who=(c.id,))) for c in others]
    if others and own:
        instead.insert(0, Button("Only mine", replace(action, who=tuple(c.id for c in own))))
    title = "Spend this for other players?" if others else "That is more than the card showed"
    confirm(turn.move, title, lines, "Go ahead", *instead[:20])


def _spend_dice(turn: Turn5e, accepters: Sequence[Character5e]) -> PlacedCard:
    """Spend the characters' Hit Dice, in a rest that has no treatment to wait for.

    With one character or none, this acts as `Refill` does, and so may ask or refuse.
    """
    if len(accepters) <= 1:
        return spending.refill(turn, Refill(accepters[0].id if accepters else None))
    for character in accepters:
        steps.heal_up(turn, character, ROLLING)
    turn.title_if_several("Hit Dice")
    title = f"{join_some([c.name for c in accepters])} spend Hit Dice"
    return on_rest_card(Card(title, steps.patient_lines(turn)))


def _describe_step_at_finish(rest: PlannedRest, planned: PlanStep) -> str:
    if step := rest.care_at_finish.get(planned.patient.id):
        no_kit = ", with no kit" if planned.giver and not step.giver else ""
        return f"Finish plays {parts.describe_part(rest, step)}{no_kit}"
    return "Finish cannot heal them, since it spends a kit only by standing orders"


def _waiting_lines(rest: PlannedRest, ids: Collection[int]) -> list[str]:
    """Return lines on the healers whom these characters wait for, and what Finish would do."""
    lines = [
        f"The plan has no kit left for {c.name}. Finish gives them any that orders still offer."
        for c in rest.short_of_kits
        if c.id in ids
    ]
    after_kits = []
    for step in rest.plan:
        if step.patient.id in ids and (healers := rest.awaited_healers(step)):
            lines.append(
                f"{step.patient.name} waits for {join_and([c.name for c in healers])} to accept. "
                f"If that never happens, {_describe_step_at_finish(rest, step)}."
            )
        elif step.giver and step.checker and step.checker.id in ids:
            awaited = rest.awaited_giver(step) or step.patient
            after_kits.append(f"{step.patient.name} is checked when {awaited.name} accepts.")
    if after_kits:
        lines += [
            "A kit must come before a check, and you need not press again.",
            *after_kits,
            "Otherwise Finish checks whoever has accepted, or has orders to heal.",
        ]
    return lines


def _refuse_nothing_to_accept(turn: Turn5e, here: Sequence[Character5e]) -> NoReturn:
    """Refuse, or offer to take back Done. `here` are the presser's characters in the rest."""
    rest = PlannedRest.of(turn)
    if done := [c for c in here if rest.is_done(c)]:
        why = "The plan leaves out whoever is done. Until the rest ends, Done can be taken back."
        buttons = [Button(f"{c.name} carries on", CarryOn(c.id)) for c in done]
        raise Ask("Already done", [why], buttons)
    waiting = rest_card.waiting_for(turn.game)
    if here:
        raise Refusal(f"The plan has nothing more for your characters. {waiting}")
    raise Refusal(f"You have nobody in this rest. {waiting}")


def accept(turn: Turn5e, action: PlayPart) -> Card | PlacedCard:
    """Accept the plan for the presser's characters, and play each step that is then agreed.

    It asks before spending more than the card showed, and refuses if there is nothing to accept.
    """
    turn.require_approved()
    before = PlannedRest.of(turn)
    here = [c for c in before.sleepers if turn.may_act_for(c)]
    here = [c for c in here if action.who is None or c.id in action.who]
    if action.without_kits:
        for character in here:
            turn.change_member(character, no_kits=True)
    # Declining a kit can take a character out of the plan, or bring one into it.
    rest = PlannedRest.of(turn)
    both_plans = [*before.plan, *rest.plan]
    involved = {id for step in both_plans for id in step.involved_ids}
    accepters = [c for c in here if c in rest.short_of_kits or c.id in involved]
    _ask_before_spending_more(turn, action, rest, accepters)
    if not rest.has_treatment:
        return _spend_dice(turn, accepters)
    if not accepters:
        _refuse_nothing_to_accept(turn, here)
    ids = {c.id for c in accepters}
    concerned = {step.patient.id for step in both_plans if step.involved_ids & ids}
    turn.for_party |= bool(concerned - ids)
    for character in here if action.without_kits else accepters:
        turn.change_member(character, accepted=True)
    if turn.rest.members != before.members:
        turn.log("Plan accepted", [f"For {join_some([c.name for c in accepters])}"], *accepters)
    _play_steps(turn, [step for step in rest.plan if step.patient.id in concerned], ids)
    if waits := _waiting_lines(PlannedRest.of(turn), ids):
        return on_rest_card(Card("Accepted, and waiting", waits, private=True))
    return on_rest_card(Card("Plan accepted", steps.patient_lines(turn)))
