"""Validating a table's own layer of house rules, as it combines with its preset."""

import difflib
import itertools
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager

from msgspec.structs import replace

from bot.engine import budget
from bot.engine.dice.expressions import Formula
from bot.engine.formatting import capitalised, titled
from bot.engine.parsing import folded, read_number
from bot.engine.refusal import Refusal
from bot.engine.settings import Setting
from bot.engine.state import MAX_AMOUNT, MAX_RULES_FILE
from bot.games.dnd5e.house_rules import keys, layer, loading
from bot.games.dnd5e.house_rules.keys import REST_KEYS, ROW_KEYS, RULE_KEYS, Key, KnownNames
from bot.games.dnd5e.house_rules.layer import (
    OTHERWISE,
    Fields,
    Layer,
    Mistake,
    Mistakes,
    Place,
    as_key,
    match_choice,
)
from bot.games.dnd5e.house_rules.loading import DIALS, PRESETS, READY_MADE, settings_of
from bot.games.dnd5e.rules.effects import SAME_AS, effect_keys, every_effect, rule_effect_keys
from bot.games.dnd5e.rules.formulas import RESERVED_NAMES

MAX_KINDS, MAX_RULES, MAX_COUNTERS, MAX_TABLES, MAX_ROWS = 8, 30, 8, 5, 20
MAX_SUPPLIES, MAX_ACTIONS = 4, 8

_KEY = re.compile(r"[^\W\d_]\w{0,23}")
_COUNTER = re.compile("[a-z]+(?:_[a-z]+)*")
_RESERVED_REST_KEYS = ("none", "nothing", "healed", "counters", "use", "drop")
# No counter may be called one of these, since formulas, /adjust or Update HP use the word.
_RESERVED_WORDS = (
    "min", "max", "up", "hd", "and", "or", "x", "d", "kits", "aid", "feast", "drained", "medicine",
    "successes", "state", "stable", "player", "cure", "awake", "hit_dice", "wakes_in", "thp",
    "on", "at", "left", "now", "of", "im", "temporary", "saves", "dying",
    "relentless_used", "had_healer_feat", "short_rests", "long_rested", "since_long_rest",
)  # fmt: skip
_IN_USE = {*RESERVED_NAMES, *_RESERVED_WORDS, *RULE_KEYS, *ROW_KEYS, *REST_KEYS, *effect_keys(())}
# Keys and dials whose name a counter may take. The name then means the counter.
_ALLOWED_AS_COUNTERS = {"where", "about", "penalty", "treat", "at_zero"}
_YES_AND_NO = {"true": ("on", "yes"), "false": ("off", "no")}
_NAME_TAKEN = "that name means something already. Choose another."
_BAD_KEY = "choose another key: a word or two of up to 24 letters."


