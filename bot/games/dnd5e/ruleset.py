"""Fifth edition put together, once for each preset."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from typing import ClassVar

from msgspec.structs import replace

from bot.engine import actions
from bot.engine.actions import Action
from bot.engine.cards import Button, Card
from bot.engine.rests import RestRules
from bot.engine.rulebook import Rulebook
from bot.engine.ruleset import Command, Game, Ruleset
from bot.engine.state import FormerRules
from bot.games.dnd5e import actions as own
from bot.games.dnd5e import consequences
from bot.games.dnd5e.commands import (
    avrae,
    custom_action,
    feats,
    first_aid,
    heal,
    importing,
    injuries,
    magic,
    odds,
    supplies,
    time,
    traits,
    treating,
    wounds,
)
from bot.games.dnd5e.commands.house_rules import changing, panel
from bot.games.dnd5e.commands.sheets import Sheets5e
from bot.games.dnd5e.house_rules import checking
from bot.games.dnd5e.house_rules.loading import house_rules, settings_of
from bot.games.dnd5e.house_rules.value import EDITIONS, HouseRules, Preset
from bot.games.dnd5e.importers import character_files
from bot.games.dnd5e.rests import (
    accepting,
    controls,
    correcting,
    ending,
    fights,
    hours,
    parts,
    request,
    spending,
    statuses,
)
from bot.games.dnd5e.rests.open_rest import ORDERS, rules_of_rest
from bot.games.dnd5e.rests.plans import PlannedRest
from bot.games.dnd5e.rules import limits
from bot.games.dnd5e.rules.rest import Progress
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.state import Campaign5e, Character5e, Rest5e, Turn5e, rules_of, table_layer
from bot.games.dnd5e.text import action_text, house_rule_text, methods
from bot.games.dnd5e.text.rest_kinds import Clock5e
from bot.play import place


class RestRules5e(PlannedRest, RestRules[Sheet, Progress, Turn5e]):
    """Fifth edition's open rest. `RestRules`, the base class, documents each method."""

    finishes_itself = True

    lost_by_done = statuses.lost_by_done
    lost_by_finish = statuses.lost_by_finish
    summary_footer = ending.summary_footer
    start_of = correcting.start_of
    could_have_begun = correcting.could_have_begun
    corrected = correcting.corrected
    correct = correcting.correct
    begin = staticmethod(request.begin)
    finish = staticmethod(ending.finish)
    request = request.request
    member_status = statuses.member_status
    controls = controls.controls

    def name(self) -> str:
        return self.kind.name

    def is_short(self) -> bool:
        kind, short = self.kind, self.house.rests["short"]
        return kind.is_a("short") or (not kind.is_long and kind.length <= short.length)

    def earned_if_interrupted(self) -> str | None:
        return self.kind.interrupted or None

    def effect_on_absent(self, characters: Sequence[Character5e]) -> str:
        wake = ", they wake when due" if any(c.sheet.wakes_in for c in characters) else ""
        return f"Their spells and injuries run their time{wake}, and nothing else changes."

    def interruption_notes(self) -> list[str]:
        if self.kind.is_long and not self.house.edition.interruptions_cost_an_hour:
            return ["Only an hour or more of fighting or other strain spoils it. If less, Resume."]
        return []


