"""Any card reaches Discord in a usable shape. SimCord refuses a message that Discord would."""

import io
import re
from contextlib import asynccontextmanager

import pytest
from PIL import Image

from bot.engine import actions
from bot.engine.cards import (
    Button,
    Card,
    Mention,
    Menu,
    NightsChart,
    Option,
    Spread,
    SpreadChart,
    Strong,
)
from bot.service import replies
from bot.ui import builder, charts
from bot.ui.markup import Links, Markdown, utf16_length
from tests.dnd5e.avrae.test_reading_sheets import SHEET, sheet
from tests.support.sketch import sketch
from tests.support.table import BRAN, World

PLAIN = Markdown(Links(), None)
CHART = SpreadChart("Mostly full", 4, 9, {"Short rest": [Spread("Kit", {5: 0.25, 9: 0.75}, True)]})


@asynccontextmanager
async def showing(folder, card):
    """/odds shows the card, and its controls answer with what they carry."""

    def odds(turn, action):
        if action.who is None:
            return card
        return Card(f"Chose {action.who} {turn.move.answers or ''}".strip(), private=True)

    async with World(folder / "respite.db", [sketch({actions.Odds: odds})]) as world:
        table = await world.server.table("revisited")
        yield table, await table.do(table.ann, "odds")


def buttons(numbers):
    return [Button(f"Number {n}.", actions.Odds(n)) for n in numbers]


async def pick(table, seen, label):
    for message in seen.messages:
        for control in (c for row in message.components for c in row["components"]):
            if control.get("label") == label:
                return await table.press(table.ann, message, label)
            if label in [option["label"] for option in control.get("options", ())]:
                return await table.choose(table.ann, message, control["placeholder"], label)
    raise AssertionError(f"no {label} in {seen.controls}")


@pytest.mark.parametrize(
    ("rows", "last"),
    [
        ([buttons(range(26))], 25),
        ([buttons(range(25)), [Button("Cancel", actions.Cancel())]], 24),
        ([buttons([n]) for n in range(9)], 8),
        ([buttons(range(200))], 199),
        ([buttons([1, 1, 2]), []], 2),
    ],
    ids=["26", "25 and Cancel", "nine rows", "200", "a repeat"],
)
async def test_any_list_of_buttons_can_be_used(tmp_path, rows, last):
    async with showing(tmp_path, Card("Who?", controls=rows, private=True)) as (table, seen):
        offered = seen.buttons + [o["label"] for c in seen.controls for o in c.get("options", ())]
        assert sorted(offered) == sorted({button.label for row in rows for button in row})
        assert (await pick(table, seen, f"Number {last}.")).text == f"Chose {last}"


async def test_so_can_a_menu_that_is_too_long(tmp_path):
    menu = Menu("Which?", actions.Odds(1), [Option(f"Number {n}.", str(n)) for n in range(40)])
    async with showing(tmp_path, Card("Who?", controls=[menu], private=True)) as (table, seen):
        assert (await pick(table, seen, "Number 39.")).text == "Chose 1 ('39',)"


@pytest.mark.parametrize("filler", ["x", "*", "🐉", "אa"])
def test_three_lines_for_each_of_25_fit_one_message_with_everyone_and_their_hp(filler):
    names = [(filler * 47)[:47] + f"Q{n:02}" for n in range(25)]
    lines = []
    for name in names:
        state = ("🩹 ", Strong(name), " ▰▰▰▰▱▱▱▱ 1000 → 5000/9999 · d12 5/5 · d10 5/5")
        lines += [state, f"Sleep +3 · {name}'s check 23, passed · " * 3, "⏳ Can spend Hit Dice"]
    card = Card("Long rest", lines, controls=[[Button("Details", actions.Details(1))]])
    page, trimmed = builder.build_trimmed_page(card, PLAIN)
    text = "\n".join(embed.description for embed in page)
    footer = page[-1].footer.text
    assert trimmed and "Details has the rest" in footer
    assert utf16_length(text + card.title + footer) <= 6000 + len(page) - 1
    assert all(utf16_length(embed.description) <= 4096 for embed in page)
    assert len(set(re.findall(r"Q\d\d\*\* [▰▱]+ 1000\s→\s5000/9999", text))) == 25


def test_a_card_that_fits_one_message_in_two_embeds_is_whole():
    card = Card("Long rest", ["x" * 70] * 75)
    page, trimmed = builder.build_trimmed_page(card, PLAIN)
    assert not trimmed and "\n".join(e.description for e in page) == "\n".join(card.lines)


