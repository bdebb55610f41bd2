"""Reading what format 1 wrote."""

import sqlite3
from collections.abc import Mapping

from bot.engine.ruleset import AnyRuleset


def from_format_1(db: sqlite3.Connection, rulesets: Mapping[str, AnyRuleset]) -> None:
    """The part of the upgrade that SQL cannot do. It runs in the upgrade's transaction."""
