"""Plain text to Discord's markdown. Everything is escaped here, so no name can ever format."""

import re
from functools import lru_cache

from bot.engine.text.cards import Grid, Line, Mention, Strong

_BREAK = "\u200b"
_LEFT_TO_RIGHT = "\u200e"
_RTL = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff"
_SPECIAL = re.compile(
    r"(?P<mark>[\\*_~`|\[\]<>#]|^[-+](?= )|:(?=\w+:))"
    r"|(?P<link>@|:(?=//)|\.(?=[A-Za-z]{2})|^[0-9]+(?=[.)] ))"
    rf"|(?P<rtl>[{_RTL}](?:[{_RTL} ]*[{_RTL}])?)"
    r"|[\n\r]"
)
# Most lines have none of these, and this search is far quicker than the one above.
_SUSPECT = re.compile(rf"[\\*_~`|\[\]<>#@\n\r{_RTL}]|[.:]\S|^(?:[-+]|[0-9]+[.)]) ")
_MENTIONS = {"user": "<@{}>", "role": "<@&{}>", "channel": "<#{}>"}


def _defuse(found: re.Match[str]) -> str:
    match found.lastgroup:
        case "mark":
            return f"\\{found[0]}"
        case "link":
            return found[0] + _BREAK
        case "rtl":  # or the numbers that follow a name would be drawn before it
            return _LEFT_TO_RIGHT + found[0] + _LEFT_TO_RIGHT
    return " "


@lru_cache(maxsize=1024)  # a rest card is drawn again at every press, mostly unchanged
def escape(text: str) -> str:
    return _SPECIAL.sub(_defuse, text) if _SUSPECT.search(text) else text


def mention(who: Mention) -> str:
    return _MENTIONS[who.kind].format(who.id)


def _part(part: str | Strong | Mention) -> str:
    if isinstance(part, Strong):
        return f"**{escape(part.text)}**"
    return escape(part) if isinstance(part, str) else mention(part)


def line(source: Line) -> str:
    if isinstance(source, str):
        return escape(source)
    if isinstance(source, Grid):
        return "\n".join(["```", *source.rows, "```"])
    return "".join(map(_part, source))


def size(text: str) -> int:
    """In UTF-16 units, the stricter of the two ways that Discord might count."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def clip(text: str, limit: int) -> str:
    if len(text) * 2 <= limit or size(text) <= limit:
        return text
    return text.encode("utf-16-le")[: 2 * (limit - 1)].decode("utf-16-le", "ignore") + "…"