async def test_a_chart_is_the_embeds_image_with_alt_text_and_goes_with_its_card(tmp_path):
    card = Card("Odds", controls=[buttons([1])], private=True, chart=CHART)
    async with showing(tmp_path, card) as (table, seen):
        (file,) = seen.message.attachments
        assert (
            file.description == "Mostly full" and file.filename in seen.message.embeds[0].image.url
        )
        after = (await table.press(table.ann, seen, "Number 1.")).message
        assert after.id == seen.message.id and not (after.attachments or after.embeds[0].image)


@pytest.mark.parametrize(
    "chart",
    [
        SpreadChart("", 1, 1, {"": [Spread("Kit", {1: 1.0})]}),
        SpreadChart("", 0, 9999, dict.fromkeys("AB", [Spread("x" * 99, {0: 0.5, 9999: 0.5})] * 4)),
        NightsChart("", ["Unconscious"] * 6, dict.fromkeys("AB", [[1 / 6] * 6] * 30)),
        NightsChart("", ["Well"], {"A": [[1.0]]}),
    ],
)
def test_extreme_charts_are_drawn_whole_on_their_own_ground(chart):
    image = Image.open(io.BytesIO(charts.render_png(chart)))
    assert image.mode == "RGB"
    on_a_small_phone = min(200 / image.width, 280 / image.height)
    assert charts.TEXT_SIZE * on_a_small_phone >= 10.5
    for edge in ((0, image.height - 2, *image.size), (image.width - 2, 0, *image.size)):
        assert len(image.crop(edge).getcolors()) == 1 and min(image.getpixel(edge[:2])) > 200


def test_a_bar_is_as_tall_as_its_chance_and_stands_at_its_hp():
    image = Image.open(io.BytesIO(charts.render_png(CHART)))

    def height(hp):
        x = int(charts.MARGIN + (hp - 4 + 0.5) * (charts.WIDTH - 2 * charts.MARGIN) / 6)
        return sum(image.getpixel((x, y)) == (0x27, 0x43, 0xC4) for y in range(image.height))

    assert height(9) == pytest.approx(3 * height(5), abs=3) and height(5) > height(6) == 0


def clickable(seen):
    embeds = [embed.to_dict() for message in seen.messages for embed in message.embeds]
    return set(re.findall(r"</([a-z ]+):\d+>", str(embeds)))


async def test_only_whole_commands_outside_quotes_and_where_discord_draws_them_are_links(tmp_path):
    lines = ["Use /rest now, /time advance or (/undo).", "“a /log b” 3/help /time /resting /heal/x"]
    async with showing(tmp_path, Card("/party", lines, footer="/odds")) as (_, seen):
        assert clickable(seen) == {"rest", "time advance", "undo"} and lines[0] in seen


@pytest.mark.parametrize("name", ["/undo", "Sir /undo now", "” /undo “"])
async def test_a_name_or_a_typo_never_becomes_a_command(revisited, name):
    t = revisited
    typo = await t.do(t.gm, "character sheet", character=name)
    assert clickable(typo) == {"party"}
    await t.create(t.cy, name, *BRAN)
    steps = [await t.do(t.ann, "damage", character=name, amount=1), await t.do(t.ann, "party")]
    await t.adjust(name, hp=3)
    steps += [
        await t.rest("long"),
        await t.do(t.cy, "privacy"),
        await t.do(t.gm, "undo", rest=True),
    ]
    asked = await t.do(t.cy, "character delete")
    steps += [asked, await t.press(t.cy, asked, "Confirm"), await t.do(t.gm, "log")]
    assert not any("undo" in clickable(seen) for seen in steps)


def test_nor_does_typed_text_that_only_becomes_one_once_it_is_tidied():
    assert "undo" in replies.find_slash_words(move=actions.Move(actions.Odds("／Un\u200bdo")))


def test_the_demo_has_names_where_discord_has_mentions():
    writer = Markdown(Links(names={1: "G_M", 2: "camp"}), frozenset())
    line = (Mention("user", 1), " in ", Mention("channel", 2), ": /rest")
    assert writer.render_line(line).replace("\u200b", "") == r"@G\_M in \#camp: /rest"


def test_a_line_may_wrap_between_values_but_not_inside_one():
    drawn = Markdown(Links(), None).render_line("Bran 32 → 15/32 · d10 5/5 · Day 1 → Day 2")
    assert drawn.replace("\u00a0", "_") == "Bran 32_→_15/32 · d10_5/5 · Day 1 → Day 2"


async def test_an_importers_notes_keep_their_links_after_the_hit_die_question(revisited):
    t = revisited
    homebrew = SHEET.replace("Wizard", "Psion").replace("Blood Hunter", "Pugilist")
    asked = await sheet(t, t.cy, homebrew)
    preview = await t.press(t.cy, await t.press(t.cy, asked, "d6"), "d8")
    assert clickable(preview) == {"character traits", "kits", "hp", "heal"}
