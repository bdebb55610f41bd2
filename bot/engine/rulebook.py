"""The text of a ruleset's rules, grouped by topic, for /rules, the log and the manual."""

from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace


class Rule(Struct, frozen=True):
    """One line of a rulebook: a numbered rule of the source, or with no `number` our own ruling.

    `text` may name a setting in braces. The line applies only under the setting values in `when`.
    `rest_fields` lists the fields that the text describes, such as "long.hp long.dice", so that
    the line can be reworded when a GM changes one of them.
    """

    number: str
    text: str
    when: Mapping[str, str] = {}
    rest_fields: str = ""

    def applies_under(self, settings: Mapping[str, str]) -> bool:
        return all(settings[name] == value for name, value in self.when.items())


class Topic(Struct, frozen=True):
    """One page of /rules. A ruling follows the rule that it is about, or else precedes them all."""

    key: str
    title: str
    rules: Sequence[Rule]


class Rulebook(Struct, frozen=True):
    credit: str = ""
    topics: Sequence[Topic] = ()
    formula_lines: Sequence[str] = ()  # the house rules' formulas as written, for Details

    def for_settings(self, settings: Mapping[str, str]) -> "Rulebook":
        """Return a copy with only the lines that apply under the settings, their braces filled."""
        topics = []
        for topic in self.topics:
            rules = [rule for rule in topic.rules if rule.applies_under(settings)]
            filled = [replace(rule, text=rule.text.format_map(settings)) for rule in rules]
            topics.append(replace(topic, rules=filled))
        return replace(self, topics=topics)

    def find_rule_text(self, number: str) -> str:
        """Return the text of the rule with this number, or "" if the rulebook lacks it."""
        rules = (rule for topic in self.topics for rule in topic.rules)
        return next((rule.text for rule in rules if rule.number == number), "")


def ruling(text: str, when: Mapping[str, str] | None = None, rest_fields: str = "") -> Rule:
    """Make an unnumbered line: our decision on something that the source leaves open."""
    return Rule("", text, when or {}, rest_fields)
