"""Fifth edition put together, once for each preset."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from typing import Any, ClassVar

from msgspec.structs import replace

from bot.engine import actions
from bot.engine.actions import Action
from bot.engine.cards import Button, Card
from bot.engine.outcome import PlacedCard
from bot.engine.rests import Beginning, Controls, Request, Rests, Standing
from bot.engine.rulebook import Rulebook
from bot.engine.ruleset import Command, Ruleset
from bot.engine.settings import Setting
from bot.engine.state import FormerRules
from bot.engine.turn import Hit
from bot.games.dnd5e import actions as own
from bot.games.dnd5e import consequences
from bot.games.dnd5e.commands import (
    avrae,
    feats,
    first_aid,
    heal,
    importing,
    kits,
    magic,
    odds,
    time,
    traits,
    treating,
    wounds,
)
from bot.games.dnd5e.commands.avrae import read_message, read_pasted
from bot.games.dnd5e.commands.house_rules import changing, kind_pages, panel, when_then
from bot.games.dnd5e.commands.house_rules.changing import Rules, refitted
from bot.games.dnd5e.commands.sheets import Sheets5e
from bot.games.dnd5e.house_rules import checking
from bot.games.dnd5e.house_rules.loading import settings_of
from bot.games.dnd5e.house_rules.value import EDITIONS, HouseRules, Preset
from bot.games.dnd5e.importers import character_files
from bot.games.dnd5e.rests import (
    controls,
    ending,
    fights,
    plans,
    replaying,
    request,
    spending,
    standing,
)
from bot.games.dnd5e.rests.open_rest import WITH_CHECKS, OpenRest, orders_under, rules_of_rest
from bot.games.dnd5e.rules import limits
from bot.games.dnd5e.rules.rest import Progress
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.state import Campaign5e, Character5e, Rest5e, Turn5e, own_layer, rules_of
from bot.games.dnd5e.text import methods, own_rules
from bot.games.dnd5e.text.methods import METHODS
from bot.games.dnd5e.text.rest_kinds import Clock5e


class Rests5e(Rests[Sheet, Progress]):
    kinds: ClassVar = {"short": "Short rest", "long": "Long rest"}
    finishes_itself = True

    def __init__(self, preset: Preset) -> None:
        self._preset = preset

    def _house(self, campaign: Campaign5e) -> HouseRules:
        return rules_of(self._preset, campaign)

    def _open(self, campaign: Campaign5e) -> OpenRest:
        return OpenRest(self._house(campaign), campaign)

    def kinds_in(self, campaign: Campaign5e) -> Mapping[str, str]:
        return {key: kind.name for key, kind in self._house(campaign).rests.items()}

    def for_gms(self, campaign: Campaign5e) -> Collection[str]:
        return [key for key, kind in self._house(campaign).rests.items() if kind.asked_by == "gm"]

    def knows(self, campaign: Campaign5e, rest: Rest5e) -> bool:
        known = rules_of_rest(self._house(campaign), rest).rests
        return all(key in known for key in (rest.kind, *rest.kinds.values()))

    def name(self, campaign: Campaign5e) -> str:
        return self._open(campaign).kind.name

    def is_short(self, campaign: Campaign5e) -> bool:
        kind, short = self._open(campaign).kind, self._house(campaign).rests["short"]
        return kind.is_a("short") or (not kind.is_long and kind.length <= short.length)

    def kind_for(self, campaign: Campaign5e, kind: str | None, hours: int | None) -> str | None:
        return request.kind_for(self._house(campaign), campaign, kind, hours)

    def earned_if_interrupted(self, campaign: Campaign5e) -> str | None:
        return self._open(campaign).kind.interrupted or None

    def what_interrupts(self, campaign: Campaign5e) -> list[str]:
        rest = self._open(campaign)
        if rest.kind.is_long and not rest.house.edition.interruptions_cost_an_hour:
            return ["Only an hour or more of fighting or other strain spoils it. If less, Resume."]
        return []

    def request(self, campaign: Campaign5e, rest: Rest5e) -> Request:
        return request.request(self._open(campaign))

    def begin(self, turn: Turn5e, sleepers: Sequence[Character5e], in_full: bool) -> None:
        request.begin(self._house(turn.campaign), turn, in_full)

    def beginning(self, campaign: Campaign5e, character: Character5e) -> Beginning[Sheet] | None:
        return replaying.beginning(self._house(campaign), campaign, character)

    def outcome(self, campaign: Campaign5e, character: Character5e, was: Sheet) -> Sheet:
        return replaying.outcome(self._house(campaign), campaign, character, was)

    def play_again(self, turn: Turn5e, character: Character5e, was: Sheet) -> None:
        replaying.play_again(self._house(turn.campaign), turn, character, was)

    def standing(self, campaign: Campaign5e, character: Character5e) -> Standing:
        return standing.standing(self._open(campaign), character)

    def controls(self, campaign: Campaign5e) -> Controls:
        return controls.controls(self._open(campaign))

    def lost_by_done(self, campaign: Campaign5e, character: Character5e) -> str | None:
        if standing.wastes_kit(self._open(campaign).patient(character)):
            return f"A kit was used on {character.name}. It is wasted unless they spend a Hit Die."
        return None

    def lost_by_finish(self, campaign: Campaign5e) -> list[str]:
        return standing.lost_by_finish(self._open(campaign))

    def finish(self, turn: Turn5e) -> None:
        ending.finish(self._house(turn.campaign), turn)
        fights.remember_rest(self._open(turn.campaign), turn)
        fights.mark(turn, turn.members(), updated=False)

    def summary_buttons(self, campaign: Campaign5e, rest: int) -> list[Button]:
        return fights.paste_back_buttons(campaign, rest)

    def reminder(self, campaign: Campaign5e) -> str:
        return ending.reminder(self._open(campaign))

    def faults(self, campaign: Campaign5e) -> list[str]:
        rests = filter(None, (campaign.rest, campaign.interrupted))
        if all(request.is_sound(rest.terms) for rest in rests):
            return []
        return ["its open rest has an impossible DC or bonus"]

    def follow_up(self, turn: Turn5e) -> None:
        house = self._house(turn.campaign)
        wounds.mark_deaths(turn)
        replaying.keep_other_steps(turn)
        ending.cut_short(turn)
        fights.follow_up(turn)
        for id in turn.campaign.characters.keys() - turn.start.characters.keys():
            new = turn.campaign.characters[id]
            turn.set_sheet(new, replace(new.sheet, joined=turn.campaign.clock))
        if turn.campaign.in_rest:
            plans.carry_on(house, turn)


# The action's type is the key that the command is found by.
Command5e = Callable[[HouseRules, Turn5e, Any], Card | PlacedCard]

_COMMANDS: Mapping[type[Action], Command5e] = {
    actions.Damage: wounds.damage,
    actions.Exhaust: wounds.exhaust,
    actions.FightForLife: wounds.fight_for_life,
    own.DeathSave: wounds.death_save,
    actions.Heal: heal.heal,
    own.GiveFirstAid: first_aid.first_aid,
    own.AllowRevival: magic.answer_revival,
    own.AcceptFeat: feats.answer_feat,
    own.Treat: treating.treat,
    actions.TreatAll: treating.treat_all,
    actions.Suggest: plans.suggest,
    actions.Accept: plans.accept,
    own.Spend: spending.spend,
    own.Refill: spending.refill,
    own.TakeHalf: spending.take_half,
    own.SetExtra: request.set_extra,
    own.RestDifferently: request.rest_differently,
    actions.Odds: odds.show,
    actions.Traits: traits.traits,
    importing.Import: importing.bring,
    avrae.TakeSheet: avrae.take_sheet,
}

_OF_HOUSE_RULES: Mapping[type[Action], Callable[[Rules, Any], Card]] = {
    actions.HouseRule: panel.house_rule,
    actions.LoadRules: changing.load,
    own.DownloadRules: changing.download,
    own.TickRules: panel.tick_rules,
    own.ShowKinds: kind_pages.show,
    own.AddKind: kind_pages.add,
    own.ShowEventRules: when_then.show,
    own.AddRule: when_then.add,
    own.AddCounter: when_then.add_counter,
    own.RemoveRule: when_then.remove,
}


def _read_file(data: bytes, name: str | None) -> Action:
    found = character_files.read(data)
    return importing.Import(replace(found, name=name or found.name))


class FifthEdition(Ruleset):
    game = "dnd5e"
    campaign_type = Campaign5e
    clock = Clock5e()
    orders = WITH_CHECKS
    choices: ClassVar = {
        "method": METHODS,
        "damage": wounds.KINDS,
        "roll": methods.ROLLS,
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
        self.settings, self.rulebook = settings_of(preset.key), own_rules.BOOKS[preset.key]
        self.commands = {
            **{kind: self._with_rules(play) for kind, play in _COMMANDS.items()},
            **{kind: self._on_rules(play) for kind, play in _OF_HOUSE_RULES.items()},
            actions.Advance: self._with_rules(partial(time.advance, self.rests)),
            actions.Skip: self._with_rules(partial(time.skip, self.rests)),
            actions.Kits: kits.kits,
            actions.ImportHelp: importing.import_help,
            actions.ReadMessage: self._with_rules(partial(read_message, self)),
            avrae.TakeHP: partial(avrae.take_hp, self),
            fights.PasteBack: fights.paste_back,
        }

    def _house(self, campaign: Campaign5e) -> HouseRules:
        return rules_of(self.preset, campaign)

    def _with_rules(self, play: Command5e) -> Command:
        return lambda turn, action: play(self._house(turn.campaign), turn, action)

    def _on_rules(self, play: Callable[[Rules, Any], Card]) -> Command:
        def on_rules(house: HouseRules, turn: Turn5e, action: Action) -> Card:
            rules = Rules(self, house, turn)
            return panel.with_panel(rules, play(rules, action))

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
        return panel.names(self, self._house(campaign))

    def rule_values(self, campaign: Campaign5e, name: str) -> Mapping[str, str]:
        return panel.values(self, self._house(campaign), own_layer(campaign), name)

    def methods(
        self, campaign: Campaign5e, healer: Character5e, patients: Sequence[Character5e]
    ) -> Sequence[str]:
        return heal.open_methods(self._house(campaign), campaign, healer, patients)

    def wording(self, campaign: Campaign5e) -> Mapping[str, str]:
        return own_rules.wording(self._house(campaign), self.settings_in(campaign))

    def orders_in(self, campaign: Campaign5e) -> Sequence[Setting]:
        return orders_under(self._house(campaign))

    def rulebook_in(self, campaign: Campaign5e) -> Rulebook:
        return own_rules.as_set(
            self._house(campaign), self.settings_in(campaign), own_layer(campaign)
        )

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
