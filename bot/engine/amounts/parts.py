"""Splitting an amount's tokens into the parts that add up, each with its own words."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

from msgspec import Struct

from bot.engine.amounts.words import AskChoice, Token
from bot.engine.formatting import quoted

_NAME_ROLES = ("name", "weapon", "type", "numbered", "potion", "grade", "unknown")
_ROLES_WITHIN_A_NAME = (*_NAME_ROLES, "filler", "mark", "person")
_KIND_ROLES = ("type", "meaning")
_LABEL_ROLES = (*_KIND_ROLES, "name", "weapon")


class Part(Struct, eq=False):
    """One number, roll or potion with its words. `separator` is the comma or plus before it."""

    tokens: list[Token]
    separator: Token | None = None
    arithmetic: str = ""
    meaning: str | None = None  # its kind of damage or healing

    def with_role(self, *roles: str) -> list[Token]:
        return [token for token in self.tokens if token.role in roles]

    @property
    def has_words(self) -> bool:
        return not all(token.is_arithmetic for token in self.tokens)

    def side_of(self, word: Token) -> str:
        """Return whether a word is "before" the arithmetic, "after" it or "inside" it."""
        at = self.tokens.index(word)
        if not any(token.is_arithmetic for token in self.tokens[at:]):
            return "after"
        return "inside" if any(token.is_operand for token in self.tokens[:at]) else "before"

    def source_names(self) -> list[str]:
        """Return each run of words that names a source, without the fillers at its ends."""
        found = []
        for is_name, group in groupby(self.tokens, lambda t: t.role in _ROLES_WITHIN_A_NAME):
            run = list(group)
            if is_name and (indexes := [at for at, t in enumerate(run) if t.role in _NAME_ROLES]):
                typed = "".join(token.text for token in run[indexes[0] : indexes[-1] + 1])
                name = " ".join(typed.split())
                # Restore the half of a pair of brackets that was at an end.
                name = "(" + name if run[0].key == "(" and re.match(r"[^(]*\)", name) else name
                found.append(name + ")" * (name.count("(") - name.count(")")))
        return found

    def set_arithmetic(self) -> None:
        """Set `arithmetic` from the tokens. A stray sign gets the role "unknown" or "unsure"."""
        tokens = self.tokens
        for at, token in reversed(list(enumerate(tokens))):
            if token.role != "sign":
                continue
            before, after = tokens[:at], tokens[at + 1 : at + 2]
            has_right_side = bool(after) and after[0].is_arithmetic
            if not has_right_side or (token.key in "*/" and not any(t.is_operand for t in before)):
                token.role = "unknown"
            elif before and before[-1].role in ("name", "weapon", "numbered", "mark", "person"):
                # The dash of `7 goblin-2` may take nothing off.
                is_dash = token.key == "-" and any(t.is_operand for t in before)
                token.role = "unsure" if is_dash and before[-1].key != "bracketed" else "sign"
        self.arithmetic = "".join(t.key for t in tokens if t.is_arithmetic or t.role == "unsure")


def split_into_parts(tokens: list[Token], ask: AskChoice) -> list[Part]:
    """Return an amount's parts, with no `arithmetic` yet. It may ask, and change tokens' roles."""
    _mark_punctuation(tokens)
    _ask_about_weapon_bonus(tokens, ask)
    parts: list[Part] = []
    for piece in _split_at_separators(tokens):
        if parts and piece.separator and _continues_part(parts[-1], piece):
            piece.separator.role = "mark" if piece.separator.role == "comma" else "sign"
            parts[-1].tokens += [piece.separator, *piece.tokens]
        else:
            parts.append(piece)
    for before, part in pairwise(parts):
        # In `goblin 2, 7 slashing`, the comma adds nothing up.
        is_named_alike = _named_sides(before) & _named_sides(part)
        if part.separator and part.separator.role == "comma" and not is_named_alike:
            part.separator.role = "unsure"
    return parts


def _mark_punctuation(tokens: list[Token]) -> None:
    """Give the role "mark" to brackets round words, and to a dash before a word."""
    opened = []
    for at, token in enumerate(tokens):
        following = tokens[at + 1] if at + 1 < len(tokens) else token
        if token.role == "open":
            opened.append(at)
        elif token.role == "close" and opened:
            start = opened.pop()
            if not any(inner.is_operand for inner in tokens[start:at]):
                tokens[start].role = token.role = "mark"
        elif token.role == "close":
            token.role = "unknown"
        elif token.text.endswith("-") and token.role == "sign" and not following.is_arithmetic:
            token.role = "mark"


def _ask_about_weapon_bonus(tokens: list[Token], ask: AskChoice) -> None:
    """Ask whether the +1 of a +1 sword is to be added, or is part of its name."""
    for at, (sign, number) in enumerate(pairwise(tokens)):
        bonus = sign.text + number.text
        beside = tokens[max(0, at - 1) : at + 3]
        if re.fullmatch(r" \+[1-3]", bonus) and any(t.role == "weapon" for t in beside):
            answers = [f"Add {number.key}", "Part of the name"]
            if ask(f"Is {quoted(bonus)} part of the name?", answers):
                sign.role = number.role = "name"


def _split_at_separators(tokens: list[Token]) -> list[Part]:
    """Split at each comma and plus outside brackets, and between `7 fire` and `3 cold`."""
    pieces, depth = [Part([])], 0
    for token in tokens:
        depth += (token.role == "open") - (token.role == "close")
        last = pieces[-1].tokens
        after_label = bool(last) and last[-1].role in _LABEL_ROLES
        if not depth and (token.role == "comma" or (token.role, token.key) == ("sign", "+")):
            pieces.append(Part([], token))
        elif token.is_operand and not depth and after_label and any(t.is_operand for t in last):
            # Unless a type is between, a second number may be in a name: `7 goblin 2 bite`.
            role = "comma" if last[-1].role in _KIND_ROLES else "unsure"
            leading = [last.pop()] if last[0].role in _LABEL_ROLES else []
            pieces.append(Part([*leading, token], Token(role, token.text, "+")))
        else:
            last.append(token)
    return pieces


def _continues_part(part: Part, piece: Part) -> bool:
    """Return whether `piece` belongs to the `part` before it, as words or as a roll's bonus."""
    separator = piece.separator.role if piece.separator else None
    counted = ("number", "dice", "potion", "count")
    # The grade of `potion, greater` is no second potion.
    is_term = piece.with_role(*counted) or (piece.with_role("grade") and separator != "comma")
    if not (is_term and part.with_role(*counted, "grade")):
        return True
    last, roles = part.tokens[-1], [token.role for token in piece.tokens]
    if piece.with_role("potion", "grade") and not last.key.endswith("d4"):
        return False
    is_bonus = separator == "sign" and roles[0] == "number" and "dice" not in roles
    return is_bonus and last.role == "dice"


def _named_sides(part: Part) -> set[str]:
    """Return which sides of a part's arithmetic have a name, other than a creature's."""
    # A number beside a creature may be part of its name.
    named = [word for word in part.with_role(*_NAME_ROLES, "meaning") if word.key != "creature"]
    return {part.side_of(word) for word in named}


def all_tokens(parts: Sequence[Part]) -> list[Token]:
    """Return the tokens of these parts in order, with their separators."""
    return [token for part in parts for token in (part.separator, *part.tokens) if token]


def find_gap_between_numbers(parts: Sequence[Part]) -> list[str] | None:
    """Return the unknown words between two numbers: [] if only a sign is missing, None if fine."""
    tokens = all_tokens(parts)
    indexes = [at for at, token in enumerate(tokens) if token.is_operand]
    for start, end in pairwise(indexes):
        between = tokens[start + 1 : end]
        unknown = [token.text.strip() for token in between if token.role == "unknown"]
        if unknown or not any(token.role in ("sign", "comma", "unsure") for token in between):
            return unknown
    return None
