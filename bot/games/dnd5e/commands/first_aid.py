"""First aid for a character at 0 HP (kit, check, Spare the Dying), and their odds of dying."""

from collections import defaultdict
from fractions import Fraction
from functools import cache
from typing import NoReturn

from msgspec.structs import replace

from bot.engine.actions import Heal
from bot.engine.cards import Button, Card, Line, Tone
from bot.engine.dice.rolls import LOWEST_DICE
from bot.engine.formatting import percent
from bot.engine.prompts import Ask
from bot.engine.refusal import Refusal
from bot.games.dnd5e.actions import GiveFirstAid
from bot.games.dnd5e.commands import feats, injuries, magic, supplies
from bot.games.dnd5e.consequences import healed_trigger, overturned, spend_kit
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rests.open_rest import is_resting
from bot.games.dnd5e.rules import d20, dying
from bot.games.dnd5e.rules.d20 import D20, NO_SITUATION, Situation
from bot.games.dnd5e.rules.dying import FirstAidResult
from bot.games.dnd5e.rules.formulas import Scene
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.state import Character5e, Turn5e
from bot.games.dnd5e.text import roll_text
from bot.games.dnd5e.text.methods import CARE, read_situation
from bot.play.characters import choose
from bot.play.names import find


def _save_outcomes(sheet: Sheet, scene: Scene, situation: Situation) -> dict[Sheet, Fraction]:
    """Return the chance of each sheet after one death save, ignoring the roll for hours to wake."""
    ends: dict[Sheet, Fraction] = defaultdict(Fraction)
    save = d20.death_save(sheet, scene, situation)
    for (counted, passed), chance in d20.outcome_chances(save).items():
        ends[dying.apply_save(sheet, counted, passed, scene.house, LOWEST_DICE).sheet] += chance
    return ends


def next_save_kills(sheet: Sheet, scene: Scene, situation: Situation) -> Fraction:
    """Return the chance that the next death save kills the character."""
    if dying.needs_no_save(sheet, scene.house):
        return Fraction(0)
    outcomes = _save_outcomes(sheet, scene, situation)
    return sum((chance for end, chance in outcomes.items() if end.dead), Fraction(0))


def death_chance_unaided(sheet: Sheet, scene: Scene) -> Fraction:
    """Return the chance that a dying character with no help dies, over all their death saves."""

    @cache
    def death_chance(now: Sheet) -> Fraction:
        if not now.dying or dying.needs_no_save(now, scene.house):
            return Fraction(now.dead)
        ends = _save_outcomes(now, scene, NO_SITUATION)
        return sum((chance * death_chance(end) for end, chance in ends.items()), Fraction(0))

    return death_chance(sheet)


def useful_methods(house: HouseRules, patient: Sheet, healer: Sheet) -> list[str]:
    """Return the methods of first aid that the healer can give, and that could help the patient."""
    if patient.hp:  # knocked out
        return ["check"]
    methods = ["check", "kit"] if patient.dying else []
    if house.kit_and_check == "wakes":
        methods.append("both")
    return [method for method in methods if healer.kits or not CARE[method].kit]


def chances(
    house: HouseRules, patient: Sheet, healer: Sheet, method: str, situation: Situation
) -> tuple[Fraction, Fraction]:
    """Return the chance that this first aid wakes the patient, and that it leaves them dying."""
    care, passes = CARE[method], Fraction(0)
    if care.check:
        passes = d20.pass_chance(d20.medicine_check(healer, house, situation))
    wakes = still_dying = Fraction(0)
    for passed, chance in ((True, passes), (False, 1 - passes)):
        after = dying.first_aid(patient, healer, care.kit, passed, house, LOWEST_DICE).sheet
        wakes += chance * (not after.down)
        still_dying += chance * after.dying
    return wakes, still_dying


