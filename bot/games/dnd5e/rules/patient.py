"""`Patient`: one character during a rest, with the Hit Dice and bonuses that they can use."""

from collections.abc import Iterable
from typing import Literal, Self

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.dice.rolls import Dice, Faces, Throw
from bot.games.dnd5e.house_rules.kinds import RestKind
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules import hit_dice, offers
from bot.games.dnd5e.rules.hit_dice import Healing, RollMode, SpentDie
from bot.games.dnd5e.rules.hit_points import regain_hp
from bot.games.dnd5e.rules.offers import DieOffer
from bot.games.dnd5e.rules.rest import Progress
from bot.games.dnd5e.rules.sheet import Sheet, Status

# No Hit Die or kit is spent automatically to heal this few HP.
NEGLIGIBLE_HP = 1


class Bonus(Struct, frozen=True):
    """Healing that comes once, with a character's first Hit Die."""

    source: Literal["bonus", "song", "meal"]
    count: int = 0
    sides: int = 0
    amount: int = 0

    @property
    def flag(self) -> str:
        """Return the field of `Progress` that records having had this bonus."""
        return f"had_{self.source}"

    def roll(self, dice: Dice) -> tuple[int, Faces]:
        """Return the HP that the bonus heals, and the faces rolled."""
        why = {"bonus": "Extra healing", "song": "Song of Rest", "meal": "Chef's meal"}[self.source]
        throw = Throw(self.count, self.sides, why, source=self.source)
        faces = dice.roll(throw, sum) if self.count else ()
        return sum(faces) + self.amount, faces


def song_and_meal(resting: Iterable[Sheet], house: HouseRules) -> tuple[Bonus, ...]:
    """Return a short rest's bonuses: the best conscious singer's die, and a chef's d8 on top."""
    traits = [sheet.traits for sheet in resting if sheet.status(house).can_act]
    bonuses = []
    if song := max((t.song_of_rest for t in traits), default=0):
        bonuses.append(Bonus("song", 1, song))
    if any(t.chef for t in traits):
        bonuses.append(Bonus("meal", 1, 8))
    return tuple(bonuses)


class Patient(Struct, frozen=True):
    """A resting character's sheet and progress. A method that changes them returns a copy."""

    sheet: Sheet
    progress: Progress
    kind: RestKind
    house: HouseRules
    bonuses: tuple[Bonus, ...] = ()

    @property
    def status(self) -> Status:
        return Status(self.sheet, self.house)

    @property
    def missing(self) -> int:
        return self.status.missing

    @property
    def nearly_full(self) -> bool:
        """Return whether the character is at full HP or 1 short, which is worth no Hit Die."""
        return self.missing <= NEGLIGIBLE_HP

    @property
    def can_gain(self) -> bool:
        """Return whether the rest restores the character, who is alive and missing HP."""
        return self.progress.restores and not self.sheet.dead and self.missing > 0

    @property
    def usable_dice(self) -> tuple[int, ...]:
        """Return the sizes of as many Hit Dice as this rest still allows, largest first."""
        most = self.progress.most_dice
        if most is None:
            most = self.kind.dice.constant or 0
        return self.sheet.dice_left[: max(0, most - len(self.progress.spent))]

    @property
    def offer(self) -> DieOffer:
        """Return how the next Hit Die may be spent. Its `ways` are empty if no die can be."""
        if self.can_gain and self.usable_dice:
            return offers.next_die_offer(self.kind, self.progress, self.house)
        return DieOffer()

    @property
    def needs_maximum(self) -> bool:
        """Return whether each die after the first must be earned by rolling the maximum (R10)."""
        return self.kind.has_checks and not self.kind.is_long

    @property
    def healing(self) -> Healing:
        """Return how the roll of one of the character's Hit Dice becomes HP."""
        return hit_dice.healing_in_rest(self.sheet, self.house)

    @property
    def bonuses_to_come(self) -> tuple[Bonus, ...]:
        return tuple(b for b in self.bonuses if not getattr(self.progress, b.flag))

    def with_progress(self, **progress: object) -> Self:
        return replace(self, progress=replace(self.progress, **progress))

    def healed(self, amount: int) -> Self:
        return replace(self, sheet=regain_hp(self.sheet, amount, self.house))

    def without_die(self, size: int) -> Self:
        """Mark one Hit Die of that size as spent, without rolling it or healing."""
        sheet = hit_dice.adjust_dice_left(self.sheet, size, -1)
        return replace(self, sheet=sheet, progress=self.progress.with_spent(size))

    def spend(self, size: int, way: RollMode, dice: Dice) -> tuple[Self, SpentDie]:
        """Roll one Hit Die, and return the healed patient and that die. No bonus is added."""
        die = hit_dice.roll(size, way, self.healing, dice)
        after = self.without_die(size).with_progress(rolled_maximum=die.rolled_maximum)
        return after.healed(die.healed), die
