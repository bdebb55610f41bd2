"""A campaign's house rules in words: a sentence for each, warnings, and the rulebook for /rules.

Throughout, `layer` is what the table has set itself, and `house` is all the rules that result.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from bot.engine.dice.expressions import Formula
from bot.engine.formatting import join_and, join_or, titled
from bot.engine.rulebook import Rule, Rulebook, Topic, ruling
from bot.engine.settings import Setting
from bot.engine.state import DAY
from bot.games.dnd5e.house_rules import loading
from bot.games.dnd5e.house_rules.event_rules import EventRule
from bot.games.dnd5e.house_rules.kinds import format_rest_name
from bot.games.dnd5e.house_rules.layer import Layer, to_toml
from bot.games.dnd5e.house_rules.loading import READY_MADE, SETTINGS_WITH_FILES, house_rules
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.house_rules.wording import describe_amount
from bot.games.dnd5e.rules.effects import SetTo, formulas_in
from bot.games.dnd5e.rules.formulas import FORMULA_NAMES
from bot.games.dnd5e.text import action_text, books, rest_kinds, rule_text
from bot.games.dnd5e.text.roll_text import ORDINALS


def _rules_with_only(layer: Layer, house: HouseRules, *ready_made_names: str) -> HouseRules:
    """Build the rules from just these ready-made rules and the settings that load a file."""
    dials = {name: value for name, value in layer.settings.items() if name in SETTINGS_WITH_FILES}
    return house_rules(house.preset.key, dials, to_toml(Layer(use=ready_made_names)))


def _override_warning(files: Iterable[Layer], unaltered: HouseRules, house: HouseRules) -> str:
    """Return a warning if other rules override a field of a rest that these ready-made files set.

    `unaltered` is the rules as they would be with those files and no others.
    """
    overridden = dict.fromkeys(
        house.rests[key].name
        for file in files
        for key, fields in file.rests.items()
        if fields.keys() & rest_kinds.changed_fields(unaltered.rests[key], house.rests[key])
    )
    return f" But what you have set for {join_and(list(overridden))} wins." if overridden else ""


def describe_setting(setting: Setting, layer: Layer, house: HouseRules) -> str:
    """Describe a setting's current value, with any exception that other house rules make to it."""
    value = setting.value_in(layer.settings)
    if setting.name == "failures_clear" and value not in setting.values:
        return setting.unlisted_sentence.format(house.rests[value].name)
    sentence = setting.sentence(value)
    if setting.name == "kit_dependency" and value == "on":
        added = (kind for key, kind in house.rests.items() if key not in ("short", "long"))
        exempt = [format_rest_name(k) for k in added if k.spends_dice and not k.needs_kit]
        if exempt:
            sentence += f" None is needed in {join_or(exempt)}."
    if setting.name not in SETTINGS_WITH_FILES or setting.name == "edition":
        return sentence
    names = (f"{setting.name}-{value}" for value in setting.values)
    files = (file for name in names for file in loading.ready_made_layers(name, house.preset.key))
    return sentence + _override_warning(files, _rules_with_only(layer, house), house)


def _describe_changed_settings_and_ready_made(layer: Layer, house: HouseRules) -> list[str]:
    settings = loading.settings_of(house.preset.key)
    changed = (each for each in settings if each.value_in(layer.settings) != each.default)
    lines = [describe_setting(setting, layer, house) for setting in changed]
    return lines + describe_ready_made_rules(layer, house)


def custom_event_rules(layer: Layer, house: HouseRules) -> Sequence[EventRule]:
    """Return the event rules that the table wrote itself, which come after the ready-made ones."""
    return house.rules[len(house.rules) - len(layer.rules) :]


def describe_ready_made_rules(layer: Layer, house: HouseRules) -> list[str]:
    lines = []
    for name in layer.use:
        label, sentence = READY_MADE[name]
        files = loading.ready_made_layers(name, house.preset.key)
        if any(layer.actions.keys() & file.actions for file in files):
            sentence = f"{label}, with your own changes."
        elif name == "foraging" and "water" in house.counters:
            sentence += " It finds as much water."
        unaltered = _rules_with_only(layer, house, name)
        lines.append(sentence + _override_warning(files, unaltered, house))
    return lines


def warn_if_rests_miss_meals(house: HouseRules) -> list[str]:
    """Return a warning if supplies are tracked but a long rest is too short to reach a meal."""
    long_rest = house.rests["long"]
    if house.supplies and not long_rest.is_night and long_rest.length < DAY:
        return ["A long rest here does not reach the dawn's meal, so days pass only by /time."]
    return []


