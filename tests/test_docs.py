"""The manual keeps up with the bot."""

import re

import pytest

from bot.catalogue import RULESETS
from tools.manual import DOCS, page

ROOT = DOCS.parent
BASE_RULES = {f"B{n}" for n in range(1, 12)}
NUMBERS = {
    "xceptional": {f"X{n}" for n in range(1, 17)},
    "revisited": BASE_RULES | {f"R{n}" for n in range(1, 20)},
    "5e": BASE_RULES | {f"W{n}" for n in range(1, 7)},
}


@pytest.mark.parametrize("ruleset", RULESETS, ids=lambda ruleset: ruleset.key)
def test_the_rules_pages_are_what_slash_rules_shows(ruleset):
    assert (DOCS / f"{ruleset.key}.md").read_text("utf-8") == page(ruleset), (
        "python -m tools.manual"
    )


@pytest.mark.parametrize("ruleset", RULESETS, ids=lambda ruleset: ruleset.key)
def test_every_rule_is_in_the_rulebook(ruleset):
    labels = {rule.number for topic in ruleset.rulebook.topics for rule in topic.rules}
    written = {label for label in labels if re.fullmatch(r"[A-Z][0-9]+", label)}
    assert written == NUMBERS[ruleset.key]


async def test_the_guides_cover_every_command(revisited):
    guides = "".join((DOCS / name).read_text("utf-8") for name in ("players.md", "game-masters.md"))
    assert [
        c for c in revisited.admin.available_commands(revisited.channel) if f"`/{c}" not in guides
    ] == []


@pytest.mark.parametrize("doc", [*ROOT.glob("*.md"), *DOCS.glob("*.md")], ids=lambda doc: doc.name)
def test_links_lead_somewhere(doc):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", doc.read_text("utf-8"))
    assert [target for target in targets if not (doc.parent / target).exists()] == []
