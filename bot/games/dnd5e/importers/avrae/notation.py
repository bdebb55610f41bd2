"""The two ways in which Avrae writes HP, as patterns with the same groups."""

import re

from msgspec import Struct

_HP = r"(?P<hp>-?[0-9]{1,9})"
_MAXIMUM = r"/(?P<maximum>[0-9]{1,9})"
_TEMP_AFTER = r"(?: \(\+?(?P<temp_after>[0-9]{1,9}) temp\))?"
_HIDDEN = "(?P<hidden>Healthy|Injured|Bloodied|Critical|Dead|Very Dead)"

# <31/75 HP, 4 temp>, <12 HP> or <Bloodied>. An older Avrae writes <31/75 HP> (+4 temp).
IN_A_FIGHT = (
    rf"<(?:{_HP}(?:{_MAXIMUM})? HP(?:, (?P<temp>[0-9]{{1,9}}) temp)?|{_HIDDEN})>{_TEMP_AFTER}"
)
# 22/45 (3 temp) (-8)
OUT_OF_A_FIGHT = rf"{_HP}{_MAXIMUM}{_TEMP_AFTER}(?: \([+-]?[0-9]{{1,9}}\))?"


class HitPoints(Struct, frozen=True):
    """HP as Avrae has them: `current` can be below 0, or above the maximum if there is one."""

    current: int
    maximum: int | None
    temporary: int = 0


def hp_in(found: re.Match[str]) -> HitPoints:
    """Return the HP that either pattern has matched. A maximum of 0 is one that was never set."""
    temporary = found.groupdict().get("temp") or found["temp_after"] or 0
    return HitPoints(int(found["hp"]), int(found["maximum"] or 0) or None, int(temporary))
