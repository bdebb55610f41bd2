"""Kits and checks during a rest."""

from functools import lru_cache
from typing import NoReturn

from msgspec.structs import replace

from bot.engine.actions import Heal, TreatAll
from bot.engine.prompts import Ask, confirm
from bot.engine.refusal import Refusal
from bot.engine.text.cards import Button, Card
from bot.engine.text.formatting import either, percent
from bot.play.healers import choose_healer, healer_of_all
from bot.rulesets.revisited import care, checks, d20, hit_dice, odds, spending, wording
from bot.rulesets.revisited.care import CARE, CARE_LABELS
from bot.rulesets.revisited.checks import backfires, check_by
from bot.rulesets.revisited.hit_dice import Bedside, Way
from bot.rulesets.revisited.house import house_rules
from bot.rulesets.revisited.sheet import Hero, Party, Play
from bot.rulesets.revisited.spending import bedside

_NOBODY = "Nobody is waiting for treatment. The rest card shows what is left."


def is_resting(party: Party, patient: Hero) -> bool:
    """Whether kits and checks mean treatment for them, and not first aid."""
    if patient.away or patient.id not in party.resting or patient.sheet.dying:
        return False
    return patient.sheet.conscious or party.resting[patient.id].progress.restores


def untreated(party: Party) -> list[Hero]:
    return [c for c, at in spending.unfinished(party) if hit_dice.treatable(at)]


def choose_patient(turn: Play, action: Heal) -> NoReturn:
    turn.require_approved()
    party = turn.campaign
    if not (patients := untreated(party)):
        raise Refusal(_NOBODY)
    healer = choose_healer(turn, action)
    if len(patients) == 1:
        _choose_method(turn, action, healer, patients[0])
    turn.ask_who(
        f"Whom does {healer.name} treat?",
        patients,
        lambda id: replace(action, patient=id, healer=healer.id),
        lambda patient: f"{bedside(party, patient).missing} HP down",
    )


def _choose_method(turn: Play, action: Heal, healer: Hero, patient: Hero) -> NoReturn:
    at, buttons = bedside(turn.campaign, patient), []
    for method, (kit, checked) in CARE.items():
        if kit and (at.stay.kit or not healer.sheet.kits):
            continue
        check = check_by(at, healer, patient, kit, action.modifier) if checked else None
        worth = wording.average(odds.from_treatment(at, kit, check, healer.id == patient.id).hp)
        passes = f" {percent(d20.chance(check))}" if check else ""
        chosen = Heal(patient.id, method, healer.id, modifier=action.modifier * checked)
        buttons.append(Button(f"{CARE_LABELS[method]}{passes} · {worth}", chosen, "primary"))
    lines = [
        wording.status(at.sheet, at.house),
        f"{healer.name} has Kits {healer.sheet.kits}. No kit can follow the check (R9).",
        f"Figures are averages if {patient.name} then spends dice until full. "
        f"As things stand: {wording.average(odds.from_here(at).hp)}.",
    ]
    raise Ask(f"How does {healer.name} treat {patient.name}?", lines, buttons)


def _better_healer(
    party: Party, healer: Hero, patient: Hero, kit: bool = False, bonus: int = 0
) -> list[str]:
    at = bedside(party, patient)
    found = checks.clearly_better(at, care.awake(party), healer, patient, kit, bonus)
    if not (found and checks.check_helps(at, kit)):
        return []
    best, better, theirs = found
    return [
        f"{patient.name} gets one check in this rest, and there is a better healer.",
        f"{healer.name}: {percent(theirs)}",
        f"{best.name}: {percent(better)}",
    ]


def own_check_tip(party: Party, waiting: list[Hero]) -> list[str]:
    """For the party's medic, if Treat everyone would waste their own check on disadvantage."""
    healers, house = care.awake(party), house_rules(party.settings)
    medic = max(
        healers,
        key=lambda c: d20.chance(d20.medicine_check(c.sheet, house, house.dc)),
        default=None,
    )
    if medic is None or medic not in waiting:
        return []
    if not (found := checks.clearly_better(bedside(party, medic), healers, medic, medic, False)):
        return []
    best, better, own = found
    return [
        f"💡 Let {best.name} check {medic.name} first: {percent(better)}, "
        f"against {percent(own)} for a check on oneself."
    ]


