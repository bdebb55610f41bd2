"""A 5e character, and how far they have come through a rest."""

from typing import Annotated, Literal

from msgspec import Meta

from bot.engine.state import MAX_AMOUNT, Amount, Campaign, Character, Condition, Serial, Stored
from bot.engine.turn import Turn
from bot.rulesets.revisited.house import House

SIZES = (12, 10, 8, 6)
MAX_DICE = 20
CON_RANGE = (-5, 10)
MEDICINE_RANGE = (-10, 30)
FATAL_EXHAUSTION = 6

Size = Annotated[int, Meta(ge=6, le=12, multiple_of=2)]
Saves = Annotated[int, Meta(ge=0, le=2)]


class Pool(Stored, frozen=True):
    size: Size
    total: Annotated[int, Meta(ge=1, le=MAX_DICE)]
    left: Annotated[int, Meta(ge=0, le=MAX_DICE)]


class Sheet(Stored, frozen=True):
    """Times are minutes of game time. Pools run from the largest die to the smallest."""

    max_hp: Annotated[int, Meta(ge=1, le=MAX_AMOUNT)]
    hp: Amount
    dice: Annotated[tuple[Pool, ...], Meta(min_length=1, max_length=len(SIZES))]
    con: Annotated[int, Meta(ge=CON_RANGE[0], le=CON_RANGE[1])] = 0
    medicine: Annotated[int, Meta(ge=MEDICINE_RANGE[0], le=MEDICINE_RANGE[1])] = 0
    kits: Amount = 0
    temp: Amount = 0
    exhaustion: Annotated[int, Meta(ge=0, le=FATAL_EXHAUSTION)] = 0
    successes: Saves = 0
    failures: Saves = 0
    wakes_in: Annotated[int, Meta(ge=0, le=240)] = 0  # above 0 only while stable
    dead: bool = False
    awake: Serial = 0
    since_long_rest: Serial = 0
    rest_day: Serial = 0  # the day that the next two count
    short_rests: Literal[0, 1, 2, 3] = 0
    long_rested: bool = False

    @property
    def conscious(self) -> bool:
        return self.hp > 0

    @property
    def stable(self) -> bool:
        return self.wakes_in > 0

    @property
    def dying(self) -> bool:
        return not (self.conscious or self.stable or self.dead)

    @property
    def dice_left(self) -> tuple[int, ...]:
        return tuple(pool.size for pool in self.dice for _ in range(pool.left))

    def ceiling(self, house: House) -> int:
        """B6: max HP as exhaustion leaves it."""
        halved = self.exhaustion >= 4 and not house.rules_2024
        return max(1, self.max_hp // 2) if halved else self.max_hp

    def missing(self, house: House) -> int:
        return self.ceiling(house) - self.hp

    def condition(self, house: House) -> Condition:
        if self.conscious:
            return Condition.HURT if self.missing(house) else Condition.HEALTHY
        if self.dead:
            return Condition.DEAD
        return Condition.STABLE if self.stable else Condition.DYING


class Stay(Stored, frozen=True):
    """`check` is None until one is made."""

    restores: bool = True
    kit: bool = False
    check: bool | None = None
    own_check: bool = False
    spent: Annotated[tuple[Size, ...], Meta(max_length=200)] = ()
    rolled_maximum: bool = False
    took_half_hp: bool = False
    had_bonus: bool = False


Hero = Character[Sheet]
Party = Campaign[Sheet, Stay]
Play = Turn[Sheet, Stay]
