"""Users' text stays text, and every card fits. SimCord refuses a message that Discord would."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bot.ui.markup import escape
from tests.dnd5e.importers.avrae.messages import SHEET
from tests.support.avrae import read, tracker
from tests.support.parties import party
from tests.support.table import BRAN, controls_of
from tests.support.town import move, thread_of, time_passes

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
    "/undo",
    "Bran, the Bold",
    "Sir: HP 3",
]
# In an amount, a bare number gets a question.
WITHOUT_NUMBERS = [words for words in HOSTILE if not re.search(r"(?:^|[ {])[0-9]", words)]
READER = MarkdownIt("gfm-like")
INVISIBLE = str.maketrans("\u00a0", " ", "\u200b\u200e")


def as_shown(markup):
    """The text that a markdown reader shows. Fails if any of it is formatted or linked."""
    blocks = READER.parse(markup)
    assert [block.type for block in blocks] == ["paragraph_open", "inline", "paragraph_close"]
    assert {token.type for token in blocks[1].children} == {"text"}
    assert not re.search(r"@everyone|@here|<[@#]&?\d|://|(?<!\\)\|\||(?<!\\):\w+:", markup)
    return "".join(token.content for token in blocks[1].children).translate(INVISIBLE)


@given(st.lists(st.sampled_from([*HOSTILE, *"*_~`|\\<>[]()#@:.-+ a1"]), min_size=1, max_size=5))
def test_no_name_can_format_link_or_mention(pieces):
    name = " ".join("".join(pieces).split())
    assert as_shown(escape(f"{name} is hurt".strip())) == f"{name} is hurt".strip()


def lines_of(message):
    """Each line as a reader sees it. Fails on any markup but the bot's own bold names."""
    for embed in message.embeds:
        parts = [embed.title, embed.description]
        parts += [part for field in embed.fields for part in (field.name, field.value)]
        for line in "\n".join(filter(None, parts)).splitlines():
            yield as_shown(re.sub(r"(?<!\\)((?:\\\\)*)\*\*", r"\1", line))


def shows(seen, text):
    return any(text in line for line in list(lines_of(seen.messages[-1])))


@pytest.mark.parametrize("name", HOSTILE)
async def test_a_hostile_name_stays_text_everywhere(revisited, name):
    t = revisited
    await t.create(t.cy, name, *BRAN)
    name = name.replace("\u202e", "")
    (offered,) = await t.cy.autocomplete(t.channel, "damage", "character", "")
    assert offered["name"] == offered["value"] == name
    assert shows(await t.do(t.cy, "damage", character=name, amount=9), f"🩹 {name} ▰")
    hit = await t.do(t.gm, "damage", character=f"Mira, {name}", amount=2, half=name)
    assert shows(hit, f"{name} ▰▰▰▰▰▰▰▱ 35 → 34/44 (half)") and t["Bran"].hp == 44
    unknown = await t.do(t.cy, "character sheet", character=f"{name}?")
    assert f"“{name}?”" in as_shown(re.sub(r"</party:\d+>", "", unknown.text))
    board = await t.do(t.gm, "party", live=True)
    assert shows(board, f"🩹 {name} ▰")
    form = await t.press(t.gm, board, "Damage")
    assert shows(await t.submit(t.gm, form, [name], "4"), f"{name} ▰▰▰▰▰▰▱▱ 34 → 30/44")
    form = await t.press(t.gm, board, "Update HP")
    (text,) = form.fields.values()
    assert shows(
        await t.submit(t.gm, form, text.replace("30/44", "20")), f"{name} ▰▰▰▰▱▱▱▱ 30 → 20"
    )
    card = list(lines_of((await t.rest("short")).message))
    assert any(line.startswith(f"🩹 {name} ▰") for line in card)
    log = (await t.do(t.ann, "log", character=name)).message.embeds[0]
    assert as_shown(log.title) == f"Log: {name}"
    export = (await t.do(t.gm, "campaign export")).message.attachments[0]
    assert export.filename == "respite-revisited-1.json.gz"
    for message in t.channel.history()[1:]:  # after the one that says that the channel is ready
        assert not message.mention_everyone
        assert not message.content or re.match(r"(<@\d+> )+Your turn in the rest", message.content)


