"""Runs in the bot before any of its code, and points discord.py at the loopback Discord.

Every other address is refused, so that a missed URL fails instead of leaving the machine.
"""

import os
import socket
import sys
from importlib.machinery import PathFinder

HOST, PORT = "127.0.0.1", int(os.environ["WIRE_PORT"])
ROOT = f"{os.environ.get('WIRE_SCHEME', 'http')}://{HOST}:{PORT}"
lookup, connect = socket.getaddrinfo, socket.socket.connect


def guarded_lookup(host, *args, **kwargs):
    if host != HOST:
        raise OSError(f"wire: refused to resolve {host!r}")
    return lookup(host, *args, **kwargs)


def guarded_connect(self, address):
    if tuple(address[:2]) != (HOST, PORT):
        raise OSError(f"wire: refused to connect to {address!r}")
    return connect(self, address)


socket.getaddrinfo, socket.socket.connect = guarded_lookup, guarded_connect


class Redirect:
    @staticmethod
    def find_spec(name, path=None, target=None):
        spec = PathFinder.find_spec(name, path) if name == "discord" else None
        if spec is not None:
            run = spec.loader.exec_module

            def exec_module(discord):
                run(discord)
                import yarl

                discord.http.Route.BASE = ROOT + "/api/v10"  # webhooks and interactions too
                discord.asset.Asset.BASE = ROOT + "/cdn"
                gateway = yarl.URL(f"ws://{HOST}:{PORT}/gateway")
                discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = gateway

            spec.loader.exec_module = exec_module
        return spec


sys.meta_path.insert(0, Redirect)
