"""A form as Discord's modal, and its answers back."""

from typing import Any

import discord

from bot.engine.text.cards import LABEL_SIZE, Field, Form
from bot.ui.markup import clip

_LINE, _PARAGRAPH = 100, 4000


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


def build(form: Form, ticket: str) -> discord.ui.Modal:
    shown = discord.ui.Modal(title=clip(form.title, 45), custom_id=ticket, timeout=None)
    for index, field in enumerate(form.fields):
        value = form.values[index] if index < len(form.values) else None
        text = clip(field.label, LABEL_SIZE)
        about = field.about if text == field.label else field.label
        box = _input(field, str(index), value)
        shown.add_item(
            discord.ui.Label(text=text, description=clip(about, 100) or None, component=box)
        )
    shown.stop()  # so that discord.py does not store it: `on_interaction` routes the answer
    return shown


def read(interaction: discord.Interaction) -> tuple[str, list[str] | None]:
    """Return a submitted modal's ticket, and its answers."""
    data: Any = interaction.data
    boxes = (row.get("component") or row["components"][0] for row in data["components"])
    answers = [box.get("value") or ",".join(box.get("values") or ()) for box in boxes]
    return data["custom_id"], answers
