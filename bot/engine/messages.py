"""Someone else's Discord message, as plain text. Pasted text is a message with only content."""

from msgspec import Struct


class Embed(Struct, frozen=True):
    """The parts of an embed that are read. A field is (name, value)."""

    author: str = ""
    description: str = ""
    fields: tuple[tuple[str, str], ...] = ()
    footer: str = ""
    title: str = ""


class Message(Struct, frozen=True):
    content: str = ""
    embeds: tuple[Embed, ...] = ()
