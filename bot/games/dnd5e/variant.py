"""Where one fifth-edition ruleset differs from another, as its house rules leave it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, ClassVar

from bot.engine.settings import Setting
from bot.engine.state import AnyCampaign, AnyCharacter, AnyRest, Character
from bot.games.dnd5e.rules.dying import FirstAid
from bot.games.dnd5e.rules.editions import EDITIONS, Edition
from bot.games.dnd5e.rules.patient import Bonus, Patient, party_bonuses
from bot.games.dnd5e.rules.rest import Progress, RestRules
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.rules.time import Passed, hours_pass


class _Patients(dict[int, Patient[Any, Any]]):
    """The members of one campaign's open rest, each made when first asked for."""

    def __init__(self, campaign: AnyCampaign, rules: RestRules) -> None:
        assert campaign.rest
        self.campaign, self._members, self._rules = campaign, campaign.rest.members, rules
        self._bonuses = party_bonuses(sheets_in_the_rest(campaign), rules) + gm_bonus(campaign.rest)

    def __missing__(self, id: int) -> Patient[Any, Any]:
        sheet, progress = self.campaign.characters[id].sheet, self._members[id].progress
        self[id] = patient = Patient(sheet, progress, self._rules, self._bonuses)
        return patient


class Variant(ABC):
    sheet_type: ClassVar[type[Sheet]] = Sheet
    progress_type: ClassVar[type[Progress]] = Progress
    edition_setting: ClassVar[Setting]
    # Why a rest restores nothing, by the cause that `RestRules.barred` gives.
    bars: ClassVar[Mapping[str, str]]
    # Whether a rest has Medicine checks in it, so that the GM may set their DC.
    checks_in_rests: ClassVar[bool] = False

    _latest: _Patients | None = None

    def edition(self, campaign: AnyCampaign) -> Edition:
        return EDITIONS[self.edition_setting.value_in(campaign.settings)]

    @abstractmethod
    def first_aid(self, campaign: AnyCampaign) -> FirstAid: ...

    @abstractmethod
    def rest(self, campaign: AnyCampaign, kind: str) -> RestRules: ...

    def stay_awake(
        self, campaign: AnyCampaign, sheet: Any, minutes: int, awake_for: int
    ) -> Passed[Any]:
        """`minutes` pass for someone who is not resting, and who feels `awake_for` of them."""
        return hours_pass(sheet, minutes, self.edition(campaign))

    def caution(self, campaign: AnyCampaign, sheet: Any, rest: RestRules) -> str | None:
        """Anything else that the GM should know of a sleeper before approving."""
        return None

    def outlook(self, campaign: AnyCampaign, sheet: Any) -> list[str]:
        """Any last lines for /odds."""
        return []

    def nights_in(self, campaign: AnyCampaign, sheet: Sheet, days: int) -> int:
        """How many long rests /time skip gives them."""
        return days

    def _patients(self, campaign: AnyCampaign) -> _Patients:
        """A rest card asks about one campaign dozens of times, and a campaign never changes."""
        found = self._latest
        if found is None or found.campaign is not campaign:
            assert campaign.rest
            self._latest = found = _Patients(campaign, self.rest(campaign, campaign.rest.kind))
        return found

    def patients(
        self, campaign: AnyCampaign, members: Iterable[AnyCharacter]
    ) -> list[Patient[Any, Any]]:
        patients = self._patients(campaign)
        return [patients[c.id] for c in members]

    def patient(self, campaign: AnyCampaign, character: AnyCharacter) -> Patient[Any, Any]:
        """A member of the open rest, as they stand in `campaign`."""
        return self._patients(campaign)[character.id]

    def unfinished(self, campaign: AnyCampaign) -> list[tuple[Character[Any], Patient[Any, Any]]]:
        """The members of the rest who are here and have not pressed Done."""
        patients, characters = self._patients(campaign), campaign.characters
        return [
            (characters[id], patients[id])
            for id, member in campaign.resting.items()
            if not (member.done or characters[id].away)
        ]


def is_resting(campaign: AnyCampaign, character: Character[Sheet]) -> bool:
    """Whether kits and checks mean treatment for them, and not first aid."""
    if character.away or character.id not in campaign.resting or character.sheet.dying:
        return False
    return character.sheet.conscious or campaign.resting[character.id].progress.restores


def in_the_rest(campaign: AnyCampaign) -> list[Character[Sheet]]:
    """Those who are here and in the open rest, or who would be if it were approved."""
    rest = campaign.rest
    assert rest
    if rest.approved:
        return [c for c in campaign.living if c.id in rest.members]
    return [c for c in campaign.living if c.id not in rest.left_out]


def sheets_in_the_rest(campaign: AnyCampaign) -> Iterator[Sheet]:
    """Lazily, since a long rest's bonuses never look at them."""
    for character in in_the_rest(campaign):
        yield character.sheet


def gm_bonus(rest: AnyRest) -> tuple[Bonus, ...]:
    terms = {name: value for name, value in rest.terms.items() if name != "dc"}
    return (Bonus("bonus", **terms),) if terms else ()
