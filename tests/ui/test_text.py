"""Users' text stays text, and every card fits. SimCord refuses a message that Discord would."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bot.ui.markup import escape, size
from tests.support.table import BRAN, text_of

HOSTILE = [
    "@everyone",
    "<@123456789012345678>",
    "<@&1> <#2> <t:3>",
    "**x** _y_ ~~z~~ ||w||",
    "[a](b)",
    "https://example.com/x",
    "discord.gg/abc",
    "`a` ```b```",
    "# Big",
    "> quote",
    "- item",
    "1. one",
    "2024) two",
    "-# small",
    "back\\slash\\",
    ":skull:",
    "שלום עולם",
    "\u202eevil",
    "🧙‍♀️ 🐉",
    "'); DROP TABLE x;--",
    "{0} %s",
    "</undo:1>",
]
INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e"))


def as_shown(markup):
    """The text that a markdown reader shows. Fails if any of it is formatted or linked."""
    blocks = MarkdownIt("gfm-like").parse(markup)
    assert [block.type for block in blocks] == ["paragraph_open", "inline", "paragraph_close"]
    assert {token.type for token in blocks[1].children} == {"text"}
    assert not re.search(r"@everyone|@here|<[@#]&?\d|://|(?<!\\)\|\||(?<!\\):\w+:", markup)
    return "".join(token.content for token in blocks[1].children).translate(INVISIBLE)


@given(st.lists(st.sampled_from([*HOSTILE, *"*_~`|\\<>[]()#@:.-+ a1"]), min_size=1, max_size=5))
def test_no_name_can_format_link_or_mention(pieces):
    name = " ".join("".join(pieces).split())
    assert as_shown(escape(f"{name} is hurt".strip())) == f"{name} is hurt".strip()


@pytest.mark.parametrize("name", HOSTILE)
async def test_a_hostile_name_stays_text_everywhere(revisited, name):
    await revisited.create(revisited.cy, name, *BRAN)
    name = name.replace("\u202e", "")
    (offered,) = await revisited.cy.autocomplete(revisited.channel, "damage", "character", "")
    assert offered["name"] == offered["value"] == name
    hit = await revisited.do(revisited.cy, "damage", character=name, amount=9)
    assert as_shown(hit.message.embeds[0].title) == f"{name} takes 9 damage"
    unknown = await revisited.do(revisited.cy, "damage", character=f"{name}?", amount=9)
    assert f"“{name}?”" in as_shown(unknown.text)
    card = (await revisited.rest("short")).message.embeds[0]
    assert as_shown(card.description) == f"Waiting for {name}."
    assert as_shown(card.fields[-1].name) == f"🩹 {name} · hurt"
    log = (await revisited.do(revisited.ann, "log", character=name)).message.embeds[0]
    assert as_shown(log.title) == f"Log: {name}"
    export = (await revisited.do(revisited.gm, "campaign export")).message.attachments[0]
    assert export.filename == "respite-revisited-1.json.gz"
    assert not any(m.content or m.mention_everyone for m in revisited.channel.history())


async def test_a_party_too_large_for_one_card_is_still_shown_every_die_of_finish(xceptional):
    for n in range(23):
        await xceptional.create(xceptional.cy, f"Sleeper {n:02} {'z' * 30}", "2", "2", "2", "", "")
        await xceptional.adjust(f"Sleeper {n:02} {'z' * 30}", grace=1)
    await xceptional.rest()
    seen = await xceptional.press(xceptional.gm, xceptional.card, "Finish", [5, 4, 3, 5] * 23)
    assert "Too long to show whole" in xceptional.card_text and not seen.private
    assert seen.text.count("5 × 4 = 20") == seen.text.count("3 × 5 = 15") == 23


async def test_right_to_left_names_do_not_carry_off_the_numbers_beside_them(revisited):
    await revisited.create(revisited.cy, "שלום", *BRAN)
    assert "\u200eשלום\u200e takes 9" in await revisited.do(
        revisited.cy, "damage", character="שלום", amount=9
    )


@pytest.mark.parametrize("filler", ["*", "🐉", "אa"])
@pytest.mark.parametrize("ruleset", ["revisited", "xceptional"])
async def test_25_of_the_longest_names_fit_every_card_and_nobody_is_dropped(world, ruleset, filler):
    t, revisited = await world.server.table(ruleset), ruleset == "revisited"
    world.dice.unload()
    tags = [f"Q{n:02}" for n in range(25)]
    names = [(filler * 47)[:47] + tag for tag in tags]
    for name in names:
        form = ("9999", "5d12+5d10+5d8+5d6", "1", "9", "9999") if revisited else ("4",) * 5
        await t.create(t.ann, name, *form)
        await t.adjust(
            name,
            **(
                {"hp": 1000, "temp": 9999, "exhaustion": 3, "d6": 0}
                if revisited
                else {"rage": 1, "grace": 1}
            ),
        )

    def whole(*messages):
        for message in messages:
            assert size(text_of(message)) - text_of(message).count("\n") < 6000 + 30
        assert all(tag in "".join(map(text_of, messages)) for tag in tags)

    whole(*(await t.do(t.ann, "party")).messages)
    whole((await t.do(t.ann, "rest", kind="long" if revisited else "night")).message)
    await t.choose(t.gm, t.card, "leave", *tags[:3])
    whole(t.card)
    await t.choose(t.gm, t.card, "leave")
    whole((await t.press(t.gm, t.card, "Approve")).message)
    plan = await t.press(t.gm, t.card, "Suggest")
    whole(*plan.messages)
    assert len((await t.press(t.ann, t.card, "Treat everyone")).buttons) == 25
    rolled = await t.press(t.gm, plan, "Accept")
    whole(*(message for message in rolled.messages if not message.ephemeral))
    whole(t.card)
    if t.state.rest:
        await t.press(t.gm, t.card, "Finish")
    whole(t.card)
    assert "Older" in (await t.do(t.ann, "log")).buttons
    whole(*(await t.do(t.gm, "undo", rest=True)).messages)
    whole(*(await t.do(t.gm, "time skip", days=365)).messages)
    whole(*(await t.do(t.ann, "privacy")).messages)
    await t.do(t.gm, "undo")
    assert not (await t.do(t.ann, "odds")).text.startswith("Sorry")
    if not revisited:
        for name in names:
            await t.adjust(name, rage=0)
        whole(*(await t.do(t.gm, "time skip", days=1)).messages)
