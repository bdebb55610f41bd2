"""The differences between the 2014 and 2024 rules. Those of a rest are in ready_made/."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

NEVER = 99


class Edition(Struct, frozen=True):
    year: str
    # B6: the level of exhaustion from which each effect applies, and what a level takes off.
    checks_at_disadvantage: int
    saves_at_disadvantage: int
    max_hp_halved: int
    penalty_a_level: int
    feet_a_level: int
    # B10: otherwise, only the fatal level is lifted.
    revival_lifts_a_level: bool
    least_a_die_heals: int
    # What three of the traits do.
    durable: Literal["raises the least", "helps death saves"]
    periapt: Literal["stabilises", "raises low saves"]
    healer: Literal["heals a d6", "heals a Hit Die"]
    knockout_leaves_hp: bool
    # W2 and W6, where rests are played as written.
    short_rest_needs_hp: bool
    long_rests_apart: Literal["24 hours, end to end", "16 hours between"]
    interruptions_cost_an_hour: bool


RULES_2014 = Edition(
    "2014",
    checks_at_disadvantage=1,
    saves_at_disadvantage=3,
    max_hp_halved=4,
    penalty_a_level=0,
    feet_a_level=0,
    revival_lifts_a_level=False,
    least_a_die_heals=0,
    durable="raises the least",
    periapt="stabilises",
    healer="heals a d6",
    short_rest_needs_hp=False,
    knockout_leaves_hp=False,
    long_rests_apart="24 hours, end to end",
    interruptions_cost_an_hour=False,
)
RULES_2024 = Edition(
    "2024",
    checks_at_disadvantage=NEVER,
    saves_at_disadvantage=NEVER,
    max_hp_halved=NEVER,
    penalty_a_level=2,
    feet_a_level=5,
    revival_lifts_a_level=True,
    least_a_die_heals=1,
    durable="helps death saves",
    periapt="raises low saves",
    healer="heals a Hit Die",
    short_rest_needs_hp=True,
    knockout_leaves_hp=True,
    long_rests_apart="16 hours between",
    interruptions_cost_an_hour=True,
)
EDITIONS = {edition.year: edition for edition in (RULES_2014, RULES_2024)}


def with_linear_exhaustion(edition: Edition) -> Edition:
    """Return the edition with exhaustion that only takes 1 a level off rolls."""
    return replace(
        edition,
        checks_at_disadvantage=NEVER,
        saves_at_disadvantage=NEVER,
        max_hp_halved=NEVER,
        penalty_a_level=1,
        feet_a_level=0,
    )
