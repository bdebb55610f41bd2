"""Seeded random play through the real service, on a real SQLite file."""

from tests.support.monkey.cast import GM, PLAYERS
from tests.support.monkey.player import Monkey, playing

__all__ = ["GM", "PLAYERS", "Monkey", "playing"]
