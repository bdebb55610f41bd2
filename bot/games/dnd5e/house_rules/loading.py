"""Building a campaign's `HouseRules` from layers: a preset, ready-made rules, and its own."""

from collections.abc import Iterable, Mapping
from functools import cache, lru_cache, reduce
from importlib import resources
from typing import Any, get_args, get_type_hints

from msgspec.structs import replace

from bot.engine.dice.expressions import Formula
from bot.engine.formatting import titled
from bot.engine.settings import APPROVAL, AVRAE_PREFIX, DICE, FIGHTS, FINISH_AFTER, PINGS, Setting
from bot.games.dnd5e.house_rules import keys, layer, wording
from bot.games.dnd5e.house_rules.event_rules import CustomAction, EventRule, TableRow
from bot.games.dnd5e.house_rules.keys import REST_KEYS, ROW_KEYS, RULE_KEYS, KnownNames
from bot.games.dnd5e.house_rules.kinds import RestKind
from bot.games.dnd5e.house_rules.layer import COST, OTHERWISE, Fields, Layer, as_key, without
from bot.games.dnd5e.house_rules.value import EDITIONS, Edition, HouseRules, Preset
from bot.games.dnd5e.rules.effects import effect_keys, rule_effect_keys
from bot.games.dnd5e.rules.formulas import FORMULA_NAMES

_FOLDER = resources.files(__package__)

# Each is the file ready_made/NAME.toml. It has a short label, and a description.
READY_MADE = {
    "exhaustion-at-0": (
        "Exhaustion on falling to 0 HP",
        "Falling to 0 HP adds a level of exhaustion.",
    ),
    "safe-havens": (
        "Long rests only in safe havens",
        "A night in the wilds is a camp, worth only a short rest. A long rest needs a haven.",
    ),
    "lingering-injuries": (
        "Lingering injuries",
        "Falling to 0 HP leaves an injury, unless a DC 15 Constitution save passes. "
        "Medicine can treat it.",
    ),
    "two-short-rests": ("Two short rests a day", "Only two short rests a day restore anything."),
    "exhaustion-on-failed-save": (
        "Exhaustion on a failed death save",
        "Each failed death save adds a level of exhaustion.",
    ),
    "exhaustion-on-waking": (
        "Exhaustion on coming round",
        "Coming round adds a level of exhaustion.",
    ),
    "half-healing": ("A long rest heals half", "A long rest heals half of max HP."),
    "breathers": (
        "Five-minute breathers",
        "A breather takes 5 minutes, and allows one Hit Die. It counts as no rest.",
    ),
    "rations": (
        "Daily rations in the wild",
        "Everyone eats a ration each dawn in the wild. A day without adds a level of exhaustion.",
    ),
    "water": (
        "Daily water in the wild",
        "Everyone needs water at each dawn in the wild. A day without adds a level of exhaustion.",
    ),
    "foraging": (
        "Foraging in the wild",
        "Once a day in the wild, /do Forage: a DC 15 Survival check finds 1d6 rations.",
    ),
    "herbalism": (
        "Herbs and poultices",
        "/do Gather herbs finds 1d4 a day in the wild. /do Poultice spends one to heal anyone.",
    ),
    "sleeping-in-armour": (
        "Sleeping in armour",
        "The GM can give a rest in armour: a quarter of spent dice back, and no exhaustion lifted.",
    ),
    "sleepless-nights": (
        "Sleepless nights",
        "Each dawn with no sleep for 24 hours means a Constitution save, or exhaustion.",
    ),
}


@cache
def _load_file(path: str) -> Layer:
    """Parse one of the package's TOML files, or return an empty layer if there is none."""
    file = _FOLDER.joinpath(path)
    return layer.parse_layer_strictly(file.read_text("utf-8")) if file.is_file() else Layer()


def preset_layer(key: str) -> Layer:
    return _load_file(f"presets/{key}.toml")


def ready_made_layers(name: str, preset: str) -> list[Layer]:
    """Return a ready-made rule's layer, and then its overrides for this preset."""
    return [_load_file(f"ready_made/{name}.toml"), _load_file(f"ready_made/{preset}/{name}.toml")]


AS_WRITTEN = Preset("5e", "Fifth edition", rests_as_written=True, numbers={
    "first aid": "W1",
    "long.hp": "W3",
    "long.dice_back": "W4",
    "long.exhaustion_lifted": "W5",
}, first_settings=(
    "edition", "rest_length", "long_rest_heals", "kit_dependency", "dice", "pings",
))  # fmt: skip
REVISITED = Preset("revisited", "Healing Revisited", rests_as_written=False, numbers={
    "first aid": "R1",
    "short.exhaustion_lifted": "R5",
    "long.exhaustion_lifted": "R5",
    "short.dice_back": "R11",
    "long.hp": "R16",
    "long.dice_back": "R17",
    "long.dice_back, with some spent": "R18",
}, first_settings=(
    "edition", "medicine_dc", "kit_and_check", "half", "long_rest_counts", "exhaustion_clock",
    "sleep_debt", "dice", "pings",
))  # fmt: skip
PRESETS = {preset.key: preset for preset in (AS_WRITTEN, REVISITED)}