class _Checker:
    """Checks each part of a layer and records its mistakes. A part is returned normalised."""

    def __init__(self, preset: str, mistakes: Mistakes) -> None:
        self._preset, self._mistakes = preset, mistakes
        self._settings = {setting.name: setting for setting in settings_of(preset)}

    def _at(self, *place: str | int) -> AbstractContextManager[None]:
        """Charge the budget for checking one key, and record a refusal as a mistake there."""
        budget.spend(300)
        return self._mistakes.at(place)

    def check_based_on(self, text: str) -> None:
        """Check that a file's `based_on` is empty, or names the preset that the channel plays."""
        with self._at("based_on"):
            if (other := match_choice("a preset", text or self._preset, PRESETS)) != self._preset:
                raise Refusal(
                    f"this file is for {PRESETS[other].title}. An admin can switch this channel "
                    f"with /config ruleset ruleset:{other}, or you can take that line out."
                )

    def check_ready_made(self, names: Sequence[str]) -> tuple[str, ...]:
        found = []
        for name in names[: 2 * len(READY_MADE)]:
            with self._at("use"):
                if setting := self._settings.get(as_key(name)):
                    example = f'{setting.name} = "{list(setting.values)[-1]}"'
                    raise Refusal(f"{setting.name} is a setting with values: {example}.")
                found.append(match_choice("a ready-made rule", name, READY_MADE))
        return tuple(dict.fromkeys(found))

    def check_counters(self, heading: str, counters: Fields) -> Fields:
        """Check each name and starting value under `heading`, which is counters or supplies."""
        found = {}
        for name, start in counters.items():
            with self._at(heading, name):
                if name not in _ALLOWED_AS_COUNTERS:
                    self._require_not_a_dial(name)
                if name in _IN_USE - _ALLOWED_AS_COUNTERS or re.fullmatch("d[0-9]+", name):
                    raise Refusal(_NAME_TAKEN)
                if not _COUNTER.fullmatch(name) or len(name) > 20:
                    raise Refusal(
                        "a counter's name is up to 20 letters from a to z, with _ between words."
                    )
                found[name] = "0"  # so that a wrong start is not a mistake in every formula too
                found[name] = str(read_number("Its start", start, 0, MAX_AMOUNT))
        return found

    def _require_not_a_dial(self, key: str) -> None:
        """Refuse a key that belongs at the top of the file: any setting, `use` or `based_on`."""
        if key in self._settings or key in ("use", "based_on"):
            misplaced = f"{key} belongs at the top of the file, above the first [heading]."
            raise Mistake(misplaced, _NAME_TAKEN)

    def _read_setting(self, setting: Setting, text: str, known: KnownNames) -> str:
        if setting.name == "failures_clear":
            return known.kind(folded(text).removeprefix("rest:"), "healed")
        if setting.name in DIALS and DIALS[setting.name][0] is Formula:
            known.formula(text)
            return text
        if setting.unlisted_sentence or setting.is_number:
            return setting.read(text)
        same = [word for word in _YES_AND_NO.get(text, ()) if word in setting.values]
        return match_choice("a value for it", same[0] if same else text, setting.values)

    def check_settings(self, chosen: Fields, known: KnownNames) -> Fields:
        found = {}
        for name, text in chosen.items():
            with self._at(name):
                setting = self._settings[match_choice("a setting", name, self._settings)]
                found[name] = self._read_setting(setting, text, known)
        return found

    def _check_fields(
        self, place: Place, fields: Fields, allowed: Mapping[str, Key], known: KnownNames
    ) -> Fields:
        """Check that each field is one of `allowed`, and that its value can be read."""
        found = dict(fields)
        for name, text in fields.items():
            with self._at(*place, name):
                if name not in allowed:
                    self._require_not_a_dial(name)
                    if name == "when" and "while" in allowed:
                        raise Refusal("an action has no event, since a player chooses to take it.")
                    if name == "otherwise" and f"{OTHERWISE}say" in allowed:
                        raise Refusal("it takes effects in braces: otherwise = { hp = 1 }.")
                    if name == "cost" and "while" in allowed:
                        raise Refusal("it takes amounts in braces: cost = { kits = 1 }.")
                value = allowed[match_choice("a key here", name, allowed)].read(text, known)
                if isinstance(value, bool):
                    found[name] = str(value).lower()
                elif isinstance(value, str) and value:
                    found[name] = value
        return found

    def check_rest_kind(self, key: str, fields: Fields, merged: Layer) -> Fields:
        place, earlier = ("rests", key), list(merged.rests)[: list(merged.rests).index(key)]
        found = self._check_fields(place, fields, REST_KEYS, loading.known_names_in(merged))
        like = as_key(merged.rests[key].get("like", ""))
        if not _KEY.fullmatch(key) or key in _RESERVED_REST_KEYS:
            self._mistakes.add(place, _BAD_KEY, capitalised(_NAME_TAKEN))
        elif key in ("short", "long"):
            if like:
                self._mistakes.add((*place, "like"), "short and long are like no other kind.")
        elif not like:
            near = difflib.get_close_matches(key, earlier, 1)
            typo = f" Or did you mean {near[0]}?" if near else ""
            self._mistakes.add(place, f'a new kind needs like = "short" or like = "long".{typo}')
        elif like in merged.rests and like not in earlier:
            self._mistakes.add((*place, "like"), "it can only be like a kind that comes before it.")
        return found

    def check_rule(
        self, place: Place, fields: Fields, allowed: Mapping[str, Key], known: KnownNames
    ) -> Fields:
        """Check a rule, an action or a table's row. `allowed` are its keys other than effects."""
        is_row = "save" not in allowed
        rolls = [key for key in ("check", "save") if key in allowed and key not in known.counters]
        allowed = {**allowed, **(effect_keys if is_row else rule_effect_keys)(known.counters)}
        found, add = self._check_fields(place, fields, allowed, known), self._mistakes.add
        if fields.keys() <= allowed.keys():  # or else a misspelt key may be the one that is missing
            if "when" in allowed and "when" not in fields:
                add(place, 'it needs an event, such as when = "falls".')
            effects = every_effect(known.counters)
            otherwise = any(name.startswith(OTHERWISE) for name in fields)
            if otherwise and not fields.keys() & rolls:
                no_roll = f"it follows a {' or a '.join(rolls)}, but there is none."
                add((*place, "otherwise"), no_roll)
            has_skill = "skill" in fields and "skill" not in known.counters
            if has_skill and not ("check" in rolls and "check" in fields):
                in_form = "Give its check a DC first."
                add((*place, "skill"), "it needs a DC, such as check = 12.", in_form)
            has_effect = otherwise or "roll_on" in fields or any(e.key in fields for e in effects)
            if not (is_row or has_effect):
                in_form = "It would do nothing. Give it another effect first, or remove it."
                add(place, "it does nothing. Give it an effect: exhaustion = 1.", in_form)
            for prefix, effect in itertools.product(("", OTHERWISE), effects):
                for name, detail in effect.details.items():
                    is_stray = prefix + name in fields and prefix + effect.key not in fields
                    if is_stray and name not in known.counters:
                        add((*place, prefix + name), f"it says {detail.about}, but there is none.")
        for name, text in fields.items():
            if name.removeprefix(OTHERWISE) in known.counters and (other := SAME_AS.match(text)):
                model = fields.get(OTHERWISE * name.startswith(OTHERWISE) + as_key(other[1]), "=")
                with self._at(*place, name):
                    if model.startswith("=") or SAME_AS.match(model):
                        raise Refusal("what it names needs an amount of its own beside it.")
        return found

    def check_action(self, key: str, fields: Fields, merged: Layer) -> Fields:
        """Check an action, merged with any ready-made action that it overrides."""
        if not _KEY.fullmatch(key):
            self._mistakes.add(("actions", key), _BAD_KEY, capitalised(_NAME_TAKEN))
        allowed, known = keys.action_keys(merged.counters), loading.known_names_in(merged)
        found = self.check_rule(("actions", key), merged.actions[key], allowed, known)
        return {name: found[name] for name in fields}

    def check_names_are_unique(self, merged: Layer) -> None:
        for heading, what in (("rests", "kind of rest"), ("actions", "action")):
            seen = set()
            for key, fields in getattr(merged, heading).items():
                if (name := folded(fields.get("name", titled(key)))) in seen:
                    self._mistakes.add((heading, key, "name"), f"another {what} has that name.")
                seen.add(name)

    def check_count(self, label: str, items: Collection[object], most: int) -> None:
        if len(items) > most:
            self._mistakes.add((label,), f"there are {len(items)}, and the limit is {most}.")

    def check_table(
        self, key: str, rows: Sequence[Fields], known: KnownNames
    ) -> tuple[Fields, ...]:
        """Check a random table's key and rows."""
        place = ("tables", key)
        self.check_count(f"Rows of tables.{key}", rows, MAX_ROWS)
        if not (rows and _KEY.fullmatch(key)):
            self._mistakes.add(place, "a table needs a key of up to 24 letters, and a row.")
        numbered = enumerate(rows[:MAX_ROWS], 1)
        return tuple(self.check_rule((*place, n), row, ROW_KEYS, known) for n, row in numbered)


