"""The people, places and messages of the loopback Discord."""

import asyncio
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]

HOST = "127.0.0.1"
TOKEN = "dummy.loopback.token"
APP_ID = 900_000_000_000_000_001
MANAGE_GUILD = 1 << 5
VIEW, SEND, EMBED, ATTACH, SEND_IN_THREADS = (1 << bit for bit in (10, 11, 14, 15, 38))
EVERYDAY = VIEW | SEND | EMBED | ATTACH | SEND_IN_THREADS | 1 << 16 | 1 << 31
EPHEMERAL, LOADING = 1 << 6, 1 << 7
WHEN = "2024-01-01T00:00:00+00:00"
BASE_ID = 240_000_000_000 << 22  # guild and user ids are the same in every run


@dataclass(frozen=True)
class User:
    id: int
    roles: tuple[int, ...] = ()
    permissions: int = EVERYDAY
    name: str = "player"


@dataclass(frozen=True)
class Channel:
    id: int
    guild_id: int | None = None  # None: a direct message
    parent_id: int | None = None  # a thread
    private: bool = False  # a private thread, which the bot has not been let into


@dataclass(frozen=True)
class Guild:
    id: int
    gm_role: int
    channels: tuple[Channel, ...]


@dataclass(frozen=True)
class Upload:
    """The value of an attachment option."""

    filename: str
    data: bytes


@dataclass
class Message:
    """A message as it now stands; edits change it in place."""

    id: int
    channel: Channel
    body: Json = field(default_factory=dict)
    attachments: dict[str, bytes] = field(default_factory=dict)
    deleted: bool = False
    edits: list[float] = field(default_factory=list)  # when
    follows: "Message | None" = None  # a follow-up is drawn as a reply to this

    @property
    def ephemeral(self) -> bool:
        return bool(self.body.get("flags", 0) & EPHEMERAL)

    @property
    def embeds(self) -> list[Json]:
        return self.body.get("embeds") or []

    @property
    def components(self) -> list[Json]:
        """Buttons and selects, flattened."""
        return [c for c in walk(self.body) if "custom_id" in c or c["type"] == 2]

    @property
    def text(self) -> str:
        parts = [self.body.get("content")]
        parts += [text for embed in self.embeds for text, _ in embed_texts(embed)]
        parts += [c.get("content") for c in walk(self.body)]
        return as_read("\n".join(p for p in parts if p))

    @property
    def pinged(self) -> set[int]:
        """The users and roles that it notifies."""
        allowed = self.body.get("allowed_mentions") or {}
        named = re.findall(r"<@&?(\d+)>", self.body.get("content") or "")
        return {int(id) for id in (*allowed.get("users", ()), *allowed.get("roles", ()))} & {
            int(id) for id in named
        }


@dataclass
class Reply:
    """What the bot did about one delivery of an interaction. Later follow-ups keep arriving."""

    payload: Json
    channel: Channel
    sent_at: float = 0.0
    latency: float | None = None  # seconds from dispatch to the callback; None: no callback
    kind: int | None = None  # 4 message, 5/6 deferred, 7 update, 8 autocomplete, 9 modal
    data: Json = field(default_factory=dict)  # the callback's data: choices, modal, ...
    error: str | None = None  # why the callback was refused: late, duplicate, invalid
    expired: bool = False  # its token's 15 minutes are up
    messages: list[Message] = field(default_factory=list)
    answered: asyncio.Event = field(default_factory=asyncio.Event, repr=False)
    finished: asyncio.Event = field(default_factory=asyncio.Event, repr=False)

    @property
    def acked(self) -> bool:
        return self.kind is not None and self.error is None

    @property
    def message(self) -> Message:
        return self.messages[-1]

    @property
    def ephemeral(self) -> bool:
        return self.message.ephemeral

    @property
    def text(self) -> str:
        return "\n".join(m.text for m in self.messages if m.text and not m.deleted)

    @property
    def components(self) -> list[Json]:
        return [c for m in self.messages for c in m.components]

    @property
    def attachments(self) -> dict[str, bytes]:
        return {k: v for m in self.messages for k, v in m.attachments.items()}


@dataclass
class Fault:
    """Delay and/or fail the next `times` requests whose "METHOD path" contains `match`."""

    status: int | None = None
    delay: float = 0.0
    times: int = 1
    match: str = "/callback"
    applied: bool = False  # True: the request takes effect and only its response is lost
    lag: float = 0.0  # a delay after the request has taken effect
    code: int = 0  # Discord's own code for the failure


def as_read(markdown: str) -> str:
    """With clickable commands, and links to messages, as the words that they show."""
    text = re.sub(r"<(/[a-z ]+):\d{15,}>", r"\1", markdown.replace("\u00a0", " "))
    return re.sub(r"\[([\w ]+)\]\(https://discord\.com/channels/[\d/]+\)", r"\1", text)


def walk(node: Json) -> Iterator[Json]:
    nested = [node[key] for key in ("accessory", "component") if key in node]
    for child in (node.get("components") or []) + nested:
        yield child
        yield from walk(child)


def embed_texts(embed: Json) -> Iterator[tuple[str, int]]:
    """Each text of an embed with its length limit."""
    yield embed.get("author", {}).get("name", ""), 256
    yield embed.get("title", ""), 256
    yield embed.get("description", ""), 4096
    for item in embed.get("fields", []):
        yield item["name"], 256
        yield item["value"], 1024
    yield embed.get("footer", {}).get("text", ""), 2048


BOT = User(APP_ID, name="bot")