def describe_counters(layer: Layer) -> dict[str, str]:
    """Return a sentence for each of a layer's supplies and counters, by name."""
    sentences = {}
    for name, start in (layer.supplies | layer.counters).items():
        sort = "a daily supply" if name in layer.supplies else "a counter on every sheet"
        sentences[name] = f"{titled(name)}: {sort}, starting at {start}."
    return sentences


def describe_house_rules(layer: Layer, house: HouseRules) -> list[str]:
    """Return a sentence for each way in which the table's rules differ from the preset."""
    lines = [
        *_describe_changed_settings_and_ready_made(layer, house),
        *describe_counters(layer).values(),
        *warn_if_rests_miss_meals(house),
        *(rule_text.describe_rule(rule, house) for rule in custom_event_rules(layer, house)),
        *(action_text.describe_action(house.actions[key], house) for key in layer.actions),
        *(row for table in layer.tables for row in rule_text.describe_table_rows(table, house)),
    ]
    for key, fields in layer.rests.items():
        kind = house.rests[key]
        if "like" in fields:  # a new kind of rest
            lines.append(rest_kinds.describe_rest_kind(kind, house))
        else:
            lines += [rest_kinds.describe_rest_fields(kind, [field], house) for field in fields]
    return lines


def names_read_by(rule: EventRule, house: HouseRules) -> set[str]:
    """Return the names in an event rule's condition, save DC, effects and table rows."""
    formulas = [formula for effects in house.effects_of(rule) for formula in formulas_in(effects)]
    return {name for f in (rule.only_if, rule.save, *formulas) if f for name in f.names}


def _reveals_death_saves(rule: EventRule, house: HouseRules) -> bool:
    """Return whether an event rule's public effects would show how death saves have gone."""
    outcomes = house.effects_of(rule)
    sets_a_count = any(
        isinstance(each.get(key), SetTo) for each in outcomes for key in ("failures", "successes")
    )
    prevents_death = rule.when == "would-die" and any("state" in each for each in outcomes)
    names = names_read_by(rule, house)
    if rule.when == "fails-save" or sets_a_count or prevents_death or "failures" in names:
        return True
    if rule.save:  # its effects then read the roll of its own save, and not the death save
        names = {name for f in (rule.only_if, rule.save) if f for name in f.names}
    reads_roll = bool(names & ({"roll", "margin"} - house.counters.keys()))
    return reads_roll and rule.when in ("death-save", "stabilised", "would-die")


def rules_revealing_saves(house: HouseRules) -> list[str]:
    """Name each rule, action, kind of rest and dial that would reveal hidden death saves."""
    if not house.hides_saves:
        return []
    rules = house.rules_and_actions
    found = [rule_text.display_name(rule) for rule in rules if _reveals_death_saves(rule, house)]
    formulas: dict[str, Sequence[Formula]] = {
        kind.name: (kind.hp, kind.dice, kind.dice_back, kind.exhaustion_lifted)
        for kind in house.rests.values()
    }
    formulas |= {a.rule.name: (a.check,) for a in house.actions.values() if a.check}
    formulas |= {"field_dice": (house.field_dice,), "instant_death": (house.instant_death,)}
    found += [name for name, each in formulas.items() if any("failures" in f.names for f in each)]
    return list(dict.fromkeys(found))


def no_effect_warnings(house: HouseRules) -> list[str]:
    """Return a warning for each part of the house rules that can never do what it seems to."""
    warnings = [
        f"{kind.name} heals nothing, since a rest cannot take HP away."
        for kind in house.rests.values()
        if (kind.hp.constant or 0) < 0
    ]
    for rule in house.rules:
        label, temp = rule_text.display_name(rule), rule.effects.get("temp")
        if isinstance(temp, Formula) and (temp.constant or 0) < 0:
            warnings.append(f'{label}: temporary HP cannot be below 0. "= 0" takes them away.')
        if rule.when.partition(":")[0] in ("dawn", "rest", "without"):
            lacks = ("damage",) if rule.save else ("damage", "d20")
            always_zero = {name for name, each in FORMULA_NAMES.items() if each.needs in lacks}
            event = rule_text.describe_event(rule.when, house)
            for name in sorted((names_read_by(rule, house) & always_zero) - house.counters.keys()):
                warnings.append(f"{label}: “{name}” is always 0 when {event}.")
    return warnings


