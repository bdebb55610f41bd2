"""`RestKind`, the definition of a kind of rest, and formatting its name and lengths of time."""

from typing import Literal

from msgspec import Struct

from bot.engine.dice.expressions import Formula
from bot.engine.formatting import count
from bot.engine.state import DAY, HOUR

_A_NIGHT = range(8 * HOUR, 24 * HOUR)
_LONGEST_IN_HOURS = 4 * DAY


Where = Literal["anywhere", "wild", "haven"]


class Limit(Struct, frozen=True):
    """How often a kind of rest restores, or a custom action may be taken."""

    most: int
    per: Literal["day", "short rest", "long rest"]
    for_party: bool = False


class RestKind(Struct, frozen=True, kw_only=True):
    """One kind of rest. `length` is in minutes. A file's `all` or `any` becomes `MAX_AMOUNT`."""

    key: str
    name: str
    counts_as: Literal["short", "long", "nothing"]
    length: int
    hp: Formula
    dice: Formula
    needs: Literal["nothing", "kit", "treatment", "treatment-with-kit"]
    dice_back: Formula
    dice_back_when: Literal["before", "after"]
    exhaustion_lifted: Formula
    die: Literal["rolled", "advantage", "average", "max"] = "rolled"
    limit: Limit | None = None
    interrupted: str = ""
    asked_by: Literal["anyone", "gm"] = "anyone"
    where: Where = "anywhere"
    ends: Literal["morning", "on-time"] = "morning"
    about: str = ""  # the GM's own sentence

    def is_a(self, key: str) -> bool:
        """Return whether this rest is the kind `key`, or counts as it."""
        return key in (self.key, self.counts_as)

    def clears(self, key: str) -> bool:
        """Return whether this rest ends what lasts until rest `key`. Long counts as short too."""
        return self.is_a(key) or (key == "short" and self.is_long)

    @property
    def is_long(self) -> bool:
        return self.counts_as == "long"

    @property
    def is_sleep(self) -> bool:
        """Return whether the rest counts as long, or lasts at least 8 hours."""
        return self.is_long or self.length >= _A_NIGHT.start

    @property
    def runs_to_dawn(self) -> bool:
        """Return whether the rest goes on until morning, as only one of 8 to 23 hours can."""
        return self.length in _A_NIGHT and self.ends == "morning"

    @property
    def is_night(self) -> bool:
        """Return whether it is a long rest of 8 to 23 hours, to which W6 and a trance apply."""
        return self.is_long and self.length in _A_NIGHT

    @property
    def spends_dice(self) -> bool:
        return self.dice.constant != 0

    @property
    def needs_kit(self) -> bool:
        return self.spends_dice and self.needs in ("kit", "treatment-with-kit")

    @property
    def has_checks(self) -> bool:
        """Return whether its Hit Dice depend on Healing Revisited's kits and Medicine checks."""
        return self.spends_dice and self.needs in ("treatment", "treatment-with-kit")


def format_rest_name(kind: RestKind) -> str:
    """Return the name as it reads inside a sentence, such as "a long rest"."""
    is_usual = kind.name in ("Short rest", "Long rest")
    return f"a {kind.name.lower()}" if is_usual else f"the rest “{kind.name}”"


def format_duration(minutes: int) -> str:
    days, left = divmod(minutes, DAY) if minutes >= _LONGEST_IN_HOURS else (0, minutes)
    amounts = {"day": days, "hour": left // HOUR, "minute": left % HOUR}
    return " ".join(count(n, unit) for unit, n in amounts.items() if n) or "0 hours"
