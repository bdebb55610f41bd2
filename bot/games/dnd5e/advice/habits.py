"""How a patient spends Hit Dice when they do not choose each one."""

from fractions import Fraction

from msgspec import Struct

from bot.engine import budget
from bot.engine.dice.probability import outcomes
from bot.games.dnd5e.rules import hit_dice
from bot.games.dnd5e.rules.hit_dice import Healing, Way
from bot.games.dnd5e.rules.patient import ALMOST_NOTHING


class Face(Struct, frozen=True):
    """One result of a die, which `ways` of size² equally likely rolls give."""

    healed: int
    ways: int
    maximum: bool


@budget.remembered(512)  # each plan asks for the same few, thousands of times
def faces(size: int, way: Way, healing: Healing) -> tuple[Face, ...]:
    chances = outcomes(lambda dice: hit_dice.roll(size, way, dice)[0])
    return tuple(
        Face(healing.of(kept), int(chance * size**2), kept == size and way is not Way.MAXIMUM)
        for kept, chance in chances.items()
    )


def die_worth(size: int, way: Way, healing: Healing, missing: int) -> Fraction:
    """Return the HP that one die adds on average, up to what is missing."""
    total = sum(min(face.healed, missing) * face.ways for face in faces(size, way, healing))
    return Fraction(total, size**2)


class Habit(Struct, frozen=True):
    """Largest first, until full or 1 HP short.

    `sure`: take half whenever halves are certain to get there and a roll would risk that.
    `thrifty`: also stop when a die would add almost nothing.
    """

    sure: bool = True
    thrifty: bool = False


ROLLING = Habit(sure=False)
UNTIL_FULL = Habit()
THRIFTY = Habit(thrifty=True)


class Policy:
    """A habit, applied to the dice that one patient has left."""

    def __init__(
        self, sizes: tuple[int, ...], ways: tuple[Way, ...], healing: Healing, habit: Habit
    ) -> None:
        size, self._way = sizes[0], ways[0]
        self._least_missing = ALMOST_NOTHING + 1
        if habit.thrifty:
            # With a low Con, perhaps no wound is deep enough.
            wounds = range(self._least_missing, 4 * size)
            enough = (n for n in wounds if die_worth(size, self._way, healing, n) > ALMOST_NOTHING)
            self._least_missing = next(enough, 10**9)
        self._half = self._halves = self._worst_roll = 0
        if habit.sure and Way.HALF in ways:
            halves = [healing.of(each // 2) for each in sizes]
            self._half, self._halves = halves[0], sum(halves)
            self._worst_roll = healing.of(1)

    def way(self, missing: int) -> Way | None:
        """Return how to spend the next die, if at all."""
        if missing < self._least_missing:
            return None
        wanted = missing - ALMOST_NOTHING
        at_risk = self._halves - self._half + self._worst_roll < wanted <= self._halves
        return Way.HALF if missing <= self._half or at_risk else self._way
