"""A word before something scarce is wasted."""

from collections.abc import Sequence
from fractions import Fraction

from bot.engine.dice.probability import CLEARLY_BETTER
from bot.engine.text.formatting import every, percent
from bot.games.dnd5e.advice import cases
from bot.games.dnd5e.advice.cases import Case
from bot.games.dnd5e.advice.prospects import SOME_OF_A_DIE, Prospect
from bot.games.dnd5e.open_rest import OpenRest
from bot.games.dnd5e.rules import d20, treatment
from bot.games.dnd5e.rules.d20 import USUAL, Situation
from bot.games.dnd5e.state import Character5e
from bot.games.dnd5e.text import rolls


def gain(better: Prospect, worse: Prospect) -> str:
    return in_words(better.hp - worse.hp, worse.dice - better.dice)


def in_words(hp: Fraction, dice: Fraction) -> str:
    """HP added and Hit Dice saved, whichever there is to speak of."""
    parts = []
    if hp >= 0.5 or dice < SOME_OF_A_DIE:
        parts.append(rolls.average(max(hp, Fraction(0))))
    if dice >= 0.05:
        parts.append(f"{rolls.dice_used(dice)} saved")
    return every(parts)


def better_checker(
    case: Case, healer: Character5e, kit: bool = False, situation: Situation = USUAL
) -> Character5e | None:
    """Return anyone with a clearly better chance at the patient's one check, if it matters."""
    best = case.best_checker(kit)
    if best is None or best.id == healer.id:
        return None
    if case.chance(best, kit) - case.chance(healer, kit, situation) < CLEARLY_BETTER:
        return None
    passed = cases.from_here(treatment.treat(case.patient, kit, True, False))
    failed = cases.from_here(treatment.treat(case.patient, kit, False, False))
    return best if passed.beats(failed) or treatment.can_be_woken(case.patient) else None


def _usual_chance(rest: OpenRest, healer: Character5e) -> Fraction:
    return d20.chance(d20.medicine_check(healer.sheet, rest.house))


def is_medic(rest: OpenRest, healer: Character5e) -> bool:
    """Return whether nobody who could treat them is clearly better at checks."""
    own, others = _usual_chance(rest, healer), cases.willing(rest, healer)
    return all(_usual_chance(rest, other) - own < CLEARLY_BETTER for other in others)


def best_medic(rest: OpenRest, waiting: Sequence[Character5e]) -> Character5e | None:
    """Return who should press Treat everyone. Of equals, someone who needs no check themself."""
    healers = [c for c in rest.able if cases.treats_others(rest.house, c)]
    return max(
        healers or [c for c in waiting if c in rest.able],
        key=lambda c: (_usual_chance(rest, c), c not in waiting),
        default=None,
    )


def better_than_own_check(rest: OpenRest, medic: Character5e) -> tuple[Character5e, str] | None:
    """Return who should check the medic, and a tip that says so, if their own is clearly worse."""
    case = Case(rest, medic)
    best = case.best_checker()
    if best is None or case.chance(best) - case.chance(medic) < CLEARLY_BETTER:
        return None
    odds = f"{percent(case.chance(best))}, against {percent(case.chance(medic))} alone"
    return best, f"💡 Let {best.name} check {medic.name} first: {odds}."


def wasted_kit(case: Case) -> str | None:
    with_kit, without = case.at_best(True), case.at_best(False)
    name = case.character.name
    if case.patient.nearly_full and not case.patient.sheet.stable:
        return f"The kit would add nothing: {name} is only 1 HP short."
    if not with_kit.beats(without):
        return f"The kit would add nothing: {name} heals as much without it, for the same dice."
    return None


def free_checker(case: Case) -> Character5e | None:
    """Return whose check would clearly help, if it were made before the first die."""
    # In a short rest, a check after the kit betters one die only, which is not worth a stop.
    best = case.best_checker() if case.patient.kind.is_long else None
    if best and case.prospect(False, best).clearly_beats(case.prospect(False, None)):
        return best
    return None


def free_check(case: Case, checker: Character5e) -> list[str]:
    worth = gain(case.prospect(False, checker), case.prospect(False, None))
    return [
        f"A check by {checker.name} is free. On average it means {worth}.",
        "Once a die is spent, it is too late for one.",
    ]
