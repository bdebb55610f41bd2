"""Whether a table's own layer makes sense on top of its preset."""

import difflib
import itertools
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager

from msgspec.structs import replace

from bot.engine import budget
from bot.engine.dice.expressions import Formula
from bot.engine.formatting import titled
from bot.engine.parsing import folded, read_number
from bot.engine.refusal import Refusal
from bot.engine.settings import Setting
from bot.engine.state import MAX_AMOUNT, MAX_RULES_FILE
from bot.games.dnd5e.house_rules import layer, loading
from bot.games.dnd5e.house_rules.keys import (
    ACTION_KEYS,
    REST_KEYS,
    ROW_KEYS,
    RULE_KEYS,
    Key,
    Known,
    cost_keys,
)
from bot.games.dnd5e.house_rules.layer import (
    OTHERWISE,
    Fields,
    Layer,
    Mistakes,
    as_key,
    one_of,
    written,
)
from bot.games.dnd5e.house_rules.loading import DIALS, PRESETS, READY_MADE, settings_of
from bot.games.dnd5e.rules.effects import SAME_AS, effect_keys, every_effect, keys_of_rule
from bot.games.dnd5e.rules.formulas import RESERVED_NAMES

MAX_KINDS, MAX_RULES, MAX_COUNTERS, MAX_TABLES, MAX_ROWS = 8, 30, 8, 5, 20
MAX_SUPPLIES, MAX_ACTIONS = 4, 8

_KEY = re.compile(r"[^\W\d_]\w{0,23}")
_COUNTER = re.compile("[a-z]+(?:_[a-z]+)*")
_NOT_KINDS = ("none", "nothing", "healed", "counters", "use", "drop")
# Words that formulas, /adjust and Update HP have a use for.
_NOT_COUNTERS = (
    "min", "max", "up", "hd", "and", "or", "x", "d", "kits", "aid", "feast", "drained", "medicine",
    "successes", "state", "stable", "player", "cure", "awake", "hit_dice", "wakes_in", "thp",
    "on", "at", "left", "now", "of", "im", "temporary", "saves", "dying",
    "relentless_used", "had_healer_feat", "short_rests", "long_rested", "since_long_rest",
)  # fmt: skip
# Keys and dials that give way to a counter of the same name.
_YIELDING = {"where", "about", "penalty", "treat", "at_zero"}
_YES_AND_NO = {"true": ("on", "yes"), "false": ("off", "no")}


