"""Amounts as they are printed: a stat block's average and dice, or another bot's roll."""

import re

from bot.engine.amounts import labels, questions, words
from bot.engine.amounts.questions import Choose
from bot.engine.dice import expressions
from bot.engine.dice.expressions import Expression
from bot.engine.refusal import Refusal
from bot.engine.text.formatting import quoted

# Bold or code round a number, or bold round a heading such as **Damage**:
_MARKUP = re.compile(r"(?<![0-9)])(\*\*|`)([^*`]*[0-9:][^*`]*|[^*`]+(?=\*\*:))\1")
_FACES = r"[(\[] ?(?P<faces>[0-9]+(?: ?[,+ ] ?[0-9]+)*) ?[)\]]"
_DICE_AND_FACES = re.compile(rf"(?P<count>[0-9]*)d(?P<sides>[0-9]+) ?{_FACES}", re.IGNORECASE)
_EQUALS = re.compile(r"(?<![<>!])=|\b(?:total|result):", re.IGNORECASE)
_TOTAL = re.compile(r" ?([0-9]+)(?![0-9]|[.,][0-9]| ?d ?[0-9])(.*)", re.IGNORECASE)
_WORD = re.compile(
    r"(?<![\w'-])(?!(?:x|d[0-9]\w*|roll\w*|damage|plus|minus|times)\b)[^\W\d_][\w'-]*", re.I
)
_STAT_BLOCK = re.compile(
    r"(?<![\w.])(?P<average>[0-9]+) ?\((?P<dice>[0-9]*d[0-9]+(?: ?[-+] ?[0-9d]+)*)\)", re.IGNORECASE
)


def as_typed(text: str, choose: Choose) -> str:
    """Return printed text as someone would type it: the total of a roll, with its words."""
    text = _MARKUP.sub(r"\2", text)
    *workings, last = _EQUALS.split(text)
    if workings and (total := _TOTAL.fullmatch(last)):
        if not all(_comes_to(working, int(total[1])) for working in workings):
            choose(f"I cannot make {quoted(text)} add up.", [f"Use {total[1]}"])
        text = f"{total[1]} {_names(' '.join(workings))} {total[2].strip()}"
    return _average_or_dice(_DICE_AND_FACES.sub(_as_rolled, text), choose)


def _as_rolled(found: re.Match[str]) -> str:
    faces = [int(face) for face in re.findall("[0-9]+", found["faces"])]
    could_be = all(1 <= face <= int(found["sides"]) for face in faces)
    return f"({sum(faces)})" if could_be and len(faces) == int(found["count"] or 1) else found[0]


def _sum_in(text: str) -> Expression:
    return expressions.read("".join(part.sum for part in labels.split(text, questions.refuse)))


def _comes_to(working: str, total: int) -> bool:
    """Return whether a total could follow from the working that was printed before it."""
    if not re.search("[0-9]", working):
        return True
    try:
        expression = _sum_in(_DICE_AND_FACES.sub(_as_rolled, working))
    except Refusal:
        # Faces show that another bot rolled it, in a notation of its own.
        return re.search(_FACES, working.replace("~", "")) is not None
    # In `2d6 save=10`, the number belongs to the word.
    if expression.has_dice and working.rstrip()[-1].isalpha():
        return False
    return expression.lowest <= total <= expression.highest


def _names(working: str) -> str:
    """Return the words of a working, but for those that its total has already allowed for."""
    label = " ".join(_WORD.findall(working))
    for meaning in (*words.SHARES, words.MAX):
        for mention in words.mentions(meaning, label):
            label = mention.taken_from(label)
    return label


def _average_or_dice(text: str, choose: Choose) -> str:
    if not _STAT_BLOCK.search(text):
        return text
    average, dice = (_STAT_BLOCK.sub(kept, text) for kept in (r"\g<average>", r"(\g<dice>)"))
    averages = " + ".join(found["average"] for found in _STAT_BLOCK.finditer(text))
    rolls = " + ".join(found["dice"] for found in _STAT_BLOCK.finditer(text))
    return dice if choose("Take the number, or roll?", [averages, f"Roll {rolls}"]) else average
