"""A loopback stand-in for Discord, REST and gateway, that drives a real bot process.

Discord's limits (the 3 s deadline, one first response, message sizes) are modelled from its
documentation, and so are the bot's permissions in a channel. Of rate limits, only that on
edits to old messages is.
"""

import asyncio
import contextlib
import signal
import time
from collections.abc import AsyncIterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from aiohttp import web

from tests.wire.api import Api
from tests.wire.commands import Commands
from tests.wire.forking import Fork, can_fork
from tests.wire.forms import filled
from tests.wire.gateway import Gateway
from tests.wire.model import (
    APP_ID,
    BASE_ID,
    EVERYDAY,
    HOST,
    VIEW,
    Channel,
    Guild,
    Json,
    Message,
    Reply,
    User,
)
from tests.wire.payloads import channel_json, channel_of, interaction_json, snowflake
from tests.wire.process import Process, Terminal


class Wire:
    """The users' side of the conversation. Bots run in `folder`."""

    def __init__(self, folder: Path, guilds: int = 1, haste: int = 1, forks: bool = False) -> None:
        ids = (BASE_ID + (i << 22) for i in range(guilds))
        self.guilds = [
            Guild(g, g + 1, tuple(Channel(g + 1000 + c, g) for c in range(3))) for g in ids
        ]
        self.folder, self.api, self.gateway = folder, Api(self.guilds), Gateway(self.guilds)
        self.timeout = 10.0  # for a first response, and then for a deferred answer
        self.haste = haste  # how many times sooner the timers of a new process run out
        self.forks = forks  # whether `respite` is forked, where that makes no difference
        self._commands = Commands(self.api)
        self._processes: list[Process] = []
        self._users = 0

    async def __aenter__(self) -> "Wire":
        app = web.Application(middlewares=[self.api.middleware], client_max_size=32 << 20)
        self.api.add_routes(app)
        app.router.add_get("/gateway", self.gateway.serve)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
        await self._runner.setup()
        await web.TCPSite(self._runner, HOST, 0, backlog=4096).start()
        self._port = self._runner.addresses[0][1]
        self.api.address = self.gateway.address = f"{HOST}:{self._port}"
        return self

    async def __aexit__(self, *failure: object) -> None:
        for process in self._processes:
            await process.stop(signal.SIGKILL)
        await self._runner.cleanup()

    async def launch(self, argv: Sequence[str], **env: str) -> Process:
        env["WIRE_HASTE"] = str(self.haste)
        kind = Fork if self.forks and can_fork(argv, env) else Process
        self._processes.append(await kind.start(argv, env, self.folder, self._port))
        return self._processes[-1]

    async def on_terminal(self, argv: Sequence[str], **env: str) -> Terminal:
        """Launch it as a person would, with no token unless `env` has one."""
        env = {"DISCORD_TOKEN": "", "WIRE_HASTE": str(self.haste), **env}
        self.gateway.online.clear()
        terminal = await Terminal.start(argv, env, self.folder, self._port)
        self._processes.append(terminal)
        return terminal

    async def start_bot(self, argv: Sequence[str], **env: str) -> Process:
        """Returns once the bot has read every server and has commands."""
        self.gateway.online.clear()
        bot = await self.launch(argv, **env)
        async with asyncio.timeout(90):
            while not (self.gateway.synced and self.api.commands):
                assert bot.child.returncode is None, bot.log
                await asyncio.sleep(0.005)
        return bot

    def user(self, *roles: int, permissions: int = 0) -> User:
        self._users += 1
        return User(BASE_ID - self._users, roles, EVERYDAY | permissions)

    async def slash(self, user: User, channel: Channel, command: str, /, **options: Any) -> Reply:
        """Run a command. Options take str/int/float/bool, User, Channel, Upload or a role id."""
        return await self.deliver(self.command(user, channel, command, **options))

    def command(self, user: User, channel: Channel, command: str, /, **options: Any) -> Json:
        """The payload of a slash command, for `deliver`."""
        return interaction_json(2, user, channel, self._commands.data(channel, command, options))

    async def on_message(self, user: User, channel: Channel, command: str, **body: Any) -> Reply:
        """Use a message command on someone's message, which has this content and these embeds."""
        data = self._commands.on_message(channel, command, body)
        return await self.deliver(interaction_json(2, user, channel, data))

    async def autocomplete(
        self, user: User, channel: Channel, command: str, focused: str, /, **options: Any
    ) -> Reply:
        """The suggestions are in `reply.data["choices"]`."""
        data = self._commands.data(channel, command, {focused: "", **options}, focused)
        return await self.deliver(interaction_json(4, user, channel, data))

    async def click(
        self,
        user: User,
        message: Message,
        label: str | None = None,
        *,
        custom_id: str | None = None,
        values: Sequence[str] = (),
    ) -> Reply:
        """Press a button or pick `values`. To click a stale copy, deepcopy the message first."""
        key, wanted = ("custom_id", custom_id) if custom_id else ("label", label)
        found = [c for c in message.components if wanted in (None, c.get(key))]
        if not found or found[0].get("disabled"):
            raise LookupError(f"no enabled component {wanted!r} in {message.components}")
        data = {"custom_id": found[0]["custom_id"], "component_type": found[0]["type"]}
        payload = interaction_json(3, user, message.channel, data | {"values": list(values)})
        return await self.deliver(payload | {"message": self.api.message_json(message)})

    async def submit(self, user: User, opened: Reply, values: Mapping[str, Any]) -> Reply:
        """Fill in the modal that `opened` showed; `values` is keyed by label."""
        rows = []
        for row in opened.data["components"]:
            box = row.get("component") or row["components"][0]
            value = filled(box, values.get(row.get("label") or box["label"]))
            key = "values" if "options" in box else "value"
            sent = {"type": box["type"], "custom_id": box["custom_id"], key: value}
            inner = {"components": [sent]} if row["type"] == 1 else {"component": sent}
            rows.append({"type": row["type"], **inner})
        data = {"custom_id": opened.data["custom_id"], "components": rows}
        source = {k: v for k, v in opened.payload.items() if k == "message"}
        return await self.deliver(interaction_json(5, user, opened.channel, data) | source)

    async def redeliver(self, reply: Reply) -> Reply:
        """Send the same interaction id again. A second ack is recorded, and refused."""
        return await self.deliver(reply.payload)

    async def deny(self, channel: Channel, permissions: int) -> None:
        """From now on the bot lacks just these, in the channel and its threads."""
        self.api.denied[channel.id] = permissions
        overwrite = {"id": str(APP_ID), "type": 1, "allow": "0", "deny": str(permissions)}
        update = channel_json(channel) | {"permission_overwrites": [overwrite]}
        await self.gateway.update_channel(update)

    async def hide(self, channel: Channel) -> None:
        """The bot can no longer view it, and so gets it obfuscated."""
        self.api.denied[channel.id] = EVERYDAY
        overwrite = {"id": str(channel.guild_id), "type": 0, "allow": "0", "deny": str(VIEW)}
        update = channel_json(channel) | {"permission_overwrites": [overwrite], "flags": 1 << 17}
        await self.gateway.update_channel(update)

    @contextlib.asynccontextmanager
    async def outage(self, kind: str) -> AsyncIterator[None]:
        """Drop the bot. New requests are "cut" or "silent", or just the "gateway" refuses."""
        self.api.outage = kind
        await asyncio.gather(*(s.ws.close(code=1001) for s in self.gateway.online.values()))
        self.gateway.online.clear()
        yield
        self.api.outage = None

    def without_the_bot(self) -> Channel:
        """A channel in a server that has added only the commands."""
        guild = BASE_ID + (len(self.guilds) << 22)
        return Channel(guild + 1000, guild)

    def expire_tokens(self) -> None:
        for deliveries in self.api.replies.values():
            for reply in deliveries:
                reply.expired = True

    def history(self, channel: Channel) -> list[Message]:
        """What everyone sees there, oldest first."""
        here = [m for m in self.api.messages.values() if m.channel.id == channel.id]
        return [m for m in here if not (m.deleted or m.ephemeral)]

    async def deliver(self, payload: Json, late: float = 0) -> Reply:
        """Dispatch an interaction, `late` seconds after it was made.

        Silence is not an exception: see `Reply.acked`.
        """
        channel = self.api.channels.setdefault(int(payload["channel_id"]), channel_of(payload))
        if payload["token"] not in self.api.replies:
            payload["id"] = str(snowflake(late - self.api.skew))
        payload["app_permissions"] = str(self.api.permissions(channel))
        reply = Reply(payload, channel, time.perf_counter() - late)
        self.api.replies.setdefault(payload["token"], []).append(reply)
        with contextlib.suppress(TimeoutError, ConnectionError):
            if await self.gateway.dispatch(channel.guild_id, "INTERACTION_CREATE", payload):
                for event in (reply.answered, reply.finished):
                    async with asyncio.timeout(self.timeout):
                        await event.wait()
        reply.answered.set()
        return reply