class _Checker:
    def __init__(self, preset: str, mistakes: Mistakes) -> None:
        self._preset, self._mistakes = preset, mistakes
        self._settings = {setting.name: setting for setting in settings_of(preset)}

    def _at(self, where: str) -> AbstractContextManager[None]:
        """Pay for checking one key, and note any mistake under it."""
        budget.spend(300)
        return self._mistakes.at(where)

    def based_on(self, text: str) -> None:
        with self._at("based_on"):
            if (other := one_of("a preset", text or self._preset, PRESETS)) != self._preset:
                raise Refusal(
                    f"this file is for {PRESETS[other].title}. An admin can switch this channel "
                    f"with /config ruleset ruleset:{other}, or you can take that line out."
                )

    def use(self, names: Sequence[str]) -> tuple[str, ...]:
        found = []
        for name in names[: 2 * len(READY_MADE)]:
            with self._at("use"):
                if setting := self._settings.get(as_key(name)):
                    example = f'{setting.name} = "{list(setting.values)[-1]}"'
                    raise Refusal(f"{setting.name} is a setting with values: {example}.")
                found.append(one_of("a ready-made rule", name, READY_MADE))
        return tuple(dict.fromkeys(found))

    def counters(self, counters: Fields, heading: str = "counters") -> Fields:
        taken = {
            *RESERVED_NAMES,
            *_NOT_COUNTERS,
            *RULE_KEYS,
            *ROW_KEYS,
            *REST_KEYS,
            *effect_keys(()),
        }
        found = {}
        for name, start in counters.items():
            with self._at(f"{heading}.{name}"):
                if name not in _YIELDING:
                    self._require_not_a_dial(name)
                if name in taken - _YIELDING or re.fullmatch("d[0-9]+", name):
                    raise Refusal("that name means something already. Choose another.")
                if not _COUNTER.fullmatch(name) or len(name) > 20:
                    raise Refusal(
                        "a counter's name is up to 20 letters from a to z, with _ between words."
                    )
                found[name] = "0"  # so that a wrong start is not a mistake in every formula too
                found[name] = str(read_number("Its start", start, 0, MAX_AMOUNT))
        return found

    def _require_not_a_dial(self, key: str) -> None:
        if key in self._settings or key in ("use", "based_on"):
            raise Refusal(f"{key} belongs at the top of the file, above the first [heading].")

    def _setting(self, setting: Setting, text: str, known: Known) -> str:
        if setting.name == "failures_clear":
            return known.kind(folded(text).removeprefix("rest:"), "healed")
        if setting.name in DIALS and DIALS[setting.name][0] is Formula:
            known.formula(text)
            return text
        if setting.free or setting.is_number:
            return setting.read(text)
        same = [word for word in _YES_AND_NO.get(text, ()) if word in setting.values]
        return one_of("a value for it", same[0] if same else text, setting.values)

    def settings(self, chosen: Fields, known: Known) -> Fields:
        found = {}
        for name, text in chosen.items():
            with self._at(name):
                setting = self._settings[one_of("a setting", name, self._settings)]
                found[name] = self._setting(setting, text, known)
        return found

    def fields(self, where: str, fields: Fields, keys: Mapping[str, Key], known: Known) -> Fields:
        """Return the fields with each word in its own spelling."""
        found = dict(fields)
        for name, text in fields.items():
            with self._at(f"{where}.{name}"):
                if name not in keys:
                    self._require_not_a_dial(name)
                    if name == "when" and "while" in keys:
                        raise Refusal("an action has no event, since a player chooses to take it.")
                    if name == "otherwise" and f"{OTHERWISE}say" in keys:
                        raise Refusal("it takes effects in braces: otherwise = { hp = 1 }.")
                    if name == "cost" and "while" in keys:
                        raise Refusal("it takes amounts in braces: cost = { kits = 1 }.")
                value = keys[one_of("a key here", name, keys)].read(text, known)
                if isinstance(value, bool):
                    found[name] = str(value).lower()
                elif isinstance(value, str) and value:
                    found[name] = value
        return found

    def kind(self, key: str, fields: Fields, whole: Layer) -> Fields:
        where, earlier = f"rests.{key}", list(whole.rests)[: list(whole.rests).index(key)]
        found = self.fields(where, fields, REST_KEYS, loading.known_in(whole))
        like = as_key(whole.rests[key].get("like", ""))
        if not _KEY.fullmatch(key) or key in _NOT_KINDS:
            self._mistakes.add(where, "choose another key: a word or two of up to 24 letters.")
        elif key in ("short", "long"):
            if like:
                self._mistakes.add(f"{where}.like", "short and long are like no other kind.")
        elif not like:
            near = difflib.get_close_matches(key, earlier, 1)
            typo = f" Or did you mean {near[0]}?" if near else ""
            self._mistakes.add(where, f'a new kind needs like = "short" or like = "long".{typo}')
        elif like in whole.rests and like not in earlier:
            self._mistakes.add(f"{where}.like", "it can only be like a kind that comes before it.")
        return found

    def rule(self, where: str, fields: Fields, keys: Mapping[str, Key], known: Known) -> Fields:
        """Check a rule, an action or a row, whose own `keys` say which it is."""
        is_row = "save" not in keys
        rolls = [name for name in ("check", "save") if name in keys and name not in known.counters]
        keys = {**keys, **(effect_keys if is_row else keys_of_rule)(known.counters)}
        found = self.fields(where, fields, keys, known)
        if fields.keys() <= keys.keys():  # or else a misspelt key may be the one that is missing
            if "when" in keys and "when" not in fields:
                self._mistakes.add(where, 'it needs an event, such as when = "falls".')
            effects = every_effect(known.counters)
            otherwise = any(name.startswith(OTHERWISE) for name in fields)
            if otherwise and not fields.keys() & rolls:
                follows = f"it follows a {' or a '.join(rolls)}, but there is none."
                self._mistakes.add(f"{where}.otherwise", follows)
            has_skill = "skill" in fields and "skill" not in known.counters
            if has_skill and not ("check" in rolls and "check" in fields):
                self._mistakes.add(f"{where}.skill", "it needs a DC, such as check = 12.")
            does_something = (
                otherwise or "roll_on" in fields or any(e.key in fields for e in effects)
            )
            if not (is_row or does_something):
                self._mistakes.add(where, "it does nothing. Give it an effect: exhaustion = 1.")
            for part, effect in itertools.product(("", OTHERWISE), effects):
                for name, detail in effect.details.items():
                    is_stray = part + name in fields and part + effect.key not in fields
                    if is_stray and name not in known.counters:
                        stray = f"it says {detail.about}, but there is none."
                        self._mistakes.add(f"{where}.{part}{name}", stray)
        for name, text in fields.items():
            if name.removeprefix(OTHERWISE) in known.counters and (other := SAME_AS.match(text)):
                model = fields.get(OTHERWISE * name.startswith(OTHERWISE) + as_key(other[1]), "=")
                with self._at(f"{where}.{name}"):
                    if model.startswith("=") or SAME_AS.match(model):
                        raise Refusal("what it names needs an amount of its own beside it.")
        return found

    def action(self, key: str, fields: Fields, whole: Layer) -> Fields:
        """Check it together with any ready-made action that it changes."""
        where = f"actions.{key}"
        if not _KEY.fullmatch(key):
            self._mistakes.add(where, "choose another key: a word or two of up to 24 letters.")
        keys = ACTION_KEYS | cost_keys(whole.counters)
        found = self.rule(where, whole.actions[key], keys, loading.known_in(whole))
        return {name: found[name] for name in fields}

    def names(self, whole: Layer) -> None:
        for heading, what in (("rests", "kind of rest"), ("actions", "action")):
            seen = set()
            for key, fields in getattr(whole, heading).items():
                if (name := folded(fields.get("name", titled(key)))) in seen:
                    self._mistakes.add(f"{heading}.{key}.name", f"another {what} has that name.")
                seen.add(name)

    def at_most(self, where: str, found: Collection[object], most: int) -> None:
        if len(found) > most:
            self._mistakes.add(where, f"there are {len(found)}, and the limit is {most}.")

    def table(self, key: str, rows: Sequence[Fields], known: Known) -> tuple[Fields, ...]:
        where = f"tables.{key}"
        self.at_most(f"Rows of {where}", rows, MAX_ROWS)
        if not (rows and _KEY.fullmatch(key)):
            self._mistakes.add(where, "a table needs a key of up to 24 letters, and a row.")
        numbered = enumerate(rows[:MAX_ROWS], 1)
        return tuple(self.rule(f"{where}[{n}]", row, ROW_KEYS, known) for n, row in numbered)


