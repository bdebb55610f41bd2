"""The night's buttons, and /time skip."""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from bot.engine.actions import Accept, Action, FightForLife, Skip, Suggest, TreatAll, Who
from bot.engine.outcome import Shown, on_rest_card
from bot.engine.prompts import confirm
from bot.engine.refusal import Refusal
from bot.engine.rests import AnyRests
from bot.engine.state import MAX_DAYS, Character, Rest
from bot.engine.text.cards import Button, Card, Line, Strong, Tone
from bot.engine.text.formatting import count, every, percent
from bot.engine.text.parsing import within
from bot.play.characters import choose, healers
from bot.play.names import find
from bot.play.rests import finishing
from bot.rulesets.xceptional import text
from bot.rulesets.xceptional.advice import medics, odds
from bot.rulesets.xceptional.advice.medics import XceptionalCampaign
from bot.rulesets.xceptional.commands import steps
from bot.rulesets.xceptional.commands.heal import require_in_night, require_night
from bot.rulesets.xceptional.commands.steps import XceptionalTurn
from bot.rulesets.xceptional.rules import healing, night
from bot.rulesets.xceptional.rules.ladder import chance
from bot.rulesets.xceptional.rules.sheet import Night, Sheet

_FORESEEN = 14  # nights; by then nearly everyone has woken or died
_NOBODY = "Nobody is waiting for a medic. The card shows what is left."

Pairs = Sequence[tuple[Character[Sheet], Character[Sheet]]]


class Recover(Action, frozen=True):
    who: Who = None


def _tend_all(turn: XceptionalTurn, pairs: Pairs, title: str) -> Shown:
    for medic, patient in pairs:
        steps.tend(turn, medic, patient)
    names = {id: c.name for id, c in turn.campaign.characters.items()}
    lines: list[Line] = [
        (Strong(names[note.about[0]]), f": {note.headline}") for note in turn.notes
    ]
    return on_rest_card(Card(title, lines))


def treat_all(turn: XceptionalTurn, action: TreatAll) -> Shown:
    require_night(turn, "Guided Recovery")
    campaign, patients = turn.campaign, medics.untreated(turn.campaign)
    if not patients:
        raise Refusal(_NOBODY)

    def odds_on_first(medic: Character[Sheet]) -> str:
        return percent(chance(medics.guided_target(campaign, medic, patients[0].sheet)))

    medic = healers.healer_of_all(turn, action.healer, TreatAll, odds_on_first)
    for patient in patients:
        target = partial(medics.guided_target, campaign, patient=patient.sheet)
        if best := medics.better_healer(campaign, medic, patient, target):
            lines = [
                f"This uses up the night's one attempt for {every([c.name for c in patients])}."
            ]
            lines += [f"{c.name}: {percent(chance(target(c)))}" for c in (medic, best)]
            swap = (
                [Button(f"Let {best.name} do it", TreatAll(best.id), "primary")]
                if turn.may_act_for(best)
                else []
            )
            confirm(
                replace(turn.move, action=TreatAll(medic.id)),
                "There is a better medic",
                lines,
                "Go ahead",
                *swap,
            )
            break
    return _tend_all(
        turn, [(medic, patient) for patient in patients], f"{medic.name} tends everyone"
    )


def _plan_card(turn: XceptionalTurn, title: str) -> Card:
    turn.require_approved()
    campaign, pairs = turn.campaign, medics.plan(turn.campaign)
    if not pairs:
        raise Refusal("No medic has anything left to try. The card shows what is still owed.")
    lines: list[Line] = ["Each patient gets their best medic."]
    for medic, patient in pairs:
        nights = odds.tonight(campaign, patient, None), odds.tonight(campaign, patient, medic)
        if patient.sheet.unconscious:
            worth = "Death tonight " + " → ".join(percent(odds.death(spread)) for spread in nights)
        else:
            worth = "A Hit back " + " → ".join(
                percent(odds.hit_back(spread, patient.sheet)) for spread in nights
            )
        lines.append((Strong(patient.name), f": tended by {medic.name}. {worth}"))
    if not any(turn.may_act_for(medic) for medic, _ in pairs):
        return Card(title, lines, footer="The medic or a GM can accept it.", private=True)
    accept = Button(
        "Accept", Accept(tuple((patient.id, 0, medic.id) for medic, patient in pairs)), "good"
    )
    return Card(
        title,
        lines,
        controls=[[accept]],
        footer="Accept makes your medics' attempts.",
        private=True,
    )


def suggest(turn: XceptionalTurn, action: Suggest) -> Card:
    return _plan_card(turn, "Suggested plan")


def accept(turn: XceptionalTurn, action: Accept) -> Card | Shown:
    turn.require_approved()
    campaign = turn.campaign
    theirs = {c.id for c in campaign.characters.values() if turn.may_act_for(c)}
    waiting = {c.id for c in medics.untreated(campaign)}
    shown = {
        (medic, patient)
        for patient, _, medic in action.plan
        if medic in theirs and patient in waiting
    }
    pairs = [(medic, patient) for medic, patient in medics.plan(campaign) if medic.id in theirs]
    if shown != {(medic.id, patient.id) for medic, patient in pairs}:
        return _plan_card(turn, "The plan has changed, and nothing is rolled")
    if not pairs:
        raise Refusal("The plan has no step for your characters. The medic or a GM can accept it.")
    return _tend_all(turn, pairs, "Plan accepted")


