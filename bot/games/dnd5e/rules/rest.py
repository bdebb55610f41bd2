"""What is stored about one character during an open rest."""

from typing import Annotated, Self

from msgspec import Meta
from msgspec.structs import replace

from bot.engine.state import Amount, Gain, Stored, Text
from bot.games.dnd5e.rules.sheet import Sheet, Size

_MOST_SPENT = 200  # more than a sheet holds, since a GM can hand dice back during a rest
Face = Annotated[int, Meta(ge=1, le=2**20)]
Rolls = tuple[tuple[Text, tuple[Face, ...]], ...]  # faces, by what they were for


class Sleep(Stored, frozen=True):
    """What is needed to recompute a rest's benefits if the character's HP is corrected.

    `on_waking` is the sheet after the rest's hours and meals, and before its benefits. `hp` is the
    HP after those benefits, and `rolled` has the dice that they rolled.
    """

    on_waking: Sheet
    hp: Amount
    rolled: Rolls = ()
    falls: Amount = 0  # counted between the last rest and this one
    damage: Gain = 0  # taken since, which temporary HP could have soaked up
    over_max: Gain = 0  # the sheet's `over_max`, kept once the rest is over


class Progress(Stored, frozen=True):
    """A character's state in a rest. `sleep` is None after a fall, when HP cannot be corrected."""

    restores: bool = True
    sleep: Sleep | None = None
    most_dice: Amount | None = None  # what the rest's formula came to, unless it is a plain number
    spent: Annotated[tuple[Size, ...], Meta(max_length=_MOST_SPENT)] = ()
    rolled_maximum: bool = False
    had_bonus: bool = False
    had_song: bool = False
    had_meal: bool = False

    # Healing that max HP has cut off, which the story credits if a correction makes room for it.
    dice_cut_off: Gain = 0
    other_cut_off: Gain = 0

    # Treatment. `check` is None until one is made.
    kit: bool = False
    check: bool | None = None
    own_check: bool = False
    took_half_hp: bool = False
    woken: bool = False

    def is_untouched(self, sheet: Sheet) -> bool:
        """Return whether no die, damage, healing or fall has followed the rest's benefits."""
        if self.sleep is None or self.spent:
            return False
        return sheet.hp == self.sleep.hp and not (sheet.over_max or self.sleep.damage)

    def with_spent(self, size: int) -> Self:
        return replace(self, spent=(*self.spent, size)[-_MOST_SPENT:])
