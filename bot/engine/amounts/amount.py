"""Parsing a typed amount into its dice expression, its source and its kind of damage or healing."""

import re
from collections import ChainMap
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.amounts import pasted, potions, words
from bot.engine.amounts.parts import Part, all_tokens, find_gap_between_numbers, split_into_parts
from bot.engine.amounts.words import AskChoice, Token, Words
from bot.engine.dice import expressions, reader
from bot.engine.dice.expressions import Expression
from bot.engine.formatting import quoted
from bot.engine.parsing import normalise_text
from bot.engine.refusal import Refusal
from bot.engine.state import MAX_AMOUNT

_NO_SQUARE_BRACKETS = str.maketrans("[]", "()")
_POOL = re.compile(r"([0-9]*) ?(d ?[0-9]+)")
_PRODUCT = re.compile(r"(\()?[0-9d]+(?:[*×/][0-9d]+)+(?(1)(\))?)")
# What else a factor may be meant for: the whole sum before or after it, or the roll beside it.
_OTHER_GROUPINGS = (
    r"^()([^*/]+[-+][0-9d]+|[^*/]+[-+]\([^*/()]+\))(?=(?:[*/][0-9]+)+$)",
    r"^([0-9]+\*)([0-9d]+[-+][^*/]+)$",
    r"(?<![0-9*/])()([0-9]*d[0-9]+[-+][0-9]+)(?=[*/][0-9]+(?![0-9d]))",
    r"(?<![0-9d])([0-9]+\*)([0-9]*d[0-9]+[-+][0-9]+)(?![0-9d*/])",
)
# The title of each share's button, and the sign and number that it applies.
SHARES = {"half": ("Half", "/", 2), "quarter": ("A quarter", "/", 4), "double": ("Double", "*", 2)}
_MODIFIERS = words.load_lists(__package__, "modifiers")


class Vocabulary(Struct, frozen=True):
    """The words that one command knows, and the kinds of damage or healing that they can mean."""

    words: Words
    titles: dict[str, str] = {}  # the label of each meaning's button
    default_title: str = ""  # the label for no special meaning
    chosen: str | None = None  # the meaning that an option of the command gave
    combining: tuple[str, ...] = ()  # meanings that go with any other, such as a critical hit
    is_damage: bool = False  # the command deals damage
    splits_meanings: bool = False  # whether one part may mean something that the rest does not
    local: Words = {}  # overrides for this campaign, such as its characters' names
    target_count: int = 0


class Amount(Struct, frozen=True):
    """A parsed amount of damage or healing. `str` of it can be parsed again."""

    expression: Expression
    source: str = ""  # the weapon, spell or creature that was named
    meanings: frozenset[str] = frozenset()  # its kinds, from words and options alike
    dice: Literal["max", "rolled"] | None = None  # if either word was typed
    is_potion: bool = False
    shares: tuple[str, ...] = ()  # the keys in `SHARES` that `expression` has been scaled by
    other_parts: tuple["Amount", ...] = ()  # parts of another kind, as in `5 + 5 temp`
    unknown: tuple[str, ...] = ()  # words that were not understood, so it must be confirmed

    def __str__(self) -> str:
        source = self.source and f"[{self.source.translate(_NO_SQUARE_BRACKETS)}]"
        main = " ".join(filter(None, (_bracket_products(str(self.expression)), self.dice, source)))
        return " + ".join([main, *map(str, self.other_parts)])


class NumbersNotJoined(Refusal):
    """Two numbers have no known sign between them, so there is no sum to confirm."""


def parse_amount(text: str, vocabulary: Vocabulary, ask: AskChoice) -> Amount:
    """Parse an amount, or refuse. Call `ask` wherever its words could mean two different sums."""
    parts = _parse_parts(text, vocabulary, ask)
    first = parts[0]
    if vocabulary.is_damage and len(parts) == 1 and re.fullmatch("-[0-9d]+", first.arithmetic):
        first.arithmetic = first.arithmetic[1:]
    elif vocabulary.is_damage and first.arithmetic.startswith("+"):
        first.with_role("sign")[0].role = "unsure"  # a plus is how healing is written
    amount = _Interpreter(parts, vocabulary, ask).interpret()
    for part in (amount, *amount.other_parts):
        # Unlucky dice may still come to 0, and so may a share.
        may_be_nothing = part.expression.has_dice and "-" not in first.arithmetic[:2]
        if part.expression.highest < (0 if part.shares else 1) and not may_be_nothing:
            raise Refusal(
                f"{quoted(text)} comes to nothing. Give an amount from 1 to {MAX_AMOUNT:,}."
            )
    return amount


def read_modifier(text: str) -> Expression:
    """Parse a roll's modifier, which may be negative, or refuse. Its words only name its source."""

    def refuse(question: str, answers: Sequence[str]) -> int:
        raise Refusal(f"{question} Type it again as a plain sum, such as 1d4 + 2.")

    parts = _parse_parts(text, Vocabulary(_MODIFIERS), refuse)
    if unknown := _unknown_words(parts):
        raise Refusal(
            f"I do not know {quoted(' '.join(unknown))} in a modifier. Leave it out, or put a name "
            "in square brackets, as in 1d4 [lucky charm]."
        )
    return expressions.read_expression(_join_arithmetic(parts))


