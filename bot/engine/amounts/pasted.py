"""Amounts that were pasted from elsewhere: a dice bot's roll, or a stat block's damage."""

import re

from bot.engine.amounts.words import AskChoice, Token, Words, tokenize
from bot.engine.dice import expressions
from bot.engine.formatting import quoted
from bot.engine.refusal import Refusal

# Bold or code round a number, or bold round a heading such as **Damage**:
_MARKUP = re.compile(r"(?<![0-9)])(\*\*|`)([^*`]*[0-9:][^*`]*|[^*`]+(?=\*\*:))\1")
_FACES = r"[(\[] ?(?P<faces>[0-9]+(?: ?[,+ ] ?[0-9]+)*) ?[)\]]"
_DICE_AND_FACES = re.compile(rf"(?i)(?P<count>[0-9]*)d(?P<sides>[0-9]+) ?{_FACES}")
_PRINTED_DICE = re.compile(rf"(?i)(?:[0-9]*d[0-9]+(?:[a-z]{{1,2}}[<>]?[0-9]+)* ?)?{_FACES}")
_EQUALS = re.compile(r"(?i)(?<![<>!])=|\b(?:total|result|roll):")
_TOTAL = re.compile(r"(?i) ?([0-9]+)(?![0-9]|[.,][0-9]| ?d ?[0-9])")
_DICE = r"(?P<dice>[0-9]*d[0-9]+(?: ?[-+] ?[0-9d]+)*)"
_NUMBER_AND_DICE = (
    re.compile(rf"(?i)(?<![\w.])(?P<number>[0-9]+) ?\({_DICE}\)"),
    re.compile(rf"(?i){_DICE} ?\((?P<number>[0-9]+)\)"),
)


def tokenize_pasted(text: str, words: Words, ask: AskChoice) -> list[Token]:
    """Tokenize an amount. A dice bot's output is cut to its total and words, asking if in doubt."""
    text = _MARKUP.sub(r"\2", text)
    *workings, last = _EQUALS.split(text)
    if not (re.search("[0-9]", "".join(workings)) and (total := _TOTAL.match(last))):
        return tokenize(_choose_number_or_dice(text, ask), words)
    if not all(_could_total(working, int(total[1]), words) for working in workings):
        ask(f"I cannot make {quoted(text)} add up.", [f"Use {total[1]}"])
    working_tokens = tokenize(_PRINTED_DICE.sub(" ", " ".join(workings).replace("~~", "")), words)
    # The total has allowed for any share already.
    kept = [t for t in working_tokens if not t.is_arithmetic and t.role not in ("share", "rolling")]
    return kept + tokenize(last, words)


def _sum_printed_faces(found: re.Match[str]) -> str:
    """Return "(7)" for "2d6 (3, 4)", or the text unchanged if the dice could not show those."""
    faces = [int(face) for face in re.findall("[0-9]+", found["faces"])]
    is_possible = all(1 <= face <= int(found["sides"]) for face in faces)
    return f"({sum(faces)})" if is_possible and len(faces) == int(found["count"] or 1) else found[0]


def _could_total(working: str, total: int, words: Words) -> bool:
    """Return whether a total could follow from the working that was printed before it."""
    found = tokenize(_DICE_AND_FACES.sub(_sum_printed_faces, working), words)
    if not any(token.is_operand for token in found):
        return True
    try:
        expression = expressions.read_expression(" ".join(t.key for t in found if t.is_arithmetic))
    except Refusal:
        # Faces show that another bot rolled it, in a notation of its own.
        return re.search(_FACES, working.replace("~", "")) is not None
    return expression.lowest <= total <= expression.highest


def _choose_number_or_dice(text: str, ask: AskChoice) -> str:
    """Ask whether "7 (2d6)" means the number or the dice. Add up printed faces without asking."""
    if "(" not in text and "[" not in text:
        return text
    if not re.search("(?i)d[0-9]", rolled := _DICE_AND_FACES.sub(_sum_printed_faces, text)):
        return rolled
    for pattern in _NUMBER_AND_DICE:
        if found := list(pattern.finditer(text)):
            numbers, dice = (" + ".join(f[group] for f in found) for group in ("number", "dice"))
            rolls = ask("Take the number, or roll?", [numbers, f"Roll {dice}"])
            text = pattern.sub(r"(\g<dice>)" if rolls else r"\g<number>", text)
    return text
