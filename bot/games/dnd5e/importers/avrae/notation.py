"""The two ways in which Avrae writes HP, as patterns with the same groups."""

import re

from msgspec import Struct

_HP = r"(?P<hp>-?[0-9]{1,9})"
_MAXIMUM = r"/(?P<maximum>[0-9]{1,9})"
_TEMP = r"(?P<temp>[0-9]{1,9}) temp"
_HIDDEN = "(?P<hidden>Healthy|Injured|Bloodied|Critical|Dead|Very Dead)"

# <31/75 HP, 4 temp>, <12 HP> or <Bloodied>
IN_A_FIGHT = rf"<(?:{_HP}(?:{_MAXIMUM})? HP(?:, {_TEMP})?|{_HIDDEN})>"
# 22/45 (3 temp) (-8 HP). The last brackets are the change, which has many forms.
OUT_OF_A_FIGHT = rf"{_HP}{_MAXIMUM}(?: \({_TEMP}\))?(?: \(.*\))?"


class HitPoints(Struct, frozen=True):
    """HP as Avrae has them, with None for what the message does not say.

    `current` can be below 0, or above the maximum.
    """

    current: int
    maximum: int | None
    temporary: int | None = 0


def hp_in(found: re.Match[str]) -> HitPoints:
    """Return the HP that either pattern has matched. A maximum of 0 is one that was never set."""
    return HitPoints(int(found["hp"]), int(found["maximum"] or 0) or None, int(found["temp"] or 0))
