"""One character in one rest, and the Hit Dice that they spend in it."""

from collections.abc import Iterable
from typing import Any, Final, Generic, Literal, Self, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.dice.rolls import Dice, Faces, Throw
from bot.games.dnd5e.rules import hit_dice
from bot.games.dnd5e.rules.hit_dice import Healing, Spent, Way
from bot.games.dnd5e.rules.hit_points import regain_hp
from bot.games.dnd5e.rules.rest import Offer, Progress, RestRules
from bot.games.dnd5e.rules.sheet import Sheet

# Nobody is made to spend a die or a kit on this little.
ALMOST_NOTHING = 1
_NO_DIE = Offer()

ProgressT = TypeVar("ProgressT", bound=Progress, covariant=True)
RulesT = TypeVar("RulesT", bound=RestRules, covariant=True)


class Bonus(Struct, frozen=True):
    """Healing that comes once, with a character's first Hit Die."""

    source: Literal["bonus", "song", "meal"]
    count: int = 0
    sides: int = 0
    amount: int = 0

    def roll(self, dice: Dice) -> tuple[int, Faces]:
        why = {"bonus": "Extra healing", "song": "Song of Rest", "meal": "Chef's meal"}[self.source]
        faces = dice.roll(Throw(self.count, self.sides, why), sum) if self.count else ()
        return sum(faces) + self.amount, faces


def party_bonuses(resting: Iterable[Sheet], rest: RestRules) -> tuple[Bonus, ...]:
    """In a short rest: the best conscious singer's die, and a chef's d8 on top."""
    if rest.is_long:
        return ()
    traits = [sheet.traits for sheet in resting if sheet.conscious]
    bonuses = []
    if song := max((t.song_of_rest for t in traits), default=0):
        bonuses.append(Bonus("song", 1, song))
    if any(t.chef for t in traits):
        bonuses.append(Bonus("meal", 1, 8))
    return tuple(bonuses)


class Patient(Generic[ProgressT, RulesT]):
    """Never changed once made, so what is asked of it most is worked out at once."""

    def __init__(
        self, sheet: Sheet, progress: ProgressT, rest: RulesT, bonuses: tuple[Bonus, ...] = ()
    ) -> None:
        self.sheet: Final = sheet
        self.progress: Final = progress
        self.rest: Final = rest
        self.bonuses: Final = bonuses
        self.missing: Final = sheet.full_hp(rest.edition) - sheet.hp
        self.nearly_full: Final = self.missing <= ALMOST_NOTHING
        self.can_gain: Final = self.missing > 0 and progress.restores and not sheet.dead
        self.offer: Final = rest.offer(progress) if self.can_gain and sheet.has_dice else _NO_DIE

    @property
    def healing(self) -> Healing:
        return hit_dice.healing_in_rest(self.sheet, self.rest.edition)

    @property
    def bonuses_to_come(self) -> tuple[Bonus, ...]:
        return tuple(b for b in self.bonuses if not getattr(self.progress, f"had_{b.source}"))

    def _with(self, sheet: Sheet, progress: Any) -> Self:
        return type(self)(sheet, progress, self.rest, self.bonuses)

    def having(self, **progress: Any) -> Self:
        return self._with(self.sheet, replace(self.progress, **progress))

    def healed(self, amount: int) -> Self:
        return self._with(regain_hp(self.sheet, amount, self.rest.edition), self.progress)

    def without_die(self, size: int) -> Self:
        return self._with(hit_dice.with_left(self.sheet, size, -1), self.progress.with_spent(size))

    def spend(self, size: int, way: Way, dice: Dice) -> tuple[Self, Spent]:
        die = Spent(size, way, *hit_dice.roll(size, way, dice), self.healing)
        progress = replace(self.progress.with_spent(size), rolled_maximum=die.kept == size)
        return self._with(hit_dice.spend(self.sheet, die, self.rest.edition), progress), die

    def take(self, bonus: Bonus, dice: Dice) -> tuple[Self, int, Faces]:
        amount, faces = bonus.roll(dice)
        return self.having(**{f"had_{bonus.source}": True}).healed(amount), amount, faces


AnyPatient = Patient[Progress, RestRules]