def _with_dial_name(name: str, kind: object, setting: Setting) -> tuple[object, Setting]:
    """Return a dial's type, and its setting with the name and a way to word its values added."""
    worded = wording.describe_typed_formula if kind is Formula else str
    return kind, replace(setting, name=name, format_value=worded)


# Each dial's type, and its setting.
DIALS: dict[str, tuple[object, Setting]] = {
    name: _with_dial_name(name, *get_args(hint))
    for name, hint in get_type_hints(HouseRules, include_extras=True).items()
    if hasattr(hint, "__metadata__")
}

# Each value of one of these settings selects the file ready_made/NAME-VALUE.toml.
_FILE_SETTINGS = (
    Setting("rest_length", "How long rests take", {
        "normal": "A short rest takes an hour, and a long rest 8 hours.",
        "gritty": "A short rest takes 8 hours, and a long rest 7 days.",
        "epic": "A short rest takes 5 minutes, and a long rest an hour.",
    }),
    Setting("long_rest_heals", "What a long rest heals", {
        "all": "A long rest restores all HP.",
        "dice": "A long rest does not restore all HP: Hit Dice are spent in it.",
    }),
    Setting("kit_dependency", "Whether Hit Dice need a kit", {
        "off": "Hit Dice can be spent with no healer's kit.",
        "on": "Nobody spends Hit Dice in a rest until a kit use has been spent on them.",
    }),
)  # fmt: skip

SETTINGS_WITH_FILES = ("edition", *(setting.name for setting in _FILE_SETTINGS))


def settings_of(preset: str) -> tuple[Setting, ...]:
    """Return every setting, with the preset's defaults."""
    defaults = preset_layer(preset).settings
    edition, *dials = (setting for _, setting in DIALS.values())
    of_the_table = (DICE, PINGS, APPROVAL, FINISH_AFTER, FIGHTS, AVRAE_PREFIX)
    return tuple(
        setting.with_default(defaults.get(setting.name))
        for setting in (edition, *_FILE_SETTINGS, *dials, *of_the_table)
    )


_NOT_COPIED = ("name", "about", "limit", "asked_by")  # by `like`
_SECTIONS = [s for s in Layer.__struct_fields__ if s not in ("based_on", "use", "settings")]


def _merge_section(under: Any, over: Any) -> Any:
    """Merge one section of two layers. Keys are overwritten, and rules are appended."""
    if isinstance(over, tuple):
        return under + over
    return under | {
        key: under.get(key, {}) | value if isinstance(value, dict) else value
        for key, value in over.items()
    }


def merge_layers(layers: Iterable[Layer], custom: Layer) -> Layer:
    """Merge `layers`, in order, beneath the table's own layer. Later ones win.

    `based_on`, `use` and `settings` are not merged, and come from `custom` alone.
    """
    stack = [Layer(), *layers, custom]
    merged = {s: reduce(_merge_section, (getattr(each, s) for each in stack)) for s in _SECTIONS}
    return replace(custom, **merged)


def _setting_values(preset: str, custom: Layer) -> Fields:
    """Return every setting's value: the table's own, or else the preset's default."""
    return {setting.name: setting.value_in(custom.settings) for setting in settings_of(preset)}


def _adapt_ready_made(ready: Layer, custom: Layer, tracked: set[str]) -> Layer:
    """Fit a ready-made layer to the counters and supplies that the table has `tracked`."""
    if "foraging" in ready.actions:  # it finds water only if that is tracked, and always rations
        fields = without(ready.actions["foraging"], *({"water"} - tracked))
        counters = {} if "rations" in tracked else _load_file("ready_made/rations.toml").supplies
        ready = replace(ready, actions={"foraging": fields}, counters=counters)
    if "treat" in custom.counters:  # an injury's DC would be read as a change to that counter
        tables = {k: tuple(without(row, "treat") for row in v) for k, v in ready.tables.items()}
        ready = replace(ready, tables=tables)
    return ready


def _used_ready_made_layers(preset: str, custom: Layer, settings: Fields) -> list[Layer]:
    # With the exhaustion clock on, R6 and R7 already charge for sleeplessness.
    idle = "sleepless-nights" if settings["exhaustion_clock"] == "on" else ""
    names = (name for name in custom.use if name != idle)
    found = [each for name in names for each in ready_made_layers(name, preset)]
    tracked = {name for each in (*found, custom) for name in (*each.supplies, *each.counters)}
    return [_adapt_ready_made(each, custom, tracked) for each in found]


def inline_ready_made(preset: str, custom: Layer) -> Layer:
    """Return an equivalent layer, with its ready-made rules written out as the table's own."""
    ready_made = _used_ready_made_layers(preset, custom, _setting_values(preset, custom))
    return replace(merge_layers(ready_made, custom), use=())


