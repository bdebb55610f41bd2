"""The things that happen to a patient in a rest: a kit, a check, Hit Dice, and half max HP."""

from bot.engine.cards import Line
from bot.engine.formatting import count, number, signed
from bot.engine.state import EventKind
from bot.games.dnd5e.consequences import spend_kit
from bot.games.dnd5e.rests import advice
from bot.games.dnd5e.rests.advice import PatientCase
from bot.games.dnd5e.rests.open_rest import OpenRest, has_orders_to_treat
from bot.games.dnd5e.rests.prospects import ROLLING, Habit, Policy
from bot.games.dnd5e.rules import d20, treatment
from bot.games.dnd5e.rules.d20 import NO_SITUATION, Situation
from bot.games.dnd5e.rules.hit_dice import RollMode, SpentDie
from bot.games.dnd5e.rules.sheet import MAX_DICE
from bot.games.dnd5e.state import Character5e, Turn5e
from bot.games.dnd5e.text import roll_text


class Spending:
    """A series of Hit Dice spent by one character. Nothing is stored until `finish`."""

    def __init__(self, turn: Turn5e, character: Character5e, by_orders: bool = False) -> None:
        self._turn, self._character, self._by_orders = turn, character, by_orders
        self._patient = OpenRest.of(turn).patient(character)
        self._dice: list[SpentDie] = []
        self._rules: list[str] = []
        self._healed = 0  # by the dice alone
        self._bonuses: list[tuple[str, str, int]] = []  # its name, its working, what it healed

    def _reason_for_another_die(self) -> str:
        if not self._dice:
            return ""
        if self._patient.needs_maximum:
            return "A maximum earns another die."
        return f"Still {self._patient.missing} HP short."

    def spend_one(self, size: int, way: RollMode) -> None:
        """Roll one Hit Die and heal by it and any bonuses. The caller checks that it is allowed."""
        self._rules.append(self._patient.offer.rule)
        dice = self._turn.dice(self._character, because=self._reason_for_another_die())
        before = self._patient.sheet.hp
        self._patient, die = self._patient.spend(size, way, dice)
        healed = self._patient.sheet.hp - before
        cut_off = self._patient.progress.dice_cut_off + die.healed - healed
        self._patient = self._patient.with_progress(dice_cut_off=cut_off)
        self._healed += healed
        self._dice.append(die)
        self.add_bonuses()

    def until_full(
        self, habit: Habit = ROLLING, only: RollMode | None = None, most: int = MAX_DICE
    ) -> None:
        """Spend up to `most` dice by the `habit`, rolled in `only` that mode if one is given."""
        while len(self._dice) < most:
            patient = self._patient
            if not (ways := tuple(way for way in patient.offer.ways if only in (None, way))):
                return
            sizes = patient.usable_dice
            if (way := Policy(sizes, ways, patient.healing, habit).way(patient.missing)) is None:
                return
            self.spend_one(sizes[0], way)

    def add_bonuses(self) -> None:
        """Once a Hit Die is spent, add any bonuses not yet had, such as Song of Rest."""
        for bonus in self._patient.bonuses_to_come:
            if self._patient.progress.spent and self._patient.can_gain:
                before = self._patient.sheet.hp
                amount, faces = bonus.roll(self._turn.dice(self._character))
                self._patient = self._patient.with_progress(**{bonus.flag: True}).healed(amount)
                name = roll_text.BONUSES[bonus.source]
                rolled = f" (rolled {' '.join(map(str, faces))})" if faces else ""
                working = f"🎵 {name}, {roll_text.format_bonus(bonus)}: {amount}{rolled}"
                gain = self._patient.sheet.hp - before
                self._bonuses.append((name, working, gain))

    def finish(self) -> list[str]:
        """Store and log the dice and bonuses, and return the phrases added to the rest's story."""
        turn, character, dice = self._turn, self._character, self._dice
        if not (dice or self._bonuses):
            return []
        turn.set_sheet(character, self._patient.sheet)
        turn.change_member(character, progress=self._patient.progress)
        parts = []
        headline = f"{character.name} gets the extra healing"
        if dice:
            headline = f"{character.name} spends {count(len(dice), 'Hit Die', 'Hit Dice')}"
            headline += ", by standing orders" if self._by_orders else ""
            traits = roll_text.in_brackets(roll_text.hit_die_traits(dice))
            parts.append(f"{count(len(dice), 'die', 'dice')}{traits} {signed(self._healed)}")
            kind: EventKind = "by orders" if self._by_orders else ""
            turn.add_to_story(parts[-1], character, hp=self._healed, kind=kind)
        for name, _, gain in self._bonuses:
            parts.append(f"{name} {signed(gain)}")
            turn.add_to_story(parts[-1], character, hp=gain)
        working = [*roll_text.dice_working(dice), *(line for _, line, _ in self._bonuses)]
        turn.log(headline, working, character, rules=self._rules)
        return parts