def _chances_left(campaign: XceptionalCampaign, character: Character[Sheet]) -> list[str]:
    progress, lines = campaign.resting[character.id].progress, []
    if medic := medics.best_medic(campaign, character):
        whom = character.as_seen_by(medic)
        if night.can_have_last_attempt(character.sheet, progress):
            worth = text.odds(healing.healing_target(medic.sheet, character.sheet))
            lines.append(f"{medic.name} could still try Healing on {whom} ({worth}).")
        if night.can_be_guided(character.sheet, progress):
            worth = text.odds(medics.guided_target(campaign, medic, character.sheet))
            lines.append(f"{medic.name} could still try Guided Recovery on {whom} ({worth}).")
    return lines


def _roll_alone(turn: XceptionalTurn, character: Character[Sheet], again: Action) -> Shown:
    turn.move = replace(turn.move, action=again)
    risk = percent(1 - chance(medics.targets_alone(turn.campaign, character)[0]))
    risks = (
        [f"Fight for Life has a {risk} chance of killing them."]
        if character.sheet.unconscious
        else []
    )
    if lines := _chances_left(turn.campaign, character):
        lines.append(
            "Rolling now gives that up. Waiting costs nothing: if the medic fails, you roll then."
        )
        gm_kills = risks and character.owner not in (None, turn.actor.user)
        confirm(
            turn.move, "Wait for a medic?", [*lines, *risks], "Confirm" if gm_kills else "Go ahead"
        )
        turn.at_risk.add(character.id)
    elif risks:
        turn.confirm_roll_for(character, risks[0])
    result = steps.roll_alone(turn, character)
    trials = {"Fight for Life": result.fight, "Natural Recovery": result.natural}
    shown: list[Line] = [
        line for title, trial in trials.items() if trial for line in (title, text.rolled(trial))
    ]
    if result.night.natural:
        shown.append("One Hit comes back at dawn.")
    tone: Tone = "bad" if result.sheet.dead else "plain"
    return on_rest_card(Card(turn.events[-1].headline, [*shown, turn.line(character)], tone=tone))


def fight_for_life(turn: XceptionalTurn, action: FightForLife) -> Shown:
    if action.modifier or action.roll:
        raise Refusal("Fight for Life is never shifted. Leave out modifier and roll.")
    owing = [
        c for c, progress in medics.sleepers(turn.campaign) if night.must_fight(c.sheet, progress)
    ]
    fighter = choose.one_of(turn, owing, FightForLife) if action.who is None else None
    fighter = fighter or choose.mine(turn, action.who, FightForLife)
    if not fighter.sheet.unconscious:
        raise Refusal(
            f"{fighter.name} is {fighter.sheet.condition}. "
            "Only the unconscious Fight for Life; /party shows how everyone stands."
        )
    require_night(turn, "Fight for Life")
    require_in_night(turn, fighter)
    if fighter not in owing:
        safe = turn.rest.members[fighter.id].progress.guided
        why = "is safe, thanks to Guided Recovery" if safe else "has already fought"
        raise Refusal(f"{fighter.name} {why} tonight. Wait for the GM to press Finish.")
    return _roll_alone(turn, fighter, FightForLife(fighter.id))


def recover(turn: XceptionalTurn, action: Recover) -> Shown:
    require_night(turn, "Natural Recovery")
    able = [
        c
        for c, progress in medics.sleepers(turn.campaign)
        if c.sheet.conscious and night.may_recover(c.sheet, progress)
    ]
    if action.who is not None:
        character = choose.authorised(turn, find(turn.campaign, action.who))
    elif found := choose.one_of(turn, able, Recover):
        character = found
    else:
        raise Refusal("You have nobody who can roll Natural Recovery. The card shows what is left.")
    if character not in able:
        raise Refusal(f"{character.name} cannot roll Natural Recovery now. The card shows why.")
    return _roll_alone(turn, character, Recover(character.id))


def risks(
    campaign: XceptionalCampaign, at_risk: Sequence[Character[Sheet]], nights: int
) -> dict[int, str]:
    nights = min(nights, _FORESEEN)
    when = (
        "tonight" if nights == 1 else f"in the next {nights} nights, if the medics stay as they are"
    )
    chances = [(c, percent(odds.death_within(campaign, c, nights))) for c in at_risk]
    return {
        c.id: f"{c.name} may have to Fight for Life: {risk} to die {when}." for c, risk in chances
    }


def skip(rests: AnyRests, turn: XceptionalTurn, action: Skip) -> Card:
    turn.require_gm("skip days")
    nights = count(within("Days", action.days, 1, MAX_DAYS), "night")
    unconscious = [c for c in turn.campaign.present if c.sheet.unconscious]
    at_risk = risks(turn.campaign, unconscious, action.days + turn.campaign.in_rest)
    finishing.before_time_passes(rests, turn, f"Skip {nights}?", at_risk)
    start, end = turn.campaign.clock, turn.campaign.clock + action.days
    span = f"{turn.clock.time(start)} → {turn.clock.time(end)}"
    turn.tell(f"{nights} skipped", [span])
    hurt_at_first = [c for c in turn.campaign.living if c.sheet.hits]
    while turn.campaign.clock < end:
        hurt = [c for c in turn.campaign.living if c.sheet.hits]
        turn.change(rest=Rest(turn.serial, "night", turn.campaign.clock, approved=True))
        for character in hurt:
            turn.join(character, Night())
        steps.see_night_out(turn)
        turn.change(rest=None, clock=turn.campaign.clock if hurt else end)
    lines = [span, *map(turn.line, hurt_at_first)]
    return Card(
        f"🕰️ {nights} skipped",
        lines,
        footer="/log has every roll." if hurt_at_first else "",
        tone="rest",
    )
