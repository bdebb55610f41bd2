"""Runs in the bot before any of its code, and points discord.py at the loopback Discord.

Every other address is refused, so that a missed URL fails instead of leaving the machine.
With WIRE_HASTE, the bot's sleeps, pauses and retries run out that many times sooner. From one
SIGUSR1 to the next, they run out ten times sooner again.
"""

import asyncio
import os
import signal
import socket
import sys
from functools import partialmethod
from importlib.machinery import PathFinder

HOST, PORT = "127.0.0.1", int(os.environ["WIRE_PORT"])
ROOT = f"{os.environ.get('WIRE_SCHEME', 'http')}://{HOST}:{PORT}"
HASTE = speed = int(os.environ.get("WIRE_HASTE", 1))
lookup, connect = socket.getaddrinfo, socket.socket.connect
call_later = asyncio.BaseEventLoop.call_later


def guarded_lookup(host, *args, **kwargs):
    if host != HOST:
        raise OSError(f"wire: refused to resolve {host!r}")
    return lookup(host, *args, **kwargs)


def guarded_connect(self, address):
    if tuple(address[:2]) != (HOST, PORT):
        raise OSError(f"wire: refused to connect to {address!r}")
    return connect(self, address)


socket.getaddrinfo, socket.socket.connect = guarded_lookup, guarded_connect


def call_sooner(loop, delay, callback, *args, **kwargs):
    # Deferring races the bot's real work, so a shorter wait would defer on any busy machine.
    defers = getattr(callback, "__module__", None) == "bot.ui.destinations"
    return call_later(loop, delay if defers else delay / speed, callback, *args, **kwargs)


def toggle_fast_forward(*_):
    global speed
    speed = HASTE * 10 if speed == HASTE else HASTE


if HASTE > 1:
    signal.signal(signal.SIGUSR1, toggle_fast_forward)
    asyncio.BaseEventLoop.call_later = call_sooner


def hasten(discord):
    """Shorten the two waits in discord.py that `call_sooner` does too little for."""
    from discord.ext import tasks

    change_interval = tasks.Loop.change_interval

    def repeat_sooner(loop, *, seconds, **others):
        change_interval(loop, seconds=seconds and seconds / HASTE, **others)

    tasks.Loop.change_interval = repeat_sooner  # it keeps to the wall clock
    # Every server arrives at once, so a tenth of a real second is long enough to wait for more.
    discord.Client.__init__ = partialmethod(discord.Client.__init__, guild_ready_timeout=HASTE / 10)


def redirect(discord):
    import yarl

    discord.http.Route.BASE = ROOT + "/api/v10"  # webhooks and interactions too
    discord.asset.Asset.BASE = ROOT + "/cdn"
    discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(f"ws://{HOST}:{PORT}/gateway")
    if HASTE > 1:
        hasten(discord)


class RedirectOnImport:
    @staticmethod
    def find_spec(name, path=None, target=None):
        spec = PathFinder.find_spec(name, path) if name == "discord" else None
        if spec is not None:
            run = spec.loader.exec_module

            def exec_module(discord):
                run(discord)
                redirect(discord)

            spec.loader.exec_module = exec_module
        return spec


if "discord" in sys.modules:  # in a fork
    redirect(sys.modules["discord"])
else:
    sys.meta_path.insert(0, RedirectOnImport)
