"""Xceptional: three scores, Hits, and a night that can kill."""

from collections.abc import Sequence
from typing import ClassVar

from bot.engine import actions
from bot.engine.ruleset import Controls, Request, Ruleset
from bot.engine.settings import DICE, PINGS
from bot.engine.state import Condition, Rest
from bot.engine.text.cards import Button
from bot.rulesets.xceptional import (
    advice,
    by_day,
    by_night,
    editing,
    medics,
    night,
    rulebook,
    wording,
)
from bot.rulesets.xceptional.sheet import (
    SCORES,
    SURVIVAL_SCORE,
    TIE,
    TREAT,
    Hero,
    Night,
    Party,
    Play,
    Sheet,
)


class Xceptional(Ruleset[Sheet, Night]):
    key = "xceptional"
    title = "Xceptional"
    game = "xceptional"
    campaign_type = Party
    form = editing.FORM
    methods = by_day.METHODS
    damage_kinds = by_day.DAMAGE_KINDS
    adjustable = editing.ADJUSTABLE
    settings = (SURVIVAL_SCORE, DICE, PINGS)
    orders = (TREAT, TIE)
    topics = rulebook.TOPICS
    credit = rulebook.CREDIT
    rest_kinds: ClassVar = {"night": "Night's rest"}
    handlers: ClassVar = {
        actions.Damage: by_day.damage,
        actions.Heal: by_day.heal,
        actions.TreatAll: by_night.treat_all,
        actions.FightForLife: by_night.fight_for_life,
        by_night.Recover: by_night.recover,
        actions.Skip: by_night.skip,
        actions.Odds: advice.show_odds,
        actions.Suggest: advice.suggest,
        actions.Accept: advice.accept,
    }
    instead: ClassVar = {
        actions.Kits: "Healing needs no kit: use /heal.",
        actions.Advance: "Time passes in nights: use /rest or /time skip.",
    }
    tips = (
        "/damage: record Hits to a score",
        "/heal: a Healing test, twice a day on each patient",
        "/rest: ask the GM for the night, then use the card's buttons",
        "/fightforlife: at night, if you are unconscious and untended",
    )

    def read_form(self, answers: Sequence[str]) -> Sheet:
        return editing.read_form(answers)

    def form_values(self, sheet: Sheet) -> Sequence[str]:
        return editing.form_values(sheet)

    def revise(self, turn: Play, old: Sheet, new: Sheet) -> Sheet:
        return editing.revise(old, new, turn.actor.gm)

    def adjust(self, turn: Play, character: Hero, field: str, value: str) -> Sheet:
        return editing.adjust(character.sheet, field, value)

    def condition(self, campaign: Party, sheet: Sheet) -> Condition:
        return sheet.condition

    def status(self, campaign: Party, sheet: Sheet) -> str:
        return wording.status(sheet)

    def values(self, campaign: Party, sheet: Sheet) -> dict[str, str]:
        return wording.values(sheet)

    def small_print(self, campaign: Party, sheet: Sheet) -> dict[str, str]:
        today = [f"{sheet.attempts}/2"]
        today += ["one while unconscious"] * sheet.tried_unconscious
        today += ["woken by Healing"] * sheet.woke_today
        healing, survival = editing.form_values(sheet)[len(SCORES) :]
        return {"Healing": healing, "Survival": survival, "Attempts today": ", ".join(today)}

    def faults(self, campaign: Party) -> list[str]:
        sheets = [c.sheet for c in campaign.characters.values()]
        sheets += [member.before for member in campaign.resting.values()]
        over = any(now > full for s in sheets for now, full in zip(s.scores, s.full, strict=True))
        return ["a score is above its full value"] * over

    def tidy(self, turn: Play) -> None:
        by_night.gather_latecomers(turn)

    def must_rest(self, sheet: Sheet) -> bool:
        return sheet.unconscious

    def request(self, campaign: Party, rest: Rest[Sheet, Night]) -> Request:
        untended = {
            c.id: [f"Fight for Life: {wording.odds(medics.targets_alone(campaign, c)[0])}"]
            for c in campaign.present
            if c.sheet.unconscious and not medics.medic_at_finish(campaign, c)
        }
        why = "has orders to help" if medics.awake(campaign) else "is conscious"
        warning = f"⚠️ No medic {why}. The unconscious must Fight for Life, and failure is death."
        return Request([warning] * bool(untended), untended)

    def begin(self, turn: Play, sleepers: Sequence[Hero], in_full: bool) -> None:
        by_night.begin(turn, sleepers)

    def next_step(self, campaign: Party, character: Hero) -> str | None:
        sheet, progress = character.sheet, campaign.resting[character.id].progress
        if night.must_fight(sheet, progress):
            step = f"Fight for Life ({wording.odds(medics.targets_alone(campaign, character)[0])})"
        elif night.may_recover(sheet, progress):
            step = (
                f"Natural Recovery ({wording.odds(medics.targets_alone(campaign, character)[1])})"
            )
        else:
            return None
        tendable = night.can_be_guided(sheet, progress) and medics.awake(campaign)
        return f"Needs a medic, or else {step}" if tendable else step

    def rest_controls(self, campaign: Party) -> Controls:
        sleepers, healer, patient = by_night.sleepers(campaign), [], []
        if by_night.untreated(campaign) and medics.awake(campaign):
            healer = [
                Button("Treat everyone", actions.TreatAll(), "primary"),
                Button("Treat one…", actions.Heal()),
                Button("Suggest", actions.Suggest()),
            ]
        if any(c.sheet.conscious and night.may_recover(c.sheet, p) for c, p in sleepers):
            patient.append(Button("Natural Recovery", by_night.Recover()))
        if any(night.must_fight(c.sheet, p) for c, p in sleepers):
            patient.append(Button("Fight for Life", actions.FightForLife(), "danger"))
        hint = "The GM's Finish has the best willing medic tend everyone, then rolls what is left."
        return Controls(healer=healer, patient=patient, hint=hint)

    def finish(self, turn: Play) -> None:
        by_night.finish(turn)
