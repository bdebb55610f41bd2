"""Building views from a card's controls and modals from forms, and reading their answers."""

from collections.abc import Callable, Sequence
from typing import Any

import discord
from discord import ui
from discord.utils import as_chunks
from msgspec.structs import replace

from bot.engine.actions import Action, Move
from bot.engine.cards import LABEL_SIZE, Button, Field, Form, Menu, Option, Row
from bot.ui.markup import clip

PackTicket = Callable[[Action | Move], str]
Item = ui.Button[ui.View] | ui.Select[ui.View]

_STYLES = {
    "primary": discord.ButtonStyle.primary,
    "plain": discord.ButtonStyle.secondary,
    "good": discord.ButtonStyle.success,
    "danger": discord.ButtonStyle.danger,
}
_ROW_WIDTH, _MAX_ROWS, _MAX_OPTIONS = 5, 5, 25
_BUTTONS_SELECT = "pick:"  # starts the id of a select whose values are buttons' tickets

_LINE_LIMIT, _PARAGRAPH_LIMIT = 100, 4000


def _build_button(label: str, ticket: str, style: str = "primary") -> ui.Button[ui.View]:
    return ui.Button(label=clip(label, 80), style=_STYLES[style], custom_id=ticket)


def _build_select(
    id: str, prompt: str, options: Sequence[Option], many: bool, required: bool
) -> ui.Select[ui.View]:
    select = ui.Select[ui.View](
        custom_id=id,
        placeholder=clip(prompt, 150) or None,
        required=required,
        min_values=1 if required else 0,  # Discord forbids one that is required and may be empty
        max_values=len(options) if many else 1,
    )
    for option in options:
        label, about = clip(option.label, 100), clip(option.about, 100) or None
        select.add_option(label=label, value=option.value, description=about, default=option.chosen)
    return select


def _build_groups(controls: Sequence[Row], pack: PackTicket) -> list[Sequence[Item]]:
    """Return a select or a list of buttons for each row. An overlong menu becomes buttons."""
    groups: list[Sequence[Item]] = []
    tickets = set()
    for row in controls:
        if isinstance(row, Menu) and 0 < len(row.options) <= _MAX_OPTIONS:
            select = _build_select(pack(row.move), row.prompt, row.options, row.many, not row.many)
            groups.append([select])
            continue
        if isinstance(row, Menu):
            move = row.move if isinstance(row.move, Move) else Move(row.move)
            row = [Button(o.label, replace(move, answers=(o.value,))) for o in row.options]
        group = []
        for button in row:
            # Discord refuses two buttons with one id.
            if (ticket := pack(button.move)) not in tickets:
                tickets.add(ticket)
                group.append(_build_button(button.label, ticket, button.style))
        if group:
            groups.append(group)
    return groups


def _buttons_as_select(buttons: Sequence[ui.Button[ui.View]], number: int) -> ui.Select[ui.View]:
    options = [discord.SelectOption(label=b.label or "", value=b.custom_id or "") for b in buttons]
    span = f"{clip(options[0].label, 60)} … {clip(options[-1].label, 60)}"
    return ui.Select(custom_id=f"{_BUTTONS_SELECT}{number}", placeholder=span, options=options)


def _squeeze_rows(groups: list[Sequence[Item]]) -> list[Sequence[Item]]:
    """Pack all buttons into shared rows or, if those are still too many, into selects."""
    selects = [group for group in groups if isinstance(group[0], ui.Select)]
    buttons = [item for group in groups for item in group if isinstance(item, ui.Button)]
    if len(buttons) <= (_MAX_ROWS - len(selects)) * _ROW_WIDTH:
        return [*as_chunks(buttons, _ROW_WIDTH), *selects]
    # A short last group, such as Cancel, stays as buttons.
    sizes = [len(group) for group in groups if group not in selects]
    folded = len(buttons) - (sizes[-1] if sizes[1:] and sizes[-1] <= _ROW_WIDTH else 0)
    parts = as_chunks(buttons[:folded], _MAX_OPTIONS)
    rows = [[_buttons_as_select(part, number)] for number, part in enumerate(parts)]
    return [*rows, *selects, *as_chunks(buttons[folded:], _ROW_WIDTH)]


def _build_view(rows: Sequence[Sequence[Item]]) -> ui.View:
    view = ui.View(timeout=None)
    for number, row in enumerate(rows):
        for item in row:
            item.row = number
            view.add_item(item)
    view.stop()  # so that discord.py does not store it: presses are routed by `on_interaction`
    return view


def build_views(
    controls: Sequence[Row], pack: PackTicket, continue_ticket: str | None = None
) -> list[ui.View]:
    """Return as many views as the controls need, with any Continue button last."""
    groups = _build_groups(controls, pack)
    if continue_ticket:
        groups.append([_build_button("Continue", continue_ticket)])
    rows: list[Sequence[Item]] = [row for group in groups for row in as_chunks(group, _ROW_WIDTH)]
    if len(rows) > _MAX_ROWS:
        rows = _squeeze_rows(groups)
    return [_build_view(part) for part in as_chunks(rows, _MAX_ROWS)]


def is_select(interaction: discord.Interaction) -> bool:
    data: Any = interaction.data or {}
    return bool(data.get("component_type") == discord.ComponentType.select.value)


def read_component(interaction: discord.Interaction) -> tuple[str, list[str] | None]:
    """Return a button's or select's ticket, and the values picked, or None for a button."""
    data: Any = interaction.data
    values = list(data.get("values", ()))
    if data["custom_id"].startswith(_BUTTONS_SELECT) and values:
        return values[0], None
    return data["custom_id"], values if is_select(interaction) else None


def _build_input(field: Field, id: str, value: str | None) -> ui.Item[Any]:
    """Return a field's upload, text box or select, showing `value` (picks joined by commas)."""
    if field.file:
        return ui.FileUpload(custom_id=id)
    if not field.options:
        limit = _PARAGRAPH_LIMIT if field.paragraph else _LINE_LIMIT
        return ui.TextInput(
            custom_id=id,
            style=discord.TextStyle.paragraph if field.paragraph else discord.TextStyle.short,
            placeholder=clip(field.hint, 100) or None,
            default=(value or "")[:limit] or None,
            required=field.required,
            max_length=limit,
        )
    options = list(field.options)
    if value is not None:
        options = [replace(option, chosen=option.value in value.split(",")) for option in options]
    return _build_select(id, field.hint, options, field.many, field.required)


def build_modal(form: Form, ticket: str) -> ui.Modal:
    modal = ui.Modal(title=clip(form.title, 45), custom_id=ticket, timeout=None)
    for index, field in enumerate(form.fields):
        value = form.values[index] if index < len(form.values) else None
        text = clip(field.label, LABEL_SIZE)
        about = field.about if text == field.label else field.label
        box = _build_input(field, str(index), value)
        modal.add_item(ui.Label(text=text, description=clip(about, 100) or None, component=box))
    modal.stop()  # so that discord.py does not store it: `on_interaction` routes the answer
    return modal


def read_modal(interaction: discord.Interaction) -> tuple[str, list[str] | None]:
    """Return a submitted modal's ticket, and each field's answer, with commas between picks."""
    data: Any = interaction.data
    boxes = (row["component"] for row in data["components"])
    answers = [box.get("value") or ",".join(box.get("values") or ()) for box in boxes]
    return data["custom_id"], answers
