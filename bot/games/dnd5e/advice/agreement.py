"""Who an accepted plan is still waiting for."""

from msgspec import Struct

from bot.games.dnd5e.advice.cases import Case
from bot.games.dnd5e.open_rest import OpenRest
from bot.games.dnd5e.rules import treatment
from bot.games.dnd5e.state import Character5e


class Awaited(Struct, frozen=True):
    """Those whose kit and whose check a plan still needs."""

    giver: Character5e | None
    checker: Character5e | None


def awaited(rest: OpenRest, character: Character5e) -> Awaited | None:
    """Return whom their plan still needs, or None if they follow none that can still happen."""
    if not rest.members[character.id].following:
        return None
    case = Case(rest, character)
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


def yet_to_accept(rest: OpenRest, character: Character5e) -> list[int]:
    """Return the ids of the healers who are holding up a character's plan."""
    needs = awaited(rest, character)
    if needs is None:
        return []
    healers = [needs.giver.id] if needs.giver else []
    if needs.checker and needs.checker != needs.giver:
        promised = rest.members[needs.checker.id].progress.will_check
        if character.id not in promised:
            healers.append(needs.checker.id)
    return healers


def waiting_for(rest: OpenRest, healer: Character5e) -> list[Character5e]:
    """Return the patients whose accepted plan cannot go on until this healer accepts it too."""
    following = [id for id, member in rest.members.items() if member.following and not member.done]
    patients = [rest.campaign.characters[id] for id in following]
    return [c for c in patients if not c.away and healer.id in yet_to_accept(rest, c)]
