"""Each numbered rule has one function, and one sentence in the rulebook."""

import ast
import re
from pathlib import Path

import pytest

import bot
from bot.engine.state import Campaign
from bot.rulesets.revisited.ruleset import Revisited
from bot.rulesets.xceptional.ruleset import Xceptional

BOT = Path(bot.__file__).parent
RULES = [(Revisited, "R", 19), (Xceptional, "X", 16)]


def numbers_opening_docstrings(letter):
    for path in [*BOT.glob("rulesets/*/rules/*.py"), *BOT.glob("dnd5e/rules/*.py")]:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                yield from re.findall(rf"^{letter}(\d+)\b", ast.get_docstring(node) or "")


@pytest.mark.parametrize(("ruleset", "letter", "last"), RULES)
def test_each_number_opens_the_docstring_of_one_function(ruleset, letter, last):
    assert sorted(map(int, numbers_opening_docstrings(letter))) == list(range(1, last + 1))


@pytest.mark.parametrize(("ruleset", "letter", "last"), RULES)
def test_each_number_has_a_sentence(ruleset, letter, last):
    assert all(ruleset().explain(Campaign(0), f"{letter}{n}") for n in range(1, last + 1))
