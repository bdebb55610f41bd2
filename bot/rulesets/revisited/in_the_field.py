"""/damage, /fightforlife and /heal."""

from functools import partial

from msgspec.structs import replace

from bot.engine.actions import Damage, FightForLife, Heal
from bot.engine.prompts import Ask
from bot.engine.refusal import Refusal
from bot.engine.state import MAX_AMOUNT
from bot.engine.text.cards import Button, Card, Field, Form
from bot.engine.text.formatting import percent
from bot.engine.text.parsing import read_choice, read_number, within
from bot.play.healers import choose_healer, magic_healer
from bot.rulesets.revisited import care, d20, odds, treating, wording, wounds
from bot.rulesets.revisited.care import CARE, CARE_LABELS, METHODS
from bot.rulesets.revisited.house import House, house_rules
from bot.rulesets.revisited.sheet import Hero, Play, Sheet

DAMAGE_KINDS = {
    "critical": "two failed saves if they are at 0 HP",
    "knockout": "leaves them at 0 HP and stable",
}
MAX_MODIFIER = 30


def _require_alive(character: Hero) -> None:
    if character.sheet.dead:
        raise Refusal(f"{character.name} is dead. A GM can change that with /undo or /adjust.")


def _aftermath(before: Sheet, after: Sheet, amount: int, house: House) -> list[str]:
    through = wounds.absorb(before, amount)[1]
    if after.dead and through - before.hp >= before.ceiling(house):
        rule = "B2" if before.conscious else "B4"
        return [
            f"Killed outright: {through - before.hp} damage past 0 is at least max HP ({rule})."
        ]
    if after.dead:
        return ["That is a third failed save: dead (B4)."]
    if after.dying and before.conscious:
        return ["Dying (B2). Give first aid with /heal, or roll death saves with /fightforlife."]
    if after.failures > before.failures:
        return [f"Damage at 0 HP: Failures {before.failures} → {after.failures} (B4)"]
    return wording.stabilised(before, after)


def damage(turn: Play, action: Damage) -> Card:
    victim = turn.mine(action.who, lambda id: replace(action, who=id))
    amount = within("Damage", action.amount, 1, MAX_AMOUNT)
    kind = action.kind and read_choice("a kind of damage", action.kind, DAMAGE_KINDS)
    _require_alive(victim)
    before, house = victim.sheet, house_rules(turn.campaign.settings)
    if kind == "knockout":
        if not before.conscious:
            raise Refusal(f"{victim.name} is already at 0 HP. Record it as ordinary damage.")
        after = wounds.knock_out(before, amount, turn.dice(victim))
        headline = f"{victim.name} is knocked out"
    else:
        after = wounds.take_damage(before, amount, kind == "critical", house)
        headline = f"{victim.name} takes {amount}{' critical' if kind else ''} damage"
    lines = wording.difference(before, after, house) + _aftermath(before, after, amount, house)
    turn.tell(headline, lines, turn.set_sheet(victim, after))
    return turn.report(victim, tone="bad")


def fight_for_life(turn: Play, action: FightForLife) -> Card:
    dying = [c for c in turn.campaign.present if c.sheet.dying and turn.may_act_for(c)]
    if action.who is None and dying:
        fighter = turn.one_of(None, dying, FightForLife, "")
    else:
        fighter = turn.mine(action.who, FightForLife)
    _require_alive(fighter)
    before, house = fighter.sheet, house_rules(turn.campaign.settings)
    if not before.dying:
        raise Refusal(
            f"{fighter.name} is {before.condition(house)}, and only the dying roll death saves. "
            "To recover, use /rest."
        )
    after, save = wounds.death_save(before, house, turn.dice(fighter))
    if after.conscious:
        verdict, result = "wakes", "A natural 20: HP 0 → 1 (B3)"
    elif after.dead:
        verdict, result = "dies", f"Failures {before.failures} → 3: dead (B3)"
    elif after.stable:
        verdict, result = "is stable", "Successes 2 → 3: stable at 0 HP (B3)"
    elif save.passed:
        verdict, result = "holds on", f"Successes {before.successes} → {after.successes} (B3)"
    else:
        verdict, result = "slips", f"Failures {before.failures} → {after.failures} (B3)"
    lines = [wording.roll(save), *["A natural 1 is two failures."] * save.natural_1, result]
    lines += wording.stabilised(before, after)
    if after.dying:
        lines.append(f"Left alone, {percent(odds.death_alone(after, house))} to die.")
    turn.tell(f"Death save: {fighter.name} {verdict}", lines, turn.set_sheet(fighter, after))
    return turn.report(fighter, tone="good" if save.passed or save.natural_20 else "bad")


def heal(turn: Play, action: Heal) -> Card:
    method = action.method and read_choice("a method", action.method, METHODS)
    within("The modifier", action.modifier, -MAX_MODIFIER, MAX_MODIFIER)
    if action.patient is None:
        treating.choose_patient(turn, action)
    patient = turn.find(action.patient)
    _require_alive(patient)
    action = replace(action, patient=patient.id, method=method or None)
    if action.modifier and method in ("kit", "magic", "temp"):
        raise Refusal(
            f"The method {method} makes no check, so it takes no modifier. Leave that out."
        )
    if method in ("magic", "temp"):
        return _magic(turn, action, patient)
    if action.amount is not None:
        if method:
            raise Refusal("Kits and checks take no amount. Leave it out, or choose magic or temp.")
        buttons = [
            Button("Healing", replace(action, method="magic"), "primary"),
            Button("Temporary HP", replace(action, method="temp")),
        ]
        raise Ask(f"{action.amount} HP for {patient.name}: which kind?", [], buttons)
    if treating.is_resting(turn.campaign, patient):
        return treating.treat(turn, action, patient)
    return _first_aid(turn, action, patient)


