"""An Xceptional character's sheet, and the record of the tests rolled for them in a night."""

from typing import Annotated

from msgspec import Meta

from bot.engine.state import Campaign, Character, Condition, Stored

SCORES = ("Rage", "Precognition", "Grace")
RAGE, PRECOGNITION, GRACE = range(3)
TOP = 4  # the highest score, and the highest rank

Rank = Annotated[int, Meta(ge=0, le=TOP)]
Full = Annotated[int, Meta(ge=1, le=TOP)]


class Sheet(Stored, frozen=True):
    """Full and current scores (in `SCORES` order), skill ranks, and today's Healing attempts."""

    full: tuple[Full, Full, Full]
    scores: tuple[Rank, Rank, Rank]
    healing: Rank = 0
    survival: Rank = 0
    attempts: Annotated[int, Meta(ge=0, le=2)] = 0
    tried_unconscious: bool = False
    woke_today: bool = False
    dead: bool = False

    @property
    def hits(self) -> int:
        return sum(self.full) - sum(self.scores)

    @property
    def unconscious(self) -> bool:
        return not self.dead and 0 in self.scores

    @property
    def conscious(self) -> bool:
        return not self.dead and 0 not in self.scores

    @property
    def condition(self) -> Condition:
        if self.dead:
            return Condition.DEAD
        if self.unconscious:
            return Condition.UNCONSCIOUS
        return Condition.HURT if self.hits else Condition.HEALTHY


def new_sheet(rage: int, precognition: int, grace: int, healing: int, survival: int) -> Sheet:
    """X1: three scores with a full value of 1 to 4, and two skills, unskilled or rank 1 to 4."""
    full = rage, precognition, grace
    return Sheet(full, full, healing, survival)


class Night(Stored, frozen=True):
    """What a character has rolled tonight. None is a test not yet rolled."""

    guided: bool | None = None
    fought: bool = False
    natural: bool | None = None


CharacterX = Character[Sheet]
CampaignX = Campaign[Sheet, Night]
