"""Who can act as a medic and how well, and which patients still have a test to come tonight."""

from collections.abc import Sequence
from fractions import Fraction

from msgspec.structs import replace

from bot.engine import budget
from bot.games.xceptional import rules
from bot.games.xceptional.rules import CampaignX, CharacterX, MedicTest, Night, Sheet
from bot.play.characters.choose import is_outside_rest


def able_medics(campaign: CampaignX) -> list[CharacterX]:
    """Return the characters in play who are conscious, and not left out of an open night."""
    return [c for c in campaign.present if c.sheet.conscious and not is_outside_rest(campaign, c)]


def treats_others(medic: CharacterX) -> bool:
    """Return whether the medic's standing orders allow treating anyone but themself."""
    return rules.TREAT.value_in(medic.orders) != "none"


def will_treat(medic: CharacterX, patient: CharacterX) -> bool:
    """Return whether the medic's standing orders let them be chosen to treat this patient."""
    return medic.id == patient.id or treats_others(medic)


def is_counted_on(
    campaign: CampaignX, test: MedicTest, medic: CharacterX, patient: CharacterX
) -> bool:
    """Return whether the plan may give the medic this test, by their standing orders.

    A medic who has pressed Done is given only the tests that Finish would make.
    """
    member = campaign.resting.get(medic.id)
    if member and member.done:
        due = rules.due_tests(patient.sheet, progress_of(campaign, patient))
        return test in due and will_treat(medic, patient)
    return will_treat(medic, patient)


def willing_medics(campaign: CampaignX, patient: CharacterX) -> list[CharacterX]:
    """Return the `able_medics` whose standing orders let them treat this patient."""
    return [c for c in able_medics(campaign) if will_treat(c, patient)]


def sheet_before_sleep(campaign: CampaignX, character: CharacterX) -> Sheet:
    """Return the character's sheet, with the scores from before sleep if a night has begun."""
    member = campaign.resting.get(character.id)
    return replace(character.sheet, scores=member.before.scores) if member else character.sheet


def progress_of(campaign: CampaignX, character: CharacterX) -> Night:
    """Return the tests rolled for the character tonight: none, unless they are in a night."""
    member = campaign.resting.get(character.id)
    return member.progress if member else Night()


def survival_targets(campaign: CampaignX, character: CharacterX) -> tuple[int, int]:
    """Return tonight's targets for Fight for Life and Natural Recovery."""
    survival_score = rules.SURVIVAL_SCORE.value_in(campaign.settings_of_rest)
    return rules.survival_targets(sheet_before_sleep(campaign, character), survival_score)


def target(
    campaign: CampaignX, test: MedicTest, medic: CharacterX, patient: Sheet, shift: int = 0
) -> int:
    """Return the medic's target, by current scores for Healing and pre-sleep ones for Guided."""
    if test is MedicTest.HEALING:
        return rules.healing_target(medic.sheet, patient, shift)
    return rules.guided_target(sheet_before_sleep(campaign, medic), patient, shift)


def pass_chance(
    campaign: CampaignX, test: MedicTest, medic: CharacterX, patient: Sheet
) -> Fraction:
    return rules.chance(target(campaign, test, medic, patient))


def rank_medics(
    campaign: CampaignX, test: MedicTest, medics: list[CharacterX], patient: CharacterX
) -> list[CharacterX]:
    """Return the medics, best at this test first.

    A tie goes to the better at it one rank higher, as Guided Recovery is once the patient wakes.
    """

    def merit(medic: CharacterX) -> list[int]:
        return [target(campaign, test, medic, patient.sheet, shift) for shift in (0, 1)]

    return sorted(medics, key=merit, reverse=True)


def best_medic(campaign: CampaignX, test: MedicTest, patient: CharacterX) -> CharacterX | None:
    """Return the medic likeliest to pass this test, of those whom the plan may give it to."""
    team = [c for c in able_medics(campaign) if is_counted_on(campaign, test, c, patient)]
    budget.spend(8 * len(team))
    return next(iter(rank_medics(campaign, test, team, patient)), None)


def unused_medic_notes(campaign: CampaignX, patients: Sequence[CharacterX]) -> list[str]:
    """Return a sentence on each best medic for these patients whom the plan cannot use, and why."""
    awake, reasons = [c for c in campaign.present if c.sheet.conscious], {}
    for patient in patients if awake else ():
        sheet = patient.sheet
        for test in rules.open_tests(sheet, progress_of(campaign, patient)):
            best = rank_medics(campaign, test, awake, patient)[0]
            best_chance = pass_chance(campaign, test, best, sheet)
            used = best_medic(campaign, test, patient)
            if not used or best_chance > pass_chance(campaign, test, used, sheet):
                why = "is done" if will_treat(best, patient) else "has orders to treat nobody else"
                reasons[best.name] = "is left out" if is_outside_rest(campaign, best) else why
    return [f"{name} is the best medic, but {why}." for name, why in reasons.items()]


def sleepers(campaign: CampaignX) -> list[tuple[CharacterX, Night]]:
    """Return each member of the night who is not benched, with their tests so far."""
    members = (campaign.characters[id] for id in campaign.resting)
    return [(c, progress_of(campaign, c)) for c in members if not c.away]


def due_to_fight(campaign: CampaignX) -> list[CharacterX]:
    return [c for c, progress in sleepers(campaign) if rules.must_fight(c.sheet, progress)]


def due_to_recover(campaign: CampaignX) -> list[CharacterX]:
    """Return the characters whose next roll for themselves is Natural Recovery."""
    hurt = [c for c, progress in sleepers(campaign) if rules.may_recover(c.sheet, progress)]
    return [c for c in hurt if not rules.must_fight(c.sheet, progress_of(campaign, c))]


def open_patients(campaign: CampaignX) -> list[CharacterX]:
    """Return the members of the night on whom a medic could still try a test."""
    return [c for c, progress in sleepers(campaign) if rules.open_tests(c.sheet, progress)]
