"""The best plan for a day or a night: which tests are left, by whom, and in what order."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from bot.engine import budget
from bot.games.xceptional import medics, rules
from bot.games.xceptional.rules import CampaignX, CharacterX, MedicTest


class PlannedRoll(Struct, frozen=True):
    """A test that a medic is to make. For a second attempt, `patient`'s sheet counts the first."""

    test: MedicTest
    medic: CharacterX
    patient: CharacterX


def _first_for_each_patient(rolls: Iterable[PlannedRoll]) -> list[PlannedRoll]:
    firsts: dict[int, PlannedRoll] = {}
    for roll in rolls:
        firsts.setdefault(roll.patient.id, roll)
    return list(firsts.values())


def patients_of(rolls: Sequence[PlannedRoll]) -> list[CharacterX]:
    """Return each patient of these rolls once, in order, as they are before their first roll."""
    return [roll.patient for roll in _first_for_each_patient(rolls)]


def rolls_on(rolls: Sequence[PlannedRoll], patient: CharacterX) -> list[PlannedRoll]:
    return [roll for roll in rolls if roll.patient.id == patient.id]


def finish_rolls(campaign: CampaignX) -> list[PlannedRoll]:
    """Return the tests that Finish would make, each by the best medic for it."""
    return [
        PlannedRoll(test, medic, patient)
        for patient, progress in medics.sleepers(campaign)
        for test in rules.due_tests(patient.sheet, progress)
        if (medic := medics.best_medic(campaign, test, patient))
    ]


def tests_left(
    campaign: CampaignX,
    patients: Sequence[CharacterX],
    tests: Collection[MedicTest] = tuple(MedicTest),
) -> list[tuple[MedicTest, CharacterX]]:
    """Return each test still open to the patients, with its patient.

    First attempts come first, then second attempts, and then Guided Recovery, so that one form can
    ask for several real dice.
    """
    first, second, guided = [], [], []
    for c in patients:
        if rules.can_be_healed(c.sheet):
            first.append((MedicTest.HEALING, c))
            if rules.attempts_left(c.sheet) > 1:
                second.append((MedicTest.HEALING, replace(c, sheet=replace(c.sheet, attempts=1))))
        member = campaign.resting.get(c.id)
        if member and rules.can_be_guided(c.sheet, member.progress):
            guided.append((MedicTest.GUIDED, c))
    return [(test, patient) for test, patient in (*first, *second, *guided) if test in tests]


def open_rolls_for(
    campaign: CampaignX,
    patients: Sequence[CharacterX],
    medic: CharacterX | None = None,
    tests: Collection[MedicTest] = tuple(MedicTest),
) -> list[PlannedRoll]:
    """Return a roll for each test still open to the patients, by `medic` or the best for each."""
    return [
        PlannedRoll(test, by, patient)
        for test, patient in tests_left(campaign, patients, tests)
        if (by := medic or medics.best_medic(campaign, test, patient))
    ]


def plan_rolls(campaign: CampaignX) -> list[PlannedRoll]:
    """Return every test still open in the night, each by its best medic, for Accept to make."""
    return open_rolls_for(campaign, [c for c, _ in medics.sleepers(campaign)])


def _healed_at_best(patient: CharacterX) -> CharacterX | None:
    """Return the patient as if all today's Healing passed, or None if still unconscious then."""
    attempts = rules.attempts_left(patient.sheet)
    after = rules.regain_hits(patient.sheet, attempts, rules.favourite_score(patient))
    return replace(patient, sheet=after) if after.conscious else None


def targets(campaign: CampaignX, roll: PlannedRoll) -> list[int]:
    """Return the roll's target, and then its target if Healing wakes the patient, if different."""
    sheet, progress = roll.patient.sheet, medics.progress_of(campaign, roll.patient)
    sheets = [sheet]
    due = rules.due_tests(sheet, progress) if roll.test is MedicTest.GUIDED else []
    if MedicTest.HEALING in due and (woken := _healed_at_best(roll.patient)):
        sheets.append(woken.sheet)
    found = [medics.target(campaign, roll.test, roll.medic, each) for each in sheets]
    return list(dict.fromkeys(found))


