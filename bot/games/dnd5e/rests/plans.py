"""The best plan for a rest, and who must accept each step. It is worked out, never stored."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from bot.games.dnd5e.rests.advice import PatientCase
from bot.games.dnd5e.rests.open_rest import (
    OpenRest,
    has_orders_to_heal,
    has_orders_to_treat,
    treats_others,
)
from bot.games.dnd5e.rests.prospects import THRIFTY, Prospect
from bot.games.dnd5e.rules import treatment
from bot.games.dnd5e.rules.patient import NEGLIGIBLE_HP
from bot.games.dnd5e.state import Character5e


class PlanStep(Struct, frozen=True):
    """One patient's part of a plan: who gives a kit, who makes a check, and the average result.

    `without_kit` is the result if the giver keeps the kit.
    """

    patient: Character5e
    giver: Character5e | None
    checker: Character5e | None
    prospect: Prospect
    without_kit: Prospect

    @property
    def involved_ids(self) -> set[int]:
        return {c.id for c in (self.patient, self.giver, self.checker) if c}


def _share_kits(
    rest: OpenRest, wanted: Sequence[PlanStep], givers: Sequence[Character5e]
) -> list[PlanStep]:
    """Return the steps that get a kit, each with its giver. `wanted` has the most useful first."""
    kits = {giver.id: giver.sheet.kits for giver in givers}
    sharers = [giver for giver in givers if treats_others(giver)]
    spare, chosen = sum(giver.sheet.kits for giver in sharers), []
    for step in wanted:
        if kits.get(step.patient.id) and not treats_others(step.patient):
            chosen.append(step)  # nobody else could have had this one
        elif spare:
            chosen.append(step)
            spare -= 1

    def preference(giver: Character5e, step: PlanStep) -> tuple[int, ...]:
        # Whoever has accepted gave their share then, and is asked again only as a last resort.
        ordered, yet_to_press = has_orders_to_treat(giver), not rest.has_accepted(giver)
        return ordered, yet_to_press, kits[giver.id], giver == step.checker

    given = []
    for step in sorted(chosen, key=lambda step: not kits.get(step.patient.id)):
        giver = step.patient
        if not kits.get(giver.id):
            giver = max((c for c in sharers if kits[c.id]), key=lambda c: preference(c, step))
        kits[giver.id] -= 1
        given.append(replace(step, giver=giver))
    return given


def _plan(
    rest: OpenRest, patients: Sequence[Character5e], givers: Sequence[Character5e]
) -> list[PlanStep]:
    """Return the best step for each patient who can gain HP, using only the `givers`' kits."""
    steps, with_kit = {}, []
    for character in patients:
        case = PatientCase(rest, character)
        checker, free = case.best_check(kit=False, habit=THRIFTY)
        steps[character.id] = PlanStep(character, None, checker, free, free)
        wants_kit = case.can_take_kit and not rest.members[character.id].no_kits
        if wants_kit and any(giver in case.healers for giver in givers):
            checker, better = case.best_check(kit=True, habit=THRIFTY)
            wakes = case.patient.sheet.stable and better.hp and not free.hp
            if wakes or better.adds_to(free) > NEGLIGIBLE_HP:
                with_kit.append(PlanStep(character, None, checker, better, free))
    with_kit.sort(key=lambda step: -step.prospect.adds_to(step.without_kit))
    steps |= {step.patient.id: step for step in _share_kits(rest, with_kit, givers)}
    return [step for step in steps.values() if step.prospect.hp]


def kit_uses_by_giver(plan: Sequence[PlanStep]) -> Counter[int]:
    return Counter(step.giver.id for step in plan if step.giver)


class PlannedRest(OpenRest):
    """An approved rest, with the best plan for its current state."""

    @property
    def givers(self) -> list[Character5e]:
        """Return the members whose kits a plan may use."""
        return [c for c in self.kit_holders if not (self.is_done(c) or self.members[c.id].no_kits)]

    @cached_property
    def plan(self) -> list[PlanStep]:
        """Return the best step for each member who is not done and would gain HP by one."""
        patients = [character for character, patient in self.unfinished if patient.can_gain]
        return _plan(self, patients, self.givers)

    def step_for(self, character: Character5e) -> PlanStep | None:
        return next((step for step in self.plan if step.patient.id == character.id), None)

    @property
    def short_of_kits(self) -> list[Character5e]:
        """Return the members who need a kit to heal, when the plan gives every kit to others."""
        if not kit_uses_by_giver(self.plan):
            return []
        needy = (c for c in self.untreated if treatment.needs_kit_first(self.patient(c)))
        return [c for c in needy if not self.step_for(c) and _plan(self, [c], self.givers)]

    def is_left_to_finish(self, character: Character5e) -> bool:
        """Return whether a member who is not done has accepted the plan, or has orders to heal."""
        agreed = self.has_accepted(character) or has_orders_to_heal(character)
        return agreed and not self.is_done(character)

    @cached_property
    def care_at_finish(self) -> dict[int, PlanStep]:
        """Return the step that Finish would play for each patient still treatable, by their id."""
        patients = [c for c in self.untreated if self.is_left_to_finish(c)]
        givers = [c for c in self.givers if has_orders_to_treat(c)]
        return {step.patient.id: step for step in _plan(self, patients, givers)}

    def awaited_giver(self, step: PlanStep) -> Character5e | None:
        """Return the giver of a step's kit. None if there is no kit, or standing orders give it."""
        return None if step.giver and has_orders_to_treat(step.giver) else step.giver

    def awaited_checker(self, step: PlanStep) -> Character5e | None:
        """Return the healer who makes a step's check, if the step waits for that one's Accept."""
        if (checker := step.checker) is None or checker == step.patient:
            return None
        agreed = self.has_accepted(checker) or self.is_done(checker) or has_orders_to_treat(checker)
        return None if agreed else checker

    def awaited_healers(self, step: PlanStep) -> list[Character5e]:
        """Return the other characters who must press Accept before a step can be played."""
        healers = (self.awaited_giver(step), self.awaited_checker(step))
        return list({c.id: c for c in healers if c and c != step.patient}.values())