class Game5e(Game[Turn5e]):
    """A fifth-edition campaign with its rules. `Game`, the base class, documents the overrides."""

    react = staticmethod(consequences.react)
    read_pasted = staticmethod(avrae.read_pasted)

    @cached_property
    def house(self) -> HouseRules:
        return rules_of(self.ruleset.key, self.campaign)

    @cached_property
    def sheets(self) -> Sheets5e:
        return Sheets5e(self.house, self.campaign)

    @cached_property
    def rest(self) -> RestRules5e:
        return RestRules5e(self.house, self.campaign)

    def after_action(self, turn: Turn5e) -> None:
        wounds.number_deaths(turn)
        correcting.exclude_fallen(turn)
        correcting.count_healing_cut_off(turn)
        ending.cut_short(turn)
        fights.track_hp_updates(turn)
        hours.end_needless_hunger(turn)
        for id in turn.campaign.characters.keys() - turn.start.characters.keys():
            new = turn.campaign.characters[id]
            turn.set_sheet(new, replace(new.sheet, joined=turn.campaign.clock))
        accepting.withdraw_outdated(turn)

    def heal_methods(self, healer: Character5e, patients: Sequence[Character5e]) -> Sequence[str]:
        return heal.available_methods(self.house, self.campaign, healer, patients)

    def custom_action_buttons(self, characters: Sequence[Character5e], gm: bool) -> list[Button]:
        who = characters[0].id if len(characters) == 1 else None
        offered = action_text.available_actions(characters, self.campaign, self.house, gm)
        return [action_text.button(action, self.house, who) for action in offered]

    def sheet_buttons(self, character: Character5e) -> list[Button]:
        return [Button("Skills…", own.SetSkill(character.id))] if self.house.skills else []

    def adapt_sheet(self, sheet: Sheet, source: "Game5e") -> Sheet:
        """Fit a sheet from `source` to this clock and rules, capping counts that would kill."""
        house, left, arrives = self.house, source.campaign.clock, self.campaign.clock
        sheet = limits.shift_to_clock(replace(sheet, over_max=None), left, arrives)
        for moment in ("rest_ended", "long_rest_ended", "joined", "woke"):
            if (then := getattr(sheet, moment)) is not None:
                sheet = replace(sheet, **{moment: then + arrives - left})
        if not sheet.dead:
            exhaustion = min(sheet.exhaustion, house.exhaustion_kills - 1)
            failures = min(sheet.failures, house.saves_to_die - 1)
            sheet = replace(sheet, exhaustion=exhaustion, failures=failures)
        return changing.fit_sheet_to_rules(sheet, source.house, house)

    def welcome(self) -> Card:
        if not self.house.preset.rests_as_written:
            return Card("")
        year = self.house.edition.year
        others = [y for y in EDITIONS if y != year]
        buttons = [Button(f"Play the {y} rules", actions.HouseRule("edition", y)) for y in others]
        return Card("", [f"It plays the {year} rules."], controls=[buttons])

    def kinds_of_rest(self) -> Mapping[str, str]:
        return {key: kind.name for key, kind in self.house.rests.items()}

    def place_matters(self) -> bool:
        return self.house.place_matters

    def has_supplies(self) -> bool:
        return bool(self.house.supplies)

    def supply_lines(self) -> list[str]:
        return hours.supply_lines(self.campaign, self.house)

    def rests_elsewhere(self) -> Mapping[str, str]:
        kinds = self.house.rests.values()
        return {kind.key: kind.where for kind in kinds if not self.house.allows_here(kind.where)}

    def night_in_place_of(self, kind: str) -> str:
        house, asked = self.house, self.house.rests[kind]
        suits = house.allows_here(asked.where) and (asked.is_long or not house.haven)
        return house.night_rest.key if house.night_rest and asked.is_sleep and not suits else kind

    def rests_for_gms(self) -> Collection[str]:
        return [key for key, kind in self.house.rests.items() if kind.asked_by == "gm"]

    def kind_for(self, kind: str | None, hours: int | None) -> str | None:
        return request.kind_for(self.house, self.campaign, kind, hours)

    def summary_buttons(self, rest: int) -> list[Button]:
        buttons = request.next_night_buttons(self.house, self.campaign)
        buttons += controls.injury_buttons_for(self.campaign)
        if fights.who_rested(self.campaign, rest):
            buttons.append(Button("Lines for Avrae", fights.PasteBack(rest), "primary"))
        return buttons

    @property
    def rules(self) -> HouseRules:
        return house_rules(self.ruleset.key, self.campaign.settings, self.campaign.house_rules)

    def rule_names(self) -> Mapping[str, str]:
        return panel.name_choices(self.ruleset, self.house)

    def rule_values(self, name: str) -> Mapping[str, str]:
        return panel.value_choices(self.ruleset, self.house, table_layer(self.campaign), name)

    def rulebook_values(self) -> Mapping[str, str]:
        return house_rule_text.rulebook_values(self.house, self.setting_values())

    def rulebook(self) -> Rulebook:
        layer = table_layer(self.campaign)
        return house_rule_text.build_rulebook(self.house, self.setting_values(), layer)

    def rule_faults(self) -> list[str]:
        campaign = self.campaign
        former = [rest.approved_under for rest in (campaign.rest, campaign.interrupted) if rest]
        for rules in (FormerRules(campaign.settings, campaign.house_rules), *filter(None, former)):
            settings = tuple(rules.settings.items())
            if fault := checking.stored_fault(self.ruleset.key, settings, rules.house_rules):
                return [fault]
        return []

    def has_rest_kinds(self, rest: Rest5e) -> bool:
        known = rules_of_rest(self.house, rest).rests
        return all(key in known for key in (rest.kind, *rest.kinds.values()))

    def rest_faults(self) -> list[str]:
        rests = (self.campaign.rest, self.campaign.interrupted, self.campaign.finished)
        if all(request.are_valid_terms(rest.terms) for rest in rests if rest):
            return []
        return ["its open rest has an impossible DC or bonus"]


