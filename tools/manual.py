"""Writes the manual's rules pages from the text that /rules shows: `python -m tools.manual`."""

from pathlib import Path

from bot.catalogue import RULESETS

DOCS = Path(__file__).parents[1] / "docs"

INTRODUCTION = """\
This page gives the default rules, then the [variants](#variants) that settings bring, and then the
[settings](#house-rules). A numbered rule is the source's, in our words. A *ruling* is Respite's
decision where the source is silent or can be read two ways. In Discord, `/rules` shows the rules as
your campaign has set them. The [player's guide](players.md) and [GM's guide](game-masters.md)
explain the commands and buttons."""
VARIANTS = """\
Each line here replaces the default line on the same subject, or adds to the rules if there is none.
The [table of settings](#house-rules) says what else each setting changes."""
SETTINGS = """\
A GM changes a setting with `/houserules`, such as `/houserules name:dice value:table`. You can play
without changing any."""


def topics_under(ruleset, settings):
    """Return the rulebook's topics under these settings, with any from another ruleset."""
    game = ruleset.bind(ruleset.campaign_type(ruleset.clock.start, settings=settings))
    borrowed = [topic for topic in game.rulebook().topics if topic.key == "borrowed"]
    return [*ruleset.rulebook.for_settings(game.rulebook_values()).topics, *borrowed]


def format_rule(rule):
    return f"**{rule.number}** {rule.text}" if rule.number else f"*Ruling:* {rule.text}"


def default_rule_lines(ruleset):
    """Yield a section for each topic, with each ruling indented under the rule that it follows."""
    for topic in topics_under(ruleset, {}):
        yield from ("", f"## {topic.title}", "")
        follows_a_rule = False
        for rule in topic.rules:
            indent = "  " if follows_a_rule and not rule.number else ""
            yield f"{indent}- {format_rule(rule)}"
            follows_a_rule = follows_a_rule or bool(rule.number)


def differences(default_topics, variant_topics):
    """Yield a line for each rule that a variant brings in, and for each that it drops."""
    default = [rule for topic in default_topics for rule in topic.rules]
    variant = [rule for topic in variant_topics for rule in topic.rules]
    default_texts = {rule.text for rule in default}
    # A rule with no `when` differs only by a value in its text, which the settings table gives.
    yield from (f"- {format_rule(r)}" for r in variant if r.when and r.text not in default_texts)
    kept = {rule.number for rule in variant}
    for rule in default:
        if rule.number and rule.number not in kept:
            yield f"- **{rule.number}** does not apply. (By default: {rule.text})"


def variant_lines(ruleset):
    """Yield a section for each value of a setting that changes which rules apply."""
    default = topics_under(ruleset, {})
    for setting in ruleset.settings:
        for value in () if setting.is_number else setting.values:
            if lines := list(differences(default, topics_under(ruleset, {setting.name: value}))):
                yield from ("", f"### With `{setting.name}` set to `{value}`", "", *lines)


def settings_table(ruleset):
    yield from ("| Name | Value | Meaning |", "|---|---|---|")
    for setting in ruleset.settings:
        for value, meaning in setting.values.items():
            if value == setting.default:
                if setting.is_number:
                    meaning += f" It may be {setting.values_phrase}."
                yield f"| `{setting.name}` | `{value}` (default) | {meaning} |"
            elif not setting.is_number:
                yield f"| | `{value}` | {meaning} |"


def page(ruleset):
    """Return a ruleset's page of the manual, in Markdown."""
    lines = [
        "<!-- Written by `python -m tools.manual` from the ruleset's rulebook. -->",
        f"# {ruleset.title}",
        "",
        f"{ruleset.rulebook.credit} See the [credits](credits.md).",
        "",
        INTRODUCTION,
        *default_rule_lines(ruleset),
        f"\n## Variants\n\n{VARIANTS}",
        *variant_lines(ruleset),
        f"\n## House rules\n\n{SETTINGS}\n",
        *settings_table(ruleset),
    ]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    for ruleset in RULESETS:
        (DOCS / f"{ruleset.key}.md").write_text(page(ruleset), "utf-8")
