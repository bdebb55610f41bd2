"""A character's progress through a rest."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

from msgspec import Meta
from msgspec.structs import replace

from bot.engine.state import MAX_PRESENT, Amount, Gain, Serial, Stored, Text, Typed
from bot.games.dnd5e.rules.hit_dice import Way
from bot.games.dnd5e.rules.sheet import Size

_MOST_SPENT = 200  # more than a sheet holds, since a GM can hand dice back during a rest
_MOST_STEPS = 200
# The `rules` of a part of the story that tells of a kit or a check.
TREATMENT = ("treatment",)
Flag = Literal["", "had_bonus", "had_song", "had_meal", "took_half_hp"]
Face = Annotated[int, Meta(ge=1, le=2**20)]


class Step(Stored, frozen=True):
    """A change to their HP since the rest's hours passed, kept so that it can be played again.

    `amount` is the healing or damage in full, or the number that counts on a Hit Die of that
    `size`. `gain` is what came of it. `flag` is the field of `Progress` that it sets.
    """

    cause: Typed
    amount: Gain
    gain: Gain
    flag: Flag = ""
    size: Annotated[int, Meta(ge=0, le=12)] = 0
    way: Way = Way.PLAIN
    faces: Annotated[tuple[Face, ...], Meta(max_length=2)] = ()
    unused: bool = False  # it turned out not to be needed, or not allowed


class Progress(Stored, frozen=True):
    """Ids are 0 for nobody. `steps` is None if they are not all known."""

    restores: bool = True
    fell: bool = False  # which is why it no longer restores
    rolled: tuple[tuple[Text, tuple[Face, ...]], ...] = ()  # as they slept, by what it was for
    steps: Annotated[tuple[Step, ...], Meta(max_length=_MOST_STEPS)] | None = None
    most_dice: Amount | None = None  # what the rest's formula came to, unless it is a plain number
    spent: Annotated[tuple[Size, ...], Meta(max_length=_MOST_SPENT)] = ()
    rolled_maximum: bool = False
    had_bonus: bool = False
    had_song: bool = False
    had_meal: bool = False

    # Treatment. `check` is None until one is made.
    kit: bool = False
    check: bool | None = None
    own_check: bool = False
    checked_by: Serial = 0
    took_half_hp: bool = False
    woken: bool = False

    # What they agreed to in a plan: who treats them, and whom they will check.
    kit_from: Serial = 0
    check_from: Serial = 0
    will_check: Annotated[tuple[Serial, ...], Meta(max_length=MAX_PRESENT)] = ()

    @property
    def is_untouched(self) -> bool:
        """Return whether they have spent no die, and been neither hurt nor healed."""
        return not (self.spent or self.steps or self.woken or self.took_half_hp or self.fell)

    @property
    def gained(self) -> int:
        return sum(step.gain for step in self.steps or ())

    def with_steps(self, steps: Sequence[Step]) -> Self:
        if self.steps is None or len(self.steps) + len(steps) > _MOST_STEPS:
            return replace(self, steps=None)
        return replace(self, steps=(*self.steps, *steps))

    def with_spent(self, size: int) -> Self:
        return replace(self, spent=(*self.spent, size)[-_MOST_SPENT:])
