"""Buttons and menus. Each carries its whole ticket, so none is kept in memory."""

from collections.abc import Callable, Sequence
from typing import Any

from bot.engine.actions import Action, Move
from bot.engine.text.cards import Button, Menu, Row
from bot.ui.markup import clip
from bot.ui.message import Json

Pack = Callable[[Action | Move], str]

_STYLES = {"primary": 1, "plain": 2, "good": 3, "danger": 4}
_ROW, _BUTTON, _SELECT = 1, 2, 3
_ROW_WIDTH, _ROWS, _OPTIONS = 5, 5, 25
_FOLDED = "pick:"  # a menu that stands for buttons, with their tickets as its values


def _button(label: str, ticket: str, style: str = "primary") -> Json:
    return {"type": _BUTTON, "label": clip(label, 80), "style": _STYLES[style], "custom_id": ticket}


def _select(menu: Menu, ticket: str) -> Json:
    options = [
        {"label": clip(option.label, 100), "value": option.value, "default": option.chosen}
        for option in menu.options
    ]
    return {
        "type": _SELECT,
        "custom_id": ticket,
        "placeholder": clip(menu.prompt, 150),
        "options": options,
        "min_values": 0 if menu.many else 1,
        "max_values": len(options) if menu.many else 1,
    }


def _in_parts(items: list[Any], size: int) -> list[list[Any]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def _groups(controls: Sequence[Row], pack: Pack) -> list[list[Json]]:
    """A menu, or any number of buttons. Discord refuses two buttons with one ticket."""
    groups, tickets = [], set()
    for row in controls:
        if isinstance(row, Menu) and 0 < len(row.options) <= _OPTIONS:
            groups.append([_select(row, pack(row.move))])
            continue
        if isinstance(row, Menu):
            row = [Button(o.label, Move(row.move, answers=(o.value,))) for o in row.options]
        group = []
        for button in row:
            if (ticket := pack(button.move)) not in tickets:
                tickets.add(ticket)
                group.append(_button(button.label, ticket, button.style))
        if group:
            groups.append(group)
    return groups


def _folded(buttons: list[Json], number: int) -> Json:
    options = [{"label": b["label"], "value": b["custom_id"]} for b in buttons]
    span = f"{clip(buttons[0]['label'], 60)} … {clip(buttons[-1]['label'], 60)}"
    return {
        "type": _SELECT,
        "custom_id": f"{_FOLDED}{number}",
        "placeholder": span,
        "options": options,
    }


def _crowded(groups: list[list[Json]]) -> list[list[Json]]:
    """Short groups share rows. If that is not enough, long ones become menus."""
    menus = [group for group in groups if group[0]["type"] == _SELECT]
    buttons = [group for group in groups if group[0]["type"] == _BUTTON]
    room = max(0, _ROWS - len(menus)) * _ROW_WIDTH
    if sum(map(len, buttons)) <= room:
        return [*_in_parts([b for group in buttons for b in group], _ROW_WIDTH), *menus]
    kept = buttons.pop() if buttons[1:] and len(buttons[-1]) <= _ROW_WIDTH else []  # Cancel
    parts = _in_parts([b for group in buttons for b in group], _OPTIONS)
    folded = [[_folded(part, number)] for number, part in enumerate(parts)]
    return [*folded, *menus, *_in_parts(kept, _ROW_WIDTH)]


def rows(controls: Sequence[Row], pack: Pack, opens: str | None = None) -> list[list[Json]]:
    """The rows of a card's message, and of more messages if one cannot hold them."""
    groups = _groups(controls, pack)
    if opens:
        groups.append([_button("Continue", opens)])
    laid_out = [row for group in groups for row in _in_parts(group, _ROW_WIDTH)]
    if len(laid_out) > _ROWS:
        laid_out = _crowded(groups)
    return _in_parts([{"type": _ROW, "components": row} for row in laid_out], _ROWS) or [[]]


def pressed(data: Any) -> tuple[str, list[str] | None]:
    """The ticket of a button or a menu, and what was chosen in the menu."""
    values = list(data.get("values", ()))
    if data["custom_id"].startswith(_FOLDED) and values:
        return values[0], None
    return data["custom_id"], values if data["component_type"] == _SELECT else None
