"""The best and worst of luck, to learn whether something could kill before any die is rolled."""

from collections.abc import Iterator

from bot.engine.dice.rolls import Dice, Faces, Judge, Throw


class _RiggedDice:
    """Dice at their lowest or highest, which land on one of the `perils` of every table."""

    def __init__(self, high_d20: bool, high: bool, peril: int) -> None:
        self._high_d20, self._high, self._peril = high_d20, high, peril
        self.thrown: list[Throw] = []

    def roll(self, throw: Throw, judge: Judge = tuple) -> Faces:
        self.thrown.append(throw)
        if throw.perils:
            return (throw.perils[self._peril % len(throw.perils)],)
        high = self._high_d20 if throw.sides == 20 else self._high
        return (throw.sides if high else 1,) * throw.count


def extremes() -> Iterator[Dice]:
    """Yield dice for each extreme of luck. What each is asked to roll decides which follow it."""
    for high_d20, high in ((False, False), (False, True), (True, False), (True, True)):
        yield (first := _RiggedDice(high_d20, high, 0))
        if not first.thrown:
            return
        for peril in range(1, max(len(throw.perils) for throw in first.thrown)):
            yield _RiggedDice(high_d20, high, peril)