def _parse_parts(text: str, vocabulary: Vocabulary, ask: AskChoice) -> list[Part]:
    """Split text into parts that each have arithmetic, with potions turned into dice, or refuse."""
    reader.require_parsable(text)
    known = ChainMap(vocabulary.local, vocabulary.words)
    parts = split_into_parts(pasted.tokenize_pasted(normalise_text(text), known, ask), ask)
    for before, part in zip([None, *parts], parts, strict=False):
        if part.with_role("potion", "grade"):
            follows_a_sum = before is not None and not before.has_words
            potions.substitute_dice(part, follows_a_sum, vocabulary.target_count, ask)
        for count in part.with_role("count"):
            count.role = "unknown"
        part.set_arithmetic()
    if not all(part.with_role("number", "dice") for part in parts):
        raise Refusal(f"{quoted(text)} has no amount. Give a number or dice: 7, or 2d4+3.")
    if (between := find_gap_between_numbers(parts)) is not None:
        cause = f"I do not know {quoted(' '.join(between))}" if between else "No sign stands"
        raise NumbersNotJoined(
            f"{cause} between two numbers in {quoted(text)}.\nJoin numbers and dice with + - x /, "
            "and put a name in square brackets, as in 7 [goblin 2] + 2d6 fire."
        )
    return parts


def _join_arithmetic(parts: Sequence[Part]) -> str:
    return "+".join(part.arithmetic for part in parts).replace(" ", "")


def _unknown_words(parts: Sequence[Part]) -> list[str]:
    """Return the text of each token that is "unknown" or "unsure", and so needs confirming."""
    tokens = all_tokens(parts)
    return [token.text.strip() for token in tokens if token.role in ("unknown", "unsure")]


def _bracket_products(arithmetic: str) -> str:
    """Put brackets round each product or quotient that is only a part of the arithmetic."""

    def enclose(found: re.Match[str]) -> str:
        is_clear = found[2] or found[0] == arithmetic
        return found[0] if is_clear else f"{found[1] or ''}({found[0].lstrip('(')})"

    return _PRODUCT.sub(enclose, arithmetic)


