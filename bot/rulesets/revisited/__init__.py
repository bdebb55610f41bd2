"""Healing Revisited: house rules for D&D 5e."""

from collections.abc import Callable, Mapping, Sequence

from msgspec.structs import replace

from bot.dnd5e.importers import files
from bot.engine import actions
from bot.engine.ruleset import Controls, Handler, Request, Ruleset
from bot.engine.settings import DICE, PINGS
from bot.engine.state import Condition, Rest
from bot.engine.text.formatting import signed
from bot.rulesets.revisited import (
    advice,
    camp,
    care,
    clock,
    editing,
    house,
    in_the_field,
    passing_time,
    preview,
    rulebook,
    spending,
    suggestion,
    treating,
    wording,
    wounds,
)
from bot.rulesets.revisited.hit_dice import Extra
from bot.rulesets.revisited.house import house_rules
from bot.rulesets.revisited.sheet import FATAL_EXHAUSTION, MAX_DICE, Hero, Party, Play, Sheet, Stay

HANDLERS: Mapping[type[actions.Action], Handler] = {
    actions.Damage: in_the_field.damage,
    actions.Heal: in_the_field.heal,
    actions.FightForLife: in_the_field.fight_for_life,
    actions.Kits: care.kits,
    actions.TreatAll: treating.treat_all,
    spending.Spend: spending.spend,
    spending.Refill: spending.refill,
    camp.SetExtra: camp.set_extra,
    actions.Advance: passing_time.advance,
    actions.Skip: passing_time.skip,
    actions.Odds: advice.show_odds,
    actions.Suggest: suggestion.suggest,
    actions.Accept: suggestion.accept,
    preview.Import: preview.bring,
}


class Revisited(Ruleset[Sheet, Stay]):
    key = "revisited"
    title = "Healing Revisited"
    game = "dnd5e"
    campaign_type = Party
    form = editing.FORM
    methods = care.METHODS
    damage_kinds = in_the_field.DAMAGE_KINDS
    rest_kinds = camp.KINDS
    adjustable = editing.ADJUSTABLE
    settings = (*house.SETTINGS, DICE, PINGS)
    orders = (house.SPEND, house.TREAT)
    topics = rulebook.TOPICS
    credit = rulebook.CREDIT
    first_clock = clock.START
    finishes_itself = True
    handlers = HANDLERS
    tips = (
        "/damage: record a wound",
        "/heal: first aid at 0 HP, magic, or treatment in a rest",
        "/fightforlife: a death save",
        "/rest: ask the GM for a short or long rest, then use the card's buttons",
        "/kits: buy or hand over healer's kit uses",
        "/character import: bring a sheet from D&D Beyond or Foundry",
    )

    def read_form(self, answers: Sequence[str]) -> Sheet:
        return editing.read_form(answers)

    def form_values(self, sheet: Sheet) -> Sequence[str]:
        return editing.form_values(sheet)

    def revise(self, turn: Play, old: Sheet, new: Sheet) -> Sheet:
        return editing.revise(old, new, house_rules(turn.campaign.settings), turn.actor.gm)

    def file_reader(self) -> Callable[[bytes, str | None], actions.Action]:
        def read(data: bytes, name: str | None) -> actions.Action:
            reading = files.read(data)
            return preview.Import(replace(reading, name=name or reading.name))

        return read

    def adjust(self, turn: Play, character: Hero, field: str, value: str) -> Sheet:
        return editing.adjust(turn, character, field, value)

    def condition(self, campaign: Party, sheet: Sheet) -> Condition:
        return sheet.condition(house_rules(campaign.settings))

    def status(self, campaign: Party, sheet: Sheet) -> str:
        return wording.status(sheet, house_rules(campaign.settings))

    def values(self, campaign: Party, sheet: Sheet) -> dict[str, str]:
        return wording.values(sheet, house_rules(campaign.settings))

    def small_print(self, campaign: Party, sheet: Sheet) -> dict[str, str]:
        today = clock.on_day(sheet, campaign.clock)
        found = {"Con": signed(sheet.con), "Medicine": signed(sheet.medicine)}
        if sheet.ceiling(house_rules(campaign.settings)) != sheet.max_hp:
            found["Max HP when rested"] = str(sheet.max_hp)
        if sheet.dying:
            found |= {"Successes": str(sheet.successes), "Failures": str(sheet.failures)}
        if sheet.stable:
            found["Wakes in"] = wording.span(sheet.wakes_in)
        return found | {
            "Rests today": f"{today.short_rests} short, {today.long_rested:d} long",
            "Since any rest": wording.span(sheet.awake),
            "Since a long rest": wording.span(sheet.since_long_rest),
        }

    def game_time(self, clock: int) -> str:
        return wording.game_time(clock)

    def faults(self, campaign: Party) -> list[str]:
        rules, found = house_rules(campaign.settings), []
        for character in campaign.characters.values():
            sheet = character.sheet
            sizes = [pool.size for pool in sheet.dice]
            if sheet.missing(rules) < 0:
                found.append("someone has more HP than their maximum")
            if (
                sizes != sorted(set(sizes), reverse=True)
                or sum(pool.total for pool in sheet.dice) > MAX_DICE
                or any(pool.left > pool.total for pool in sheet.dice)
            ):
                found.append("someone's Hit Dice do not add up")
            if (
                sheet.conscious + sheet.stable + sheet.dead > 1
                or (sheet.successes + sheet.failures and not sheet.dying)
                or (sheet.exhaustion == FATAL_EXHAUSTION and not sheet.dead)
            ):
                found.append("someone is in two states at once")
        terms = campaign.rest.terms if campaign.rest else {}
        if not (terms.keys() <= {*Extra.__struct_fields__} and camp.sound_extra(Extra.of(terms))):
            found.append("its open rest has an impossible DC or bonus")
        return found

    def tidy(self, turn: Play) -> None:
        camp.cut_short(turn)
        rules = house_rules(turn.campaign.settings)
        for character in turn.campaign.characters.values():
            if character.sheet.missing(rules) < 0:  # a change of edition can halve max HP
                sheet = wounds.with_exhaustion(character.sheet, character.sheet.exhaustion, rules)
                lines = [f"HP {character.sheet.hp} → {sheet.hp} (B6)"]
                turn.tell(
                    f"{character.name}'s max HP is halved", lines, turn.set_sheet(character, sheet)
                )

    def rest_kind(self, kind: str | None, hours: int | None) -> str | None:
        return camp.rest_kind(kind, hours)

    def request(self, campaign: Party, rest: Rest[Sheet, Stay]) -> Request:
        return camp.request(self, campaign, rest)

    def begin(self, turn: Play, sleepers: Sequence[Hero], in_full: bool) -> None:
        camp.begin(turn, sleepers, in_full)

    def next_step(self, campaign: Party, character: Hero) -> str | None:
        return camp.next_step(campaign, character)

    def rest_controls(self, campaign: Party) -> Controls:
        return camp.controls(campaign)

    def finish(self, turn: Play) -> None:
        camp.finish(turn)
