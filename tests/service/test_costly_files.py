"""A file's shape is checked before a library parses it."""

import gzip
import json

import pytest

from tests.support.fifth_edition import play_by, start, upload
from tools.fuzzer.finds import File

COSTLY_RULES = {
    "a dotted key": ("a." * 16_000 + "a=1", "Too many dots or brackets"),
    "a dotted heading": ("[" + '"a" . ' * 5000 + "a]", "Too many dots or brackets"),
    "a key after quotes": ('b = """\n#""""\n' + "a." * 16_000 + "a=1", "(at line 3)"),
    "tables in tables": ("a=" + "{a=" * 10_000, "Too many dots or brackets"),
    "a curly quote and spaces": ("a = “b”\n" + " " * 32_000 + "!", "(at line 2,"),
}


@pytest.mark.parametrize(("text", "words"), COSTLY_RULES.values(), ids=COSTLY_RULES)
async def test_costly_rules_are_refused_alone_or_inside_an_import(world, text, words):
    table, empty = await start(world, "5e"), await world.server.table()
    await table.refused(upload(table, text), words)
    file = ("export.json.gz", File(text, "", 0, "", "export").data())
    await empty.refused(empty.do(empty.admin, "campaign import", file=file), words)


@pytest.mark.parametrize("quotes", ['""', "''", "“”"])
async def test_dots_and_brackets_in_words_and_comments_do_not_count(world, quotes):
    said = "Hm" + "." * 20 + "[" * 20
    rule = f'[[rules]] # {said}\nwhen = "dawn"\nsay = {quotes[0]}{said}{quotes[1]}'
    assert said in (await play_by(world, rule)).state.house_rules


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[rests.long]\nhp = level / 2\n", "Line 2 is “hp = level / 2”."),
        ("```toml\n\n[rests.long]\r\nname = “Nap”\r\nhp half\r\n```", "Line 5 is “hp half”."),
        ('# Ours\nuse = "rations', 'Line 2 is “use = "rations”.'),
    ],
)
async def test_a_mistake_in_toml_quotes_its_line(world, text, words):
    table = await start(world, "5e")
    await table.refused(upload(table, text), words)


@pytest.mark.parametrize("state", ["[" * 40 + "]" * 40, json.dumps([[]] * 250_000)], ids=len)
async def test_an_export_that_is_all_brackets_is_refused(world, state):
    table = await world.server.table()
    file = ("export.json.gz", gzip.compress(f'{{"state":{state}}}'.encode()))
    await table.refused(table.do(table.admin, "campaign import", file=file), "nested far more")


async def test_a_character_file_of_a_million_values_is_refused(revisited):
    file = ("bran.json", json.dumps([[]] * 1_000_000).encode())
    step = revisited.do(revisited.ann, "character import", file=file)
    await revisited.refused(step, "far more than any character has")
