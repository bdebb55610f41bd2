"""Text for d20 rolls, Hit Dice and a patient's options: short for cards, in full for the log."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import groupby

from bot.engine.formatting import count, join_or, number, percent, plus, signed
from bot.engine.state import HOUR
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules import d20, treatment
from bot.games.dnd5e.rules.d20 import D20Result
from bot.games.dnd5e.rules.hit_dice import RollMode, SpentDie
from bot.games.dnd5e.rules.patient import Bonus, Patient
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.state import Character5e
from bot.games.dnd5e.text.sheet_text import TRAIT_TITLES

WAY_SUFFIXES = {
    RollMode.PLAIN: "",
    RollMode.ADVANTAGE: " with advantage",
    RollMode.DISADVANTAGE: " with disadvantage",
    RollMode.HALF: " at half",
    RollMode.MAXIMUM: " at maximum",
    RollMode.AVERAGE: " at average",
}
ORDINALS = (
    "first",
    "second",
    "third",
    "fourth",
    "fifth",
    "sixth",
    "seventh",
    "eighth",
    "ninth",
    "tenth",
)
BONUSES = {"bonus": "Extra healing", "song": "Song of Rest", "meal": "Chef's meal"}


def _format_d20_sum(rolled: D20Result, die: str) -> str:
    test = rolled.d20
    terms = plus(test.bonus) if test.bonus else ""
    if rolled.modifier:
        what = f"({test.modifier})" if rolled.modifier.rolls else "modifier"
        terms += f"{plus(rolled.modifier.total)} {what}"
    terms += "".join(f"{plus(each.amount)} {each.source}" for each in test.modifiers if each.amount)
    return f"{die}{terms} = {number(rolled.total)}" if terms else die


def _traits_in_brackets(rolled: D20Result) -> str:
    """Return the traits that affected the roll, in brackets after a space, or "" if none did."""
    test = rolled.d20
    traits = [each.source for each in test.modifiers if each.edge == "advantage"]
    if traits and test.edge is None:
        traits[-1] += ", cancelled by disadvantage"
    if test.kind == "death-save" and test.bonus:
        traits.insert(0, TRAIT_TITLES["save_bonus"])
    if rolled.rerolled is not None:
        traits.append(TRAIT_TITLES["halfling_luck"])
    if rolled.counted != rolled.kept:
        traits.append(TRAIT_TITLES["reliable_talent" if test.kind == "check" else "periapt"])
    return in_brackets(traits)


def in_brackets(traits: Sequence[str]) -> str:
    return f" ({', '.join(traits)})" if traits else ""


def d20_card_line(rolled: D20Result) -> str:
    edge = f", with {rolled.d20.edge}" if rolled.d20.edge else ""
    total = _format_d20_sum(rolled, str(rolled.counted))
    return f"🎲 {total} against DC {rolled.d20.dc}{edge}{_traits_in_brackets(rolled)}"


def d20_working(rolled: D20Result) -> str:
    """Return the log's line for a d20 roll: every die and bonus, the DC and the chance to pass."""
    test, faces = rolled.d20, rolled.faces
    die = str(rolled.kept)
    if rolled.rerolled is not None:
        die += f" (rolled {' and '.join(map(str, faces))}, then {rolled.rerolled} for the 1)"
    elif len(faces) > 1:
        die += f" (not {sum(faces) - rolled.kept})"
    if rolled.counted != rolled.kept:
        die += f", counted as {rolled.counted}"
    name = f"d20 with {test.edge}" if test.edge else "d20"
    chance = f"DC {test.dc}, {percent(d20.pass_chance(test))} to pass"
    return f"🎲 {name}: {_format_d20_sum(rolled, die)} · {chance}{_traits_in_brackets(rolled)}"


def waking_time(sheet: Sheet, house: HouseRules) -> str:
    """Return a sentence on when a newly stable or knocked-out character will wake."""
    if sheet.hp:
        return "Unconscious until any healing, a passed Medicine check, or an hour has gone by"
    verb = "Has" if sheet.status(house).can_act else "Wakes with"
    return f"{verb} 1 HP in {count(sheet.wakes_in // HOUR, 'hour')} (a d4)"


def format_die(size: int, way: RollMode) -> str:
    return f"d{size}{WAY_SUFFIXES[way]}"


def hit_die_traits(dice: Sequence[SpentDie]) -> list[str]:
    """Return the titles of the traits that raised what these Hit Dice healed."""
    traits = []
    if any(d.healing.durable and d.kept + d.healing.added < d.healing.least for d in dice):
        traits.append(TRAIT_TITLES["durable"])
    if any(d.healing.doubled for d in dice):
        traits.append(TRAIT_TITLES["periapt"])
    return traits


def format_die_sum(spent: SpentDie) -> str:
    """Return what one Hit Die rolled and healed, such as "4 (not 2) + 1 = 5, so 10"."""
    kept, total = str(spent.kept), spent.kept + spent.healing.added
    if len(spent.faces) > 1:
        kept += f" (not {sum(spent.faces) - spent.kept})"
    text = f"{kept}{plus(spent.healing.added)} = {number(total)}" if spent.healing.added else kept
    return text if spent.healed == total else f"{text}, so {spent.healed}"


