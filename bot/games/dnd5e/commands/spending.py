"""Spending Hit Dice, for a button, a plan or standing orders."""

from collections.abc import Sequence

from bot.engine.text.formatting import count, signed
from bot.games.dnd5e.advice.habits import ROLLING, Habit, Policy
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.open_rest import OpenRest
from bot.games.dnd5e.rules.hit_dice import Spent, Way
from bot.games.dnd5e.rules.rest import Step
from bot.games.dnd5e.rules.sheet import MAX_DICE
from bot.games.dnd5e.state import Character5e, Turn5e
from bot.games.dnd5e.text import rolls


class Spending:
    """One character's run of dice. `finish` stores it, with its part of the story."""

    def __init__(
        self, house: HouseRules, turn: Turn5e, character: Character5e, mark: str = ""
    ) -> None:
        self._turn, self._character, self._mark = turn, character, mark
        self._patient = OpenRest(house, turn.campaign).patient(character)
        self._dice: list[Spent] = []
        self._rules: list[str] = []
        self._steps: list[Step] = []
        self._bonuses: list[tuple[str, str, int]] = []  # its name, its working, what it healed

    def _why_another(self) -> str:
        if not self._dice:
            return ""
        if self._patient.needs_maximum:
            return "A maximum earns another die."
        return f"Still {self._patient.missing} HP short."

    def one(self, size: int, way: Way) -> None:
        self._rules.append(self._patient.offer.rule)
        dice = self._turn.dice(self._character, because=self._why_another())
        before = self._patient.sheet.hp
        self._patient, die = self._patient.spend(size, way, dice)
        gain = self._patient.sheet.hp - before
        self._steps.append(Step("Hit Dice", die.kept, gain, "", size, way, tuple(die.faces)))
        self._dice.append(die)
        self.bonuses()

    def until_full(
        self, habit: Habit = ROLLING, only: Way | None = None, most: int = MAX_DICE
    ) -> None:
        while len(self._dice) < most:
            patient = self._patient
            if not (ways := tuple(way for way in patient.offer.ways if only in (None, way))):
                return
            sizes = patient.usable_dice
            if (way := Policy(sizes, ways, patient.healing, habit).way(patient.missing)) is None:
                return
            self.one(sizes[0], way)

    def bonuses(self) -> None:
        """Add the bonuses. They come with the first Hit Die, so that they save later ones."""
        for bonus in self._patient.bonuses_to_come:
            if self._patient.progress.spent and self._patient.can_gain:
                before = self._patient.sheet.hp
                self._patient, amount, faces = self._patient.take(
                    bonus, self._turn.dice(self._character)
                )
                name = rolls.BONUSES[bonus.source]
                rolled = f" (rolled {' '.join(map(str, faces))})" if faces else ""
                working = f"🎵 {name}, {rolls.bonus(bonus)}: {amount}{rolled}"
                gain = self._patient.sheet.hp - before
                self._bonuses.append((name, working, gain))
                self._steps.append(Step(name, amount, gain, bonus.flag))

    def finish(self) -> list[str]:
        """Store the run, and return the parts that it added to the story."""
        turn, character, dice = self._turn, self._character, self._dice
        if not (dice or self._bonuses):
            return []
        turn.set_sheet(character, self._patient.sheet)
        turn.change_member(character, progress=self._patient.progress.with_steps(self._steps))
        from_dice = turn.count_gain(character) - sum(healed for _, _, healed in self._bonuses)
        parts = [f"{self._mark}{rolls.dice_counted(dice)}: {signed(from_dice)}"] if dice else []
        parts += [f"{name} {signed(healed)}" for name, _, healed in self._bonuses]
        for part in parts:
            turn.note(part, character)
        working = [*rolls.dice_working(dice), *(line for _, line, _ in self._bonuses)]
        turn.log(self._headline(dice), working, character, rules=self._rules)
        return parts

    def _headline(self, dice: Sequence[Spent]) -> str:
        if not dice:
            return f"{self._character.name} gets the extra healing"
        headline = f"{self._character.name} spends {count(len(dice), 'Hit Die', 'Hit Dice')}"
        return f"{headline}, by standing orders" if self._mark else headline
