"""Putting a campaign's rules together: the preset first, and then each later layer."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from bot.engine.dice import formulas
from bot.engine.state import MAX_AMOUNT
from bot.engine.text.parsing import read_duration
from bot.games.dnd5e.house_rules import files
from bot.games.dnd5e.house_rules.editions import EDITIONS, Edition
from bot.games.dnd5e.house_rules.kinds import RestKind
from bot.games.dnd5e.house_rules.names import NAMES
from bot.games.dnd5e.house_rules.settings import DIALS, PRESETS, settings_of
from bot.games.dnd5e.house_rules.value import HouseRules


def _dial(kind: object, text: str) -> Any:
    if kind is Edition:
        return EDITIONS[text]
    if kind is bool:
        return text in ("on", "yes")
    return int(text) if kind is int else text


def _field(name: str, text: str) -> Any:
    if name in ("hp", "dice", "dice_back", "exhaustion_lifted"):
        return formulas.read(str(MAX_AMOUNT) if text in ("all", "any") else text, NAMES)
    return read_duration(text) if name == "length" else text


def house_rules(preset: str, settings: Mapping[str, str]) -> HouseRules:
    return _put_together(preset, tuple(settings.items()))


@lru_cache(maxsize=512)  # or every request would read every formula again
def _put_together(preset: str, chosen: tuple[tuple[str, str], ...]) -> HouseRules:
    values = {setting.name: setting.value_in(dict(chosen)) for setting in settings_of(preset)}
    layers = [files.preset(preset)]
    for name, value in values.items():
        layers += files.ready_made(f"{name}-{value}", preset)
    rests: dict[str, dict[str, Any]] = {}
    for layer in layers:
        for key, fields in layer.rests.items():
            rests.setdefault(key, {}).update({f: _field(f, text) for f, text in fields.items()})
    return HouseRules(
        preset=PRESETS[preset],
        rests={key: RestKind(key=key, **fields) for key, fields in rests.items()},
        **{name: _dial(kind, values[name]) for name, (kind, _) in DIALS.items()},
    )
