"""A check that some text is absent would pass for ever once the bot's text was reworded."""

import ast
from pathlib import Path

TESTS = Path(__file__).parent
BOT = TESTS.parent / "bot"
# These look in the process's log, for words of Python's own.
EXEMPT = TESTS / "host"


def read_strings(path):
    """Return the strings that a module checks to be absent, and its others but for docstrings."""
    absent, others, skipped = [], [], set()
    for node in ast.walk(ast.parse(path.read_text())):  # a node comes before its children
        match node:
            case ast.Compare(ast.Constant(str(text)) as constant, [ast.NotIn()]):
                absent.append(text)
                skipped.add(constant)
            case ast.Expr(constant):
                skipped.add(constant)
            case ast.Constant(str(text)) if node not in skipped:
                others.append(text)
    return absent, "\n".join(others)


def test_text_that_a_test_finds_absent_is_text_that_could_appear():
    """It is in the bot's own words, or the same tests type it or find it present."""
    possible = "\n".join(
        [
            *(read_strings(path)[1] for path in [*BOT.rglob("*.py"), *TESTS.glob("support/*.py")]),
            *(path.read_text() for path in BOT.rglob("*.toml")),
        ]
    )
    impossible = []
    for path in TESTS.rglob("test_*.py"):
        if EXEMPT not in path.parents and '" not in ' in path.read_text():
            absent, others = read_strings(path)
            impossible += [f"{path}: {text}" for text in absent if text not in possible + others]
    assert not impossible, "\n".join(impossible)
