"""A ruleset's rules in words, for /rules and the manual."""

from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace


class Rule(Struct, frozen=True):
    """One line of the rulebook. With no `number` it is our ruling, not the author's rule.

    `text` may name a setting in braces. `when` ties the line to values of settings. `reads`
    names the data that it puts into words, so that it can give way when a GM changes that.
    """

    number: str
    text: str
    when: Mapping[str, str] = {}
    reads: str = ""

    def applies(self, settings: Mapping[str, str]) -> bool:
        return all(settings[name] == value for name, value in self.when.items())


class Topic(Struct, frozen=True):
    key: str
    title: str
    rules: Sequence[Rule]


class Rulebook(Struct, frozen=True):
    credit: str = ""
    topics: Sequence[Topic] = ()
    details: Sequence[str] = ()  # the formulas that its house rules put into words

    def under(self, settings: Mapping[str, str]) -> "Rulebook":
        """Return the rules that apply, with the settings' values written in."""
        topics = []
        for topic in self.topics:
            rules = [rule for rule in topic.rules if rule.applies(settings)]
            written = [replace(r, text=r.text.format_map(settings), when={}) for r in rules]
            topics.append(replace(topic, rules=written))
        return replace(self, topics=[topic for topic in topics if topic.rules])

    def explain(self, number: str) -> str:
        """Return a numbered rule's sentence, or nothing if it has none."""
        rules = (rule for topic in self.topics for rule in topic.rules)
        return next((rule.text for rule in rules if rule.number == number), "")


def ruling(text: str, when: Mapping[str, str] | None = None, reads: str = "") -> Rule:
    return Rule("", text, when or {}, reads)