def give_care(
    turn: Turn5e,
    character: Character5e,
    giver: Character5e | None,
    checker: Character5e | None,
    situation: Situation = NO_SITUATION,
    by_orders: bool = False,
) -> list[str]:
    """Use any giver's kit, roll any checker's Medicine check, and log it.

    Return the phrases for the card.
    """
    healer = checker or giver
    if healer is None:
        return []
    parts, in_short, working, rolled = [], [], [], None
    if giver:
        spend_kit(turn, giver)
        parts.append(f"{giver.possessive_for(character)} kit")
        in_short.append("Kit")
    case = PatientCase(OpenRest.of(turn), character)
    if checker:
        check = case.check_by(checker, giver is not None, situation)
        rolled = d20.roll(check, "Medicine check", turn.dice(character, by=checker))
        parts.append(f"{checker.possessive_for(character)} {roll_text.format_check(rolled)}")
        in_short.append(f"Check {number(rolled.total)}, {'passed' if rolled.passed else 'failed'}")
        working.append(roll_text.d20_working(rolled))
    passed = rolled.passed if rolled else None
    treated = treatment.treat(case.patient, giver is not None, passed, healer.id == character.id)
    turn.change_member(character, progress=treated.progress)
    turn.set_sheet(character, treated.sheet)
    woke = treated.sheet.hp - case.patient.sheet.hp
    turn.add_to_story(" · ".join(in_short), character, kind="by orders" if by_orders else "")
    if woke:
        parts.append(f"Wakes {signed(woke)}")
        turn.add_to_story(parts[-1], character, hp=woke)
    headline = f"{healer.name} treats {character.name_or_themself(healer)}"
    if by_orders:
        ordered = (c for c in (giver, checker) if c and has_orders_to_treat(c))
        headline += f", by {next(ordered, character).name}'s standing orders"
    rules = [treatment.treatment_rule_number(treated), "R2" if woke else ""]
    turn.log(headline, [" · ".join(parts), *working], character, giver, checker, rules=rules)
    return parts


def take_half(turn: Turn5e, character: Character5e, by_orders: bool = False) -> list[str]:
    """R13: heal by half of max HP plus Con, store and log it, and return the story's new phrase."""
    patient = OpenRest.of(turn).patient(character)
    half = treatment.half_hp_healing(patient) or 0
    patient = patient.healed(half).with_progress(took_half_hp=True)
    gain = patient.sheet.hp - turn.current(character).sheet.hp
    turn.set_sheet(character, patient.sheet)
    turn.change_member(character, progress=patient.progress)
    part = f"Half max HP {signed(gain)}"
    turn.add_to_story(part, character, hp=gain, kind="by orders" if by_orders else "")
    working = [f"Half max HP, and Con: {half}"]
    turn.log(f"{character.name} takes half", working, character, rules=["R13"])
    return [part]


def heal_up(turn: Turn5e, character: Character5e, habit: Habit, by_orders: bool = False) -> None:
    """Heal a patient with half max HP or with Hit Dice, whichever is better, and log the result."""
    if advice.prefers_half_hp(OpenRest.of(turn).patient(character), habit):
        take_half(turn, character, by_orders)
    else:
        spending = Spending(turn, character, by_orders)
        spending.until_full(habit)
        spending.finish()


def patient_lines(turn: Turn5e) -> list[Line]:
    """Return the line and story of each member whose story this turn has added to."""
    patients = {note.about[0] for note in turn.new_story_parts}
    return [line for c in turn.members() if c.id in patients for line in turn.story_lines(c)]
