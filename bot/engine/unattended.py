"""The settings that let a table rest with no GM awake."""

from collections.abc import Mapping

from msgspec import Struct

from bot.engine.refusal import Refusal
from bot.engine.settings import Setting
from bot.engine.state import DAY, HOUR
from bot.engine.text.formatting import quoted
from bot.engine.text.parsing import folded, read_duration

_LONGEST_WAIT = 7 * DAY


class Deadline(Struct, frozen=True):
    """The Unix time `at` which the open rest finishes. It is `held` if it then needed a GM."""

    at: int
    held: bool = False


def _spelled_wait(text: str) -> str:
    """Return a wait in the largest unit that measures it."""
    if folded(text) in ("off", "none", "no"):
        return "never"
    try:
        minutes = read_duration(text)
    except Refusal:
        minutes = 0
    if not 0 < minutes <= _LONGEST_WAIT:
        raise Refusal(
            f"finish_after is never, or a time from 1m to 7d, such as 12h. {quoted(text)} is not."
        )
    size, unit = next((n, u) for n, u in ((DAY, "d"), (HOUR, "h"), (1, "m")) if not minutes % n)
    return f"{minutes // size}{unit}"


APPROVAL = Setting(
    "approval",
    "Which rests need a GM's approval",
    {
        "gm": "A GM approves every rest.",
        "long": "A short rest begins at once, unless it has a warning or could kill.",
        "none": "Any rest begins at once, unless it has a warning or could kill.",
    },
    of_the_table=True,
)
_FINISHES = "The bot presses Finish {} of real time after a rest begins, unless that could kill."
FINISH_AFTER = Setting(
    "finish_after",
    "When a rest stops waiting",
    {
        "never": "A rest waits for as long as it takes.",
        **{wait: _FINISHES.format(wait) for wait in ("30m", "4h", "12h", "1d")},
    },
    _FINISHES,
    _spelled_wait,
    of_the_table=True,
)


def seconds_to_finish(settings: Mapping[str, str]) -> int | None:
    """Return how long a rest may wait before the bot finishes it, or None for ever."""
    wait = FINISH_AFTER.value_in(settings)
    return None if wait == "never" else 60 * read_duration(wait)
