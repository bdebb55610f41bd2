"""Commands as Discord's client would send them, checked against what the bot synced."""

from typing import Any

from tests.wire.api import Api
from tests.wire.model import BOT, WHEN, Channel, Json, Upload, User
from tests.wire.payloads import (
    channel_json,
    member_json,
    role_json,
    snowflake,
    user_json,
)


class Commands:
    def __init__(self, api: Api) -> None:
        self._api = api

    def data(self, channel: Channel, command: str, given: Json, focused: str | None = None) -> Json:
        nodes = self._api.commands.get(channel.guild_id, []) + self._api.commands.get(None, [])
        path = []
        for word in command.split():
            node = next((n for n in nodes if n["name"] == word), None)
            if node is None:
                raise LookupError(f"/{command} was not synced")
            path.append(node)
            nodes = node.get("options", [])
        specs = {n["name"]: n for n in nodes}
        missing = [k for k, n in specs.items() if n.get("required") and k not in given]
        if given.keys() - specs.keys() or (missing and not focused):
            raise ValueError(f"/{command} takes {list(specs)}, got {list(given)}")
        resolved: Json = {}
        options = [
            {"name": k, "type": specs[k]["type"]}
            | ({"value": str(v), "focused": True} if k == focused
               else {"value": self._option_value(specs[k], v, resolved)})
            for k, v in given.items()
        ]  # fmt: skip
        for node in reversed(path[1:]):
            options = [{"name": node["name"], "type": node["type"], "options": options}]
        top = {k: path[0][k] for k in ("id", "name", "guild_id") if k in path[0]}
        return top | {"type": 1, "options": options, "resolved": resolved}

    def on_message(self, channel: Channel, command: str, body: Json) -> Json:
        nodes = self._api.commands.get(channel.guild_id, []) + self._api.commands.get(None, [])
        node = next(n for n in nodes if (n["name"], n["type"]) == (command, 3))
        id = str(snowflake())
        message = {
            "id": id, "channel_id": str(channel.id), "author": user_json(BOT), "type": 0,
            "content": "", "embeds": [], "attachments": [], "mentions": [], "mention_roles": [],
            "timestamp": WHEN, "edited_timestamp": None,
        }  # fmt: skip
        resolved = {"messages": {id: message | body}}
        return {"id": node["id"], "name": command, "type": 3, "target_id": id, "resolved": resolved}

    def _option_value(self, spec: Json, value: Any, resolved: Json) -> Any:
        def resolve(kind: str, item: Json) -> str:
            resolved.setdefault(kind, {})[item["id"]] = item
            return str(item["id"])

        if isinstance(value, User):
            resolved.setdefault("members", {})[str(value.id)] = member_json(value)
            return resolve("users", user_json(value))
        if isinstance(value, Channel):
            self._api.channels.setdefault(value.id, value)
            return resolve("channels", channel_json(value))
        if isinstance(value, Upload):
            return resolve("attachments", self._api.attachment_json(value.filename, value.data))
        if spec["type"] in (8, 9):
            return resolve("roles", role_json(value, "role"))
        choices = {c["name"]: c["value"] for c in spec.get("choices", [])}
        value = {3: str, 4: int, 5: bool, 10: float}[spec["type"]](choices.get(value, value))
        if isinstance(value, str):
            fits = spec.get("min_length", 0) <= len(value) <= spec.get("max_length", 6000)
        else:
            fits = spec.get("min_value", -(2**53)) <= value <= spec.get("max_value", 2**53)
        if not (fits and (not choices or value in choices.values())):
            raise ValueError(f"Discord would not send {spec['name']}={value!r}")
        return value
