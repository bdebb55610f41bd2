"""The house rules, as the rules read them."""

from msgspec import Struct

from bot.games.dnd5e.rules.editions import RULES_2014, Edition


class House(Struct, frozen=True):
    edition: Edition = RULES_2014
    dc: int = 10
    kit_and_check_wakes: bool = True
    half_of_max_hp: bool = False
    long_rest_counts: bool = True
    exhaustion_clock: bool = True
    debt_restarts: bool = True
