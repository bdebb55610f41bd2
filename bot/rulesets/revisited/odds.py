"""Exact chances, built from the functions that play the rules."""

from bisect import bisect
from collections import defaultdict
from fractions import Fraction
from functools import lru_cache
from math import lcm

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.dice.probability import outcomes
from bot.engine.state import DAY
from bot.rulesets.revisited import clock, hit_dice, wounds
from bot.rulesets.revisited.d20 import D20
from bot.rulesets.revisited.hit_dice import Bedside, Extra, Way
from bot.rulesets.revisited.house import House
from bot.rulesets.revisited.sheet import Sheet

# The suggestion spends a kit or a die only if it adds more HP than this, on average.
ALMOST_NOTHING = 1


def death_alone(sheet: Sheet, house: House) -> Fraction:
    """Over as many death saves as it takes."""
    if not sheet.dying:
        return Fraction(sheet.dead)
    return _death_alone(sheet, house)


@lru_cache(maxsize=256)
def _death_alone(sheet: Sheet, house: House) -> Fraction:
    ends = outcomes(lambda dice: wounds.death_save(sheet, house, dice)[0])
    return sum((chance * death_alone(end, house) for end, chance in ends.items()), Fraction(0))


def after_first_aid(
    patient: Sheet, kit: bool, check: D20 | None, house: House
) -> tuple[Fraction, Fraction]:
    """The chances of waking at once, and of dying if nothing more is done."""
    ends = outcomes(lambda dice: wounds.first_aid(patient, kit, check, house, dice)[0])
    wakes = sum((chance for end, chance in ends.items() if end.conscious), Fraction(0))
    dies = sum((chance * death_alone(end, house) for end, chance in ends.items()), Fraction(0))
    return wakes, dies


def next_exhaustion(sheet: Sheet) -> int:
    """Minutes without rest until the next level."""
    return bisect(range(4 * DAY), 0, key=lambda minutes: clock.exhaustion_gained(sheet, minutes))


@lru_cache(maxsize=64)
def _kept(size: int, way: Way) -> dict[int, int]:
    """How many of size² equally likely rolls keep each number."""
    chances = outcomes(lambda dice: hit_dice.roll_hit_die(size, way, dice)[0])
    return {kept: int(chance * size**2) for kept, chance in chances.items()}


@lru_cache(maxsize=1024)
def _heals(size: int, way: Way, con: int, house: House) -> tuple[tuple[int, int, bool], ...]:
    return tuple(
        (hit_dice.die_healing(kept, con, house), ways, hit_dice.earns_another(kept, size))
        for kept, ways in _kept(size, way).items()
    )


@lru_cache(maxsize=4096)
def die_worth(size: int, way: Way, con: int, missing: int, house: House) -> Fraction:
    """The HP that one die adds on average, after the cap."""
    total = sum(min(healed, missing) * ways for healed, ways, _ in _heals(size, way, con, house))
    return Fraction(total, size**2)


class Habit(Struct, frozen=True):
    """How a patient spends dice, largest first, until full.

    `sure`: take half whenever halves are certain to reach full and a roll would risk that.
    `thrifty`: stop when a die would add almost nothing.
    """

    sure: bool = True
    thrifty: bool = False


UNTIL_FULL = Habit()
THRIFTY = Habit(thrifty=True)


class Policy:
    """A habit, applied to the dice that one patient has left."""

    def __init__(
        self, sizes: tuple[int, ...], ways: tuple[Way, ...], con: int, house: House, habit: Habit
    ) -> None:
        size, self._way = sizes[0], ways[0]
        self._thrifty_from = 0
        if habit.thrifty:
            # Two missing HP at least; with a low Con, perhaps no number is enough.
            worth = (
                n
                for n in range(1, 2 * size)
                if die_worth(size, self._way, con, n, house) > ALMOST_NOTHING
            )
            self._thrifty_from = next(worth, 10**9)
        self._half = self._halves = self._worst_roll = 0
        if habit.sure and Way.HALF in ways:
            halves = [_heals(s, Way.HALF, con, house)[0][0] for s in sizes]
            self._half, self._halves = halves[0], sum(halves)
            self._worst_roll = min(_heals(size, self._way, con, house))[0]

    def way(self, missing: int) -> Way | None:
        if missing == 0 or missing < self._thrifty_from:
            return None
        at_risk = self._halves - self._half + self._worst_roll < missing <= self._halves
        return Way.HALF if missing <= self._half or at_risk else self._way


class Prospect(Struct, frozen=True):
    """`hp` is the average gain after the cap; `spent` the chance of each number of dice."""

    hp: Fraction
    full: Fraction
    spent: dict[int, Fraction]
    by_number: tuple[Fraction, ...] = ()  # `hp` if they stop after one die, two, ...

    @property
    def dice(self) -> Fraction:
        return sum((n * chance for n, chance in self.spent.items()), Fraction(0))

    def beats(self, other: "Prospect") -> bool:
        """Gives more HP, or the same for fewer dice."""
        return (self.hp, -self.dice) > (other.hp, -other.dice)


def _certain(healed: int, missing: int) -> Prospect:
    return Prospect(Fraction(min(healed, missing)), Fraction(healed >= missing), {0: Fraction(1)})


