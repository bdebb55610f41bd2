"""A Discord message as plain text. Pasted text is a message with only content."""

from msgspec import Struct

from bot.engine.refusal import Refusal
from bot.engine.text.formatting import number

# The most that Discord allows: 4,000 characters of content, and 6,000 across the embeds.
MAX_CHARACTERS = 10_000
_PASTED = str.maketrans("−", "-", "\u200b\u200e\u200f\u2060\ufeff")


class Embed(Struct, frozen=True):
    """The parts of an embed in which Avrae puts a name or a number. A field is (name, value)."""

    author: str = ""
    description: str = ""
    fields: tuple[tuple[str, str], ...] = ()
    footer: str = ""


class Message(Struct, frozen=True):
    content: str = ""
    embeds: tuple[Embed, ...] = ()


def require_within_limit(message: Message) -> None:
    """Refuse a message that is longer than any that Discord could carry."""
    size = len(message.content)
    for embed in message.embeds:
        size += len(embed.author) + len(embed.description) + len(embed.footer)
        size += sum(len(name) + len(value) for name, value in embed.fields)
    if size > MAX_CHARACTERS:
        raise Refusal(
            f"That has {number(size)} characters, and I read up to {number(MAX_CHARACTERS)}. "
            "Use one message at a time."
        )


def cleaned(text: str) -> str:
    """Return the text with single spaces, and without the marks that pasting adds.

    It is not normalised: that would alter names, and can make text eighteen times as long.
    """
    return " ".join(text.translate(_PASTED).split())


def lines_of(text: str) -> list[str]:
    """Return the lines that are not blank, cleaned, and without bold or code fences."""
    lines = (cleaned(line).replace("**", "").strip("` ") for line in text.splitlines())
    return [line for line in lines if line]