def treat(turn: Play, action: Heal, patient: Hero) -> Card:
    party, at = turn.campaign, bedside(turn.campaign, patient)
    reason = spending.why_not(party, patient)
    if not reason and not hit_dice.treatable(at):
        reason = "has had this rest's one check, and no kit can follow it (R9)"
        if at.stay.check is None:
            reason = "has spent a Hit Die, and treatment comes before that"
    if reason:
        raise Refusal(f"{patient.name} {reason}. The rest card shows what is left.")

    def worth(healer: Hero) -> str:
        passes = percent(d20.chance(check_by(at, healer, patient, False, action.modifier)))
        return f"{passes}, Kits {healer.sheet.kits}"

    healer = choose_healer(turn, action, worth)
    if action.method is None:
        _choose_method(turn, action, healer, patient)
    kit, checked = CARE[action.method]
    if kit and at.stay.kit:
        raise Refusal(f"{patient.name} has had this rest's one kit (R9). A check is still open.")
    if kit:
        care.require_kit(healer)
    if kit and not checks.kit_helps(at):
        lines = [f"{patient.name} would heal just as much without it, for the same dice."]
        confirm(turn.move, "The kit would add nothing", lines, "Go ahead")
    if checked and backfires(at, healer, patient, kit):
        lines = [
            "With a kit on yourself, a passed check adds nothing, "
            "and a failed one means disadvantage (R8)."
        ]
        alone = [Button("Kit alone", Heal(patient.id, "kit", healer.id), "primary")] * kit
        confirm(turn.move, "The kit alone is better", lines, "Go ahead", *alone)
    elif checked and (lines := _better_healer(party, healer, patient, kit, action.modifier)):
        confirm(turn.move, "Are you sure?", lines, "Go ahead")
    give_care(turn, patient, healer if kit else None, healer if checked else None, action.modifier)
    patient = turn.find(patient.id)
    after = bedside(turn.campaign, patient)
    controls = spending.choices(patient, after) if turn.may_act_for(patient) else []
    if not controls and any(c.id != patient.id for c in untreated(turn.campaign)):
        controls = [[Button("Treat another…", Heal(healer=healer.id))]]
    section = turn.section(patient, f"Next: {offer(after)}")
    card = turn.report(controls=controls, tone="warning" if after.stay.check is False else "good")
    return replace(card, sections=[section])


@lru_cache(maxsize=256)
def offer(at: Bedside) -> str:
    """What treatment has earned, in words."""
    ways = hit_dice.ways(at)
    if not ways:
        return "no Hit Die in this rest (R8)"
    options = []
    for way in ways:
        if way is Way.HALF_HP:
            options.append(f"half max HP (+{min(hit_dice.half_hp(at), at.missing)} HP)")
        else:
            size = at.sheet.dice_left[0]
            worth = odds.die_worth(size, way, at.sheet.con, at.missing, at.house)
            what = "half" if way is Way.HALF else wording.die(size, way)
            options.append(f"{what} ({wording.average(worth)})")
    if at.kind == "short" and at.stay.spent:
        return f"a maximum! May spend another {options[0]}"
    return (
        f"may spend {either(options)}" if ways[0] is not Way.HALF_HP else f"may take {options[0]}"
    )


def give_care(
    turn: Play,
    patient: Hero,
    giver: Hero | None,
    checker: Hero | None,
    modifier: int = 0,
    why: str = "",
) -> None:
    """The giver's kit, and then the checker's check."""
    healer = checker or giver
    if healer is None:
        return
    lines = [care.spend_kit(turn, giver)] if giver else []
    at, kit = bedside(turn.campaign, turn.find(patient.id)), giver is not None
    check = check_by(at, checker, patient, kit, modifier) if checker else None
    stay, rolled = hit_dice.treat(at.stay, kit, check, healer.id == patient.id, turn.dice(patient))
    turn.change_member(patient, progress=stay)
    if rolled:
        rule = "R8" if at.kind == "short" else "R15"
        if rolled.passed and at.kind == "long":
            rule = "R14" if stay.kit else "R13"
        verdict = "passed" if rolled.passed else "failed"
        lines += [f"{healer.name}'s check: {verdict} ({rule})", wording.roll(rolled)]
    whom = patient.as_seen_by(healer)
    turn.note(f"{healer.name} treats {whom}", [why + lines[0], *lines[1:]], patient, giver, checker)


def treat_all(turn: Play, action: TreatAll) -> Card:
    turn.require_approved()
    party = turn.campaign
    if not untreated(party):
        raise Refusal(_NOBODY)
    healer = healer_of_all(turn, action)
    patients = [c for c in untreated(party) if not backfires(bedside(party, c), healer, c, False)]
    if not patients:
        raise Refusal(f"{healer.name}'s own check cannot improve on their kit. Spend the Hit Die.")
    # `own_check_tip` covers the healer, so that a routine night needs no extra press.
    warnings = (_better_healer(party, healer, c) for c in patients if c.id != healer.id)
    if lines := next(filter(None, warnings), None):
        confirm(turn.move, "Are you sure?", lines, "Go ahead")
    for patient in patients:
        give_care(turn, patient, None, healer)
    return turn.report()