def describe_chances(patient: Sheet, method: str, wakes: Fraction, still_dying: Fraction) -> str:
    """Return a few words for the result of `chances`, such as "60% to stabilise"."""
    if patient.hp:
        return f"{percent(wakes)} to wake"
    if still_dying or not CARE[method].kit:
        return f"{percent(1 - still_dying)} to stabilise"
    if wakes == 1:
        return "wakes them"
    return f"stable, {percent(wakes)} to wake" if wakes else "stable for certain"


def _choose_patient(turn: Turn5e, action: GiveFirstAid) -> Character5e:
    """Return the patient named, or the only one dying, or ask. Refuse if first aid is no use."""
    if action.patient is not None:
        patient = find(turn.campaign, action.patient)
    elif len(down := [c for c in turn.campaign.present if c.sheet.dying]) == 1:
        patient = down[0]
    elif down:
        choose.ask_who("First aid for whom?", down, lambda id: replace(action, patient=id))
    else:
        raise Refusal("Nobody is dying now. /party shows how everyone stands.")
    choose.require_alive(patient)
    if not patient.sheet.down:
        raise Refusal(f"{patient.name} is conscious, and needs no first aid. Use /heal or /rest.")
    if is_resting(turn.campaign, patient):
        raise Refusal(
            f"{patient.name} is resting now, so nothing was spent. Carry on from the rest card."
        )
    return patient


def _ask_method(
    turn: Turn5e, action: GiveFirstAid, patient: Character5e, healer: Character5e
) -> NoReturn:
    situation, buttons = read_situation(action.modifier, action.roll), list[Button]()
    methods = useful_methods(turn.house, patient.sheet, healer.sheet)
    odds = {m: chances(turn.house, patient.sheet, healer.sheet, m, situation) for m in methods}
    for method in sorted(methods, key=lambda m: odds[m][1]):  # the likeliest to stabilise first
        chosen = replace(action, method=method)
        if not CARE[method].check:
            chosen = replace(chosen, modifier=None, roll=None)
        label = f"{CARE[method].label} · {describe_chances(patient.sheet, method, *odds[method])}"
        buttons.append(Button(label, chosen, "plain" if buttons else "primary"))
    others = feats.buttons(turn, patient, healer)
    if patient.sheet.dying:
        others.append(Button("Spare the Dying", GiveFirstAid(patient.id, "stabilise", healer.id)))
    others += magic.buttons(patient, healer.id)
    if not patient.sheet.aid:
        others.append(Button("Aid, +5", Heal(patient.id, "aid", healer.id)))
    lines = [turn.sheets.summary(patient.sheet), supplies.describe_kits(healer)]
    for_injuries = [] if patient.sheet.dying else injuries.buttons(turn, patient, healer.id)
    raise Ask(f"First aid for {patient.name}", lines, buttons, others, for_injuries)


def _require_useful_method(
    house: HouseRules, patient: Character5e, healer: Character5e, method: str
) -> None:
    """Refuse a kit that the healer lacks, or a method of no use to a patient who is not dying."""
    if patient.sheet.dying:
        if method in CARE and CARE[method].kit:
            supplies.require_kit(healer, "Try the method check, or add uses with /kits.")
    elif method not in useful_methods(house, patient.sheet, healer.sheet):
        if patient.sheet.hp:
            raise Refusal(f"{patient.name} is only knocked out. Use the method check, or magic.")
        ways = "Wake them with the method magic, or wait for /rest."
        if house.kit_and_check == "wakes" and healer.sheet.kits:
            ways = f"The method both may wake them. {ways}"
        elif house.kit_and_check == "wakes":
            ways = f"A kit with a check might wake them, but {healer.name} has no kit uses. {ways}"
        raise Refusal(f"{patient.name} is already stable. {ways}")


def _describe_result(aided: FirstAidResult, house: HouseRules) -> tuple[str, list[str]]:
    """Return the headline's verb for the result of first aid, and any lines that explain it."""
    match aided.result:
        case "woken":
            return "wakes", ["Still prone, and standing up takes a whole round."]
        case "woken by the feat":
            return "wakes", ["Healer: a kit that stabilises also gives 1 HP."]
        case "roused":
            return "wakes", []
        case "stable":
            return "stabilises", [roll_text.waking_time(aided.sheet, house)]
    if aided.sheet.wakes_in:
        return "fails to wake", []
    return "fails to stabilise", ["Anyone may try again."]