def merge_with_preset(preset: str, custom: Layer) -> Layer:
    """Merge the preset, the ready-made rules and the table's own layer into one layer."""
    settings, layers = _setting_values(preset, custom), [preset_layer(preset)]
    for name in SETTINGS_WITH_FILES:
        layers += ready_made_layers(f"{name}-{settings[name]}", preset)
    merged = merge_layers(layers + _used_ready_made_layers(preset, custom, settings), custom)
    # A supply is a counter too. One under [counters] only says what it starts at.
    counters = merged.supplies | merged.counters
    return replace(merged, based_on=preset, settings=settings, counters=counters)


def known_names_in(merged: Layer) -> KnownNames:
    return KnownNames(merged.counters, merged.rests, merged.tables, supplies=merged.supplies)


def fields_of_rests(merged: Layer) -> dict[str, Fields]:
    """Return every field of each kind of rest, with those that `like` copies."""
    found: dict[str, Fields] = {}
    for key, fields in merged.rests.items():
        model = found[as_key(fields["like"])] if "like" in fields else {}
        found[key] = {"name": titled(key)} | without(model, *_NOT_COPIED) | fields
    return found


def _build_rest_kind(key: str, fields: Fields, known: KnownNames) -> RestKind:
    return RestKind(key=key, **keys.parse_fields(without(fields, "like"), REST_KEYS, known))


def _build_rule(fields: Fields, known: KnownNames) -> EventRule:
    values = keys.parse_fields(fields, RULE_KEYS | rule_effect_keys(known.counters), known)
    nested = [name for name in values if name.startswith(OTHERWISE)]
    otherwise = {name.removeprefix(OTHERWISE): values.pop(name) for name in nested}
    # A key that is also a counter's name is an effect on that counter.
    not_effects = values.keys() & ({"when", "name", "about", "where", "save"} - {*known.counters})
    terms = {key: values.pop(key) for key in not_effects}
    return EventRule(only_if=values.pop("if", None), effects=values, otherwise=otherwise, **terms)


def _build_action(key: str, fields: Fields, known: KnownNames) -> CustomAction:
    action_only = without(keys.action_keys(known.counters), *RULE_KEYS, *known.counters)
    values = {k: action_only[k].read(text, known) for k, text in fields.items() if k in action_only}
    cost = {k.removeprefix(COST): values.pop(k) for k in fields if k.startswith(COST)}
    rule = _build_rule({"name": titled(key)} | without(fields, *action_only), known)
    while_down = values.pop("while", "") == "down"
    return CustomAction(key, rule, while_down=while_down, cost=cost, **values)


def _build_table(rows: Iterable[Fields], known: KnownNames) -> tuple[TableRow, ...]:
    parsed = (keys.parse_fields(row, effect_keys(known.counters) | ROW_KEYS, known) for row in rows)
    return tuple(TableRow(row.pop("weight", 1), row.pop("name", ""), row) for row in parsed)


def _parse_dial(kind: object, text: str, known: KnownNames) -> Any:
    if kind is Edition:
        return EDITIONS[text]
    if kind is Formula:
        return known.formula(text)
    if kind is bool:
        return text in ("on", "yes")
    return int(text) if kind is int else text


def _build_rules(merged: Layer, custom: Layer, known: KnownNames) -> tuple[EventRule, ...]:
    """Build the ready-made rules, in which no counter hides a built-in name, then the rest."""
    ready = merged.rules[: len(merged.rules) - len(custom.rules)]
    unhidden = replace(known, counters=without(merged.counters, *FORMULA_NAMES))
    rules = [replace(_build_rule(fields, unhidden), ready_made=True) for fields in ready]
    return (*rules, *(_build_rule(fields, known) for fields in custom.rules))


def house_rules(
    preset: str, settings: Mapping[str, str], custom: str = "", haven: bool = False
) -> HouseRules:
    """Build the rules from a campaign's settings and its `custom` TOML text. The settings win.

    `haven` says whether the party is in a safe haven.
    """
    return _build_house_rules(preset, tuple(settings.items()), custom, haven)


@lru_cache(maxsize=512)  # or every request would read every formula again
def _build_house_rules(
    preset: str, settings: tuple[tuple[str, str], ...], custom: str, haven: bool
) -> HouseRules:
    table = layer.parse_layer_strictly(custom)
    merged = merge_with_preset(preset, replace(table, settings=table.settings | dict(settings)))
    known = known_names_in(merged)
    chosen = merged.settings
    dials = {name: _parse_dial(kind, chosen[name], known) for name, (kind, _) in DIALS.items()}
    if dials["exhaustion_effects"] == "linear":
        dials["edition"] = dials["edition"].with_linear_exhaustion()
    return HouseRules(
        preset=PRESETS[preset],
        rests={key: _build_rest_kind(key, f, known) for key, f in fields_of_rests(merged).items()},
        counters={name: int(start) for name, start in merged.counters.items()},
        rules=_build_rules(merged, table, known),
        tables={key: _build_table(rows, known) for key, rows in merged.tables.items()},
        supplies=tuple(merged.supplies),
        actions={key: _build_action(key, fields, known) for key, fields in merged.actions.items()},
        haven=haven,
        reads=frozenset(known.used),  # last, once everything has been read
        **dials,
    )
