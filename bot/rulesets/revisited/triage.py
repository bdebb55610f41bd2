"""The best plan for a rest: who checks whom, and where scarce kits go.

One healer can check everyone, and a kit need not come from whoever checks. So kits are one
pool, and giving them to the patients who gain most is the best that can be done.
"""

from collections.abc import Sequence
from fractions import Fraction

from msgspec import Struct

from bot.rulesets.revisited import checks, hit_dice, odds
from bot.rulesets.revisited.odds import ALMOST_NOTHING, THRIFTY, Prospect
from bot.rulesets.revisited.sheet import Hero, Party
from bot.rulesets.revisited.spending import bedside


class Step(Struct, frozen=True):
    patient: Hero
    giver: Hero | None
    checker: Hero | None
    prospect: Prospect
    kit_adds: Fraction = Fraction(0)


def worth(prospect: Prospect) -> Fraction:
    """Average HP, leaving out the last missing one: no die is spent on it, so it is only luck."""
    return prospect.hp and prospect.hp - prospect.full


def _best_care(
    party: Party, patient: Hero, healers: Sequence[Hero], kit: bool
) -> tuple[Hero | None, Prospect]:
    at = bedside(party, patient)
    options: list[tuple[Hero | None, Prospect]] = [
        (None, odds.from_treatment(at, kit, None, False, THRIFTY))
    ]
    if hit_dice.treatable(at) and (checker := checks.best_checker(at, healers, patient, kit)):
        options.append((checker, checks.checked_by(at, checker, patient, kit, THRIFTY)))
    return max(options, key=lambda option: (worth(option[1]), -option[1].dice))


def plan(
    party: Party, patients: Sequence[Hero], healers: Sequence[Hero], givers: Sequence[Hero]
) -> list[Step]:
    """`healers` may check, and `givers` give kits. Leaves out anyone who has nothing to gain."""
    kits = {giver.id: giver.sheet.kits for giver in givers}
    steps, with_kit = {}, []
    for patient in patients:
        at = bedside(party, patient)
        checker, free = _best_care(party, patient, healers, False)
        steps[patient.id] = Step(patient, None, checker, free)
        if any(kits.values()) and hit_dice.treatable(at) and not at.stay.kit:
            checker, better = _best_care(party, patient, healers, True)
            if (adds := worth(better) - worth(free)) > ALMOST_NOTHING:
                with_kit.append(Step(patient, None, checker, better, adds))
    with_kit.sort(key=lambda step: -step.kit_adds)
    for step in with_kit[: sum(kits.values())]:
        # The fewer people a step needs, the sooner it happens.
        nearest = [c for c in (step.checker, step.patient) if c and kits.get(c.id)]
        giver = nearest[0] if nearest else max(givers, key=lambda c: kits[c.id])
        kits[giver.id] -= 1
        steps[step.patient.id] = Step(
            step.patient, giver, step.checker, step.prospect, step.kit_adds
        )
    return [step for step in steps.values() if step.prospect.hp]
