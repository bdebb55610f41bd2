"""How game time is written."""

from bot.engine.clock import Clock
from bot.engine.state import DAY, HOUR
from bot.engine.text.formatting import count
from bot.games.dnd5e.rules.sheet import START

_LONGEST_IN_HOURS = 4 * DAY


def span(minutes: int) -> str:
    days, left = divmod(minutes, DAY) if minutes >= _LONGEST_IN_HOURS else (0, minutes)
    amounts = {"day": days, "hour": left // HOUR, "minute": left % HOUR}
    return " ".join(count(n, unit) for unit, n in amounts.items() if n) or "0 hours"


class Clock5e(Clock):
    start = START

    def time(self, now: int) -> str:
        return f"Day {now // DAY + 1}, {now % DAY // HOUR:02}:{now % HOUR:02}"

    def gap(self, one: int, other: int) -> str:
        return span(abs(one - other))
