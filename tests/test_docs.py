"""The manual keeps up with the bot."""

import re

import pytest

from bot.catalogue import BY_KEY, RULESETS
from tests.support.table import MIRA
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


@pytest.mark.parametrize("ruleset", RULESETS, ids=lambda ruleset: ruleset.key)
def test_a_rules_page_has_every_line_with_the_defaults_first_and_the_variants_apart(ruleset):
    wording = ruleset.bind(ruleset.campaign_type(ruleset.clock.start)).rulebook_values()
    defaults, variants = page(ruleset).split("\n## Variants\n")
    for rule in (rule for topic in ruleset.rulebook.topics for rule in topic.rules):
        text = rule.text.format_map(wording)
        if rule.applies_under(wording):
            assert text in defaults
        else:  # a trait that is the same in both editions is given once
            assert text in variants or f"**{rule.number}** {text}" in defaults


@pytest.mark.parametrize(
    ("key", "setting", "value", "words"),
    [
        ("5e", "edition", "2014", "**W4** A long rest returns half of your Hit Dice"),
        ("5e", "rest_limit", "none", "**W6** does not apply"),
        ("5e", "exhaustion_clock", "on", "**R6** With no rest of any kind"),
        ("revisited", "half", "max-hp", "gives half of max HP"),
        ("xceptional", "survival_score", "full", "uses full Rage"),
    ],
)
def test_a_variant_is_under_the_setting_that_brings_it(key, setting, value, words):
    sections = re.split(r"^#+ ", page(BY_KEY[key]).split("\n## House rules")[0], flags=re.M)
    titles = [section.partition("\n")[0] for section in sections if words in section]
    assert f"With `{setting}` set to `{value}`" in titles
    assert all(title.startswith("With `") for title in titles)


async def test_the_guides_cover_every_command(revisited):
    guides = "".join((DOCS / name).read_text("utf-8") for name in ("players.md", "game-masters.md"))
    assert [
        c for c in revisited.admin.available_commands(revisited.channel) if f"`/{c}" not in guides
    ] == []


async def test_help_covers_every_command(revisited):
    first = await revisited.do(revisited.gm, "help")
    shown = first.text
    for title in ("Characters", "Look things up", "House rules", "For the GM", "For admins"):
        opened = await revisited.do(revisited.gm, "help")
        shown += (await revisited.press(revisited.gm, opened, title)).text
    commands = revisited.admin.available_commands(revisited.channel)
    assert [c for c in commands if f"/{c}:" not in shown] == []


async def test_the_players_evening_goes_as_it_is_told(world):
    evening = (DOCS / "players.md").read_text("utf-8").split("\n---\n")[0]
    told = re.findall(r"([^|\n]+) \|$", evening, re.M)[1:]
    table = await world.server.table("5e")
    ann = table.ann
    await table.create(table.bob, "Mira", *MIRA)
    seen = [
        await table.create(ann, "Bran", "44", "5d10", "2", "0", ""),
        await table.do(ann, "damage", character="me", amount="30"),
        await table.do(ann, "undo"),
        await table.do(ann, "damage", character="me", amount="13"),
        fall := await table.do(ann, "damage", character="me", amount="35"),
        await table.press(ann, fall, "Death save", roll=[12]),
        await table.do(table.bob, "heal", [6], patient="Bran", amount="1d8+3"),
        await table.do(ann, "heal", [3, 2], patient="me", amount="potion"),
        await table.do(ann, "rest", kind="short"),
        await table.press(table.gm, table.card, "Approve"),
        await table.press(ann, table.card, "Roll until full", roll=[4, 10, 9]),
    ]
    for words, reply in zip(told, seen, strict=True):
        assert words.strip() in reply


def headings(doc):
    titles = re.findall(r"^#+ (.+)", doc.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@pytest.mark.parametrize("doc", [*ROOT.glob("*.md"), *DOCS.glob("*.md")], ids=lambda doc: doc.name)
def test_links_lead_somewhere(doc):
    for path, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", doc.read_text("utf-8")):
        target = doc.parent / path if path else doc
        assert target.exists(), path
        assert not heading or heading in headings(target), f"{path}#{heading}"
