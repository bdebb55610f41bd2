"""What a ruleset is made of. Everything else is shared."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

from bot.engine.actions import Action
from bot.engine.cards import Card
from bot.engine.formatting import Clock
from bot.engine.outcome import PlacedCard
from bot.engine.refusal import Refusal
from bot.engine.rests import AnyRests
from bot.engine.rulebook import Rulebook
from bot.engine.settings import DICE, PINGS, Setting
from bot.engine.sheets import AnySheets
from bot.engine.state import AnyCampaign, AnyCharacter
from bot.engine.turn import AnyTurn, Hit

Command = Callable[[AnyTurn, Any], Card | PlacedCard]


class Ruleset:
    key: str
    title: str
    # Characters can travel between the rulesets of one game.
    game: ClassVar[str] = ""
    campaign_type: ClassVar[Any]
    sheets: AnySheets
    rests: AnyRests
    clock: ClassVar[Clock] = Clock()
    rulebook: Rulebook = Rulebook()
    settings: Sequence[Setting] = (DICE, PINGS)
    # Every standing order that a character may hold.
    orders: ClassVar[Sequence[Setting]] = ()
    commands: Mapping[type[Action], Command]
    # What each option of a command offers here: `method`, `damage`, `roll`, `trait`.
    choices: ClassVar[Mapping[str, Mapping[str, str]]] = {}
    # For /help: each command of play, and what it is for.
    tips: ClassVar[Mapping[str, str]] = {}
    # What to do instead of an action that this ruleset has no use for.
    instead: ClassVar[Mapping[type[Action], str]] = {}

    def file_reader(self) -> Callable[[bytes, str | None], Action]:
        """Return what turns a character file, and perhaps another name for them, into an action."""
        raise Refusal(f"{self.title} has no character files to import. Use /character create.")

    def read_pasted(self, turn: AnyTurn, text: str) -> Card | None:
        """Act on another bot's text in Update HP. Return None if it is no such thing."""
        return None

    def react(self, turn: AnyTurn, character: AnyCharacter, before: Any, hit: Hit | None) -> None:
        """Apply whatever the rules make of a change to a sheet."""

    def faults(self, campaign: AnyCampaign) -> list[str]:
        """Return what is wrong with the house rules of a campaign from a file."""
        return ["it has house rules that its ruleset cannot"] if campaign.house_rules else []

    def rule_names(self, campaign: AnyCampaign) -> Mapping[str, str]:
        """Return what the name option of /houserules offers."""
        return {setting.name: setting.about for setting in self.settings}

    def rule_values(self, campaign: AnyCampaign, name: str) -> Mapping[str, str]:
        return next((setting.values for setting in self.settings if setting.name == name), {})

    def methods(
        self, campaign: AnyCampaign, healer: AnyCharacter, patients: Sequence[AnyCharacter]
    ) -> Sequence[str]:
        """Return the methods of /heal that would work on all these at once, commonest first."""
        return list(self.choices.get("method", ()))

    def carry(self, sheet: Any, old: AnyCampaign, new: AnyCampaign) -> Any:
        """Return a sheet from another campaign of the same game, as it arrives in `new`."""
        return sheet

    def welcome(self, campaign: AnyCampaign) -> Card:
        """Return lines and buttons for the reply that starts a campaign."""
        return Card("")

    def settings_in(self, campaign: AnyCampaign) -> dict[str, str]:
        return {setting.name: setting.value_in(campaign.settings) for setting in self.settings}

    def orders_in(self, campaign: AnyCampaign) -> Sequence[Setting]:
        """Return the standing orders that mean something under the campaign's rules."""
        return self.orders

    def wording(self, campaign: AnyCampaign) -> Mapping[str, str]:
        """Return all that the rulebook's text may name in braces."""
        return self.settings_in(campaign)

    def rulebook_in(self, campaign: AnyCampaign) -> Rulebook:
        """Return the rules in words, as the house rules leave them."""
        return self.rulebook.under(self.wording(campaign))
