"""What a ruleset is made of. Everything else is shared."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

from bot.engine.actions import Action
from bot.engine.clock import Clock
from bot.engine.outcome import Shown
from bot.engine.refusal import Refusal
from bot.engine.rests import AnyRests
from bot.engine.rulebook import Rulebook
from bot.engine.settings import DICE, PINGS, Setting
from bot.engine.sheets import AnySheets
from bot.engine.state import AnyCampaign
from bot.engine.text.cards import Card
from bot.engine.turn import AnyTurn

Command = Callable[[AnyTurn, Any], Card | Shown]


class Ruleset:
    key: ClassVar[str]
    title: ClassVar[str]
    # Characters can travel between the rulesets of one game.
    game: ClassVar[str] = ""
    campaign_type: ClassVar[Any]
    sheets: ClassVar[AnySheets]
    rests: ClassVar[AnyRests]
    clock: ClassVar[Clock] = Clock()
    rulebook: ClassVar[Rulebook] = Rulebook()
    settings: ClassVar[Sequence[Setting]] = (DICE, PINGS)
    orders: ClassVar[Sequence[Setting]] = ()
    commands: ClassVar[Mapping[type[Action], Command]]
    # What each option of a command offers here: `method`, `damage`, `roll`, `trait`.
    choices: ClassVar[Mapping[str, Mapping[str, str]]] = {}
    # For /help: each command of play, and what it is for.
    tips: ClassVar[Mapping[str, str]] = {}
    # What to do instead of an action that this ruleset has no use for.
    instead: ClassVar[Mapping[type[Action], str]] = {}

    def file_reader(self) -> Callable[[bytes, str | None], Action]:
        """What turns a character file, and perhaps another name for them, into an action."""
        raise Refusal(f"{self.title} has no character files to import. Use /character create.")

    def carry(self, sheet: Any, old: AnyCampaign, new: AnyCampaign) -> Any:
        """A sheet from another campaign of the same game, as it arrives in `new`."""
        return sheet

    def welcome(self, campaign: AnyCampaign) -> Card:
        """Lines and buttons for the reply that starts a campaign."""
        return Card("")

    def settings_in(self, campaign: AnyCampaign) -> dict[str, str]:
        return {setting.name: setting.value_in(campaign.settings) for setting in self.settings}

    def explain(self, campaign: AnyCampaign, number: str) -> str:
        """A numbered rule's sentence, as the house rules leave it; empty if there is none."""
        settings = self.settings_in(campaign)
        for topic in self.rulebook.topics:
            for rule in topic.rules:
                if rule.number == number and rule.applies(settings):
                    return rule.text.format_map(settings)
        return ""
