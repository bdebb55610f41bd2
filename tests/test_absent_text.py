"""A check that some text is absent would pass for ever once the bot's text was reworded."""

import ast
from pathlib import Path

TESTS = Path(__file__).parent
# The words of Python's own, in the process's log.
NOT_THE_BOTS = {"Traceback", "WARNING", " INFO "}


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
    """The same module types it or finds it present, so rewording it fails a test there."""
    unproven = []
    for path in TESTS.rglob("test_*.py"):
        if '" not in ' in path.read_text():
            absent, others = read_strings(path)
            unproven += [f"{path}: {t}" for t in set(absent) - NOT_THE_BOTS if t not in others]
    assert not unproven, "\n".join(unproven)