_EVENT_RULE_RULINGS = (
    ruling("Rules run after their event, in the order shown, and each sees what the one before "
           "did. A rule's effects never set off another rule. No rule runs for the dead or the "
           "benched, or because of /adjust, an import, a move or undo."),
    ruling("A rule that takes HP ignores temporary HP. Failed death saves that a rule adds can "
           "kill even above 0 HP. Dawn rules run before the benefits of a rest that ends at dawn."),
    ruling("/time skip runs rules unless its rules option is False, and stops before one kills."),
)  # fmt: skip
_PLACE_RULINGS = (
    ruling("A group is in the wild, where it starts, or in a haven. A GM says which with /party "
           "where. A rest that is under way keeps the place in which it was approved."),
    ruling("/time skip plays a long rest each night if the place allows one. Otherwise it plays "
           "the first kind of sleep that players may ask for there."),
)  # fmt: skip
_SUPPLY_RULINGS = (
    ruling("At each dawn in the wild, everyone needs one of each supply, unless a GM has adjusted "
           "that. A haven feeds everyone. A companion starts with none, and usually needs none."),
    ruling("Everyone eats from their own pack first. What is left in any pack goes to the most "
           "exhausted, then to whoever has gone without longest, and last to companions. Each gets "
           "a full day's share or nothing. The benched, and anyone not named in a rest for only "
           "some characters, neither eat nor share."),
    ruling("No rest lifts the exhaustion of someone who has gone without, until a dawn on which "
           "they eat, or until they reach a haven."),
    ruling("At dawn the party eats, then dawn rules run, and then a rest gives its benefits. /time "
           "skip asks first if anyone could go without."),
)  # fmt: skip
_ACTION_RULINGS = (
    ruling("Take an action with /do, or with its button on the sheet, under a rest's More…, or on "
           "the card of a fall to 0 HP. It takes no game time. It sets off rules as any change to "
           "a sheet does, but does not count as damage or as /heal."),
    ruling("The character must have the HP, Hit Dice and counters that the action takes on a "
           "success. If that amount is rolled, they need the lowest roll. Hit Dice that it spends "
           "during a rest count as spent in that rest."),
    ruling("A failed try counts towards the action's limit, and a day runs from 06:00. A character "
           "who moves to another group takes their count of tries along."),
    ruling("The bot asks once for a character's bonus in a skill, and Skills… on the sheet "
           "corrects it. Exhaustion and injuries affect the check, except that one with no skill "
           "is a bare d20."),
)  # fmt: skip
_RULINGS_BY_EVENT = {
    "would-die": ruling("A rule prevents a death only if it makes the character stable, dying or "
                        "awake. They are left one failed save from death, until failures clear."),
    "healed": ruling("Healed means HP from a spell, a potion, a feat, first aid, or a Hit Die "
                     "outside a rest. A rest, Aid and a revival do not count."),
}  # fmt: skip
_INJURY_RULING = ruling(
    "/heal treats an injury that has a DC, or cures any injury by magic. Each injury can be "
    "treated once a day, counted from 06:00, and anyone may treat their own. When an injury ends, "
    "max HP comes back but current HP does not rise."
)
_CONSCIOUS_AT_ZERO_RULING = ruling(
    "A knockout still leaves someone unconscious. Anyone else counts as waking on regaining HP."
)
_HIDDEN_SAVES_RULING = ruling(
    "The Peek button shows hidden death saves to whoever may see them. If saves are made open "
    "again, the counts show from then on, and old rolls stay hidden."
)
_FIELD_DICE_RULING = ruling("Only the conscious spend Hit Dice outside a rest, largest first.")


def _as_rulebook_lines(texts: Iterable[str]) -> list[Rule]:
    return [Rule("House rule", text) for text in texts]