def would_do_better(campaign: CampaignX, healed: CharacterX, roll: PlannedRoll) -> bool:
    """Return whether the newly `healed` character could make this roll at a higher target."""
    if healed.id == roll.patient.id and roll.patient.sheet.unconscious:
        if roll.test is MedicTest.HEALING:  # X8
            return False
        roll = replace(roll, patient=healed)
    if not medics.is_counted_on(campaign, roll.test, healed, roll.patient):
        return False
    theirs, planned = targets(campaign, replace(roll, medic=healed)), targets(campaign, roll)
    return theirs[0] > planned[0] or theirs[-1] > planned[-1]


def deciding_roll(campaign: CampaignX, rolls: Sequence[PlannedRoll]) -> PlannedRoll | None:
    """Return the Healing roll that could make its patient a better medic for another roll, if any.

    It may wake them, or give back their Precognition. Of several such patients, those who treat
    nobody else come last. A conscious one who could help the unconscious comes first, then the
    unconscious, and then the most skilled.
    """
    found = []
    for roll in _first_for_each_patient(r for r in rolls if r.test is MedicTest.HEALING):
        patient = roll.patient
        if (healed := _healed_at_best(patient)) is None:
            continue
        others = [other for other in rolls if other is not roll]
        asleep = patient.sheet.unconscious
        if not asleep:  # Guided Recovery keeps to the scores from before sleep
            others = [other for other in others if other.test is MedicTest.HEALING]
        budget.spend(15 * len(others))
        if helped := [r.patient for r in others if would_do_better(campaign, healed, r)]:
            aids_waking = not asleep and any(c.sheet.unconscious for c in helped)
            skill = [medics.target(campaign, test, healed, patient.sheet) for test in MedicTest]
            found.append(((medics.treats_others(healed), aids_waking, asleep, skill), roll))
    return max(found, key=lambda pair: pair[0])[1] if found else None


def next_rolls(campaign: CampaignX, rolls: Sequence[PlannedRoll]) -> Sequence[PlannedRoll]:
    """Return the rolls to make now: only the `deciding_roll` if there is one, or else all."""
    first = deciding_roll(campaign, rolls)
    return [first] if first else rolls


def rolls_for_team(rolls: Sequence[PlannedRoll], team: Collection[int]) -> list[PlannedRoll]:
    """Return the rolls by the medic ids in `team`, less any that wait for another medic's."""
    part, waiting = [], set()
    for roll in rolls:
        if roll.medic.id in team and roll.patient.id not in waiting:
            part.append(roll)
        else:
            waiting.add(roll.patient.id)
    return part


class Plan:
    """The rolls left in a night. Nobody rolls for themself while a medic has a test for them."""

    def __init__(self, campaign: CampaignX) -> None:
        self.campaign = campaign
        self.rolls = plan_rolls(campaign)
        self.done = {id for id, member in campaign.resting.items() if member.done}
        tended = {roll.patient.id for roll in self.rolls}
        self.recovering = [c for c in medics.due_to_recover(campaign) if c.id not in tended]
        self.fighting = [c for c in medics.due_to_fight(campaign) if c.id not in tended]

    @cached_property
    def deciding(self) -> PlannedRoll | None:
        """Return the night's `deciding_roll`, if any. Medics who have pressed Done are ignored."""
        return deciding_roll(self.campaign, self.awaited(self.rolls))

    @property
    def next_rolls(self) -> Sequence[PlannedRoll]:
        """Return the rolls to make now: the deciding roll, or else all of them."""
        return [self.deciding] if self.deciding else self.rolls

    def awaited(self, rolls: Sequence[PlannedRoll]) -> list[PlannedRoll]:
        """Return the rolls that wait for a press. Those of a medic who is done wait for Finish."""
        return [roll for roll in rolls if roll.medic.id not in self.done]

    def rolls_by(self, medic: CharacterX) -> list[PlannedRoll]:
        """Return the rolls that this medic can make now."""
        return rolls_for_team(self.next_rolls, {medic.id})
