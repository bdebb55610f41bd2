"""How the reader of an amount asks what was meant."""

from collections.abc import Callable, Sequence

from bot.engine.refusal import Refusal

# Puts a question with its answers, and returns the place of the one that was chosen.
Choose = Callable[[str, Sequence[str]], int]


def first_answer(question: str, answers: Sequence[str]) -> int:
    """Take the first answer, for checking text whose questions will be asked later."""
    return 0


def refuse(question: str, answers: Sequence[str]) -> int:
    """Refuse, where there are no buttons to ask with."""
    raise Refusal(f"{question} Type it again as a plain sum, such as 1d4 + 2.")
