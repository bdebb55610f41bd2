"""Game time. This clock counts days; a ruleset may bring a finer one."""

from bot.engine.text.formatting import count


class Clock:
    start = 1

    def time(self, now: int) -> str:
        return f"Day {now}"

    def gap(self, one: int, other: int) -> str:
        """Return how far apart two times are."""
        return count(abs(one - other), "day")