_COMMANDS: Mapping[type[Action], Command] = {
    actions.Damage: wounds.damage,
    actions.Exhaust: wounds.exhaust,
    actions.FightForLife: wounds.fight_for_life,
    own.DeathSave: wounds.death_save,
    actions.Heal: heal.heal,
    own.GiveFirstAid: first_aid.first_aid,
    own.AllowRevival: magic.answer_revival,
    own.AllowCure: injuries.answer_cure,
    own.AcceptFeat: feats.answer_feat,
    own.Treat: treating.treat,
    actions.TreatAll: treating.treat_all,
    actions.Suggest: parts.suggest,
    own.PlayPart: accepting.accept,
    own.Spend: spending.spend,
    own.Refill: spending.refill,
    own.TakeHalf: spending.take_half,
    own.SetExtra: request.set_extra,
    own.RestDifferently: request.rest_differently,
    actions.Odds: odds.show,
    actions.Traits: traits.traits,
    importing.Import: importing.run_import_step,
    avrae.TakeSheet: avrae.preview_sheet,
    **panel.COMMANDS,
    actions.Advance: time.advance,
    actions.GoTo: place.go_to,
    actions.NextNight: request.next_night,
    actions.Skip: time.skip,
    actions.Kits: supplies.kits,
    actions.Supplies: supplies.supplies,
    actions.Do: custom_action.do,
    own.AllowDo: custom_action.answer_request,
    own.SetSkill: custom_action.set_skill,
    actions.ImportHelp: importing.import_help,
    actions.ReadMessage: avrae.read_message,
    avrae.TakeHP: avrae.preview_or_save_hp,
    fights.PasteBack: fights.paste_back,
}


def _read_file(data: bytes, name: str | None) -> Action:
    found = character_files.read_character_file(data)
    return importing.Import(replace(found, name=name or found.name))


class FifthEdition(Ruleset):
    """The ruleset of one preset. `Ruleset`, the base class, documents each member."""

    system = "dnd5e"
    campaign_type, game_type, turn_type = Campaign5e, Game5e, Turn5e
    commands = _COMMANDS
    kinds_of_rest: ClassVar = {"short": "Short rest", "long": "Long rest"}
    clock = Clock5e()
    orders = ORDERS
    choices: ClassVar = {
        "method": methods.METHODS,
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
        self.key, self.title = preset.key, preset.title
        self.settings, self.rulebook = settings_of(preset.key), house_rule_text.BOOKS[preset.key]

    def file_reader(self) -> Callable[[bytes, str | None], Action]:
        return _read_file
