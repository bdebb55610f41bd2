"""Suggest and Accept. What was shown is what is stored, and nothing else is ever played for it."""

from collections.abc import Sequence
from fractions import Fraction

from msgspec.structs import replace

from bot.dnd5e.advice.habits import THRIFTY
from bot.dnd5e.text import rolls
from bot.engine.actions import Accept, Suggest
from bot.engine.outcome import Shown, on_rest_card
from bot.engine.refusal import Refusal
from bot.engine.state import Character
from bot.engine.text.cards import Button, Card, Line, Strong
from bot.engine.text.formatting import count, listed
from bot.rulesets.revisited.advice import planner, warnings
from bot.rulesets.revisited.advice.odds import Case
from bot.rulesets.revisited.advice.planner import Step
from bot.rulesets.revisited.commands import steps
from bot.rulesets.revisited.rules import treatment
from bot.rulesets.revisited.rules.sheet import Sheet
from bot.rulesets.revisited.variant import VARIANT, RevisitedCampaign, RevisitedTurn


def _describe(step: Step) -> Line:
    care = [f"kit from {step.giver.name}"] if step.giver else []
    if step.checker:
        care.append(f"check by {step.checker.name}")
    text = f": {', then '.join(care) or 'no more treatment'}. "
    text += f"{step.prospect}"
    if step.giver:
        text += f" (the kit: {warnings.gain(step.prospect, step.without_kit)})"
    return Strong(step.patient.name), text


def _card(plan: Sequence[Step], kits: bool, title: str) -> Card:
    if not plan:
        raise Refusal("No kit or die would add more than 1 HP now. Press Done.")
    hp = sum((step.prospect.hp for step in plan), Fraction(0))
    dice = sum((step.prospect.dice for step in plan), Fraction(0))
    with_kit = [step for step in plan if step.giver]
    cost = (
        f"{rolls.dice_used(dice)} and {count(len(with_kit), 'kit use') if with_kit else 'no kits'}"
    )
    lines: list[Line] = [f"{rolls.average(hp)} for the party on average, for {cost}."]
    buttons = [Button("Accept", Accept(tuple(step.ids for step in plan), kits), "good")]
    if with_kit:
        added = sum((step.prospect.hp - step.without_kit.hp for step in with_kit), Fraction(0))
        saved = sum((step.without_kit.dice - step.prospect.dice for step in with_kit), Fraction(0))
        lines.append(f"🧰 The kits are worth {warnings.in_words(added, saved)}.")
        buttons.append(Button("Plan without kits", Suggest(kits=False)))
    elif not kits:
        buttons.append(Button("Plan with kits", Suggest()))
    footer = "Accept plays your characters' part. A GM's plays everyone's."
    return Card(
        title, [*lines, *map(_describe, plan)], controls=[buttons], footer=footer, private=True
    )


def suggest(turn: RevisitedTurn, action: Suggest) -> Card:
    turn.require_approved()
    return _card(planner.best_plan(turn.campaign, action.kits), action.kits, "Suggested plan")


def _still_to_come(
    campaign: RevisitedCampaign, shown: Sequence[tuple[int, int, int]]
) -> set[tuple[int, int, int]]:
    """The steps that were shown, less whatever has been done since."""
    patients, left = {c.id: patient for c, patient in VARIANT.unfinished(campaign)}, set()
    for id, giver, checker in shown:
        if id in patients and treatment.treatable(patients[id]):
            left.add((id, 0 if patients[id].progress.kit else giver, checker))
        elif id in patients:
            left.add((id, 0, 0))
    return left


def _has_changed(turn: RevisitedTurn, action: Accept, plan: Sequence[Step], mine: set[int]) -> bool:
    """In anything that concerns the presser's characters."""
    shown = {step for step in _still_to_come(turn.campaign, action.plan) if mine.intersection(step)}
    now = {step.ids for step in plan if mine.intersection(step.ids)}
    return bool(now - shown) or any(giver or checker for _, giver, checker in shown - now)


def _agree(turn: RevisitedTurn, character: Character[Sheet], **agreed: object) -> None:
    turn.change_member(
        character, progress=replace(turn.rest.members[character.id].progress, **agreed)
    )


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
        step = next((step for step in plan if step.patient.id == character.id), None)
        _, giver, checker = step.ids if step else (0, 0, 0)
        promised = tuple(
            step.patient.id for step in plan if step.ids[2] == character.id and step.giver
        )
        _agree(turn, character, kit_from=giver, check_from=checker, will_check=promised)
        turn.change_member(character, following=step is not None, done=step is None)
    for step in plan:
        if step.giver is None or step.giver.id in mine:
            checker_now = step.checker if step.checker and step.checker.id in mine else None
            steps.give_care(turn, step.patient, step.giver, checker_now)
    carry_on(turn)
    lines: list[Line] = [
        (Strong(turn.campaign.characters[note.about[0]].name), f": {note.headline}")
        for note in turn.notes
    ]
    if any(member.following for member in turn.rest.members.values()):
        lines.append("The rest happens as the others accept.")
    return on_rest_card(Card("Plan accepted", lines))


def awaited_from(
    campaign: RevisitedCampaign, character: Character[Sheet]
) -> list[Character[Sheet] | None] | None:
    """The giver and the checker that an accepted plan still waits for. None if it cannot happen."""
    case = Case(campaign, character)
    progress, healers = case.patient.progress, {c.id: c for c in case.healers}
    needs_kit = progress.kit_from and not progress.kit
    needs_check = progress.check_from and progress.checked_by != progress.check_from
    giver, checker = healers.get(progress.kit_from), healers.get(progress.check_from)
    if (needs_kit or needs_check) and not treatment.treatable(case.patient):
        return None
    if (needs_kit and not (giver and giver.sheet.kits)) or (needs_check and not checker):
        return None
    return [giver if needs_kit else None, checker if needs_check else None]


def _keep_promises(turn: RevisitedTurn) -> None:
    """A check that was agreed to is made once the kit before it has been given."""
    for checker in turn.members():
        promised = turn.rest.members[checker.id].progress.will_check
        for character, patient in VARIANT.unfinished(turn.campaign) if promised else ():
            if character.id in promised and patient.progress.kit and treatment.treatable(patient):
                case = Case(turn.campaign, character)
                if turn.now(checker) in case.healers:
                    steps.give_care(turn, character, None, turn.now(checker))


def carry_on(turn: RevisitedTurn, finishing: bool = False) -> None:
    """Play whatever has been agreed and can now happen, and drop what no longer can.

    At Finish a planned check is made even if its healer never pressed Accept, since it costs them
    nothing. A kit is only ever given by its holder.
    """
    _keep_promises(turn)
    for character in turn.members():
        member = turn.rest.members[character.id]
        if not member.following or member.done or character.away:
            continue
        awaited = awaited_from(turn.campaign, character)
        if awaited and finishing and awaited[0] is None:
            steps.give_care(turn, character, None, awaited[1])
        elif awaited is None or (finishing and awaited[0]):
            turn.change_member(character, following=False)
            turn.note("Their plan fell through", character)
            continue
        elif any(awaited):
            continue
        steps.heal_up(turn, character, THRIFTY)
        turn.change_member(character, following=False, done=True)
