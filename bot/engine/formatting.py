"""Small pieces of English and notation that every ruleset uses."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from bot.engine.state import Condition, Event

ICONS = {
    Condition.HEALTHY: "💚",
    Condition.HURT: "🩹",
    Condition.EXHAUSTED: "🥱",
    Condition.DRAINED: "🕯️",
    Condition.UNCONSCIOUS: "💤",
    Condition.STABLE: "💤",
    Condition.DYING: "🩸",
    Condition.DEAD: "💀",
}
BY_ORDERS = "📜 "  # marks what standing orders did
_PREFIXES = {
    "by orders": BY_ORDERS,
    "taken back": "Taken back: ",
    "rest taken back": "Taken back: ",
    "put back": "Put back: ",
}
_MOST_LISTED = 6


def event_title(event: Event) -> str:
    """Return an event's headline, after the prefix for its kind."""
    return _PREFIXES.get(event.kind, "") + event.headline


def heading(name: str, condition: Condition) -> str:
    """Return a character's heading, such as "🩹 Bran · hurt"."""
    return f"{ICONS[condition]} {name} · {condition}"


def number(value: int) -> str:
    """Format a number with commas for thousands, and a true minus sign."""
    return f"{value:,}".replace("-", "−")


def signed(value: int) -> str:
    return f"{value:+}".replace("-", "−")


def gains(by_cause: Mapping[str, int]) -> list[str]:
    """Return a phrase such as "Healing +7" for each cause whose gain is not 0."""
    return [f"{cause} {signed(gain)}" for cause, gain in by_cause.items() if gain]


def plus(value: int) -> str:
    """Format a number as a later term of a sum: " + 3" or " − 3"."""
    return f" + {value}" if value >= 0 else f" − {-value}"


def count(n: int, one: str, many: str = "") -> str:
    """Return a number with its noun, such as "1 die" or "2 dice"."""
    return f"{n} {one if n == 1 else many or one + 's'}"


def quoted(typed: str) -> str:
    """Return typed text in quotation marks, cut to 60 characters."""
    text = " ".join(typed.split())
    return f"“{text[:60]}…”" if len(text) > 60 else f"“{text}”"


def join_or(items: Sequence[str], word: str = "or") -> str:
    return f"{', '.join(items[:-1])} {word} {items[-1]}" if len(items) > 1 else "".join(items)


def join_and(names: Sequence[str]) -> str:
    return join_or(names, "and")


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def titled(key: str) -> str:
    """Return a key such as hero_points as a label."""
    return capitalised(key.replace("_", " "))


def join_some(names: Sequence[str]) -> str:
    """Join names, ending a long list with "and 3 more". Each must also be shown elsewhere."""
    if len(names) > _MOST_LISTED:
        names = [*names[: _MOST_LISTED - 1], f"{len(names) - _MOST_LISTED + 1} more"]
    return join_and(names)


def pips(value: int, full: int) -> str:
    """Return `full` dots, of which `value` are filled."""
    return "●" * value + "○" * (full - value)


def bar(value: int, full: int, width: int = 8) -> str:
    """Return a bar that is empty only at 0, and full only at the maximum."""
    filled = width if value >= full else min(width - 1, -(-value * width // full))
    return "▰" * filled + "▱" * (width - filled)


def changes(before: Mapping[str, str], after: Mapping[str, str]) -> list[str]:
    """Return a phrase such as "HP 5 → 9" for each label whose value differs."""
    return [
        f"{label} {before.get(label, 'none')} → {after.get(label, 'none')}"
        for label in {**before, **after}
        if before.get(label) != after.get(label)
    ]


def changes_in_common(before: Mapping[str, str], after: Mapping[str, str]) -> list[str]:
    """Return the changes to those labels that both sides have."""
    both = [label for label in before if label in after]
    return changes({k: before[k] for k in both}, {k: after[k] for k in both})


def percent(chance: Fraction) -> str:
    """Return a chance as a percentage, never 0% or 100% for something that is neither."""
    value = 100 * chance.numerator / chance.denominator
    if chance.denominator == 1 or 1 <= value <= 99:
        return f"{value:.0f}%"
    if value < 0.1:
        return "<0.1%"
    return ">99.9%" if value > 99.9 else f"{value:.1f}%"


class Clock:
    """Formats game time, counted in days. A game that counts minutes has a subclass."""

    start = 1

    def time(self, now: int) -> str:
        return f"Day {now}"

    def gap(self, one: int, other: int) -> str:
        """Return how far apart two times are."""
        return count(abs(one - other), "day")