def dice_working(dice: Sequence[SpentDie]) -> list[str]:
    """Return a log line for each run of Hit Dice of the same size, spent in the same way."""
    runs = groupby(dice, lambda spent: (spent.size, spent.way))
    return [f"🎲 {format_die(*kind)}: {'; '.join(map(format_die_sum, run))}" for kind, run in runs]


def format_bonus(extra: Bonus) -> str:
    """Return the dice and fixed amount of some extra healing, such as "1d6 + 2"."""
    dice = f"{extra.count}d{extra.sides}" if extra.count else ""
    return " + ".join(filter(None, [dice, str(extra.amount or "")]))


def one_decimal(value: Fraction) -> str:
    return f"{float(value):.1f}".removesuffix(".0")


def format_average_hp(hp: Fraction) -> str:
    return f"+{one_decimal(hp)} HP"


def format_average_dice(dice: Fraction) -> str:
    return "1 die" if one_decimal(dice) == "1" else f"{one_decimal(dice)} dice"


SHORT_REST_DICE = "A short rest gives one Hit Die after treatment, and more only on a maximum."


def roll_label(patients: Iterable[Patient]) -> str:
    """Return the label for the button that spends these patients' Hit Dice: one, or until full."""
    one_each = all(patient.needs_maximum for patient in patients)
    return "Roll a Hit Die" if one_each else "Roll until full"


def healer_stats(healer: Character5e) -> str:
    return f"Medicine {signed(healer.sheet.medicine)}, Kits {healer.sheet.kits}"


def format_check(rolled: D20Result) -> str:
    edge = f" with {rolled.d20.edge}" if rolled.d20.edge else ""
    result = "passed" if rolled.passed else "failed"
    return f"check {number(rolled.total)}{edge}{_traits_in_brackets(rolled)}, {result}"


def _short_rest_options(patient: Patient, way: RollMode) -> str:
    if patient.progress.spent:
        return "Rolled the maximum, so can spend another Hit Die"
    if treatment.can_be_treated(patient):
        return "Can spend one Hit Die, with advantage if someone's check passes first"
    return f"Can spend one Hit Die{WAY_SUFFIXES[way]}"


def _long_rest_options(patient: Patient, ways: tuple[RollMode, ...]) -> str:
    progress, options = patient.progress, []
    if ways:
        how = join_or([WAY_SUFFIXES[way].strip() for way in ways])
        options.append(f"spend Hit Dice {how}".strip())
    if treatment.half_hp_healing(patient) is not None:
        options.append("take half max HP")
    can = ", or ".join(options)
    if treatment.can_be_treated(patient) and progress.kit:
        return f"Can have a check, for dice at maximum, or {can}"
    if treatment.can_be_treated(patient):
        return f"Can be treated, or {can}"
    if ways and progress.check is False and not progress.spent:
        return f"Can still {can} ({'no maximum' if progress.kit else 'no advantage'})"
    return f"Can {can}"


def describe_options(patient: Patient) -> str:
    """Return a sentence on how the patient may heal. Call it only if `treatment.can_heal`."""
    ways = patient.offer.ways
    if not patient.kind.has_checks:
        return f"Can spend Hit Dice{WAY_SUFFIXES[ways[0]]}"
    if patient.kind.is_long:
        return _long_rest_options(patient, ways)
    return _short_rest_options(patient, ways[0])


def describe_needs(patient: Patient) -> str:
    """Return a sentence on the treatment that a patient needs before they can heal."""
    care = "a kit use" if patient.kind.needs_kit else "a passed check or a kit"
    if patient.usable_dice:
        return f"Needs {care} to spend {'a Hit Die' if patient.needs_maximum else 'Hit Dice'}"
    if treatment.half_hp_still_possible(patient):
        return f"Needs {care} to take half max HP"
    if patient.progress.kit:
        return "Needs a passed check to wake"
    return "Needs a kit and a passed check to wake"


def why_no_dice(patient: Patient) -> str:
    """Return why the patient cannot spend a Hit Die now, in full sentences."""
    progress = patient.progress
    if not progress.restores:
        return "This rest has nothing more for them."
    if not patient.missing:
        return "They are at full HP."
    if treatment.can_be_treated(patient):
        if not patient.kind.has_checks:
            return "Hit Dice need a kit use first."
        if treatment.needs_kit_first(patient) or not patient.usable_dice:
            return f"{describe_needs(patient)}: a healer can use /heal."
        return "Treatment comes first: a healer can press Treat everyone."
    if progress.took_half_hp:
        return "Taking half ends their healing in this rest."
    if not patient.kind.spends_dice:
        return "No Hit Dice are spent in this kind of rest. Magic still works."
    if not patient.sheet.dice_left:
        return "No Hit Dice left. Magic still works."
    if not patient.usable_dice:
        return "This rest allows no more Hit Dice. Magic still works."
    if progress.spent:
        return "One Hit Die, and more only on a maximum."
    return "The failed check means no Hit Die this rest. Magic still works."


def why_untreatable(patient: Patient) -> str:
    """Return why a patient cannot be treated, in words that follow their name."""
    progress = patient.progress
    if not progress.restores:
        return "gets nothing more from this rest"
    if not patient.kind.has_checks:
        return "has had a kit use already" if progress.kit else "needs no treatment in this rest"
    if progress.check is not None:
        return "has had this rest's one check, and no kit can follow it"
    if progress.spent or progress.took_half_hp:
        return "has begun to heal, and treatment comes before that"
    return "has no Hit Dice left to spend, so treatment would give nothing"