def checked(preset: str, own: Layer, mistakes: Mistakes | None = None) -> Layer:
    """Return the layer with its words in their own spelling, or refuse with every mistake."""
    mistakes = mistakes or Mistakes()
    check = _Checker(preset, mistakes)
    check.based_on(own.based_on)
    own = replace(own, based_on="", use=check.use(own.use), counters=check.counters(own.counters))
    own = replace(own, supplies=check.counters(own.supplies, "supplies"))
    for name in own.supplies.keys() & own.counters.keys():
        mistakes.add(f"supplies.{name}", "it is under [counters] too. Keep one of the two.")
    whole = loading.stacked(preset, own)
    known = loading.known_in(whole)
    check.at_most("Kinds of rest", whole.rests, MAX_KINDS)
    check.at_most("Counters", whole.counters.keys() - whole.supplies.keys(), MAX_COUNTERS)
    check.at_most("Supplies", whole.supplies, MAX_SUPPLIES)
    check.at_most("Rules, with the ready-made ones", whole.rules, MAX_RULES)
    check.at_most("Actions", whole.actions, MAX_ACTIONS)
    check.at_most("Tables", whole.tables, MAX_TABLES)
    kinds, tables = list(own.rests.items())[:MAX_KINDS], list(own.tables.items())[:MAX_TABLES]
    actions = list(own.actions.items())[:MAX_ACTIONS]
    rules = enumerate(own.rules[:MAX_RULES], 1)
    own = replace(
        own,
        settings=check.settings(own.settings, known),
        rests={key: check.kind(key, fields, whole) for key, fields in kinds},
        rules=tuple(check.rule(f"rules[{n}]", rule, RULE_KEYS, known) for n, rule in rules),
        actions={key: check.action(key, fields, whole) for key, fields in actions},
        tables={key: check.table(key, rows, known) for key, rows in tables},
    )
    check.names(whole)
    mistakes.require_none()
    if len(written(replace(own, based_on=preset)).encode()) > MAX_RULES_FILE:
        raise Refusal(
            f"Written out, these rules are over {MAX_RULES_FILE // 1024} KiB. Shorten them."
        )
    return own


def from_file(preset: str, text: str) -> Layer:
    mistakes = Mistakes()
    return checked(preset, layer.read(text, mistakes), mistakes)


@budget.remembered(16)  # an import asks of every state in its history
def stored_fault(preset: str, settings: tuple[tuple[str, str], ...], text: str) -> str | None:
    """Return what is wrong with the rules in a stored campaign, if anything."""
    budget.spend(len(text))
    try:
        own = replace(layer.read_whole(text), settings=dict(settings))
        if checked(preset, own) != own:
            return "its house rules are not as Respite writes them"
    except Refusal as mistake:
        return f"its house rules have a mistake ({str(mistake).splitlines()[0]})"
    return None
