"""Rules X1 to X16 as pure functions, with the sheet and the settings that they read.

A function's docstring has the numbers of its rules.
"""

from enum import StrEnum
from fractions import Fraction
from math import prod
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from bot.engine import settings
from bot.engine.dice.probability import chance_that
from bot.engine.dice.rolls import Dice, Faces, Throw
from bot.engine.settings import Setting
from bot.engine.state import Campaign, Character, Condition, Stored

SCORES = ("Rage", "Precognition", "Grace")
RAGE, PRECOGNITION, GRACE = range(3)
TOP = 4  # the highest score, and the highest rank

Rank = Annotated[int, Meta(ge=0, le=TOP)]
Full = Annotated[int, Meta(ge=1, le=TOP)]


class Sheet(Stored, frozen=True):
    """Full and current scores (in `SCORES` order), skill ranks, and today's Healing attempts."""

    full: tuple[Full, Full, Full]
    scores: tuple[Rank, Rank, Rank]
    healing: Rank = 0
    survival: Rank = 0
    attempts: Annotated[int, Meta(ge=0, le=2)] = 0
    tried_unconscious: bool = False
    woke_today: bool = False
    dead: bool = False

    @property
    def hits(self) -> int:
        """Return the damage taken: the points by which the scores are below full, in all."""
        return sum(self.full) - sum(self.scores)

    @property
    def unconscious(self) -> bool:
        """Return whether alive with a score at 0. The dead are neither this nor `conscious`."""
        return not self.dead and 0 in self.scores

    @property
    def conscious(self) -> bool:
        return not self.dead and 0 not in self.scores

    @property
    def condition(self) -> Condition:
        if self.dead:
            return Condition.DEAD
        if self.unconscious:
            return Condition.UNCONSCIOUS
        return Condition.HURT if self.hits else Condition.HEALTHY


def new_sheet(rage: int, precognition: int, grace: int, healing: int, survival: int) -> Sheet:
    """X1: three scores with a full value of 1 to 4, and two skills, unskilled or rank 1 to 4."""
    full = rage, precognition, grace
    return Sheet(full, full, healing, survival)


class Night(Stored, frozen=True):
    """What a character has rolled tonight. None is a test not yet rolled."""

    guided: bool | None = None
    fought: bool = False
    natural: bool | None = None


CharacterX = Character[Sheet]
CampaignX = Campaign[Sheet, Night]

# House-rule settings and standing orders

SURVIVAL_SCORE = Setting(
    "survival_score",
    "The Rage used for Survival tests",
    {
        "current": "Survival tests use Rage as damaged, even at 0.",
        "at-least-1": "Survival tests use Rage as damaged, but at least 1.",
        "full": "Survival tests use full Rage, whatever its Hits.",
    },
)
APPROVAL = replace(
    settings.APPROVAL, values={value: settings.APPROVAL.values[value] for value in ("gm", "none")}
)
TREAT = Setting(
    "treat", "As a medic", {"suggested": "follow the suggestion", "none": "treat nobody else"}
)
NIGHT = Setting(
    "night", "At night", {"ask": "wait for my press", "plan": "play my part, short of a fight"}
)
TIE = Setting("tie", "A tie heals", {score.lower(): f"{score} first" for score in SCORES})


def favourite_score(character: CharacterX) -> int:
    """Return the index in `SCORES` of the score that standing orders heal first in a tie."""
    return SCORES.index(TIE.value_in(character.orders).title())


# A skill test: its target on the ladder of ranks, its roll, and its chance of passing

WEAK, UNSKILLED, BEST = -1, 0, 5
LOWEST_TARGET = -1


def target(score: int, rank: int, shift: int = 0) -> int:
    """X2: score × rank, or score − 1 unskilled, or − 2 weak. Shifts stop at the ladder's ends."""
    row = max(WEAK, min(BEST, rank + shift))
    return max(LOWEST_TARGET, score * row if row > UNSKILLED else score - 1 + row)


def face_value(face: int) -> int:
    """Return what a die's face counts as: a 6 is 0."""
    return face % 6


