"""What a treatment is worth, who should give it, and warnings before it is wasted."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from bot.engine.dice.expressions import Formula
from bot.engine.dice.probability import CLEARLY_BETTER
from bot.engine.formatting import BY_ORDERS, join_and, percent
from bot.games.dnd5e.house_rules.event_rules import EventRule
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rests import prospects
from bot.games.dnd5e.rests.open_rest import OpenRest, treats_others
from bot.games.dnd5e.rests.prospects import SOME_OF_A_DIE, UNTIL_FULL, Habit, Prospect, Treatment
from bot.games.dnd5e.rules import d20, treatment
from bot.games.dnd5e.rules.d20 import D20, NO_SITUATION, Situation
from bot.games.dnd5e.rules.effects import effects_present
from bot.games.dnd5e.rules.patient import NEGLIGIBLE_HP, Patient
from bot.games.dnd5e.state import Character5e
from bot.games.dnd5e.text import roll_text, rule_text


def prefers_half_hp(patient: Patient, habit: Habit) -> bool:
    """Return whether half of max HP is on offer, and Hit Dice would heal no more on average."""
    if (half := treatment.half_hp_healing(patient)) is None:
        return False
    dice_add = prospects.from_dice(patient, habit).hp - min(half, patient.missing)
    return dice_add <= (NEGLIGIBLE_HP if habit.thrifty else 0)


def prospect_now(patient: Patient, habit: Habit = UNTIL_FULL) -> Prospect:
    """Return the prospect of a patient's Hit Dice, or of half max HP, with no more treatment."""
    if prefers_half_hp(patient, habit):
        return prospects.certain(treatment.half_hp_healing(patient) or 0, patient.missing)
    return prospects.from_dice(patient, habit)


def prospect_if_treated(
    patient: Patient, kit: bool, check: D20 | None, own: bool, habit: Habit = UNTIL_FULL
) -> Prospect:
    """Return the prospect after any kit and check. `own` means that the patient is the healer."""
    if check is None:
        return prospect_now(treatment.treat(patient, kit, None, own), habit)
    branches, pass_chance = [], d20.pass_chance(check)
    for passed, chance in ((True, pass_chance), (False, 1 - pass_chance)):
        if chance:
            treated = treatment.treat(patient, kit, passed, own)
            gained = treated.sheet.hp - patient.sheet.hp
            branches.append((chance, gained, prospect_now(treated, habit)))
    return prospects.weighted_mix(branches)


class PatientCase:
    """One patient in the open rest, with the odds of each treatment by each healer.

    In its methods, `kit` says whether a kit is used before the Medicine check.
    """

    def __init__(self, rest: OpenRest, character: Character5e) -> None:
        self.character = rest.campaign.characters[character.id]
        self.patient = rest.patient(character)
        # Those whose orders are to treat nobody else still treat themselves.
        self.healers = [c for c in rest.able_healers if c.id == character.id or treats_others(c)]

    def check_by(
        self, healer: Character5e, kit: bool = False, situation: Situation = NO_SITUATION
    ) -> D20:
        """Return the Medicine check that the healer would make, without rolling it."""
        own = healer.id == self.character.id
        return treatment.treatment_check(self.patient, healer.sheet, own, kit, situation)

    def chance(
        self, healer: Character5e, kit: bool = False, situation: Situation = NO_SITUATION
    ) -> Fraction:
        """Return the chance that the healer's check passes."""
        return d20.pass_chance(self.check_by(healer, kit, situation))

    def backfires(self, healer: Character5e, kit: bool = False) -> bool:
        """Return whether the healer is the patient, and would do worse for making the check."""
        own = healer.id == self.character.id
        return own and treatment.own_check_backfires(self.patient, kit)

    def best_checker(
        self, kit: bool = False, among: Sequence[Character5e] | None = None
    ) -> Character5e | None:
        """Return the healer most likely to pass the patient's check, or None if none can be made.

        `among` replaces the usual healers, who are those whose orders let them treat the patient.
        """
        if not (self.patient.kind.has_checks and treatment.can_be_treated(self.patient)):
            return None
        if not kit and treatment.needs_kit_first(self.patient):
            return None
        healers = self.healers if among is None else among
        helpful = [c for c in healers if not self.backfires(c, kit)]
        return max(helpful, key=lambda healer: self.chance(healer, kit), default=None)

    def prospect(
        self,
        kit: bool,
        checker: Character5e | None,
        habit: Habit = UNTIL_FULL,
        situation: Situation = NO_SITUATION,
    ) -> Prospect:
        """Return the patient's prospect with or without a kit, and with that healer's check."""
        check = self.check_by(checker, kit, situation) if checker else None
        own = checker is not None and checker.id == self.character.id
        return prospect_if_treated(self.patient, kit, check, own, habit)

    def best_check(self, kit: bool, habit: Habit) -> tuple[Character5e | None, Prospect]:
        """Return the best healer for a check, or None if no check helps, and the prospect."""
        unchecked = self.prospect(kit, None, habit)
        if checker := self.best_checker(kit):
            checked = self.prospect(kit, checker, habit)
            if checked.beats(unchecked):
                return checker, checked
        return None, unchecked

    def best_prospect(self, kit: bool) -> Prospect:
        return self.best_check(kit, UNTIL_FULL)[1]

    @property
    def can_take_kit(self) -> bool:
        return treatment.can_be_treated(self.patient) and not self.patient.progress.kit

    def _untreated_label(self) -> str:
        patient = self.patient
        if patient.kind.has_checks:
            untouched = not patient.progress.kit and patient.progress.check is None
            return "Untreated" if untouched else "As treated"
        if self.can_take_kit:
            return "No kit"
        return "Hit Dice" if patient.offer.ways else "Rest"

    def treatments(self) -> list[Treatment]:
        """Return the option of no more treatment, and then each that the party can give."""
        found = [Treatment(self._untreated_label(), "", self.prospect(False, None))]
        if checker := self.best_checker():
            words = f"{checker.name}'s check ({percent(self.chance(checker))})"
            found.append(Treatment("Check", words, self.prospect(False, checker)))
        if self.can_take_kit and any(healer.sheet.kits for healer in self.healers):
            found.append(Treatment("Kit", "a kit", self.prospect(True, None), uses_kit=True))
            if checker := self.best_checker(kit=True):
                words = f"a kit and {checker.name}'s check ({percent(self.chance(checker, True))})"
                both = self.prospect(True, checker)
                found.append(Treatment("Kit and check", words, both, uses_kit=True))
        return found


