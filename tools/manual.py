"""Writes the manual's rules pages from the text that /rules shows: `python -m tools.manual`."""

from pathlib import Path

from bot.catalogue import RULESETS

DOCS = Path(__file__).parents[1] / "docs"


def rule_line(rule, defaults, wording):
    text = rule.text.format_map(wording)
    # Anything else that a rule is tied to follows from the settings, and is so by default.
    for name in [name for name in rule.when if name in defaults]:
        value = rule.when[name]
        default = ", the default" * (defaults[name] == value)
        text = f"(`{name}` = `{value}`{default}) {text}"
    return f"- **{rule.number}** {text}" if rule.number else f"  - *Ruling:* {text}"


def page(ruleset):
    defaults = {setting.name: setting.value_in({}) for setting in ruleset.settings}
    wording = ruleset.bind(ruleset.campaign_type(ruleset.clock.start)).wording()
    lines = [
        "<!-- Written by `python -m tools.manual` from the ruleset's rulebook. -->",
        f"# {ruleset.title}",
        "",
        f"{ruleset.rulebook.credit} See the [credits](credits.md).",
        "",
        "A numbered rule is the source's, in our words. A *ruling* is Respite's decision where the "
        "source is silent or can be read two ways. `/rules` shows the same text, as your "
        "campaign's settings leave it.",
    ]
    for topic in ruleset.rulebook.topics:
        rules = [rule_line(rule, defaults, wording) for rule in topic.rules]
        first_numbered = next((n for n, rule in enumerate(topic.rules) if rule.number), len(rules))
        rules[:first_numbered] = [line.lstrip() for line in rules[:first_numbered]]
        lines += ["", f"## {topic.title}", "", *rules]
    lines += [
        "",
        "## House rules",
        "",
        "A GM changes these with `/houserules`. Play needs none of them.",
    ]
    lines += ["", "| Name | Value | Meaning |", "|---|---|---|"]
    for setting in ruleset.settings:
        for value, meaning in setting.values.items():
            if value == defaults[setting.name]:
                if setting.is_number:
                    meaning += f" It may be {setting.allowed}."
                lines.append(f"| `{setting.name}` | `{value}` (default) | {meaning} |")
            elif not setting.is_number:
                lines.append(f"| | `{value}` | {meaning} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    for ruleset in RULESETS:
        (DOCS / f"{ruleset.key}.md").write_text(page(ruleset), "utf-8")
