"""The night as it is played: each step on the rest card, Finish, and /time skip."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from bot.engine.actions import Action, FightForLife, Heal, Skip, TreatAll, Who
from bot.engine.prompts import confirm
from bot.engine.refusal import Refusal
from bot.engine.state import MAX_DAYS, Rest
from bot.engine.text.cards import Button, Card
from bot.engine.text.formatting import count, percent
from bot.engine.text.parsing import within
from bot.play.healers import healer_of_all
from bot.play.rests import rest_commands
from bot.rulesets.xceptional import medics, night, odds, wording
from bot.rulesets.xceptional.ladder import chance
from bot.rulesets.xceptional.sheet import Hero, Night, Party, Play, favourite

_FORESEEN = 14  # nights; by then nearly everyone has woken or died


class Recover(Action, frozen=True):
    who: Who = None


def sleepers(party: Party) -> list[tuple[Hero, Night]]:
    everyone = [(party.characters[id], member.progress) for id, member in party.resting.items()]
    return [(character, progress) for character, progress in everyone if not character.away]


def untreated(party: Party) -> list[Hero]:
    return [c for c, progress in sleepers(party) if night.can_be_guided(c.sheet, progress)]


def _require_night(turn: Play, what: str) -> None:
    if turn.campaign.rest is None:
        raise Refusal(f"{what} happens during the night. Ask for one with /rest.")
    turn.require_approved()


def _progress(turn: Play, character: Hero) -> Night:
    if character.away or character.id not in turn.rest.members:
        raise Refusal(f"{character.name} is not part of this night, and rolls nothing in it.")
    return turn.rest.members[character.id].progress


def choose_patient(turn: Play, action: Heal) -> Hero:
    _require_night(turn, "Guided Recovery")
    party, patients = turn.campaign, untreated(turn.campaign)
    if not patients:
        raise Refusal("Nobody is waiting for Guided Recovery. The card shows what is left.")
    healer = medics.choose(turn, action, lambda c: medics.target_for(party, c, patients[0]))
    turn.ask_who(
        f"Whom does {healer.name} tend?",
        patients,
        lambda id: replace(action, patient=id, healer=healer.id),
        lambda patient: percent(chance(medics.target_for(party, healer, patient))),
    )


def guide(turn: Play, action: Heal, patient: Hero) -> Card:
    _require_night(turn, "Guided Recovery")
    progress = _progress(turn, patient)
    if not night.can_be_guided(patient.sheet, progress):
        had = "has had tonight's Guided Recovery (X10)"
        why = "has already rolled for themself tonight" if progress.guided is None else had
        raise Refusal(f"{patient.name} {why}. The rest card shows what is left.")
    target = partial(medics.target_for, turn.campaign, patient=patient, shift=action.modifier)
    medic = medics.choose(turn, action, target)
    medics.warn_of_better(turn, medic, patient, target, action)
    passed = tend(turn, medic, patient, action.modifier)
    more = [Button("Treat another…", Heal(healer=medic.id))] if untreated(turn.campaign) else []
    return turn.report(patient, controls=[more], tone="good" if passed else "warning")


def tend(turn: Play, medic: Hero, patient: Hero, shift: int = 0) -> bool:
    target = medics.target_for(turn.campaign, medic, patient, shift)
    progress, trial = night.guided_recovery(target, turn.dice(patient))
    turn.change_member(patient, progress=progress)
    rule = "shifted down, X11" if patient.sheet.unconscious else "X10"
    lines = wording.trial(f"Guided Recovery by {medic.name} ({rule})", trial, shift)
    if trial.passed:
        lines[0] += ", one Hit back at dawn (X12)"
    turn.note(f"{medic.name} tends {patient.as_seen_by(medic)}", lines, patient, medic)
    return trial.passed


def treat_all(turn: Play, action: TreatAll) -> Card:
    _require_night(turn, "Guided Recovery")
    party, patients = turn.campaign, untreated(turn.campaign)
    if not patients:
        raise Refusal("Nobody is waiting for Guided Recovery. The card shows what is left.")
    medic = healer_of_all(turn, action)
    for patient in patients:
        target = partial(medics.target_for, party, patient=patient)
        if best := medics.better_healer(party, medic, target):
            lines = [
                f"Each patient gets one attempt, and there is a better medic for {patient.name}."
            ]
            lines += [f"{c.name}: {percent(chance(target(c)))}" for c in (medic, best)]
            confirm(turn.move, "Are you sure?", lines, "Go ahead")
            break
    for patient in patients:
        tend(turn, medic, patient)
    return turn.report()


def fight_for_life(turn: Play, action: FightForLife) -> Card:
    owing = [c for c, progress in sleepers(turn.campaign) if night.must_fight(c.sheet, progress)]
    if action.who is None and any(map(turn.may_act_for, owing)):
        fighter = turn.one_of(None, owing, FightForLife, "")
    else:
        fighter = turn.mine(action.who, FightForLife)
    if not fighter.sheet.unconscious:
        raise Refusal(
            f"{fighter.name} is {fighter.sheet.condition}. "
            "Only the unconscious Fight for Life (X14); /party shows how everyone stands."
        )
    _require_night(turn, "Fight for Life")
    progress = _progress(turn, fighter)
    if not night.must_fight(fighter.sheet, progress):
        why = "is safe, thanks to Guided Recovery" if progress.guided else "has already fought"
        raise Refusal(f"{fighter.name} {why} tonight. Wait for the GM to press Finish.")
    return _roll_alone(turn, fighter, FightForLife(fighter.id))


def recover(turn: Play, action: Recover) -> Card:
    _require_night(turn, "Natural Recovery")
    able = [
        c
        for c, progress in sleepers(turn.campaign)
        if c.sheet.conscious and night.may_recover(c.sheet, progress)
    ]
    nobody = "You have nobody who can roll Natural Recovery. The card shows what is left."
    character = turn.one_of(action.who, able, Recover, nobody)
    if character not in able:
        raise Refusal(f"{character.name} cannot roll Natural Recovery now. The card shows why.")
    return _roll_alone(turn, character, Recover(character.id))


def _roll_alone(turn: Play, character: Hero, again: Action) -> Card:
    party = turn.campaign
    if character in untreated(party) and (medic := medics.best_medic(party, character)):
        worth = wording.odds(medics.target_for(party, medic, character))
        whom = character.as_seen_by(medic)
        lines = [
            f"{medic.name} could still try Guided Recovery on {whom} ({worth}).",
            "Rolling now gives that up. Waiting costs nothing: if the medic fails, you roll then.",
        ]
        confirm(replace(turn.move, action=again), "Wait for a medic?", lines, "Go ahead")
    roll_owed(turn, character)
    return turn.report(character, tone="bad" if turn.find(character.id).sheet.dead else "plain")


def roll_owed(turn: Play, character: Hero) -> None:
    progress, targets = _progress(turn, character), medics.targets_alone(turn.campaign, character)
    result = night.recover(character.sheet, progress, targets, turn.dice(character))
    lines = []
    if result.fight:
        lines += wording.trial("Fight for Life (X14)", result.fight)
        lines[0] += ", and lives" if result.fight.passed else ", and is dead"
    if result.natural:
        rule = "X15" if result.fight else "X13"
        natural = wording.trial(f"Natural Recovery (shifted down, {rule})", result.natural)
        lines += [
            natural[0] + (", one Hit back at dawn" if result.natural.passed else ""),
            natural[1],
        ]
    if lines:
        turn.set_sheet(character, result.sheet)
        turn.change_member(character, progress=result.night)
        deed = "fights for life" if result.fight else "rests untended"
        turn.note(f"{character.name} {'dies' if result.sheet.dead else deed}", lines, character)


def begin(turn: Play, characters: Sequence[Hero]) -> None:
    for character in characters:
        turn.join(character, Night())


def gather_latecomers(turn: Play) -> None:
    """Whoever arrives during the night joins it, and so does anyone left out who falls."""
    for character in turn.campaign.present if turn.campaign.in_rest else ():
        wanted = character.sheet.unconscious or character.id not in turn.rest.left_out
        if wanted and character.id not in turn.rest.members and not character.sheet.dead:
            turn.join(character, Night())


def _confirm_risks(turn: Play, title: str, at_risk: Sequence[Hero], nights: int) -> None:
    nights = min(nights, _FORESEEN)
    when = "tonight" if nights == 1 else f"in the next {nights} nights"
    risks = {c.name: percent(odds.death_within(turn.campaign, c, nights)) for c in at_risk}
    lines = [f"{name} is unconscious: {risk} to die {when}." for name, risk in risks.items()]
    lines += ["That is if the medics stay as they are now."] * (nights > 1)
    if at_risk:
        confirm(turn.move, title, [*lines, "A failed Fight for Life is death (X14)."])


def finish(turn: Play) -> None:
    at_risk = [c for c, progress in sleepers(turn.campaign) if night.must_fight(c.sheet, progress)]
    _confirm_risks(turn, "Finish the night?", at_risk, 1)
    _see_night_out(turn)


def _see_night_out(turn: Play) -> None:
    for patient in untreated(turn.campaign):
        if medic := medics.medic_at_finish(turn.campaign, patient):
            tend(turn, medic, patient)
    for character, _ in sleepers(turn.campaign):
        roll_owed(turn, character)
    for character in turn.campaign.characters.values():
        member, before = turn.rest.members.get(character.id), character.sheet
        after = night.dawn(before, member.progress if member else Night(), favourite(character))
        if after != before:
            turn.set_sheet(character, after)
        if lines := wording.difference(before, after):
            turn.tell(f"{character.name} regains a Hit", lines, character)
        if character.orders and lines and after != night.dawn(before, Night(guided=True)):
            turn.note("Standing orders", ["Standing orders broke the tie."], character)
        if before.unconscious and after.conscious:
            turn.note(f"{character.name} wakes", ["Wakes at dawn (X16)."], character)
    turn.change(clock=turn.campaign.clock + 1)


def skip(turn: Play, action: Skip) -> Card:
    turn.require_gm("skip days")
    within("Days", action.days, 1, MAX_DAYS)
    rest_commands.offer_finish(turn)
    nights = count(action.days, "night")
    at_risk = [c for c in turn.campaign.present if c.sheet.unconscious]
    _confirm_risks(turn, f"Skip {nights}?", at_risk, action.days + turn.campaign.in_rest)
    rest_commands.finish_if_open(turn)
    start, told = turn.campaign, len(turn.events)
    end = start.clock + action.days
    span = f"Day {start.clock} → Day {end}"
    turn.tell(f"{nights} skipped", [span])
    while turn.campaign.clock < end:
        hurt = [c for c in turn.campaign.present if c.sheet.hits and not c.sheet.dead]
        turn.change(rest=Rest(turn.serial, "night", turn.campaign.clock, approved=True))
        begin(turn, hurt)
        _see_night_out(turn)
        turn.change(rest=None, clock=turn.campaign.clock if hurt else end)
    turn.on_card = False
    stories: dict[int, list[str]] = defaultdict(list)
    for event in turn.events[told + 1 :]:
        stories[event.about[0]] += event.lines
    sections = []
    for character in start.present:
        change = wording.difference(character.sheet, turn.find(character.id).sheet)
        section = turn.section(character, *change)
        sections.append(replace(section, detail=stories[character.id]))
    return Card(f"{nights} skipped", [span], sections, tone="rest")
