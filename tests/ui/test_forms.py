"""Boxes of several lines and options to pick, through a ruleset that only repeats its answers."""

import pytest

from bot.engine import actions
from bot.engine.cards import Card, Field, Form, Option
from tests.support.sketch import sketch
from tests.support.table import World

FRUIT = (Option("Apple", "1"), Option("Pear", "2", chosen=True), Option("Plum", "3"))
FIELDS = [
    Field("Story", paragraph=True),
    Field("Some", options=FRUIT, many=True),
    Field("One", options=FRUIT, required=False),
]


def repeat(turn, action):
    return Card("/".join(turn.ask_form(Form("Pick", FIELDS, ["a" * 300, "1,3"]), tuple)))


@pytest.fixture
async def table(tmp_path):
    async with World(tmp_path / "respite.db", [sketch({actions.Odds: repeat})]) as world:
        yield await world.server.table("revisited")


async def test_a_form_opens_with_its_values_and_otherwise_its_chosen_options(table):
    opened = await table.do(table.ann, "odds")
    assert opened.fields == {"Story": "a" * 300, "Some": "Apple,Plum", "One": "Pear"}
    assert opened.form["components"][0]["component"]["style"] == 2


@pytest.mark.parametrize(
    ("answers", "given"),
    [(["x", ["Pear", "Plum"], "Apple"], "x/2,3/1"), (["x", None, []], "x/1,3/")],
)
async def test_picked_values_come_back_with_commas_between(table, answers, given):
    opened = await table.do(table.ann, "odds")
    assert (await table.submit(table.ann, opened, *answers)).text == given
