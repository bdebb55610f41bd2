"""The best plan for a rest: who checks whom, and where scarce kits go.

One healer can check everyone, and a kit need not come from whoever checks. So kits are one
pool, and giving them to the patients who gain most is the best that can be done.
"""

from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from bot.games.dnd5e.advice import cases
from bot.games.dnd5e.advice.cases import Case
from bot.games.dnd5e.advice.habits import THRIFTY
from bot.games.dnd5e.advice.prospects import Prospect
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.open_rest import OpenRest
from bot.games.dnd5e.rules.patient import ALMOST_NOTHING
from bot.games.dnd5e.state import Character5e


class Step(Struct, frozen=True):
    """`without_kit` is what the patient would get if the giver kept it."""

    patient: Character5e
    giver: Character5e | None
    checker: Character5e | None
    prospect: Prospect
    without_kit: Prospect

    @property
    def ids(self) -> tuple[int, int, int]:
        return (
            self.patient.id,
            self.giver.id if self.giver else 0,
            self.checker.id if self.checker else 0,
        )


def _best_care(
    case: Case, checkers: Sequence[Character5e], kit: bool
) -> tuple[Character5e | None, Prospect]:
    alone = case.prospect(kit, None, THRIFTY)
    if checker := case.best_checker(kit, [c for c in checkers if c in case.healers]):
        checked = case.prospect(kit, checker, THRIFTY)
        if checked.beats(alone):
            return checker, checked
    return None, alone


def _giver(
    house: HouseRules, step: Step, healers: Sequence[Character5e], kits: Mapping[int, int]
) -> Character5e | None:
    """Return whoever has most kits, and of those one whom the step needs anyway."""
    if kits.get(step.patient.id) and not cases.treats_others(house, step.patient):
        return step.patient  # nobody else could have had this one
    holders = [c for c in healers if kits.get(c.id)]
    return max(holders, key=lambda c: (kits[c.id], c in (step.checker, step.patient)), default=None)


def plan(
    rest: OpenRest,
    patients: Sequence[Character5e],
    checkers: Sequence[Character5e],
    givers: Sequence[Character5e],
) -> list[Step]:
    """Return a step for each patient who has something to gain."""
    kits = {giver.id: giver.sheet.kits for giver in givers}
    steps, with_kit = {}, []
    for character in patients:
        case = Case(rest, character)
        checker, free = _best_care(case, checkers, False)
        steps[character.id] = Step(character, None, checker, free, free)
        if case.kit_open and any(kits.get(healer.id) for healer in case.healers):
            checker, better = _best_care(case, checkers, True)
            if better.adds_to(free) > ALMOST_NOTHING:
                with_kit.append((Step(character, None, checker, better, free), case.healers))
    with_kit.sort(key=lambda pair: -pair[0].prospect.adds_to(pair[0].without_kit))
    for step, healers in with_kit:
        if giver := _giver(rest.house, step, healers, kits):
            kits[giver.id] -= 1
            steps[step.patient.id] = replace(step, giver=giver)
    return [step for step in steps.values() if step.prospect.hp]


def best_plan(rest: OpenRest, kits: bool = True) -> list[Step]:
    patients = [character for character, _ in rest.unfinished]
    return plan(rest, patients, rest.able, rest.able if kits else [])