def _house_rule_topics(layer: Layer, house: HouseRules) -> Iterator[Topic]:
    """Yield the topics of /rules that exist only because of the table's house rules."""
    if lines := _as_rulebook_lines(_describe_changed_settings_and_ready_made(layer, house)):
        if house.hides_saves:
            lines.append(_HIDDEN_SAVES_RULING)
        if house.field_dice.constant != 0:
            lines.append(_FIELD_DICE_RULING)
        if house.at_zero == "conscious":
            lines.append(_CONSCIOUS_AT_ZERO_RULING)
        yield Topic("house-rules", "House rules", lines)
    if house.rests != _default_rules(house.preset.key, house).rests:
        kinds = (rest_kinds.describe_rest_kind(kind, house) for kind in house.rests.values())
        yield Topic("kinds-of-rest", "Kinds of rest", _as_rulebook_lines(kinds))
    if house.place_matters:
        lines = [*_PLACE_RULINGS, *(_SUPPLY_RULINGS if house.supplies else ())]
        yield Topic("the-wild", "Havens and the wild", lines)
    if house.rules or house.counters:
        lines = _as_rulebook_lines(
            f"{titled(name)} is a {'supply' if name in house.supplies else 'counter'} "
            f"that starts at {start}."
            for name, start in house.counters.items()
        )
        lines += _as_rulebook_lines(rule_text.describe_rule(rule, house) for rule in house.rules)
        lines += _EVENT_RULE_RULINGS
        lines += [line for event, line in _RULINGS_BY_EVENT.items() if house.has_rule_for(event)]
        if any("injury" in each for r in house.rules_and_actions for each in house.effects_of(r)):
            lines.append(_INJURY_RULING)
        yield Topic("when-this-then-that", "When this, then that", lines)
    if house.actions:
        actions = house.actions.values()
        lines = _as_rulebook_lines(action_text.describe_action(each, house) for each in actions)
        yield Topic("actions", "The table's own actions", [*lines, *_ACTION_RULINGS])
    for table in house.tables:
        lines = _as_rulebook_lines(rule_text.describe_table_rows(table, house))
        yield Topic(f"table-{table}", f"Table: {titled(table)}", lines)


BOOKS = {"5e": books.AS_WRITTEN_BOOK, "revisited": books.REVISITED_BOOK}
_FORMULA_DIALS = [name for name, (kind, _) in loading.DIALS.items() if kind is Formula]
_NEEDS_HP = " You need 1 HP to begin one."


def _optional_rules(house: HouseRules) -> dict[str, bool]:
    """Return whether each group of optional rules is in play, keyed by the rules' numbers."""
    kinds = [kind for kind in house.rests.values() if kind.spends_dice]
    return {
        "R2": house.kit_and_check == "wakes",
        "R4": house.rest_limit == "three-a-day",
        "R6 R7": house.exhaustion_clock,
        "R8 R10": any(kind.has_checks and not kind.is_long for kind in kinds),
        "R9": house.has_checks,
        "R12 R13 R14 R15": any(kind.has_checks and kind.is_long for kind in kinds),
        "W2": any(not kind.has_checks for kind in kinds),
        "kits": all(kind.needs_kit for kind in kinds),
        "W6": house.rest_limit == "as-written" and any(k.is_night for k in house.rests.values()),
    }


def _reword_rule(rule: Rule, house: HouseRules, default: HouseRules) -> Rule | None:
    """Reword a rule if house rules have changed the rest that it describes.

    Return None for a ruling about such a rest, which may have stopped being true.
    """
    if rule.number == "W6" and any(k.is_long and not k.is_night for k in house.rests.values()):
        nights = join_or([format_rest_name(kind) for kind in house.rests.values() if kind.is_night])
        is_end_to_end = house.edition.long_rests_apart == "24 hours, end to end"
        text = (
            f"A character benefits only if {nights} {'ends 24' if is_end_to_end else 'begins 16'} "
            "hours or more after their last long rest ended. Other kinds need not wait."
        )
        return replace(rule, text=text)
    fields_by_rest = defaultdict(list)
    changed = False
    for key, _, field in (name.partition(".") for name in rule.rest_fields.split()):
        fields_by_rest[key].append(field)
        changed |= getattr(house.rests[key], field) != getattr(default.rests[key], field)
    if not changed:
        return rule
    parts = []
    for key, fields in fields_by_rest.items():
        kind = house.rests[key]
        relevant = [field for field in fields if rest_kinds.field_matters(kind, field)]
        parts.append(rest_kinds.describe_rest_fields(kind, relevant, house))
    text = " ".join(parts) + (_NEEDS_HP if rule.text.endswith(_NEEDS_HP) else "")
    return replace(rule, text=text) if rule.number else None


def _default_rules(preset: str, house: HouseRules) -> HouseRules:
    """Return a preset's rules in the campaign's edition, with no house rule."""
    return house_rules(preset, {"edition": house.edition.year})


def _add_unmentioned_changes(topic: Topic, house: HouseRules, default: HouseRules) -> Topic:
    """Begin the short or long rest's topic with any changes to it that no numbered rule covers."""
    if (key := topic.key.removesuffix("-rest")) not in ("short", "long"):
        return topic
    mentioned = {name for rule in topic.rules if rule.number for name in rule.rest_fields.split()}
    changed = rest_kinds.changed_fields(default.rests[key], house.rests[key])
    if unmentioned := [field for field in changed if f"{key}.{field}" not in mentioned]:
        changes = rest_kinds.describe_rest_fields(house.rests[key], unmentioned, house)
        return replace(topic, rules=[Rule("House rule", changes), *topic.rules])
    return topic