@lru_cache(maxsize=64)
def _bonus(extra: Extra) -> tuple[dict[int, int], int]:
    chances = outcomes(lambda dice: hit_dice.roll_bonus(extra, dice)[0])
    scale = lcm(*(chance.denominator for chance in chances.values()))
    return {healed: int(chance * scale) for healed, chance in chances.items()}, scale


def _with_bonus(spread: dict[int, int], bonus: dict[int, int]) -> dict[int, int]:
    after: dict[int, int] = defaultdict(int)
    for missing, weight in spread.items():
        for healed, ways in bonus.items():
            after[max(0, missing - healed)] += weight * ways
    return after


@lru_cache(maxsize=512)
def _spend(
    missing: int,
    sizes: tuple[int, ...],
    first_ways: tuple[Way, ...],
    later_ways: tuple[Way, ...],
    needs_maximum: bool,
    con: int,
    house: House,
    extra: Extra,
    habit: Habit,
) -> Prospect:
    """Follows the spread of missing HP die by die, as whole-number weights out of `scale`."""
    going, scale = {missing: 1}, 1
    ends: list[tuple[int, dict[int, int], int]] = []  # dice spent, missing HP, scale
    by_number = []
    for spent, size in enumerate(sizes):
        ways = later_ways if spent else first_ways
        policy = Policy(sizes[spent:], ways, con, house, habit)
        heals = {way: _heals(size, way, con, house) for way in ways}
        stopped: dict[int, int] = {}
        barred: dict[int, int] = defaultdict(int)
        following: dict[int, int] = defaultdict(int)
        for short, weight in going.items():
            if (way := policy.way(short)) is None:
                stopped[short] = weight
                continue
            for healed, count, maximum in heals[way]:
                into = barred if needs_maximum and not maximum else following
                into[short - healed if healed < short else 0] += weight * count
        ends.append((spent, stopped, scale))
        scale *= size**2
        if spent == 0 and extra.gives_bonus:
            bonus, bonus_scale = _bonus(extra)
            barred, following = _with_bonus(barred, bonus), _with_bonus(following, bonus)
            scale *= bonus_scale
        ends.append((spent + 1, barred, scale))
        going = following
        if not going:
            break
        if not (needs_maximum or habit.thrifty):  # so all who stopped are full
            by_number.append(missing - Fraction(sum(n * w for n, w in going.items()), scale))
    ends.append((len(sizes), going, scale))
    short_by = full = 0
    dice: dict[int, int] = defaultdict(int)
    for spent, spread, own_scale in ends:
        if spread:
            factor = scale // own_scale
            short_by += factor * sum(short * weight for short, weight in spread.items())
            full += factor * spread.get(0, 0)
            dice[spent] += factor * sum(spread.values())
    chances = {n: Fraction(weight, scale) for n, weight in dice.items()}
    hp = missing - Fraction(short_by, scale)
    return Prospect(hp, Fraction(full, scale), chances, tuple(by_number))


def dice_ways(at: Bedside, only: Way | None = None) -> tuple[Way, ...]:
    return tuple(w for w in hit_dice.ways(at) if w is not Way.HALF_HP and only in (None, w))


def from_dice(at: Bedside, habit: Habit = UNTIL_FULL, only: Way | None = None) -> Prospect:
    """What spending dice gives a patient, as they have been treated so far."""
    ways = dice_ways(at, only)
    if not ways:
        return _certain(0, at.missing)
    sizes, short = at.sheet.dice_left, at.kind == "short"
    again = replace(at, stay=replace(at.stay, spent=sizes[:1], rolled_maximum=True))
    later = hit_dice.ways(again) if short else ways
    extra = Extra() if at.stay.had_bonus else replace(at.extra, dc=0)
    return _spend(at.missing, sizes, ways, later, short, at.sheet.con, at.house, extra, habit)


def prefers_half_hp(at: Bedside, habit: Habit) -> bool:
    if Way.HALF_HP not in hit_dice.ways(at):
        return False
    dice_add = from_dice(at, habit).hp - min(hit_dice.half_hp(at), at.missing)
    return dice_add <= (ALMOST_NOTHING if habit.thrifty else 0)


def from_here(at: Bedside, habit: Habit = UNTIL_FULL) -> Prospect:
    if prefers_half_hp(at, habit):
        return _certain(hit_dice.half_hp(at), at.missing)
    return from_dice(at, habit)


def from_treatment(
    at: Bedside, kit: bool, check: D20 | None, own: bool, habit: Habit = UNTIL_FULL
) -> Prospect:
    hp = full = Fraction(0)
    spent: dict[int, Fraction] = defaultdict(Fraction)
    stays = outcomes(lambda dice: hit_dice.treat(at.stay, kit, check, own, dice)[0])
    for stay, chance in stays.items():
        prospect = from_here(replace(at, stay=stay), habit)
        hp, full = hp + chance * prospect.hp, full + chance * prospect.full
        for n, share in prospect.spent.items():
            spent[n] += chance * share
    return Prospect(hp, full, spent)


def dice_afterwards(at: Bedside, prospect: Prospect) -> Fraction:
    """The Hit Dice in hand once the rest is over, on average."""
    total = Fraction(0)
    for n, size in enumerate((*at.sheet.dice_left, 0)):
        if n in prospect.spent:
            total += prospect.spent[n] * sum(p.left for p in hit_dice.regain_dice(at).dice)
        at = hit_dice.use_die(at, size)
    return total
