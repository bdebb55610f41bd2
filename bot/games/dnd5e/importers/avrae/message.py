"""The lines of a message, and how long a one is read."""

from bot.engine.messages import Message
from bot.engine.refusal import Refusal
from bot.engine.text.formatting import number

# The most that Discord allows: 4,000 characters of content, and 6,000 across the embeds.
MAX_CHARACTERS = 10_000
_PASTED = str.maketrans("−", "-", "\u200b\u200e\u200f\u2060\ufeff")


def require_within_limit(message: Message) -> None:
    """Refuse a message that is longer than any that Discord could carry."""
    size = len(message.content)
    for embed in message.embeds:
        size += sum(map(len, (embed.author, embed.title, embed.description, embed.footer)))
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
