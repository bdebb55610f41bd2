"""House-rule settings and standing orders."""

from msgspec.structs import replace

from bot.engine import settings
from bot.engine.settings import Setting
from bot.games.xceptional.rules.sheet import SCORES, CharacterX

SURVIVAL_SCORE = Setting(
    "survival_score",
    "The Rage used for Survival tests",
    {
        "current": "Survival tests use Rage as damaged, even at 0.",
        "at-least-1": "Survival tests use Rage as damaged, but at least 1.",
        "full": "Survival tests use full Rage, whatever its Hits.",
    },
)
APPROVAL = replace(
    settings.APPROVAL, values={value: settings.APPROVAL.values[value] for value in ("gm", "none")}
)
TREAT = Setting(
    "treat", "As a medic", {"suggested": "follow the suggestion", "none": "treat nobody else"}
)
NIGHT = Setting(
    "night", "At night", {"ask": "wait for my press", "plan": "play my part, short of a fight"}
)
TIE = Setting("tie", "A tie heals", {score.lower(): f"{score} first" for score in SCORES})


def favourite_score(character: CharacterX) -> int:
    """Return the score that the character's standing orders heal first in a tie."""
    return SCORES.index(TIE.value_in(character.orders).title())
