"""The steps of a rest that a button, a plan and standing orders all take."""

from msgspec.structs import replace

from bot.engine.state import Character
from bot.engine.text.cards import Line
from bot.engine.text.formatting import signed
from bot.games.dnd5e.advice.habits import Habit
from bot.games.dnd5e.commands.kits import spend_kit
from bot.games.dnd5e.rests.spending import Spending
from bot.games.dnd5e.rules import d20
from bot.games.dnd5e.rules.d20 import USUAL, Situation
from bot.games.dnd5e.text import rolls
from bot.rulesets.revisited import text
from bot.rulesets.revisited.advice import odds
from bot.rulesets.revisited.advice.odds import Case
from bot.rulesets.revisited.rules import long_rest, treatment
from bot.rulesets.revisited.rules.sheet import Sheet
from bot.rulesets.revisited.variant import VARIANT, RevisitedTurn


def _whose(healer: Character[Sheet], character: Character[Sheet]) -> str:
    return "Own" if healer.id == character.id else f"{healer.name}'s"


def give_care(
    turn: RevisitedTurn,
    character: Character[Sheet],
    giver: Character[Sheet] | None,
    checker: Character[Sheet] | None,
    situation: Situation = USUAL,
    mark: str = "",
) -> list[str]:
    """The giver's kit, and then the checker's check. Returns its parts of the story."""
    healer = checker or giver
    if healer is None:
        return []
    parts, working, rolled = [], [], None
    if giver:
        spend_kit(turn, giver)
        parts.append(f"{_whose(giver, character)} kit")
    case = Case(turn.campaign, character)
    if checker:
        check = case.check_by(checker, giver is not None, situation)
        rolled = d20.roll(check, "Medicine check", turn.dice(character))
        parts.append(f"{_whose(checker, character)} {text.check(rolled)}")
        working.append(rolls.d20_working(rolled))
    passed = rolled.passed if rolled else None
    treated = treatment.treat(case.patient, giver is not None, passed, healer.id == character.id)
    if checker:
        treated = treated.having(checked_by=checker.id)
    turn.change_member(character, progress=treated.progress)
    turn.put(replace(turn.now(character), sheet=treated.sheet))
    woke = turn.count_gain(character)
    if woke:
        parts.append(f"Wakes {signed(woke)}")
    turn.note(mark + " · ".join(parts), character, giver, checker)
    headline = f"{healer.name} treats {character.as_seen_by(healer)}"
    if mark:
        headline += ", by standing orders"
    rules = [treated.rest.treatment_rule(treated.progress), "R2" if woke else ""]
    turn.tell(headline, [" · ".join(parts), *working], character, giver, checker, rules=rules)
    return parts


def take_half(turn: RevisitedTurn, character: Character[Sheet], mark: str = "") -> list[str]:
    patient = VARIANT.patient(turn.campaign, character)
    half = long_rest.half_hp(patient) or 0
    patient = patient.healed(half).having(took_half_hp=True)
    turn.put(replace(turn.now(character), sheet=patient.sheet))
    turn.change_member(character, progress=patient.progress)
    part = f"{mark}Half max HP {signed(turn.count_gain(character))}"
    turn.note(part, character)
    turn.tell(
        f"{character.name} takes half", [f"Half max HP, and Con: {half}"], character, rules=["R13"]
    )
    return [part]


def heal_up(turn: RevisitedTurn, character: Character[Sheet], habit: Habit, mark: str = "") -> None:
    if odds.prefers_half_hp(VARIANT.patient(turn.campaign, character), habit):
        take_half(turn, character, mark)
    else:
        spending = Spending(VARIANT, turn, character, mark)
        spending.until_full(habit)
        spending.finish()


def told(turn: RevisitedTurn) -> list[Line]:
    """How this turn has left each patient, and what it added to their story."""
    patients = {note.about[0] for note in turn.notes}
    return [line for c in turn.members() if c.id in patients for line in turn.story(c)]
