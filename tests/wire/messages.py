"""The part of Discord's REST API that answers interactions, and posts and edits messages."""

import json
import mimetypes
import re
import time
from collections.abc import Mapping
from typing import Any

from aiohttp import web

from tests.wire.limits import Refusal, message_problems, modal_problems
from tests.wire.model import (
    BOT,
    EMBED,
    EPHEMERAL,
    EVERYDAY,
    LOADING,
    SEND,
    SEND_IN_THREADS,
    VIEW,
    WHEN,
    Channel,
    Guild,
    Json,
    Message,
    Reply,
)
from tests.wire.payloads import snowflake, user_json

DEADLINE = 3.0
OLD_SECONDS, OLD_EDITS, OLD_WINDOW = 3600, 3, 6


def respond(data: Any, status: int = 200) -> web.Response:
    # discord.py parses JSON only when the content type has no charset.
    headers = {"Content-Type": "application/json", "Via": "1.1 wire"}
    return web.Response(body=json.dumps(data).encode(), status=status, headers=headers)


class Messages:
    def __init__(self, guilds: list[Guild]) -> None:
        self.address = ""
        self.messages: dict[int, Message] = {}
        self.replies: dict[str, list[Reply]] = {}  # by token: one per delivery
        self.downloads = 0
        self.skew = 0.0  # how far Discord's clock is ahead of the host's
        self._member_of = guilds
        self._old_edits: dict[int, list[float]] = {}  # by channel id
        self.denied: dict[int, int] = {}  # by channel id: the permissions that the bot lacks there
        self.channels: dict[int, Channel] = {c.id: c for g in guilds for c in g.channels}
        self._deferred: list[Reply] = []
        self._files: dict[str, bytes] = {}

    def add_routes(self, app: web.Application) -> None:
        hook = "/webhooks/{app}/{token}"
        for method, path, handler in (
            ("POST", "/interactions/{id}/{token}/callback", self._callback),
            ("POST", hook, self._followup),
            ("*", hook + "/messages/{message}", self._message),
            ("POST", "/channels/{channel}/messages", self._post),
            ("*", "/channels/{channel}/messages/{message:[0-9]+}", self._message),
        ):
            app.router.add_route(method, "/api/v10" + path, handler)
        app.router.add_get("/cdn/{file}", self._download)

    def attachment_json(self, filename: str, data: bytes) -> Json:
        key = str(snowflake())
        self._files[key] = data
        url = f"http://{self.address}/cdn/{key}"
        return {"id": key, "filename": filename, "size": len(data), "url": url, "proxy_url": url,
                "content_type": mimetypes.guess_type(filename)[0]}  # fmt: skip

    def message_json(self, m: Message) -> Json:
        return {
            "id": str(m.id), "channel_id": str(m.channel.id), "author": user_json(BOT),
            "content": m.body.get("content") or "", "embeds": m.embeds, "type": 0,
            "components": m.body.get("components") or [], "flags": m.body.get("flags", 0),
            "attachments": [self.attachment_json(*item) for item in m.attachments.items()],
            "timestamp": WHEN, "edited_timestamp": None, "tts": False, "pinned": False,
            "mention_everyone": False, "mentions": [], "mention_roles": [],
        }  # fmt: skip

    async def _download(self, request: web.Request) -> web.Response:
        if request.match_info["file"] not in self._files:
            raise web.HTTPNotFound
        self.downloads += 1
        return web.Response(body=self._files[request.match_info["file"]])

    @staticmethod
    def _known(table: Mapping[int, Any], request: web.Request, key: str, code: int) -> Any:
        item = table.get(int(request.match_info[key]))
        if item is None or getattr(item, "deleted", False):
            raise Refusal(404, code, f"Unknown {key}")
        return item

    @staticmethod
    async def _body(request: web.Request) -> tuple[Json, dict[str, bytes]]:
        raw = await request.read()
        if not request.content_type.startswith("multipart/"):
            return json.loads(raw), {}
        boundary = request.headers["Content-Type"].partition("boundary=")[2].strip('"').encode()
        body, files = {}, {}
        for part in raw.split(b"--" + boundary)[1:-1]:
            head, _, content = part[:-2].partition(b"\r\n\r\n")
            if name := re.search(rb'filename="(.*)"', head):
                files[name[1].decode()] = content
            else:
                body = json.loads(content)
        return body, files

    def _write(self, message: Message, body: Json, files: dict[str, bytes]) -> Message:
        """Create or edit a message, within Discord's limits."""
        flags = body.get("flags", 0) & ~LOADING
        if message.id in self.messages:  # visibility is fixed when a message is created
            message.edits.append(time.perf_counter())
            flags = flags & ~EPHEMERAL | message.body.get("flags", 0) & ~LOADING
        listed = [a.get("filename") for a in body.get("attachments") or []]
        kept = {k: v for k, v in message.attachments.items()
                if "attachments" not in body or k in listed}  # fmt: skip
        draft = Message(0, message.channel, message.body | body | {"flags": flags}, kept | files)
        if problems := list(message_problems(draft)):
            raise Refusal(400, 50035, "; ".join(problems))
        message.body, message.attachments = draft.body, draft.attachments
        return self.messages.setdefault(message.id, message)

    async def _callback(self, request: web.Request) -> web.Response:
        body, files = await self._body(request)
        deliveries = self.replies.get(request.match_info["token"])
        if not deliveries:
            raise Refusal(404, 10062, "Unknown interaction")
        waiting = [r for r in deliveries if not r.answered.is_set()]
        reply = waiting[0] if waiting else deliveries[-1]
        if reply.acked:
            raise Refusal(400, 40060, "Interaction has already been acknowledged")
        duplicate = any(r.acked for r in deliveries)
        reply.latency = time.perf_counter() - reply.sent_at
        reply.kind, reply.data, reply.error = body["type"], body.get("data") or {}, None
        reply.answered.set()
        try:
            if duplicate:
                raise Refusal(400, 40060, "Interaction has already been acknowledged")
            if reply.latency > DEADLINE:
                raise Refusal(404, 10062, "Unknown interaction (late)")
            self._apply_callback(reply, files)
            if reply.kind in (5, 6):
                self._deferred = [r for r in (*self._deferred, reply) if not r.finished.is_set()]
        except Refusal as refusal:
            reply.error = refusal.args[2]
            raise
        finally:
            if reply.error or reply.kind not in (5, 6):
                reply.finished.set()
        if request.query.get("with_response") not in ("1", "true"):
            return web.Response(status=204)
        result: Json = {"interaction": {"id": reply.payload["id"], "type": reply.payload["type"]}}
        if reply.messages:
            result["interaction"] |= {"response_message_id": str(reply.message.id),
                                      "response_message_loading": reply.kind == 5,
                                      "response_message_ephemeral": reply.ephemeral}  # fmt: skip
        if reply.kind in (4, 7):
            result["resource"] = {"type": reply.kind, "message": self.message_json(reply.message)}
        return respond(result)

    def _apply_callback(self, reply: Reply, files: dict[str, bytes]) -> None:
        if reply.kind in (4, 5):
            message = Message(snowflake(-self.skew), reply.channel)
        elif reply.kind in (6, 7):
            message = self.messages[int(reply.payload["message"]["id"])]
        elif reply.kind == 9:
            if problems := list(modal_problems(reply.data)):
                raise Refusal(400, 50035, "; ".join(problems))
            return
        else:
            choices = reply.data.get("choices", [])
            sizes = [len(str(c[key])) for c in choices for key in ("name", "value")]
            if len(choices) > 25 or max(sizes, default=0) > 100:
                raise Refusal(400, 50035, "too many or too long autocomplete choices")
            return
        if reply.kind == 5:
            message.body["flags"] = reply.data.get("flags", 0) | LOADING
            self.messages[message.id] = message
        elif reply.kind != 6:
            self._write(message, reply.data, files)
        reply.messages.append(message)

    def _acked(self, request: web.Request) -> Reply:
        for reply in self.replies.get(request.match_info["token"], []):
            if reply.acked:
                return reply
        raise Refusal(404, 10015, "Unknown Webhook")

    def permissions(self, channel: Channel) -> int:
        return EVERYDAY & ~self.denied.get(channel.parent_id or channel.id, 0)

    def _count_edit(self, message: Message) -> None:
        """Refuse an edit that is over the channel's limit for old messages."""
        if message.id < snowflake(OLD_SECONDS - self.skew):
            now, edits = time.monotonic(), self._old_edits.setdefault(message.channel.id, [])
            if sum(now - at < OLD_WINDOW for at in edits) >= OLD_EDITS:
                raise Refusal(400, 30046, "Maximum number of edits to old messages reached")
            edits.append(now)

    def _open_channel(self, request: web.Request, needed: int = 0) -> Channel:
        channel = self._known(self.channels, request, "channel", 10003)
        needed = needed or VIEW | EMBED | (SEND_IN_THREADS if channel.parent_id else SEND)
        is_member = any(guild.id == channel.guild_id for guild in self._member_of)
        if channel.private or not is_member or needed & ~self.permissions(channel):
            raise Refusal(403, 50001, "Missing Access")
        return channel

    async def _post(self, request: web.Request) -> web.Response:
        """A card is put down to the oldest deferred interaction that is waiting in its channel."""
        channel = self._open_channel(request)
        message = self._write(Message(snowflake(-self.skew), channel), *await self._body(request))
        waiting = [r for r in self._deferred if r.channel == channel and not r.finished.is_set()]
        if waiting and message.embeds:
            waiting[0].messages.append(message)
        return respond(self.message_json(message))

    async def _followup(self, request: web.Request) -> web.Response:
        reply, (body, files) = self._acked(request), await self._body(request)
        # The first follow-up replaces "thinking...", and inherits its visibility.
        if reply.messages and reply.message.body.get("flags", 0) & LOADING:
            self._write(reply.message, body, files)
        else:
            message = Message(snowflake(-self.skew), reply.channel, follows=reply.messages[0])
            reply.messages.append(self._write(message, body, files))
        reply.finished.set()
        return respond(self.message_json(reply.message))

    async def _message(self, request: web.Request) -> web.Response:
        reply = self._acked(request) if "token" in request.match_info else None
        if reply is None:
            self._open_channel(request)
        elif reply.expired:
            raise Refusal(401, 50027, "Invalid Webhook Token")
        if reply and request.match_info["message"] == "@original":
            source = reply.payload.get("message")  # which a modal leaves as the original
            message = reply.messages[0] if reply.messages else self.messages[int(source["id"])]
        else:
            message = self._known(self.messages, request, "message", 10008)
        if message.deleted or (reply is None and message.ephemeral):
            raise Refusal(404, 10008, "Unknown message")
        if request.method == "PATCH":
            self._count_edit(message)
            self._write(message, *await self._body(request))
        message.deleted |= request.method == "DELETE"
        if reply and request.method != "GET":
            reply.finished.set()
        return web.Response(status=204) if message.deleted else respond(self.message_json(message))
