"""An accepted plan, played as its parts become possible. Only what was stored is ever played."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.state import Character
from bot.games.dnd5e.advice.habits import THRIFTY
from bot.rulesets.revisited.advice.odds import Case
from bot.rulesets.revisited.advice.planner import Step
from bot.rulesets.revisited.commands import steps
from bot.rulesets.revisited.rules import long_rest, treatment
from bot.rulesets.revisited.rules.sheet import Sheet
from bot.rulesets.revisited.variant import VARIANT, RevisitedCampaign, RevisitedTurn


class Awaited(Struct, frozen=True):
    """Those whose kit and whose check a plan still needs."""

    giver: Character[Sheet] | None
    checker: Character[Sheet] | None


def _leave_plan(turn: RevisitedTurn, character: Character[Sheet]) -> None:
    """They are done, unless the card has a reason to give why they can do no more."""
    patient = VARIANT.patient(turn.campaign, character)
    could_go_on = (
        patient.offer.ways or treatment.treatable(patient) or long_rest.half_hp(patient) is not None
    )
    done = not patient.missing or bool(could_go_on and not patient.nearly_full)
    turn.change_member(character, following=False, done=done)


def store(turn: RevisitedTurn, character: Character[Sheet], plan: Sequence[Step]) -> None:
    """A character's part in the plan: who treats them, and whom they will check after a kit."""
    member = turn.rest.members[character.id]
    own = next((step for step in plan if step.patient.id == character.id), None)
    _, giver, checker = own.ids if own else (0, 0, 0)
    promised = tuple(s.patient.id for s in plan if s.giver and s.checker == character)
    progress = replace(member.progress, kit_from=giver, check_from=checker, will_check=promised)
    turn.change_member(character, progress=progress, following=own is not None)
    if own is None and not member.done:
        _leave_plan(turn, character)


def awaited(campaign: RevisitedCampaign, character: Character[Sheet]) -> Awaited | None:
    """None if they follow no plan, or one that can no longer happen."""
    if not campaign.resting[character.id].following:
        return None
    case = Case(campaign, character)
    progress, healers = case.patient.progress, {c.id: c for c in case.healers}
    giver = checker = None
    if progress.kit_from and not progress.kit:
        giver = healers.get(progress.kit_from)
        if not (giver and giver.sheet.kits):
            return None
    if progress.check_from and progress.checked_by != progress.check_from:
        checker = healers.get(progress.check_from)
        if not checker:
            return None
    if (giver or checker) and not treatment.treatable(case.patient):
        return None
    return Awaited(giver, checker)


def yet_to_accept(campaign: RevisitedCampaign, character: Character[Sheet]) -> list[int]:
    """The ids of the healers who are holding up a character's plan."""
    needs = awaited(campaign, character)
    if needs is None:
        return []
    healers = [needs.giver.id] if needs.giver else []
    if needs.checker and needs.checker != needs.giver:
        promised = campaign.resting[needs.checker.id].progress.will_check
        if character.id not in promised:
            healers.append(needs.checker.id)
    return healers


def waiting_for(campaign: RevisitedCampaign, healer: Character[Sheet]) -> list[Character[Sheet]]:
    """The patients whose accepted plan cannot go on until this healer accepts it too."""
    following = [
        id for id, member in campaign.resting.items() if member.following and not member.done
    ]
    patients = [campaign.characters[id] for id in following]
    return [c for c in patients if not c.away and healer.id in yet_to_accept(campaign, c)]


def _fall_through(turn: RevisitedTurn, character: Character[Sheet]) -> None:
    turn.change_member(character, following=False)
    if VARIANT.patient(turn.campaign, character).can_gain:
        turn.note("Their plan fell through", character)


def drop_unmet(turn: RevisitedTurn, healers: Sequence[Character[Sheet]]) -> None:
    """These healers have just accepted a plan. One that still waits for them was another."""
    for healer in healers:
        for patient in waiting_for(turn.campaign, healer):
            _fall_through(turn, patient)


def _keep_promises(turn: RevisitedTurn) -> None:
    """A check that was agreed to is made once the kit before it has been given."""
    for checker in turn.members():
        for id in turn.rest.members[checker.id].progress.will_check:
            member = turn.rest.members.get(id)
            if member is None or member.done or not member.progress.kit:
                continue
            case = Case(turn.campaign, turn.campaign.characters[id])
            if case.character.away or not treatment.treatable(case.patient):
                continue
            if turn.now(checker) in case.healers:
                steps.give_care(turn, case.character, None, turn.now(checker))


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
        needs = awaited(turn.campaign, character)
        waits = needs is not None and bool(needs.giver or needs.checker)
        other_wound = character.sheet.hp != turn.start.characters[character.id].sheet.hp
        if needs is None or (finishing and needs.giver) or (waits and other_wound):
            _fall_through(turn, character)
        elif finishing or not waits:
            steps.give_care(turn, character, None, needs.checker)
            steps.heal_up(turn, character, THRIFTY)
            _leave_plan(turn, character)