def describe_gain(better: Prospect, worse: Prospect) -> str:
    """Return in words what one prospect adds to another."""
    return describe_saving(better.hp - worse.hp, worse.dice - better.dice)


def describe_saving(hp: Fraction, dice: Fraction) -> str:
    """Return words for HP added and Hit Dice saved, leaving out a trivial amount."""
    parts = []
    if hp >= 0.5 or dice < SOME_OF_A_DIE:
        parts.append(roll_text.format_average_hp(max(hp, Fraction(0))))
    if dice >= 0.05:
        parts.append(f"{roll_text.format_average_dice(dice)} saved")
    return join_and(parts)


def better_checker(
    case: PatientCase, healer: Character5e, kit: bool = False, situation: Situation = NO_SITUATION
) -> Character5e | None:
    """Return the best healer for the check, if clearly better than `healer` and a pass helps."""
    best = case.best_checker(kit)
    if best is None or best.id == healer.id:
        return None
    if case.chance(best, kit) - case.chance(healer, kit, situation) < CLEARLY_BETTER:
        return None
    passed = prospect_now(treatment.treat(case.patient, kit, True, False))
    failed = prospect_now(treatment.treat(case.patient, kit, False, False))
    return best if passed.beats(failed) or treatment.can_be_woken(case.patient) else None


def unwilling_healers_note(rest: OpenRest, patients: Iterable[Character5e]) -> list[str]:
    """Return a line naming any better healers whose orders keep them out of the plan."""
    names = []
    for character in patients:
        case = PatientCase(rest, character)
        used, best = case.best_checker(), case.best_checker(among=rest.able_healers)
        if best and (used is None or case.chance(best) > case.chance(used)):
            names.append(best.name)
    if not names:
        return []
    who = join_and(list(dict.fromkeys(names)))
    return [f"{BY_ORDERS}{who} would check better, but for orders to treat nobody else."]


def free_checker(case: PatientCase) -> Character5e | None:
    """In a long rest, return any healer whose check would clearly help before the first Hit Die."""
    # In a short rest, a check after the kit betters one die only, which is not worth a stop.
    best = case.best_checker() if case.patient.kind.is_long else None
    if best and case.prospect(False, best).clearly_beats(case.prospect(False, None)):
        return best
    return None


def uncounted_rules_note(
    house: HouseRules, events: tuple[str, ...], formulas: Iterable[Formula] = (), down: bool = False
) -> list[str]:
    """Return any line naming what the odds leave out: rules on `events`, and dice in `formulas`.

    It adds the custom actions open to one who is, or is not, `down`. Only a rule or action that
    can affect survival is named.
    """

    def matters(rule: EventRule) -> bool:
        effects = (e for each in house.effects_of(rule) for e in effects_present(each, house))
        return any(effect.can_kill for effect in effects)

    names = [
        rule.name or f"the rule for when {rule_text.describe_event(rule.when, house)}"
        for rule in house.rules
        if rule.when.startswith(events) and matters(rule)
    ]
    open_to = (a.rule for a in house.actions.values() if a.while_down == down)
    names += [f"the action {rule.name}" for rule in open_to if matters(rule)]
    if any(formula.has_dice for formula in formulas):
        names.append("the luck of the dice in a formula")
    return [f"These figures leave out {join_and(list(dict.fromkeys(names)))}."] if names else []