def _describe_final_result(
    turn: Turn5e, patient: Character5e, aided: FirstAidResult
) -> tuple[str, list[str], Tone]:
    """Return the card's verb, closing lines and tone, allowing for what house rules then did."""
    now = turn.current(patient).sheet
    if not overturned(turn, patient, aided.sheet):
        verb, lines = _describe_result(replace(aided, sheet=now), turn.house)
        return verb, lines, "warning" if aided.result == "no change" else "good"
    lines = [roll_text.waking_time(now, turn.house)] if now.stable else []
    return "tends", lines, "warning" if now.dead or now.dying else "good"


def _cast_spare_the_dying(turn: Turn5e, patient: Character5e, healer: Character5e | None) -> Card:
    """Stabilise the patient and log it, or refuse if not dying. A GM may name no `healer`."""
    if not patient.sheet.dying:
        raise Refusal(
            f"{patient.name} is already stable. Wake them with the method magic, or wait for /rest."
        )
    sheet = dying.stabilise(patient.sheet, turn.house, turn.dice(patient))
    by = healer.name if healer else "Magic"
    headline = f"{by} stabilises {patient.name}"
    lines = ["Spare the Dying", roll_text.waking_time(sheet, turn.house)]
    turn.log(headline, lines, turn.set_sheet(patient, sheet), healer, rules=["B9"])
    verb, after, tone = _describe_final_result(turn, patient, FirstAidResult(sheet, "stable", "B9"))
    return Card(f"{by} {verb} {patient.name}", [turn.line(patient), lines[0], *after], tone=tone)


def first_aid(turn: Turn5e, action: GiveFirstAid) -> Card:
    """Handle first aid: ask for a missing patient, healer or method, and then apply it."""
    patient = _choose_patient(turn, action)
    situation = read_situation(action.modifier, action.roll)

    def with_healer(id: int) -> GiveFirstAid:
        return replace(action, patient=patient.id, healer=id)

    def check_by(healer: Character5e) -> D20:
        return d20.medicine_check(healer.sheet, turn.house, situation)

    def format_healer_odds(healer: Character5e) -> str:
        return f"{percent(d20.pass_chance(check_by(healer)))}, Kits {healer.sheet.kits}"

    if action.method == "stabilise":
        caster = choose.magic_healer(turn, action.healer, with_healer)
        return _cast_spare_the_dying(turn, patient, caster)
    healer = choose.choose_healer(turn, action.healer, with_healer, format_healer_odds)
    if action.method is None:
        _ask_method(turn, with_healer(healer.id), patient, healer)
    _require_useful_method(turn.house, patient, healer, action.method)
    care, healers_dice = CARE[action.method], turn.dice(patient, by=healer)
    rolled = d20.roll(check_by(healer), "Medicine check", healers_dice) if care.check else None
    passed, dice = bool(rolled and rolled.passed), turn.dice(patient)
    aided = dying.first_aid(patient.sheet, healer.sheet, care.kit, passed, turn.house, dice)
    turn.set_sheet(patient, aided.sheet)
    verb, after = _describe_result(aided, turn.house)
    working, lines = [], list[Line]()
    if care.kit:
        lines.append(spend_kit(turn, healer))
    if rolled:
        working.append(roll_text.d20_working(rolled))
        lines.append(roll_text.d20_card_line(rolled))
    headline = f"{healer.name} {verb} {patient.name}"
    trigger = healed_trigger(patient.sheet, aided.sheet)
    turn.log(headline, [*working, *after], patient, healer, rules=[aided.rule], trigger=trigger)
    verb, after, tone = _describe_final_result(turn, patient, aided)
    headline = f"{healer.name} {verb} {patient.name}"
    return Card(headline, [*lines, turn.line(patient), *after], tone=tone)
