"""Checking a change made with a form, and finding the existing rules that it would break."""

from msgspec.structs import replace

from bot.engine.formatting import titled
from bot.engine.refusal import Refusal
from bot.games.dnd5e.house_rules import checking, loading
from bot.games.dnd5e.house_rules.layer import Layer, Mistake, Mistakes, Place, without
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.text import action_text, rest_kinds, rule_text
from bot.games.dnd5e.text.house_rule_text import custom_event_rules, describe_setting

_Removal = tuple[str, Layer]  # the description of a broken part, and the layer without that part


def _format_for_form(mistake: Mistake) -> str:
    """Return the mistake, led by the name of the field, counter or setting that it is in."""
    match mistake.place:
        case ("rests" | "actions" | "tables", _) | (*_, int()) | ():
            return mistake.form_text
    return f"{mistake.place[-1]}: {mistake.form_text}"


def _remove_from_rest_kind(new: Layer, key: str, field: str, house: HouseRules) -> _Removal:
    """Remove the field at fault, or everything set for the kind if it cannot do without that."""
    fields, kind = new.rests[key], house.rests[key]
    if field in fields and field not in ("like", "name"):
        words = rest_kinds.describe_rest_fields(replace(kind, about=""), [field], house)
        fields = without(fields, field)
    else:
        whole = "The kind of rest" if "like" in fields else "What you have set for"
        words = f"{whole} {kind.name}."
        fields = {}
    return words, new.with_rest_kind(key, fields)


def _remove_broken_part(old: Layer, house: HouseRules, new: Layer, place: Place) -> _Removal | None:
    """Describe the part at `place` and remove it from `new`. None if the GM just changed it."""
    match place:
        case ("rules", int(n), *_) if (rule := new.rules[n - 1]) in old.rules:
            built = custom_event_rules(old, house)[old.rules.index(rule)]
            words = rule_text.describe_rule(built, house)
            rules = tuple(other for other in new.rules if other != rule)
            return f"The rule: {words}", replace(new, rules=rules)
        case ("tables", str(key), int(n), *_) if new.tables[key][n - 1] in old.tables.get(key, ()):
            row = new.tables[key][n - 1]
            words = rule_text.describe_table_rows(key, house)[old.tables[key].index(row)]
            rows = tuple(other for other in new.tables[key] if other != row)
            tables = {**new.tables, key: rows} if rows else without(new.tables, key)
            return words, replace(new, tables=tables)
        case ("actions", str(key), *_) if (key, new.actions.get(key)) in old.actions.items():
            words = action_text.describe_action(house.actions[key], house)
            return f"The action: {words}", replace(new, actions=without(new.actions, key))
        case ("rests", str(key), *field) if (key, new.rests.get(key) or None) in old.rests.items():
            return _remove_from_rest_kind(new, key, "".join(map(str, field)), house)
        case (str(name),) if (name, new.settings.get(name)) in old.settings.items():
            setting = next(s for s in loading.settings_of(house.preset.key) if s.name == name)
            words = f"{titled(name)}: {describe_setting(setting, old, house)}"
            return words, replace(new, settings=without(new.settings, name))
    return None


def remove_obstacles(old: Layer, house: HouseRules, new: Layer) -> tuple[Layer, list[str]]:
    """Validate `new`, removing each obstacle: a part kept from `old` that the change breaks.

    Return the layer and a description of each obstacle. Refuse if the change itself has a mistake.
    `house` is the rules as they are under `old`.
    """
    removed: list[str] = []
    while True:
        mistakes = Mistakes()
        try:
            return checking.validate_layer(house.preset.key, new, mistakes), removed
        except Mistake as mistake:
            raise Refusal(mistake.form_text) from None
        except Refusal:
            removals = (_remove_broken_part(old, house, new, each.place) for each in mistakes.found)
        if not (removal := next(filter(None, removals), None)):
            raise Refusal("\n".join(map(_format_for_form, mistakes.found)))
        description, new = removal
        removed.append(description)
