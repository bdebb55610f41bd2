"""Kits and checks at 0 HP."""

from dataclasses import dataclass

from bot.dnd5e.rules import dying
from bot.dnd5e.rules.dying import Aided
from bot.dnd5e.rules.hit_points import regain_hp
from bot.dnd5e.rules.sheet import AnySheet, Sheet
from bot.engine.dice.rolls import Dice


@dataclass(frozen=True)
class FirstAid(dying.FirstAid):
    wakes: bool = True

    def both_can_wake(self) -> bool:
        return self.wakes

    def give(
        self, patient: AnySheet, healer: Sheet, kit: bool, passed: bool, dice: Dice
    ) -> Aided[AnySheet]:
        """R2: a kit with a passed check gives 1 HP. Anything less is R1."""
        if kit and passed and self.wakes:
            return Aided(regain_hp(patient, 1, self.edition), "woken", "R2")
        return super().give(patient, healer, kit, passed, dice)
