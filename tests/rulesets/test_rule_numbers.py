"""Each numbered rule has one function."""

import ast
import re
from pathlib import Path

import pytest

import bot

BOT = Path(bot.__file__).parent


def numbers_opening_docstrings(letter):
    for path in [*BOT.glob("rulesets/*/rules/*.py"), *BOT.glob("games/*/rules/*.py")]:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.FunctionDef):
                yield from re.findall(rf"^{letter}(\d+)\b", ast.get_docstring(node) or "")


@pytest.mark.parametrize(("letter", "last"), [("R", 19), ("X", 16)])
def test_each_number_opens_the_docstring_of_one_function(letter, last):
    assert sorted(map(int, numbers_opening_docstrings(letter))) == list(range(1, last + 1))