@pytest.mark.slow
@pytest.mark.parametrize("name", HOSTILE)
async def test_a_hostile_name_from_avrae_stays_text(revisited, name):
    t = revisited
    await t.house(fights="avrae")
    sheet = {"author": {"name": name}, "description": SHEET}
    stranger = await read(t, t.cy, tracker(f"{name} <1/49 HP>"))
    as_shown(re.sub(r"</\w+:\d+>", "", stranger.message.embeds[0].description))
    await t.press(t.cy, await read(t, t.cy, **sheet), "Save")
    status = {"author": {"name": name}, "fields": [{"name": "Hit Points", "value": "9/49"}]}
    name = name.replace("\u202e", "")
    preview = await read(t, t.cy, **status)
    assert shows(preview, f"{name} ▰▰▱▱▱▱▱▱ 20 → 9/49")
    assert shows(await t.press(t.cy, preview, "Save"), f"{name} ▰▰▱▱▱▱▱▱ 20 → 9/49")
    await t.rest("short")
    await t.press(t.gm, t.card, "Finish")
    assert any(name in line for line in lines_of((await t.do(t.gm, "rest", kind="short")).message))
    await t.press(t.gm, t.card, "Deny")
    summary = next(m for m in t.channel.history() if "Lines for Avrae" in str(controls_of(m)))
    lines = await t.press(t.cy, summary, "Lines for Avrae")
    assert shows(lines, f"For {name}")
    assert lines.message.content == "!multiline\n!g sr\n!g hp set 9\n!g thp 0"


@pytest.mark.slow
@pytest.mark.parametrize("name", HOSTILE)
async def test_a_hostile_name_stays_text_with_no_gm_awake(revisited, name):
    t = revisited
    await t.create(t.cy, name, *BRAN)
    name = name.replace("\u202e", "")
    await t.house(approval="none", finish_after="1m")
    await t.do(t.cy, "damage", character=name, amount=9)
    await t.do(t.cy, "rest", kind="short", who=name)
    assert escape(name) in t.card.embeds[0].description
    await time_passes(t.world, minutes=1)
    assert (
        any(f" {name} " in line and "/44" in line for line in lines_of(t.card)) and not t.state.rest
    )
    for _ in range(2):
        assert shows(await t.do(t.gm, "character away", character=f"Mira, {name}"), f"{name} ▰")
    await move(t, name, crypt := await thread_of(t))
    for seen in (await t.do(t.cy, "help"), await t.do(t.gm, "character sheet", character=name)):
        (line,) = re.findall(
            f"(📍 .*) is in <#{crypt.channel.id}>", seen.message.embeds[0].description
        )
        assert as_shown(line) == f"📍 {name}"
    assert not any(message.mention_everyone for message in t.channel.history())


@pytest.mark.parametrize("ruleset", ["5e", "xceptional"])
async def test_an_amounts_source_stays_text_everywhere(world, ruleset):
    t = await party(world, ruleset)
    kind = {"kind": "rage"} if ruleset == "xceptional" else {}
    for words in WITHOUT_NUMBERS:
        source = f"Q {words} Z".replace("\u202e", "").replace("/", "∕").replace("[a]", "a ")
        asked = await t.do(t.gm, "damage", character="bran, odo", amount=f"1 Q {words} Z", **kind)
        hit = await t.press(t.gm, asked, "Confirm")
        asked = await t.do(t.bob, "heal", patient="party", amount=f"1 Q {words} Z")
        healed = await t.press(t.bob, asked, "Confirm")
        assert shows(hit, source) and shows(healed, source)
        offered = await t.bob.autocomplete(t.channel, "heal", "amount", "1 [Q")
        assert offered[1]["value"] == f"1 [{source}]"
        undone = await t.do(t.gm, "undo")
        assert shows(undone, source)
        await t.press(t.gm, undone, "Redo")
        log = (await t.do(t.ann, "log")).message.embeds[0]
        assert source in as_shown(log.fields[0].name)
    assert not any(m.content or m.mention_everyone for m in t.channel.history()[1:])


async def test_a_party_too_large_for_one_card_has_every_die_of_finish_in_details(xceptional):
    t = xceptional
    for n in range(23):
        await t.create(t.cy, f"Sleeper {n:02} {'z' * 30}", "2", "2", "2", "", "")
        await t.adjust(f"Sleeper {n:02} {'z' * 30}", grace=1)
    await t.rest()
    await t.press(t.gm, t.card, "Finish", [5, 4, 3, 5] * 23)
    page = await t.press(t.ann, t.card, "Details")
    text = page.text
    while "Next" in page.buttons:
        page = await t.press(t.ann, page, "Next")
        text += page.text
    assert text.count("5 × 4 = 20") == text.count("3 × 5 = 15") == 23


async def test_right_to_left_names_do_not_carry_off_the_numbers_beside_them(revisited):
    await revisited.create(revisited.cy, "שלום", *BRAN)
    assert "**\u200eשלום\u200e** ▰" in await revisited.do(
        revisited.cy, "damage", character="שלום", amount=9
    )
