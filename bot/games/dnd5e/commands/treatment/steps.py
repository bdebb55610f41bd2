"""The steps of a rest that a button, a plan and standing orders all take."""

from bot.engine.text.cards import Line
from bot.engine.text.formatting import signed
from bot.games.dnd5e.advice import cases
from bot.games.dnd5e.advice.cases import Case
from bot.games.dnd5e.advice.habits import Habit
from bot.games.dnd5e.commands.sheets.kits import spend_kit
from bot.games.dnd5e.commands.spending import Spending
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.open_rest import OpenRest
from bot.games.dnd5e.rules import d20, treatment
from bot.games.dnd5e.rules.d20 import USUAL, Situation
from bot.games.dnd5e.rules.rest import TREATMENT, Step
from bot.games.dnd5e.state import Character5e, Turn5e
from bot.games.dnd5e.text import rolls
from bot.games.dnd5e.text import treatment as words


def give_care(
    house: HouseRules,
    turn: Turn5e,
    character: Character5e,
    giver: Character5e | None,
    checker: Character5e | None,
    situation: Situation = USUAL,
    mark: str = "",
) -> list[str]:
    """Use the giver's kit, and then make the checker's check. Return its parts of the story."""
    healer = checker or giver
    if healer is None:
        return []
    parts, working, rolled = [], [], None
    if giver:
        spend_kit(turn, giver)
        parts.append(f"{giver.whose_for(character)} kit")
    case = Case(OpenRest(house, turn.campaign), character)
    if checker:
        check = case.check_by(checker, giver is not None, situation)
        rolled = d20.roll(check, "Medicine check", turn.dice(character, by=checker))
        parts.append(f"{checker.whose_for(character)} {words.check(rolled)}")
        working.append(rolls.d20_working(rolled))
    passed = rolled.passed if rolled else None
    treated = treatment.treat(case.patient, giver is not None, passed, healer.id == character.id)
    if checker:
        treated = treated.having(checked_by=checker.id)
    turn.change_member(character, progress=treated.progress)
    turn.set_sheet(character, treated.sheet)
    woke = turn.count_gain(character)
    turn.note(mark + " · ".join(parts), character, giver, checker, rules=TREATMENT)
    if woke:
        parts.append(f"Wakes {signed(woke)}")
        turn.note(parts[-1], character)
    headline = f"{healer.name} treats {character.as_seen_by(healer)}"
    if mark:
        headline += ", by standing orders"
    rules = [treatment.rule_for(treated), "R2" if woke else ""]
    turn.log(headline, [" · ".join(parts), *working], character, giver, checker, rules=rules)
    return parts


def take_half(house: HouseRules, turn: Turn5e, character: Character5e, mark: str = "") -> list[str]:
    patient = OpenRest(house, turn.campaign).patient(character)
    half = treatment.half_hp(patient) or 0
    patient = patient.healed(half).having(took_half_hp=True)
    turn.set_sheet(character, patient.sheet)
    step = Step("Half max HP", half, turn.count_gain(character), "took_half_hp")
    turn.change_member(character, progress=patient.progress.with_steps([step]))
    part = f"{mark}{step.cause} {signed(step.gain)}"
    turn.note(part, character)
    turn.log(
        f"{character.name} takes half", [f"Half max HP, and Con: {half}"], character, rules=["R13"]
    )
    return [part]


def heal_up(
    house: HouseRules, turn: Turn5e, character: Character5e, habit: Habit, mark: str = ""
) -> None:
    if cases.prefers_half_hp(OpenRest(house, turn.campaign).patient(character), habit):
        take_half(house, turn, character, mark)
    else:
        spending = Spending(house, turn, character, mark)
        spending.until_full(habit)
        spending.finish()


def told(turn: Turn5e) -> list[Line]:
    """Return how this turn has left each patient, and what it added to their story."""
    patients = {note.about[0] for note in turn.notes}
    return [line for c in turn.members() if c.id in patients for line in turn.story(c)]
