"""The odds of healing with Hit Dice.

Twenty dice have too many rolls to try each, so this follows the distribution of missing HP, one
die at a time.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import cached_property

from msgspec import Struct

from bot.engine import budget
from bot.engine.dice.probability import outcomes
from bot.games.dnd5e.rules import hit_dice, recovery
from bot.games.dnd5e.rules.formulas import MIDDLING_DICE, Scene
from bot.games.dnd5e.rules.hit_dice import Healing, RollMode
from bot.games.dnd5e.rules.patient import NEGLIGIBLE_HP, Bonus, Patient
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.text import roll_text


class Face(Struct, frozen=True):
    """One result of a Hit Die: the HP healed, and how many of size² equal chances give it."""

    healed: int
    ways: int
    maximum: bool


@budget.cached(512)  # each plan asks for the same few, thousands of times
def faces(size: int, way: RollMode, healing: Healing) -> tuple[Face, ...]:
    """Return each result that one Hit Die can have."""
    chances = outcomes(lambda dice: hit_dice.roll(size, way, healing, dice))
    return tuple(
        Face(die.healed, int(chance * size**2), die.rolled_maximum)
        for die, chance in chances.items()
    )


def die_worth(size: int, way: RollMode, healing: Healing, missing: int) -> Fraction:
    """Return the HP that one die adds on average, up to what is missing."""
    total = sum(min(face.healed, missing) * face.ways for face in faces(size, way, healing))
    return Fraction(total, size**2)


class Habit(Struct, frozen=True):
    """How a player spends Hit Dice: largest first, until full or 1 HP short.

    `sure`: where allowed, take half a die's size if that is certain to be enough and a roll is not.
    `thrifty`: also stop when a die would add almost nothing.
    """

    sure: bool = True
    thrifty: bool = False


ROLLING = Habit(sure=False)
UNTIL_FULL = Habit()
THRIFTY = Habit(thrifty=True)


class Policy:
    """Decides by a `Habit` whether and how to spend the next of a patient's Hit Dice."""

    def __init__(
        self, sizes: tuple[int, ...], ways: tuple[RollMode, ...], healing: Healing, habit: Habit
    ) -> None:
        """Decide for the die `sizes[0]` alone. Of the `ways` allowed, the first is the default."""
        size, self._way = sizes[0], ways[0]
        self._least_missing = NEGLIGIBLE_HP + 1
        if habit.thrifty:
            # With a low Con, perhaps no wound is deep enough.
            wounds = range(self._least_missing, 4 * size)
            enough = (n for n in wounds if die_worth(size, self._way, healing, n) > NEGLIGIBLE_HP)
            self._least_missing = next(enough, 10**9)
        self._half = self._halves = self._worst_roll = 0
        if habit.sure and RollMode.HALF in ways:
            halves = [healing.of(each // 2) for each in sizes]
            self._half, self._halves = halves[0], sum(halves)
            self._worst_roll = healing.of(1)

    def way(self, missing: int) -> RollMode | None:
        """Return how to roll the next die with that much HP `missing`, or None to stop."""
        if missing < self._least_missing:
            return None
        wanted = missing - NEGLIGIBLE_HP
        at_risk = self._halves - self._half + self._worst_roll < wanted <= self._halves
        return RollMode.HALF if missing <= self._half or at_risk else self._way


# Saving this much of a Hit Die, on average, is worth a word.
SOME_OF_A_DIE = Fraction(1, 4)


Spread = dict[int, int]  # whole-number weights, by HP still missing


class Prospect(Struct, frozen=True, dict=True):
    """The odds of one way to heal: the average `hp` gained, and the chance of ending `full`.

    `spent` has the chance of each number of dice, and `short_by` of each number of HP missing.
    """

    hp: Fraction
    full: Fraction
    spent: Mapping[int, Fraction]
    short_by: Mapping[int, float]
    by_number: tuple[Fraction, ...] = ()  # `hp` if they stop after one die, two, ...

    @cached_property
    def dice(self) -> Fraction:
        """Return the average number of Hit Dice spent."""
        return sum((n * chance for n, chance in self.spent.items()), Fraction(0))

    @cached_property
    def worth(self) -> Fraction:
        """Return the average HP gained, not counting the last 1 HP, which is worth no die."""
        return self.hp and self.hp - self.full

    def __str__(self) -> str:
        return f"{roll_text.format_average_hp(self.hp)}, {roll_text.format_average_dice(self.dice)}"

    def beats(self, other: "Prospect") -> bool:
        """Return whether this prospect gives more HP than `other`, or the same for fewer dice."""
        return (self.worth, -self.dice) > (other.worth, -other.dice)

    def adds_to(self, other: "Prospect") -> Fraction:
        """Return the HP that this prospect adds to `other`, plus 1 for each Hit Die saved."""
        return self.worth - other.worth + max(Fraction(0), other.dice - self.dice)

    def clearly_beats(self, other: "Prospect") -> bool:
        """Return whether this gains over 1 HP on `other`, or loses none and saves a quarter die."""
        more_hp, fewer_dice = self.worth - other.worth, other.dice - self.dice
        return more_hp > NEGLIGIBLE_HP or (more_hp >= 0 and fewer_dice >= SOME_OF_A_DIE)


class Treatment(Struct, frozen=True):
    """One of a patient's options: its label in a chart, and its words in a sentence."""

    label: str
    words: str
    prospect: Prospect
    uses_kit: bool = False


def certain(healed: int, missing: int) -> Prospect:
    """Return the prospect of a fixed amount of healing, with no dice."""
    gain = min(healed, missing)
    short = missing - gain
    return Prospect(Fraction(gain), Fraction(not short), {0: Fraction(1)}, {short: 1.0})


def weighted_mix(branches: Iterable[tuple[Fraction, int, Prospect]]) -> Prospect:
    """Combine branches: each has a chance, the HP gained before any die, and a prospect."""
    hp = full = Fraction(0)
    spent: dict[int, Fraction] = defaultdict(Fraction)
    short_by: dict[int, float] = defaultdict(float)
    for chance, gained, prospect in branches:
        hp, full = hp + chance * (gained + prospect.hp), full + chance * prospect.full
        for n, share in prospect.spent.items():
            spent[n] += chance * share
        weight = float(chance)
        for missing, likelihood in prospect.short_by.items():
            short_by[missing] += weight * likelihood
    return Prospect(hp, full, spent, short_by)


class _DiceInputs(Struct, frozen=True):
    """Everything that decides the odds of a patient's Hit Dice, as a key for the cache."""

    missing: int
    sizes: tuple[int, ...]
    first_ways: tuple[RollMode, ...]
    later_ways: tuple[RollMode, ...]
    needs_maximum: bool
    healing: Healing
    bonuses: tuple[Bonus, ...]
    habit: Habit


def _spend_one_die(case: _DiceInputs, spent: int, going: Spread) -> tuple[Spread, Spread, Spread]:
    """Spend the next die after `spent` others, on `going`: the weights of each HP still missing.

    Return the spreads that stop before that die, that must stop after it, and that may go on.
    """
    ways = case.later_ways if spent else case.first_ways
    policy = Policy(case.sizes[spent:], ways, case.healing, case.habit)
    results = {way: faces(case.sizes[spent], way, case.healing) for way in ways}
    budget.spend(30 + len(going) * case.sizes[spent] // 4)
    stopped: Spread = {}
    barred: Spread = defaultdict(int)
    following: Spread = defaultdict(int)
    for short, weight in going.items():
        if (way := policy.way(short)) is None:
            stopped[short] = weight
            continue
        for face in results[way]:
            into = barred if case.needs_maximum and not face.maximum else following
            into[short - face.healed if face.healed < short else 0] += weight * face.ways
    return stopped, barred, following


def _count_bonus_rolls(bonus: Bonus) -> dict[int, int]:
    """Return how many of the bonus's equally likely rolls give each amount of HP."""
    chances = outcomes(lambda dice: bonus.roll(dice)[0])
    return {healed: int(chance * bonus.sides**bonus.count) for healed, chance in chances.items()}


def _with_bonus(spread: Spread, ways: Mapping[int, int]) -> Spread:
    """Return the spread after a bonus. `ways` has the number of rolls that heal each amount."""
    budget.spend(len(spread) * len(ways) // 4)
    after: Spread = defaultdict(int)
    for missing, weight in spread.items():
        for healed, count in ways.items():
            after[max(0, missing - healed)] += weight * count
    return after


def _total_hp_missing(spread: Spread) -> int:
    return sum(short * weight for short, weight in spread.items())


@budget.cached(256)  # a passed check and a kit, say, lead to the same run
def _prospect_of_spending_dice(case: _DiceInputs) -> Prospect:
    going, scale = {case.missing: 1}, 1
    ends: list[tuple[int, Spread, int]] = []  # dice spent, where that leaves them, out of how many
    left_behind, by_number = Fraction(0), []
    for spent, size in enumerate(case.sizes):
        stopped, barred, going = _spend_one_die(case, spent, going)
        ends.append((spent, stopped, scale))
        left_behind += Fraction(_total_hp_missing(stopped), scale)
        scale *= size**2
        for ways in map(_count_bonus_rolls, () if spent else case.bonuses):
            barred, going = _with_bonus(barred, ways), _with_bonus(going, ways)
            scale *= sum(ways.values())
        ends.append((spent + 1, barred, scale))
        if not going:
            break
        if not (case.needs_maximum or case.habit.thrifty):
            by_number.append(case.missing - left_behind - Fraction(_total_hp_missing(going), scale))
    ends.append((len(case.sizes), going, scale))
    final: Spread = defaultdict(int)
    dice: dict[int, int] = defaultdict(int)
    for spent, spread, own_scale in ends:
        factor = scale // own_scale
        for short, weight in spread.items():
            final[short] += factor * weight
            dice[spent] += factor * weight
    return Prospect(
        case.missing - Fraction(_total_hp_missing(final), scale),
        Fraction(final.get(0, 0), scale),
        {n: Fraction(weight, scale) for n, weight in dice.items()},
        {short: weight / scale for short, weight in final.items()},
        tuple(by_number),
    )


def from_dice(
    patient: Patient, habit: Habit = UNTIL_FULL, only: RollMode | None = None
) -> Prospect:
    """Return the odds of a patient's Hit Dice as treated so far. `only` fixes how they roll."""
    budget.spend(100)
    ways = tuple(way for way in patient.offer.ways if only in (None, way))
    if not ways:
        return certain(0, patient.missing)
    sizes, later = patient.usable_dice, ways
    if patient.needs_maximum and len(sizes) > 1:
        later = patient.without_die(sizes[0]).with_progress(rolled_maximum=True).offer.ways
    missing, healing, bonuses = patient.missing, patient.healing, patient.bonuses_to_come
    case = _DiceInputs(missing, sizes, ways, later, patient.needs_maximum, healing, bonuses, habit)
    return _prospect_of_spending_dice(case)


def dice_afterwards(patient: Patient, prospect: Prospect, at_bedtime: Sheet) -> Fraction:
    """Return the Hit Dice in hand once the rest is over, on average."""
    total, scene = Fraction(0), Scene(patient.house, MIDDLING_DICE)
    for n, size in enumerate((*patient.sheet.dice_left, 0)):
        if n in prospect.spent:
            spent = patient.progress.spent
            after = recovery.finish_rest(patient.sheet, patient.kind, spent, scene, at_bedtime)
            total += prospect.spent[n] * len(after.sheet.dice_left)
        patient = patient.without_die(size)
    return total
