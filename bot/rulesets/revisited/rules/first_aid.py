"""Kits and checks at 0 HP."""

from dataclasses import dataclass

from bot.engine.dice.rolls import Dice
from bot.games.dnd5e.rules import dying
from bot.games.dnd5e.rules.dying import Aided
from bot.games.dnd5e.rules.hit_points import regain_hp
from bot.games.dnd5e.rules.sheet import AnySheet, Sheet


def wakes(kit: bool, passed: bool, allowed: bool) -> bool:
    """R2: a kit with a passed check gives 1 HP, unless the house rule says only stable."""
    return kit and passed and allowed


@dataclass(frozen=True)
class FirstAid(dying.FirstAid):
    wakes: bool = True

    def both_can_wake(self) -> bool:
        return self.wakes

    def give(
        self, patient: AnySheet, healer: Sheet, kit: bool, passed: bool, dice: Dice
    ) -> Aided[AnySheet]:
        """Anything less than R2 is R1, which is fifth edition's own rule."""
        if wakes(kit, passed, self.wakes):
            return Aided(regain_hp(patient, 1, self.edition), "woken", "R2")
        return super().give(patient, healer, kit, passed, dice)