def _magic(turn: Play, action: Heal, patient: Hero) -> Card:
    before, house = patient.sheet, house_rules(turn.campaign.settings)
    if action.method == "magic" and not before.missing(house):
        raise Refusal(f"{patient.name} is at full HP. /party shows who is hurt.")
    healer = magic_healer(turn, action)
    amount = action.amount
    if amount is None:
        form = Form(patient.name, [Field("HP", "How many, such as 7")])
        amount = turn.fill(form, lambda answers: read_number("HP", answers[0], 1, MAX_AMOUNT))
    within("The amount", amount, 1, MAX_AMOUNT)
    source = healer.name if healer else "Magic"
    if action.method == "temp":
        after = wounds.gain_temp_hp(before, amount)
        headline = f"{source} gives {patient.name} {amount} temporary HP"
        lines = wording.difference(before, after, house)
        lines += ["Temporary HP do not add up: the higher stands (B1)."] * bool(before.temp)
    else:
        after = wounds.regain_hp(before, amount, house)
        headline = f"{source} heals {patient.name} for {amount}"
        lines = [f"{change} (R19)" for change in wording.difference(before, after, house)]
        lines += ["Awake, with the death saves cleared."] * (not before.conscious)
    turn.tell(headline, lines, turn.set_sheet(patient, after), healer)
    return turn.report(patient, tone="good")


def first_aid_worth(patient: Sheet, healer: Sheet, modifier: int, house: House, method: str) -> str:
    kit, checked = CARE[method]
    check = d20.medicine_check(healer, house, house.dc, modifier) if checked else None
    wakes, _ = odds.after_first_aid(patient, kit, check, house)
    if kit:
        return f"stable, {percent(wakes)} to wake" if wakes else "stable for certain"
    return f"{percent(d20.chance(check))} to stabilise" if check else ""


def first_aid_methods(patient: Sheet, house: House) -> list[str]:
    """Those that can do something."""
    both = ["both"] if house.kit_and_check_wakes else []
    return ["check", "kit", *both] if patient.dying else both


def _first_aid(turn: Play, action: Heal, patient: Hero) -> Card:
    before, house = patient.sheet, house_rules(turn.campaign.settings)
    if before.conscious:
        if action.method is None and before.missing(house) and not turn.campaign.in_rest:
            buttons = [
                Button("Magic…", replace(action, method="magic"), "primary"),
                Button("Temporary HP…", replace(action, method="temp")),
            ]
            lines = ["Above 0 HP, kits and checks help only in a rest: use /rest."]
            raise Ask(f"Heal {patient.name} how?", lines, buttons)
        if not before.missing(house):
            raise Refusal(f"{patient.name} is at full HP. /party shows who is hurt.")
        if turn.campaign.in_rest:
            raise Refusal(f"{patient.name} is not part of this rest. Only magic can heal them now.")
        raise Refusal(
            f"{patient.name} is above 0 HP and not resting, so kits and checks do nothing. "
            "Use /rest, or the method magic."
        )
    useful = first_aid_methods(before, house)
    if (before.stable and action.method not in (None, *useful)) or not useful:
        wake = "The method both may wake them, or use" if useful else "Use"
        raise Refusal(f"{patient.name} is already stable. {wake} magic or /rest.")

    def check_by(healer: Hero) -> d20.D20:
        return d20.medicine_check(healer.sheet, house, house.dc, action.modifier)

    healer = choose_healer(turn, action, lambda c: percent(d20.chance(check_by(c))))
    if action.method is None:
        worth = partial(first_aid_worth, before, healer.sheet, action.modifier, house)
        buttons = [
            Button(
                f"{CARE_LABELS[m]} · {worth(m)}",
                replace(
                    action, healer=healer.id, method=m, modifier=action.modifier * (m != "kit")
                ),
                "primary",
            )
            for m in useful
            if healer.sheet.kits or m == "check"
        ]
        buttons.append(
            Button("Magic…", replace(action, healer=healer.id, method="magic", modifier=0))
        )
        lines = [wording.status(before, house), f"{healer.name} has Kits {healer.sheet.kits}."]
        raise Ask(f"First aid for {patient.name}", lines, buttons)
    kit, checked = CARE[action.method]
    lines = []
    if kit:
        care.require_kit(healer)
        lines.append(care.spend_kit(turn, healer))
    check = check_by(healer) if checked else None
    after, rolled = wounds.first_aid(before, kit, check, house, turn.dice(patient))
    if rolled:
        lines += [
            f"Medicine check: {'passed' if rolled.passed else 'failed'}",
            wording.roll(rolled),
        ]
    if after.conscious:
        verb = "wakes"
        lines.append("HP 0 → 1. Still prone, and standing up takes a whole round (R2).")
    elif after.stable and before.dying:
        verb = "stabilises"
        lines += [f"Dying → stable ({'R2' if kit and checked else 'R1'})"]
        lines += wording.stabilised(before, after)
    else:
        verb = "fails to wake" if after.stable else "fails to stabilise"
        lines.append(
            "Still stable (R2)." if after.stable else "Still dying (R1). Anyone may try again."
        )
    turn.tell(f"{healer.name} {verb} {patient.name}", lines, turn.set_sheet(patient, after), healer)
    return turn.report(patient, tone="good" if after != before else "warning")