class _Interpreter:
    """Turns parts into an `Amount`, by applying their words one role at a time."""

    def __init__(self, parts: list[Part], vocabulary: Vocabulary, ask: AskChoice) -> None:
        self._parts, self._vocabulary, self._ask = parts, vocabulary, ask
        self._typed = _join_arithmetic(parts)
        self._shares: list[str] = []  # those that scale the whole amount
        self._combining_meanings = {vocabulary.chosen} & set(vocabulary.combining)

    def interpret(self) -> Amount:
        """Return the amount, changing the parts on the way. It may ask questions, or refuse."""
        expressions.read_expression(self._typed)  # a sum that is refused is not worth a question
        self._ask_what_factors_multiply()
        self._assign_meanings()
        self._apply_double_dice()
        dice = self._resolve_max_or_rolled()
        for part, word in self._find_words("share"):
            self._apply_share(part, word)
        # A house rule may maximise a potion, which must leave a spell's dice alone.
        has_potion = bool(self._find_words("potion", "grade")) and not self._shares
        groups: dict[tuple[str | None, bool], list[Part]] = {}
        for part in self._parts:
            is_other_dice = "d" in part.arithmetic and not part.with_role("potion", "grade")
            groups.setdefault((part.meaning, has_potion and is_other_dice), []).append(part)
        first, *also = (replace(self._to_amount(parts), dice=dice) for parts in groups.values())
        return replace(first, other_parts=tuple(also), unknown=tuple(_unknown_words(self._parts)))

    def _to_amount(self, parts: list[Part]) -> Amount:
        """Return the sum of parts of one kind, scaled by the shares that apply to everything."""
        expression = expressions.read_expression(_join_arithmetic(parts))
        for share in self._shares:
            expression = expression.scaled(*SHARES[share][1:])
        names = dict.fromkeys(name for part in parts for name in part.source_names())
        # A slash could read as one of the bot's own commands.
        source = ", ".join(names).replace("/", "∕")
        meanings = frozenset(filter(None, (parts[0].meaning, *self._combining_meanings)))
        is_potion = any(part.with_role("potion", "grade") for part in parts)
        return Amount(expression, source, meanings, is_potion=is_potion, shares=tuple(self._shares))

    def _find_words(self, *roles: str) -> list[tuple[Part, Token]]:
        return [(part, word) for part in self._parts for word in part.with_role(*roles)]

    def _ask_about_word(self, part: Part, word: Token, answers: dict[str, str]) -> str:
        """Ask what a word means, and return the key in `answers` of the label that was chosen."""
        question = f"What does {quoted(word.text)} mean beside {part.arithmetic}?"
        return list(answers)[self._ask(question, list(answers.values()))]

    def _ask_what_factors_multiply(self) -> None:
        """Confirm an odd division, and ask how to group a product: `2d4+2 x2` is seldom twice 2."""
        typed = self._typed
        if "*" not in typed and "/" not in typed:
            return
        if re.search(r"/(?![24](?![0-9d]))", typed):
            expression = expressions.read_expression(typed)
            quotient = "" if expression.has_dice else f" = {expression.lowest}"
            self._ask("Is that a division?", [f"{expression}{quotient}"])
        others = (re.sub(pattern, r"\1(\2)", typed) for pattern in _OTHER_GROUPINGS)
        groupings = [_bracket_products(typed), *dict.fromkeys(o for o in others if o != typed)]
        shown = [grouping.replace("*", "×") for grouping in groupings]
        if len(groupings) > 1 and (answer := self._ask("Which sum is meant?", shown)):
            self._parts = [Part(all_tokens(self._parts), arithmetic=groupings[answer])]

    def _assign_meanings(self) -> None:
        """Set each part's kind of damage or healing, asking if a word's reach is unclear."""
        vocabulary, parts, titles = self._vocabulary, self._parts, self._vocabulary.titles
        chosen = None if self._combining_meanings else vocabulary.chosen
        each_has_one = all(len(part.with_role("meaning")) == 1 for part in parts)
        for part in parts:
            part.meaning = chosen
        for part, word in self._find_words("meaning", "maybe"):
            title = titles[word.key]
            is_sure = word.role == "meaning" and part.meaning is None
            if word.key in vocabulary.combining:
                self._combining_meanings.add(word.key)
                continue
            if word.key == part.meaning or (is_sure and each_has_one):
                answer = "part"
            else:
                answers = {"all": title if len(parts) == 1 else f"{title}, all of it"}
                answers["none"] = titles.get(part.meaning or "", vocabulary.default_title)
                if len(parts) > 1 and vocabulary.splits_meanings:
                    answers["part"] = f"{title}, only {part.arithmetic}"
                answer = self._ask_about_word(part, word, answers)
            for meant in {"all": parts, "part": [part], "none": []}[answer]:
                meant.meaning = word.key
            if word.role == "maybe" or not vocabulary.is_damage:
                word.role = "name"  # a spell such as Aid stays on the card

    def _apply_double_dice(self) -> None:
        """Double the dice if that was typed, and ask whether to on a critical hit."""

        def doubled(arithmetic: str) -> str:
            return _POOL.sub(lambda pool: f"{2 * int(pool[1] or 1)}{pool[2]}", arithmetic)

        typed_words = {word.key for _, word in self._find_words("meaning", "rolling")}
        current = _join_arithmetic(self._parts)
        if "d" not in current or not typed_words & {"double", "critical"}:
            return
        answers = [f"Double the dice: {doubled(current)}", f"As typed: {current}"]
        if "double" in typed_words or not self._ask("Are the dice doubled already?", answers):
            for part in self._parts:
                part.arithmetic = doubled(part.arithmetic)

    def _resolve_max_or_rolled(self) -> Literal["max", "rolled"] | None:
        """Return "rolled" if typed, else "max" if typed with dice. Mark a doubtful max "unsure"."""
        found = [(part, word) for part, word in self._find_words("rolling") if word.key != "double"]
        rolling = [part for part in self._parts if "d" in part.arithmetic]
        is_rolled = any(word.key == "rolled" for _, word in found)
        for part, word in found:
            if word.key == "max" and (rolling != [part] or is_rolled):
                word.role = "unsure"  # there are no dice, or it may not be meant for them all
        return "rolled" if is_rolled else "max" if found and rolling else None

    def _apply_share(self, part: Part, word: Token) -> None:
        """Apply a word such as "halved" to its part or the whole amount, asking if in doubt."""
        title, sign, number = SHARES[word.key]
        parts, side = self._parts, part.side_of(word)
        # In `28/2 halved`, `10-3 resisted` and `14 crit doubled`, it may only explain the sum.
        is_repeat = sign in part.arithmetic or any(SHARES[done][1] == sign for done in self._shares)
        is_repeat |= re.fullmatch("[0-9]+-[0-9]+", part.arithmetic) is not None
        is_repeat |= sign == "*" and bool(self._combining_meanings)
        types = {token.key for token in part.with_role("type") if part.side_of(token) != "inside"}
        is_clear = not is_repeat and side != "inside" and len(types) < 2
        is_clear &= not part.with_role("potion", "grade")  # a double potion may be two
        # In `1d8 + 2d6 fire resisted, 3 cold`, the 1d8 may be fire too.
        earlier_parts_are_named = all(earlier.has_words for earlier in parts[: parts.index(part)])
        if is_clear and len(parts) == 1:
            answer = "all"
        elif is_clear and side == "after" and part is not parts[-1] and earlier_parts_are_named:
            answer = "part"
        else:
            answers = {"all": title}
            if len(parts) > 1:
                answers["all"] = f"{title} of it all"
                answers["part"] = f"{title} of {part.arithmetic} only"
            answers["none"] = "No further change" if is_repeat else "The full amount"
            answer = self._ask_about_word(part, word, answers)
        if answer == "all":
            self._shares.append(word.key)
        elif answer == "part":
            part.arithmetic = f"({part.arithmetic}){sign}{number}"