def _reworded_topics(preset: str, house: HouseRules, values: Mapping[str, str]) -> Iterator[Topic]:
    """Yield a preset's topics, with the lines that apply, reworded to fit the house rules."""
    default = _default_rules(preset, house)
    for topic in BOOKS[preset].for_settings(values).topics:
        reworded = (_reword_rule(rule, house, default) for rule in topic.rules)
        fitted = replace(topic, rules=[rule for rule in reworded if rule])
        yield _add_unmentioned_changes(fitted, house, default)


def _describe_cost_of_sleeplessness(house: HouseRules) -> str:
    """Finish the sentence "Going without rest costs…", naming any rule that counts those hours."""
    labels = dict.fromkeys(
        f"“{rule_text.display_name(rule)}”"
        for rule in house.rules
        if {"hours_since_long", "hours_awake"} & names_read_by(rule, house)
    )
    return f"only what is in {join_and(list(labels))}" if labels else "nothing by itself"


def rulebook_values(house: HouseRules, settings: Mapping[str, str]) -> dict[str, str]:
    """Return the value of every name that a rulebook line has in braces or in its `when`."""
    kinds = house.rests.values()
    fatal_damage = describe_amount(house.instant_death, house.counters)
    return {
        **settings,
        **{group: "on" if on else "off" for group, on in _optional_rules(house).items()},
        "other_sleep": "on" if any(k.is_sleep and not k.is_long for k in kinds) else "off",
        "kills_outright": "your max HP" if fatal_damage == "max HP" else fatal_damage,
        "death_save_dc": describe_amount(house.death_save_dc, house.counters),
        "nth_success": ORDINALS[house.saves_to_live - 1],
        "nth_failure": ORDINALS[house.saves_to_die - 1],
        "needs_hp": _NEEDS_HP if house.preset.rests_as_written else "",
        "sleeplessness": _describe_cost_of_sleeplessness(house),
        "wiped": "the successes, but not the failures" if house.keeps_failures else "both counts",
    }


def list_formulas(layer: Layer, house: HouseRules) -> list[str]:
    """List the formulas of the table's own and ready-made rules, as a rules file has them."""
    expanded = loading.inline_ready_made(house.preset.key, layer)
    entries = [("Dials", {k: v for k, v in layer.settings.items() if k in _FORMULA_DIALS})]
    entries += [(house.rests[key].name, fields) for key, fields in expanded.rests.items()]
    for rule in expanded.rules:
        title = rule.get("name") or f"When {rule_text.describe_event(rule['when'], house)}"
        entries.append((title, rule))
    entries += [(house.actions[key].rule.name, fields) for key, fields in expanded.actions.items()]
    for table, rows in expanded.tables.items():
        entries += [(f"{titled(table)} table, row {n}", row) for n, row in enumerate(rows, 1)]
    lines = []
    for title, fields in entries:
        if formulas := [f"{k}: {text}" for k, text in fields.items() if _is_formula(k, text)]:
            lines.append(f"{title} · {' · '.join(formulas)}")
    return lines


def _is_formula(key: str, text: str) -> bool:
    """Return whether a rules file's value is a calculation, and neither words nor one number."""
    is_words = key.rpartition(".")[2] in ("name", "about", "injury", "say", "when", "limit")
    return not is_words and bool(re.search(r"[+*/(<>]|.[-=]", text))


def build_rulebook(house: HouseRules, settings: Mapping[str, str], layer: Layer) -> Rulebook:
    """Build a campaign's rulebook: its house rules, its preset's rules, and any that it borrows."""
    preset, values = house.preset.key, rulebook_values(house, settings)
    topics = [*_house_rule_topics(layer, house), *_reworded_topics(preset, house, values)]
    in_play = [n for group, on in _optional_rules(house).items() if on for n in group.split()]
    for other in BOOKS.keys() - {preset}:
        rules = (rule for topic in _reworded_topics(other, house, values) for rule in topic.rules)
        borrowed = [rule for rule in rules if rule.number in in_play]
        topics.append(Topic("borrowed", f"From {loading.PRESETS[other].title}", borrowed))
    topics = [topic for topic in topics if topic.rules]
    return Rulebook(BOOKS[preset].credit, topics, list_formulas(layer, house))
