"""The base classes of a game: `Ruleset` describes it, and `Game` applies it to one campaign."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, Generic

from msgspec import Struct

from bot.engine.actions import Action
from bot.engine.cards import Button, Card
from bot.engine.formatting import Clock
from bot.engine.outcome import PlacedCard
from bot.engine.refusal import Refusal
from bot.engine.rests import RestRules, TurnT
from bot.engine.rulebook import Rulebook
from bot.engine.settings import DICE, PINGS, Setting
from bot.engine.sheets import Sheets
from bot.engine.state import Campaign, Character, Rest

# Takes the ruleset's kind of turn, and the kind of action that it is listed under.
Command = Callable[[Any, Any], Card | PlacedCard]


class Trigger(Struct, frozen=True):
    """Facts about a change that the sheet does not record, for the house rules to react to."""

    events: tuple[str, ...] = ()  # by the game's own names
    damage: int = 0  # as recorded, with whatever temporary HP soaked up
    roll: int = 0  # the die that counted
    margin: int = 0  # the roll's total, less its DC
    falls: int = 0  # to 0 HP, in a fight played elsewhere, that the character was healed from


class Ruleset:
    """The commands, settings and rulebook that are the same in every campaign of one game."""

    key: str
    title: str
    # Characters can travel between the rulesets of one system.
    system: ClassVar[str] = ""
    campaign_type: ClassVar[Any]
    game_type: ClassVar[type["Game"]]
    turn_type: ClassVar[Any] = None  # a subclass of `Turn`, if its commands need one
    kinds_of_rest: ClassVar[Mapping[str, str]]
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
    alternatives: ClassVar[Mapping[type[Action], str]] = {}

    def file_reader(self) -> Callable[[bytes, str | None], Action]:
        """Return a function from a character file and an optional name to an action, or refuse."""
        raise Refusal(f"{self.title} has no character files to import. Use /character create.")

    def bind(self, campaign: Campaign) -> "Game":
        """Return the `Game` that applies this ruleset to the campaign."""
        return self.game_type(self, campaign)


class Game(ABC, Generic[TurnT]):
    """One state of a campaign, with its rules. A turn makes a new `Game` after each change."""

    def __init__(self, ruleset: Ruleset, campaign: Campaign) -> None:
        self.ruleset, self.campaign = ruleset, campaign

    @cached_property
    @abstractmethod
    def sheets(self) -> Sheets: ...

    @cached_property
    @abstractmethod
    def rest(self) -> RestRules:
        """Return the rules of the open rest. There must be one."""

    # Playing

    def react(
        self, turn: TurnT, character: Character, before: Any, trigger: Trigger | None
    ) -> None:
        """Run any rules that are set off by the change from `before` to the character's sheet."""

    def after_action(self, turn: TurnT) -> None:
        """Run any rules that apply after every action, once its command has finished."""

    def read_pasted(self, turn: TurnT, text: str) -> Card | None:
        """Act on another bot's message that was pasted into Update HP. None if it is not one."""
        return None

    def heal_methods(self, healer: Character, patients: Sequence[Character]) -> Sequence[str]:
        """Return the methods of /heal that would work on all the patients, commonest first."""
        return list(self.ruleset.choices.get("method", ()))

    def custom_action_buttons(self, characters: Sequence[Character], gm: bool) -> list[Button]:
        """Return a button for each of the table's own actions that any of `characters` can take."""
        return []

    def sheet_buttons(self, character: Character) -> list[Button]:
        """Return the game's own buttons for changing a sheet."""
        return []

    def adapt_sheet(self, sheet: Any, source: Any) -> Any:
        """Return a sheet adapted to this game, from `source`, another game of the same system."""
        return sheet

    def welcome(self) -> Card:
        """Return a card whose lines and buttons are added to the reply that starts a campaign."""
        return Card("")

    # The place and the supplies

    def place_matters(self) -> bool:
        """Return whether any rule tells a haven from the wild."""
        return False

    def has_supplies(self) -> bool:
        """Return whether the rules track any supply, such as rations, even if none is left."""
        return False

    def supply_lines(self) -> list[str]:
        """Return a line for each supply: the party's total, and the days that it will last."""
        return []

    # Kinds of rest

    def rests_elsewhere(self) -> Mapping[str, str]:
        """Return the kinds of rest not allowed here, each with the place that allows it."""
        return {}

    def night_in_place_of(self, kind: str) -> str:
        """Return the kind that a requested night's rest becomes in this place, or else `kind`."""
        return kind

    def kinds_of_rest(self) -> Mapping[str, str]:
        """Return the name of each kind of rest that can be asked for."""
        return self.ruleset.kinds_of_rest

    def rests_for_gms(self) -> Collection[str]:
        """Return the kinds of rest that only a GM hands out."""
        return ()

    def kind_for(self, kind: str | None, hours: int | None) -> str | None:
        """Return the kind of rest that the options of /rest mean, or None to ask. It may refuse."""
        if hours is not None:
            raise Refusal("These rules do not count hours. Use /rest on its own.")
        return kind or next(iter(self.kinds_of_rest()))

    def summary_buttons(self, rest: int) -> list[Button]:
        """Return the game's own buttons for the card of the finished rest whose id is `rest`."""
        return []

    # The rules in words

    def setting_values(self) -> dict[str, str]:
        return {s.name: s.value_in(self.campaign.settings) for s in self.ruleset.settings}

    @property
    def rules(self) -> object:
        """Return a value that is equal for two campaigns if they play by the same rules."""
        settings = self.ruleset.settings
        return [s.value_in(self.campaign.settings) for s in settings if not s.is_preference]

    def rule_names(self) -> Mapping[str, str]:
        """Return the names that /houserules offers, each with its description."""
        return {setting.name: setting.about for setting in self.ruleset.settings}

    def rule_values(self, name: str) -> Mapping[str, str]:
        """Return the values that /houserules offers for one rule, each with its description."""
        return next((s.values for s in self.ruleset.settings if s.name == name), {})

    def rulebook_values(self) -> Mapping[str, str]:
        """Return the values for the placeholders in the rulebook's text."""
        return self.setting_values()

    def rulebook(self) -> Rulebook:
        """Return the rules in words, as the house rules leave them."""
        return self.ruleset.rulebook.for_settings(self.rulebook_values())

    # Checking a campaign from a file

    def rule_faults(self) -> list[str]:
        """Return a clause for each thing that is wrong with the stored house rules."""
        return ["it has house rules that its ruleset cannot"] if self.campaign.house_rules else []

    def has_rest_kinds(self, rest: Rest) -> bool:
        """Return whether every kind of rest that this rest names exists in its rules."""
        return rest.kind in self.kinds_of_rest() and not rest.kinds

    def rest_faults(self) -> list[str]:
        """Return a clause for each thing that is wrong with the game's part of a stored rest."""
        return []