class _Passes(Struct, frozen=True):
    """Judges dice against a target. Unlike a closure it compares by value, so odds can share it."""

    target: int

    def __call__(self, faces: Faces) -> bool:
        return prod(map(face_value, faces)) <= max(0, self.target)

    def verdict(self, faces: Faces) -> str:
        return f"{' and '.join(map(str, faces))}, {'passed' if self(faces) else 'failed'}"


class Trial(Struct, frozen=True):
    """A skill test that has been rolled."""

    target: int
    faces: Faces
    passed: bool

    @property
    def verdict(self) -> str:
        return "passed" if self.passed else "failed"


def roll_test(target: int, why: str, dice: Dice) -> Trial:
    """X3: two d6 multiplied, at or under the target. At −1 one die is rolled, and must read 0."""
    passes, note = _Passes(target), f"Target {target} or less"
    if target == LOWEST_TARGET:
        note = "Target −1: needs a 6"
    faces = dice.roll(Throw(1 if target == LOWEST_TARGET else 2, 6, why, note), passes)
    return Trial(target, faces, passes(faces))


def chance(target: int) -> Fraction:
    """Return the exact chance of passing at this target."""
    return chance_that(lambda dice: roll_test(target, "", dice).passed)


# Taking Hits, and the Healing test that gives them back by day


def with_score(sheet: Sheet, score: int, value: int) -> Sheet:
    """Return the sheet with a current score set. `score` is an index of `SCORES`."""
    return replace(sheet, scores=(*sheet.scores[:score], value, *sheet.scores[score + 1 :]))


def take_hits(sheet: Sheet, score: int, hits: int) -> Sheet:
    """X4: lower one score by 1 for each Hit, stopping at 0."""
    return with_score(sheet, score, max(0, sheet.scores[score] - hits))


def regain_hits(sheet: Sheet, hits: int, favourite: int = RAGE) -> Sheet:
    """X5: each Hit removed gives 1 back to the lowest of the damaged scores.

    A tie goes to the `favourite` score, and then to the first on the sheet.
    """
    for _ in range(min(hits, sheet.hits)):
        damaged = [score for score, full in enumerate(sheet.full) if sheet.scores[score] < full]
        lowest = min(damaged, key=lambda score: (sheet.scores[score], score != favourite))
        sheet = with_score(sheet, lowest, sheet.scores[lowest] + 1)
    return sheet


def _attempt_shifts(patient: Sheet) -> tuple[int, ...]:
    """X6 to X8: return the rank shift of each Healing attempt that the patient has left today."""
    if patient.woke_today:  # X8: Healing that wakes a patient is their last that day
        return ()
    if patient.unconscious:  # X7: one attempt a day, shifted down
        return () if patient.tried_unconscious else (-1,)
    return (0, -1)[patient.attempts :]  # X6: two attempts a day, the second shifted down


def attempts_left(patient: Sheet) -> int:
    """Return how many more times Healing can be tried on the patient today."""
    return len(_attempt_shifts(patient))


def can_be_healed(patient: Sheet) -> bool:
    """Return whether the patient is alive and hurt, with a Healing attempt left today."""
    return not patient.dead and patient.hits > 0 and attempts_left(patient) > 0


def healing_target(healer: Sheet, patient: Sheet, shift: int = 0) -> int:
    """Return the healer's target for the patient's next attempt."""
    attempt_shift = next(iter(_attempt_shifts(patient)), 0)
    return target(healer.scores[PRECOGNITION], healer.healing, shift + attempt_shift)


def heal(
    healer: Sheet, patient: Sheet, shift: int, favourite: int, dice: Dice
) -> tuple[Sheet, Trial]:
    """X5 to X8: roll the patient's next Healing attempt. Return their new sheet, and the roll."""
    trial = roll_test(healing_target(healer, patient, shift), "Healing", dice)
    after = regain_hits(patient, trial.passed, favourite)
    if patient.unconscious:
        return replace(after, tried_unconscious=True, woke_today=after.conscious), trial
    return replace(after, attempts=patient.attempts + 1), trial


