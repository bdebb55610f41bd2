"""Plain text to Discord's markdown. Everything is escaped here, so no name can ever format."""

import re
from collections.abc import Container, Mapping
from dataclasses import dataclass, field

from bot.engine.cards import Line, Link, Mention, Moment, Strong

_ZERO_WIDTH_SPACE = "\u200b"
_NO_BREAK_SPACE = "\u00a0"
_LEFT_TO_RIGHT = "\u200e"
_RTL = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff"
_SPECIAL = re.compile(
    r"(?P<mark>[\\*_~`|\[\]<>#]|^[-+](?= )|:(?=\w+:))"
    r"|(?P<link>@|:(?=//)|\.(?=[A-Za-z]{2})|^[0-9]+(?=[.)] ))"
    rf"|(?P<rtl>[{_RTL}](?:[{_RTL} ]*[{_RTL}])?)"
    r"|[\n\r]"
)
# A phone should wrap a line between values, and not inside `32 → 15/32` or `d10 5/5`.
_WITHIN_A_VALUE = re.compile(r" (?:(?=→ [0-9])|(?<=→ )(?=[0-9])|(?<=\w )(?=[0-9]+/[0-9]))")
_COMMAND = re.compile(r"“[^”]*”|(?<![^\s(])/(?P<command>[a-z]+)(?P<after> [a-z]+)?(?![\w/…-])")
MESSAGE_URL = "https://discord.com/channels"
_MENTION_FORMATS = {"user": "<@{}>", "role": "<@&{}>", "channel": "<#{}>"}


def _escape_match(found: re.Match[str]) -> str:
    """Escape a mark, break a link or ping, fence right-to-left text, or drop a newline."""
    match found.lastgroup:
        case "mark":
            return f"\\{found[0]}"
        case "link":
            return found[0] + _ZERO_WIDTH_SPACE
        case "rtl":  # or the numbers that follow a name would be drawn before it
            return _LEFT_TO_RIGHT + found[0] + _LEFT_TO_RIGHT
    return " "


def escape(text: str) -> str:
    """Return markdown that shows this text literally, on one line, with no links or pings."""
    return _SPECIAL.sub(_escape_match, _WITHIN_A_VALUE.sub(_NO_BREAK_SPACE, text))


def format_mention(who: Mention) -> str:
    return _MENTION_FORMATS[who.kind].format(who.id)


@dataclass
class Links:
    """The ids that make commands clickable. The demo instead has `names`, to show for mentions."""

    commands: dict[str, int] = field(default_factory=dict)  # "config ruleset" has /config's id
    names: Mapping[int, str] | None = None

    def render(self, link: Link) -> str:
        """Return the link as markdown, or nothing for a link to a message in the demo."""
        if self.names is not None and link.url.startswith(MESSAGE_URL):
            return ""
        return f"[{link.label}]({link.url})"


class Markdown:
    """Renders a card's lines as markdown, with the commands that they name made clickable.

    A command in `typed` may be a user's text, so it stays plain. If `typed` is None, all do.
    """

    def __init__(self, links: Links, typed: Container[str] | None) -> None:
        self._links, self._typed = links, typed

    def _link_command(self, found: re.Match[str]) -> str:
        command, after = found["command"], found["after"] or ""
        if command is None or self._typed is None or command in self._typed:
            return found[0]
        if id := self._links.commands.get(command + after):
            return f"</{command}{after}:{id}>"
        if id := self._links.commands.get(command):
            return f"</{command}:{id}>{after}"
        return found[0]

    def _render_text(self, text: str) -> str:
        return _COMMAND.sub(self._link_command, escape(text))

    def _render_part(self, part: str | Strong | Mention | Link | Moment) -> str:
        if isinstance(part, str):
            return self._render_text(part)
        if isinstance(part, Strong):
            return f"**{self._render_text(part.text)}**"
        if isinstance(part, Link):
            return self._links.render(part)
        if isinstance(part, Moment):
            return f"<t:{part.unix}:R> (<t:{part.unix}:f>)"
        names = self._links.names
        if names is None:
            return format_mention(part)
        return escape(("#" if part.kind == "channel" else "@") + names.get(part.id, "unknown"))

    def render_line(self, source: Line) -> str:
        parts = source if isinstance(source, tuple) else [source]
        return "".join(map(self._render_part, parts))


def utf16_length(text: str) -> int:
    """Return the length in UTF-16 units, the stricter of the two ways that Discord might count."""
    return len(text.encode("utf-16-le")) // 2


def clip(text: str, limit: int) -> str:
    """Return the text cut to at most `limit` UTF-16 units, with an ellipsis if it was cut."""
    if utf16_length(text) <= limit:
        return text
    return text.encode("utf-16-le")[: 2 * (limit - 1)].decode("utf-16-le", "ignore") + "…"
