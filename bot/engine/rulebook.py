"""A ruleset's rules in words, for /rules and the manual."""

from collections.abc import Mapping, Sequence

from msgspec import Struct


class Rule(Struct, frozen=True):
    """One line of the rulebook. With no `number` it is our ruling, not the author's rule.

    `text` may name a setting in braces. `when` ties the line to one value of a setting.
    """

    number: str
    text: str
    when: tuple[str, str] | None = None

    def applies(self, settings: Mapping[str, str]) -> bool:
        return self.when is None or settings[self.when[0]] == self.when[1]


class Topic(Struct, frozen=True):
    key: str
    title: str
    rules: Sequence[Rule]


class Rulebook(Struct, frozen=True):
    credit: str = ""
    topics: Sequence[Topic] = ()


def ruling(text: str, when: tuple[str, str] | None = None) -> Rule:
    return Rule("", text, when)