# Recovery overnight. Every target is set by the scores from before sleep


class MedicTest(StrEnum):
    """The tests that a medic rolls for a patient, in the order that the night makes them."""

    HEALING = "Healing"
    GUIDED = "Guided Recovery"


def can_be_guided(patient: Sheet, night: Night) -> bool:
    """X9: return whether the patient is alive and hurt, and has had no overnight test yet."""
    return not patient.dead and patient.hits > 0 and night == Night()


def due_tests(patient: Sheet, night: Night) -> list[MedicTest]:
    """Return the tests that Finish would have a medic make on the patient."""
    # Finish gives Healing only to the unconscious, and only before their Fight for Life.
    healing_is_due = patient.unconscious and not night.fought
    return [t for t in open_tests(patient, night) if t is MedicTest.GUIDED or healing_is_due]


def open_tests(patient: Sheet, night: Night) -> list[MedicTest]:
    """Return every test that a medic could still try: the day lasts until the night ends."""
    tests = [MedicTest.HEALING] if can_be_healed(patient) else []
    return [*tests, MedicTest.GUIDED] if can_be_guided(patient, night) else tests


def guided_target(medic: Sheet, patient: Sheet, shift: int = 0) -> int:
    """X11: return the medic's Healing target, shifted down if the patient is unconscious."""
    return target(medic.scores[PRECOGNITION], medic.healing, shift - patient.unconscious)


def guided_recovery(target: int, dice: Dice) -> tuple[Night, Trial]:
    """X10: roll Guided Recovery. Return the patient's new record of the night, and the roll."""
    trial = roll_test(target, "Guided Recovery", dice)
    return Night(guided=trial.passed), trial


def must_fight(sheet: Sheet, night: Night) -> bool:
    """X12, X14: the unconscious Fight for Life once a night, unless Guided Recovery has passed."""
    return sheet.unconscious and not night.guided and not night.fought


def may_recover(sheet: Sheet, night: Night) -> bool:
    """X12, X13: the hurt roll Natural Recovery once a night, unless Guided Recovery has passed."""
    return not sheet.dead and sheet.hits > 0 and not night.guided and night.natural is None


def survival_targets(sheet: Sheet, survival_score: str) -> tuple[int, int]:
    """Return the targets of Fight for Life, unshifted, and Natural Recovery, shifted down.

    `survival_score` is the value of the setting `SURVIVAL_SCORE`.
    """
    now = sheet.scores[RAGE]
    rage = {"current": now, "at-least-1": max(1, now), "full": sheet.full[RAGE]}[survival_score]
    return target(rage, sheet.survival), target(rage, sheet.survival, -1)


class Recovery(Struct, frozen=True):
    """The sheet and night after `recover`, and whichever of its two tests were rolled."""

    sheet: Sheet
    night: Night
    fight: Trial | None
    natural: Trial | None


def recover(sheet: Sheet, night: Night, targets: tuple[int, int], dice: Dice) -> Recovery:
    """Roll the Fight for Life and Natural Recovery that the character still has to make tonight.

    X14: a failed Fight for Life is death. X15: one that is won is followed at once by Natural
    Recovery. `targets` are from `survival_targets`.
    """
    fight = natural = None
    if must_fight(sheet, night):
        fight = roll_test(targets[0], "Fight for Life", dice)
        sheet, night = replace(sheet, dead=not fight.passed), replace(night, fought=True)
    if may_recover(sheet, night):
        natural = roll_test(targets[1], "Natural Recovery", dice)
        night = replace(night, natural=natural.passed)
    return Recovery(sheet, night, fight, natural)


def apply_dawn(sheet: Sheet, night: Night, favourite: int = RAGE) -> Sheet:
    """X16: give back one Hit if a recovery test passed, and reset the day's Healing attempts."""
    if not sheet.dead and (night.guided or night.natural):
        sheet = regain_hits(sheet, 1, favourite)
    return replace(sheet, attempts=0, tried_unconscious=False, woke_today=False)
