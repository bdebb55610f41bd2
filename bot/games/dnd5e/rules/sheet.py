"""A fifth-edition character. A ruleset may extend the sheet with counts of its own."""

from operator import attrgetter
from typing import Annotated, Literal, Self, TypeVar

from msgspec import Meta

from bot.engine.state import MAX_AMOUNT, Amount, Condition, Stored
from bot.games.dnd5e.rules.editions import Edition

SIZES = (12, 10, 8, 6)
MAX_DICE = 20
CON_RANGE = (-5, 10)
MEDICINE_RANGE = (-10, 30)
SAVE_BONUS_RANGE = (-10, 20)
FATAL_EXHAUSTION = 6
_WORSE_THAN_WOUNDS = 3  # levels of exhaustion
_LEFT = attrgetter("left")

Size = Annotated[int, Meta(ge=6, le=12, multiple_of=2)]
Saves = Annotated[int, Meta(ge=0, le=2)]
# Below 0 for someone who has come from a campaign with a later clock.
Moment = Annotated[int, Meta(ge=-(2**40), le=2**40)]


class Pool(Stored, frozen=True):
    size: Size
    total: Annotated[int, Meta(ge=1, le=MAX_DICE)]
    left: Annotated[int, Meta(ge=0, le=MAX_DICE)]


class Traits(Stored, frozen=True):
    save_bonus: Annotated[int, Meta(ge=SAVE_BONUS_RANGE[0], le=SAVE_BONUS_RANGE[1])] = 0
    save_advantage: bool = False
    medicine_advantage: bool = False
    halfling_luck: bool = False
    reliable_talent: bool = False
    relentless: bool = False
    durable: bool = False
    periapt: bool = False
    healer: bool = False
    song_of_rest: Literal[0, 6, 8, 10, 12] = 0
    chef: bool = False
    trance: bool = False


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
    knocked_out: bool = False
    aid: Amount = 0
    aid_ends_in: Annotated[int, Meta(ge=0, le=480)] = 0
    drained: Amount = 0
    traits: Traits = Traits()
    relentless_used: bool = False
    had_healer_feat: bool = False
    rest_ended: Moment | None = None
    long_rest_ended: Moment | None = None

    @property
    def conscious(self) -> bool:
        return self.hp > 0

    @property
    def stable(self) -> bool:
        return self.wakes_in > 0

    @property
    def dying(self) -> bool:
        return not (self.hp or self.wakes_in or self.dead)

    @property
    def dice_left(self) -> tuple[int, ...]:
        sizes: tuple[int, ...] = ()
        for pool in self.dice:
            sizes += (pool.size,) * pool.left
        return sizes

    @property
    def has_dice(self) -> bool:
        return any(map(_LEFT, self.dice))

    @property
    def level(self) -> int:
        return sum(pool.total for pool in self.dice)

    @property
    def changed_max(self) -> int:
        """B7 and B8: max HP as Aid and life drain leave it."""
        return min(MAX_AMOUNT, self.max_hp + self.aid) - self.drained

    def full_hp(self, edition: Edition) -> int:
        """B6: the most HP that they can have now. Exhaustion halves what B7 and B8 leave."""
        if not (self.aid or self.drained or self.exhaustion):
            return self.max_hp
        most = self.changed_max
        return max(1, most // 2 if self.exhaustion >= edition.max_hp_halved else most)

    def missing(self, edition: Edition) -> int:
        return self.full_hp(edition) - self.hp

    def restarted(self) -> Self:
        """With whatever a ruleset counts from a character's revival set to zero."""
        return self

    def condition(self, edition: Edition) -> Condition:
        """The worst truth."""
        if self.dead:
            return Condition.DEAD
        if not self.hp:
            return Condition.STABLE if self.stable else Condition.DYING
        if self.hp != self.full_hp(edition) and self.exhaustion < _WORSE_THAN_WOUNDS:
            return Condition.HURT
        if self.exhaustion:
            return Condition.EXHAUSTED
        return Condition.DRAINED if self.drained else Condition.HEALTHY


AnySheet = TypeVar("AnySheet", bound=Sheet)
