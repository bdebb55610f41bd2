"""The best plan for a rest: who checks whom, and where scarce kits go.

One healer can check everyone, and a kit need not come from whoever checks. So kits are one
pool, and giving them to the patients who gain most is the best that can be done.
"""

from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.state import Character
from bot.games.dnd5e.advice.habits import THRIFTY
from bot.games.dnd5e.advice.prospects import Prospect
from bot.games.dnd5e.rules.patient import ALMOST_NOTHING
from bot.rulesets.revisited.advice.odds import Case, able
from bot.rulesets.revisited.rules.sheet import Sheet
from bot.rulesets.revisited.settings import TREAT
from bot.rulesets.revisited.variant import VARIANT, RevisitedCampaign


class Step(Struct, frozen=True):
    """`without_kit` is what the patient would get if the giver kept it."""

    patient: Character[Sheet]
    giver: Character[Sheet] | None
    checker: Character[Sheet] | None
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
    case: Case, checkers: Sequence[Character[Sheet]], kit: bool
) -> tuple[Character[Sheet] | None, Prospect]:
    alone = case.prospect(kit, None, THRIFTY)
    if checker := case.best_checker(kit, [c for c in checkers if c in case.healers]):
        checked = case.prospect(kit, checker, THRIFTY)
        if checked.beats(alone):
            return checker, checked
    return None, alone


def _giver(
    step: Step, healers: Sequence[Character[Sheet]], kits: Mapping[int, int]
) -> Character[Sheet] | None:
    """Whoever has most, and of those the one whom the step needs anyway, so that it is sooner."""
    if kits.get(step.patient.id) and TREAT.value_in(step.patient.orders) == "none":
        return step.patient  # nobody else could have had this one
    holders = [c for c in healers if kits.get(c.id)]
    return max(holders, key=lambda c: (kits[c.id], c in (step.checker, step.patient)), default=None)


def plan(
    campaign: RevisitedCampaign,
    patients: Sequence[Character[Sheet]],
    checkers: Sequence[Character[Sheet]],
    givers: Sequence[Character[Sheet]],
) -> list[Step]:
    """Leaves out anyone who has nothing to gain."""
    kits = {giver.id: giver.sheet.kits for giver in givers}
    steps, with_kit = {}, []
    for character in patients:
        case = Case(campaign, character)
        checker, free = _best_care(case, checkers, False)
        steps[character.id] = Step(character, None, checker, free, free)
        if case.kit_open and any(kits.get(healer.id) for healer in case.healers):
            checker, better = _best_care(case, checkers, True)
            if better.adds_to(free) > ALMOST_NOTHING:
                with_kit.append((Step(character, None, checker, better, free), case.healers))
    with_kit.sort(key=lambda pair: -pair[0].prospect.adds_to(pair[0].without_kit))
    for step, healers in with_kit:
        if giver := _giver(step, healers, kits):
            kits[giver.id] -= 1
            steps[step.patient.id] = replace(step, giver=giver)
    return [step for step in steps.values() if step.prospect.hp]


def best_plan(campaign: RevisitedCampaign, kits: bool = True) -> list[Step]:
    everyone = able(campaign)
    patients = [character for character, _ in VARIANT.unfinished(campaign)]
    return plan(campaign, patients, everyone, everyone if kits else [])
