"""Buttons, menus and forms. Each carries its whole ticket, so none is kept in memory."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import discord

from bot.engine.actions import Action, Move
from bot.engine.text.cards import Field, Form, Menu, Row
from bot.ui.embeds import Json
from bot.ui.markup import clip

_STYLES = {"primary": 1, "plain": 2, "good": 3, "danger": 4}
_ROW, _BUTTON, _SELECT = 1, 2, 3
_ROW_WIDTH = 5
_LINE, _PARAGRAPH = 100, 4000


class Controls(discord.ui.View):
    """Rows in Discord's own form. Stopped, so discord.py neither stores nor routes to it."""

    def __init__(self, rows: list[list[Json]]) -> None:
        super().__init__(timeout=None)
        self._rows = [{"type": _ROW, "components": row} for row in rows]
        self.stop()

    def to_components(self) -> list[Json]:
        return self._rows


def button(label: str, ticket: str, style: str = "primary") -> Json:
    return {"type": _BUTTON, "label": clip(label, 80), "style": _STYLES[style], "custom_id": ticket}


def _select(menu: Menu, ticket: str) -> Json:
    options = [
        {"label": clip(option.label, 100), "value": option.value, "default": option.chosen}
        for option in menu.options
    ]
    return {
        "type": _SELECT,
        "custom_id": ticket,
        "placeholder": menu.prompt,
        "options": options,
        "min_values": 0 if menu.many else 1,
        "max_values": len(options) if menu.many else 1,
    }


def rows(controls: Sequence[Row], pack: Callable[[Action | Move], str]) -> Iterator[list[Json]]:
    for row in controls:
        if isinstance(row, Menu):
            yield [_select(row, pack(row.move))]
            continue
        buttons = [button(b.label, pack(b.move), b.style) for b in row]
        for start in range(0, len(buttons), _ROW_WIDTH):
            yield buttons[start : start + _ROW_WIDTH]


def _input(field: Field, id: str, value: str | None) -> discord.ui.Item[Any]:
    if not field.options:
        limit = _PARAGRAPH if field.paragraph else _LINE
        return discord.ui.TextInput(
            custom_id=id,
            style=discord.TextStyle.paragraph if field.paragraph else discord.TextStyle.short,
            placeholder=clip(field.hint, 100) or None,
            default=(value or "")[:limit] or None,
            required=field.required,
            max_length=limit,
        )
    options = [
        discord.SelectOption(
            label=clip(option.label, 100),
            value=option.value,
            default=option.chosen if value is None else option.value in value.split(","),
        )
        for option in field.options
    ]
    return discord.ui.Select(
        custom_id=id,
        placeholder=clip(field.hint, 150) or None,
        options=options,
        required=field.required,
        min_values=1 if field.required else 0,
        max_values=len(options) if field.many else 1,
    )


def modal(form: Form, ticket: str) -> discord.ui.Modal:
    shown = discord.ui.Modal(title=clip(form.title, 45), custom_id=ticket, timeout=None)
    for index, field in enumerate(form.fields):
        value = form.values[index] if index < len(form.values) else None
        text = clip(field.label, 45)
        whole = clip(field.label, 100) if text != field.label else None
        box = _input(field, str(index), value)
        shown.add_item(discord.ui.Label(text=text, description=whole, component=box))
    shown.stop()
    return shown


def answers(data: Any) -> list[str] | None:
    """What was typed or picked in a form, or chosen in a menu; None for a button."""
    if "components" in data:
        boxes = (row.get("component") or row["components"][0] for row in data["components"])
        return [box.get("value") or ",".join(box.get("values") or ()) for box in boxes]
    return list(data.get("values", ())) if data["component_type"] == _SELECT else None
