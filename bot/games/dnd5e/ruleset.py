"""Fifth edition put together, once for each preset."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, ClassVar

from msgspec.structs import replace

from bot.engine import actions
from bot.engine.actions import Action
from bot.engine.outcome import PlacedCard
from bot.engine.rulebook import Rulebook
from bot.engine.ruleset import Command, Ruleset
from bot.engine.settings import Setting
from bot.engine.state import FormerRules
from bot.engine.text.cards import Button, Card
from bot.engine.turn import Hit
from bot.games.dnd5e import actions as own
from bot.games.dnd5e.commands import consequences, heal, odds, open_methods, situations, time
from bot.games.dnd5e.commands.avrae import pasting_back, taking_hp, taking_sheets
from bot.games.dnd5e.commands.avrae.reading import read_message, read_pasted
from bot.games.dnd5e.commands.house_rules import command, kinds, sharing, ticks, when_then
from bot.games.dnd5e.commands.house_rules.changing import Rules, refitted
from bot.games.dnd5e.commands.rests import differently, extra_healing, hit_dice
from bot.games.dnd5e.commands.sheets import import_help, importing, kits, traits
from bot.games.dnd5e.commands.treatment import plans, treat, treat_all
from bot.games.dnd5e.commands.wounds import damage, death_saves, feats, first_aid, magic
from bot.games.dnd5e.house_rules import checking
from bot.games.dnd5e.house_rules.editions import EDITIONS
from bot.games.dnd5e.house_rules.settings import settings_of
from bot.games.dnd5e.house_rules.value import HouseRules, Preset
from bot.games.dnd5e.importers import files
from bot.games.dnd5e.orders import WITH_CHECKS, orders_under
from bot.games.dnd5e.rests import Rests5e
from bot.games.dnd5e.rules import limits
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.sheets import Sheets5e
from bot.games.dnd5e.state import Campaign5e, Character5e, Turn5e, own_layer, rules_of
from bot.games.dnd5e.text.methods import METHODS
from bot.games.dnd5e.text.rulebook import books
from bot.games.dnd5e.text.times import Clock5e

# The action's type is the key that the command is found by.
Command5e = Callable[[HouseRules, Turn5e, Any], Card | PlacedCard]

_COMMANDS: Mapping[type[Action], Command5e] = {
    actions.Damage: damage.damage,
    actions.Exhaust: damage.exhaust,
    actions.FightForLife: death_saves.fight_for_life,
    own.DeathSave: death_saves.death_save,
    actions.Heal: heal.heal,
    own.GiveFirstAid: first_aid.first_aid,
    own.AllowRevival: magic.answer_revival,
    own.AcceptFeat: feats.answer_feat,
    own.Treat: treat.treat,
    actions.TreatAll: treat_all.treat_all,
    actions.Suggest: plans.suggest,
    actions.Accept: plans.accept,
    own.Spend: hit_dice.spend,
    own.Refill: hit_dice.refill,
    own.TakeHalf: hit_dice.take_half,
    own.SetExtra: extra_healing.set_extra,
    own.RestDifferently: differently.rest_differently,
    actions.Odds: odds.show,
    actions.Traits: traits.traits,
    importing.Import: importing.bring,
    taking_sheets.TakeSheet: taking_sheets.take_sheet,
}

_OF_HOUSE_RULES: Mapping[type[Action], Callable[[Rules, Any], Card]] = {
    actions.HouseRule: command.house_rule,
    actions.LoadRules: sharing.load,
    own.DownloadRules: sharing.download,
    own.TickRules: ticks.tick_rules,
    own.ShowKinds: kinds.show,
    own.AddKind: kinds.add,
    own.ShowEventRules: when_then.show,
    own.AddRule: when_then.add,
    own.AddCounter: when_then.add_counter,
    own.RemoveRule: when_then.remove,
}


def _read_file(data: bytes, name: str | None) -> Action:
    found = files.read(data)
    return importing.Import(replace(found, name=name or found.name))


class FifthEdition(Ruleset):
    game = "dnd5e"
    campaign_type = Campaign5e
    clock = Clock5e()
    orders = WITH_CHECKS
    choices: ClassVar = {
        "method": METHODS,
        "damage": damage.KINDS,
        "roll": situations.ROLLS,
        "trait": traits.NAMES,
        "trait value": traits.VALUES,
    }
    tips: ClassVar = {
        "/damage": "a wound, such as 7 or 8d6 fireball",
        "/heal": "a spell, a potion, or first aid at 0 HP",
        "/fightforlife": "a death save",
        "/rest": "ask for one, then use its card's buttons",
        "/hp": "your HP after a fight elsewhere. For Avrae's, use Apps → Read into Respite",
    }

    def __init__(self, preset: Preset) -> None:
        self.preset, self.key, self.title = preset, preset.key, preset.title
        self.sheets, self.rests = Sheets5e(preset), Rests5e(preset)
        self.settings, self.rulebook = settings_of(preset.key), books.BOOKS[preset.key]
        self.commands = {
            **{kind: self._with_rules(play) for kind, play in _COMMANDS.items()},
            **{kind: self._on_rules(play) for kind, play in _OF_HOUSE_RULES.items()},
            actions.Advance: self._with_rules(partial(time.advance, self.rests)),
            actions.Skip: self._with_rules(partial(time.skip, self.rests)),
            actions.Kits: kits.kits,
            actions.ImportHelp: import_help.show,
            actions.ReadMessage: self._with_rules(partial(read_message, self)),
            taking_hp.TakeHP: partial(taking_hp.take_hp, self),
            pasting_back.PasteBack: pasting_back.paste_back,
        }

    def _house(self, campaign: Campaign5e) -> HouseRules:
        return rules_of(self.preset, campaign)

    def _with_rules(self, play: Command5e) -> Command:
        return lambda turn, action: play(self._house(turn.campaign), turn, action)

    def _on_rules(self, play: Callable[[Rules, Any], Card]) -> Command:
        def on_rules(house: HouseRules, turn: Turn5e, action: Action) -> Card:
            rules = Rules(self, house, turn)
            return command.with_panel(rules, play(rules, action))

        return self._with_rules(on_rules)

    def react(self, turn: Turn5e, character: Character5e, before: Sheet, hit: Hit | None) -> None:
        consequences.react(self._house(turn.campaign), turn, character, before, hit)

    def faults(self, campaign: Campaign5e) -> list[str]:
        former = [rest.approved_under for rest in (campaign.rest, campaign.interrupted) if rest]
        for rules in (FormerRules(campaign.settings, campaign.house_rules), *filter(None, former)):
            settings = tuple(rules.settings.items())
            if fault := checking.stored_fault(self.key, settings, rules.house_rules):
                return [fault]
        return []

    def rule_names(self, campaign: Campaign5e) -> Mapping[str, str]:
        return command.names(self, self._house(campaign))

    def rule_values(self, campaign: Campaign5e, name: str) -> Mapping[str, str]:
        return command.values(self, self._house(campaign), own_layer(campaign), name)

    def methods(
        self, campaign: Campaign5e, healer: Character5e, patients: Sequence[Character5e]
    ) -> Sequence[str]:
        return open_methods.of(self._house(campaign), campaign, healer, patients)

    def wording(self, campaign: Campaign5e) -> Mapping[str, str]:
        return books.wording(self._house(campaign), self.settings_in(campaign))

    def orders_in(self, campaign: Campaign5e) -> Sequence[Setting]:
        return orders_under(self._house(campaign))

    def rulebook_in(self, campaign: Campaign5e) -> Rulebook:
        return books.as_set(self._house(campaign), self.settings_in(campaign), own_layer(campaign))

    def file_reader(self) -> Callable[[bytes, str | None], Action]:
        return _read_file

    def read_pasted(self, turn: Turn5e, text: str) -> Card | None:
        return read_pasted(self, turn, text)

    def carry(self, sheet: Sheet, old: Campaign5e, new: Campaign5e) -> Sheet:
        """Return the sheet as if no time had passed. Stricter rules there do not kill them."""
        was, now = self._house(old), self._house(new)
        sheet = limits.carried(sheet, old.clock, new.clock)
        for moment in ("rest_ended", "long_rest_ended", "joined"):
            if (then := getattr(sheet, moment)) is not None:
                sheet = replace(sheet, **{moment: then + new.clock - old.clock})
        if not sheet.dead:
            exhaustion = min(sheet.exhaustion, now.exhaustion_kills - 1)
            sheet = replace(
                sheet, exhaustion=exhaustion, failures=min(sheet.failures, now.saves_to_die - 1)
            )
        return refitted(sheet, was, now)

    def welcome(self, campaign: Campaign5e) -> Card:
        if not self.preset.rests_as_written:
            return Card("")
        year = self._house(campaign).edition.year
        others = [
            Button(f"Play the {y} rules", actions.HouseRule("edition", y))
            for y in EDITIONS
            if y != year
        ]
        return Card("", [f"It plays the {year} rules."], controls=[others])