def validate_layer(preset: str, custom: Layer, mistakes: Mistakes | None = None) -> Layer:
    """Return a table's layer with its spelling normalised, or refuse and list every mistake.

    `mistakes` has any that were already found in parsing the layer.
    """
    mistakes = mistakes or Mistakes()
    checker = _Checker(preset, mistakes)
    checker.check_based_on(custom.based_on)
    custom = replace(custom, based_on="", use=checker.check_ready_made(custom.use))
    custom = replace(custom, counters=checker.check_counters("counters", custom.counters))
    custom = replace(custom, supplies=checker.check_counters("supplies", custom.supplies))
    for name in custom.supplies.keys() & custom.counters.keys():
        twice = "it is under [counters] too. Keep one of the two."
        mistakes.add(("supplies", name), twice, "you have a counter of that name already.")
    merged = loading.merge_with_preset(preset, custom)
    known = loading.known_names_in(merged)
    checker.check_count("Kinds of rest", merged.rests, MAX_KINDS)
    checker.check_count("Counters", merged.counters.keys() - merged.supplies.keys(), MAX_COUNTERS)
    checker.check_count("Supplies", merged.supplies, MAX_SUPPLIES)
    checker.check_count("Rules, with the ready-made ones", merged.rules, MAX_RULES)
    checker.check_count("Actions", merged.actions, MAX_ACTIONS)
    checker.check_count("Tables", merged.tables, MAX_TABLES)
    kinds, tables = list(custom.rests.items())[:MAX_KINDS], list(custom.tables.items())[:MAX_TABLES]
    actions = list(custom.actions.items())[:MAX_ACTIONS]
    rules = enumerate(custom.rules[:MAX_RULES], 1)
    custom = replace(
        custom,
        settings=checker.check_settings(custom.settings, known),
        rests={key: checker.check_rest_kind(key, fields, merged) for key, fields in kinds},
        rules=tuple(checker.check_rule(("rules", n), rule, RULE_KEYS, known) for n, rule in rules),
        actions={key: checker.check_action(key, fields, merged) for key, fields in actions},
        tables={key: checker.check_table(key, rows, known) for key, rows in tables},
    )
    checker.check_names_are_unique(merged)
    mistakes.raise_if_any()
    if len(layer.to_toml(replace(custom, based_on=preset)).encode()) > MAX_RULES_FILE:
        raise Mistake(
            f"Written out, these rules are over {MAX_RULES_FILE // 1024} KiB. Shorten them.",
            "There are too many rules, or too long. Remove some.",
        )
    return custom


def from_file(preset: str, text: str) -> Layer:
    """Parse and validate an uploaded rules file, or refuse and list every mistake."""
    mistakes = Mistakes()
    return validate_layer(preset, layer.parse_layer(text, mistakes), mistakes)


@budget.cached(16)  # an import checks every state in its history
def stored_fault(preset: str, settings: tuple[tuple[str, str], ...], text: str) -> str | None:
    """Return what is wrong with a stored campaign's house rules, or None if they are valid."""
    budget.spend(len(text))
    try:
        custom = replace(layer.parse_layer_strictly(text), settings=dict(settings))
        if validate_layer(preset, custom) != custom:
            return "its house rules are not as Respite writes them"
    except Refusal as mistake:
        return f"its house rules have a mistake ({str(mistake).splitlines()[0]})"
    return None
