"""An accepted plan, played as its parts become possible. Only what was stored is ever played."""

from collections.abc import Sequence

from msgspec.structs import replace

from bot.games.dnd5e.advice import agreement
from bot.games.dnd5e.advice.cases import Case
from bot.games.dnd5e.advice.habits import THRIFTY
from bot.games.dnd5e.advice.planner import Step
from bot.games.dnd5e.commands.treatment import steps
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.open_rest import OpenRest
from bot.games.dnd5e.rules import treatment
from bot.games.dnd5e.state import Character5e, Turn5e


def _leave_plan(house: HouseRules, turn: Turn5e, character: Character5e) -> None:
    """Mark them done, unless the card has a reason to give why they can do no more."""
    patient = OpenRest(house, turn.campaign).patient(character)
    could_go_on = treatment.can_heal(patient) or treatment.treatable(patient)
    done = not patient.missing or (could_go_on and not patient.nearly_full)
    turn.change_member(character, following=False, done=done)


def store(house: HouseRules, turn: Turn5e, character: Character5e, plan: Sequence[Step]) -> None:
    """Store their part in the plan: who treats them, and whom they will check after a kit."""
    member = turn.rest.members[character.id]
    own = next((step for step in plan if step.patient.id == character.id), None)
    _, giver, checker = own.ids if own else (0, 0, 0)
    promised = tuple(s.patient.id for s in plan if s.giver and s.checker == character)
    progress = replace(member.progress, kit_from=giver, check_from=checker, will_check=promised)
    turn.change_member(character, progress=progress, following=own is not None)
    if own is None and not member.done:
        _leave_plan(house, turn, character)


def _fall_through(house: HouseRules, turn: Turn5e, character: Character5e) -> None:
    turn.change_member(character, following=False)
    if OpenRest(house, turn.campaign).patient(character).can_gain:
        turn.note("Their plan fell through", character)


def drop_unmet(house: HouseRules, turn: Turn5e, healers: Sequence[Character5e]) -> None:
    """Drop any other plan that waits for these healers, who have just accepted this one."""
    for healer in healers:
        for patient in agreement.waiting_for(OpenRest(house, turn.campaign), healer):
            _fall_through(house, turn, patient)


def _keep_promises(house: HouseRules, turn: Turn5e) -> None:
    """Make each check that was agreed to, once the kit before it has been given."""
    for checker in turn.members():
        for id in turn.rest.members[checker.id].progress.will_check:
            member = turn.rest.members.get(id)
            if member is None or member.done or not member.progress.kit:
                continue
            case = Case(OpenRest(house, turn.campaign), turn.campaign.characters[id])
            if case.character.away or not treatment.treatable(case.patient):
                continue
            if turn.now(checker) in case.healers:
                steps.give_care(house, turn, case.character, None, turn.now(checker))


def carry_on(house: HouseRules, turn: Turn5e, finishing: bool = False) -> None:
    """Play whatever has been agreed and can now happen, and drop what no longer can.

    At Finish a planned check is made even if its healer never pressed Accept, since it costs them
    nothing. A kit is only ever given by its holder.
    """
    _keep_promises(house, turn)
    for character in turn.members():
        member = turn.rest.members[character.id]
        if not member.following or member.done or character.away:
            continue
        needs = agreement.awaited(OpenRest(house, turn.campaign), character)
        waits = needs is not None and bool(needs.giver or needs.checker)
        other_wound = character.sheet.hp != turn.start.characters[character.id].sheet.hp
        if needs is None or (finishing and needs.giver) or (waits and other_wound):
            _fall_through(house, turn, character)
        elif finishing or not waits:
            steps.give_care(house, turn, character, None, needs.checker)
            steps.heal_up(house, turn, character, THRIFTY)
            _leave_plan(house, turn, character)
