"""Upgrades for fifth edition: format 3's ready-made rules, and format 4's plans and orders."""

from collections.abc import Iterable
from functools import partial

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from bot.engine import budget
from bot.engine.formatting import join_and
from bot.engine.refusal import Refusal
from bot.engine.state import Campaign, FormerRules, RulesFile
from bot.games.dnd5e.house_rules import checking, copies, loading
from bot.games.dnd5e.house_rules.layer import Layer, parse_layer_strictly, to_toml
from bot.games.dnd5e.house_rules.loading import READY_MADE
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.state import Campaign5e, Rest5e, rules_of
from bot.store.migrations.old_json import Changes


class _ChangedRule(Struct, frozen=True):
    """A ready-made rule that format 4 changed. ready_made/format-3 has its old text.

    A table whose own rules use one of its `words` depends on the old rule, and keeps it.
    """

    words: tuple[str, ...]
    news: str


_CHANGED_RULES = {
    "rations": _ChangedRule(
        ("rations", "rests.long.exhaustion_lifted"),
        "Rations are eaten at each dawn in the wild, and shared. A long rest no longer eats one. "
        "/supplies buys more.",
    ),
    "safe-havens": _ChangedRule(
        ("camp", "rests.long.asked_by", "like.long", "like.armour"),
        "A camp runs to dawn. A long rest needs a haven, where anyone may ask for one. The party "
        "starts in the wild, and /party where changes that.",
    ),
    "sleepless-nights": _ChangedRule(
        ("hours_since_long",), "Any sleep, even a camp, ends the count of sleepless nights."
    ),
    "lingering-injuries": _ChangedRule(
        ("lingering",), "A new lingering injury can be treated, with /heal method:treat."
    ),
}
_FORMER_RATIONS = 10


def _words_in(own: Layer) -> set[str]:
    """Return every key and name that the table's own rules have, outside their prose."""
    found = {*own.rests, *own.counters, *own.tables}
    for key, fields in own.rests.items():
        found |= {f"rests.{key}.{name}" for name in fields} | {f"like.{fields.get('like')}"}
    rows = [row for table in own.tables.values() for row in table]
    for fields in (own.settings, *own.rests.values(), *own.rules, *rows):
        found |= copies.identifiers_in(fields)
    return found


def _with_old_rules_written_out(preset: str, own: Layer) -> Layer:
    """Return a table's rules, with the old text of each changed ready-made rule copied into them.

    A later ready-made rule for the same event is copied too, or it would come to run first.
    """
    layers, use = list[Layer](), []
    for name in own.use:
        if name in _CHANGED_RULES:
            layers += loading.ready_made_layers(f"format-3/{name}", preset)
            continue
        events = {rule["when"] for layer in layers for rule in layer.rules}
        its = loading.ready_made_layers(name, preset)
        if any(rule["when"] in events for layer in its for rule in layer.rules):
            layers += its
        else:
            use.append(name)
    return replace(loading.merge_layers(layers, own), use=tuple(use))


class _OldRules(Struct, frozen=True):
    ticked: tuple[str, ...] = ()  # those of the changed rules that the table uses
    former: str = ""  # the table's own file, with their old text copied in
    keeps_former: bool = False


@budget.cached(16)  # it is asked of every state in a history
def _read_old_rules(preset: str, settings: tuple[tuple[str, str], ...], text: str) -> _OldRules:
    """Return how format 4 affects the rules file `text`: not at all, if the file is unreadable."""
    budget.spend(len(text))
    try:
        own = replace(parse_layer_strictly(text), settings=dict(settings))
    except Refusal:
        return _OldRules()  # the check that follows an upgrade reports it
    ticked = tuple(name for name in own.use if name in _CHANGED_RULES)
    if not (ticked and READY_MADE.keys() >= set(own.use)):
        return _OldRules()
    try:
        former = checking.validate_layer(preset, _with_old_rules_written_out(preset, own))
    except Refusal:
        return _OldRules(ticked)  # written out, they would pass the size that a file may have
    words = _words_in(own)
    touched = any(not words.isdisjoint(_CHANGED_RULES[name].words) for name in ticked)
    return _OldRules(ticked, to_toml(replace(former, settings={})), touched)


def _old_rules_of(preset: str, rules: Campaign5e | FormerRules) -> _OldRules:
    return _read_old_rules(preset, tuple(rules.settings.items()), rules.house_rules)


def _under_former_rules(preset: str, rest: Rest5e | None, campaign: Campaign5e) -> Rest5e | None:
    """Return the rest, set to be finished under the rules that it was approved under."""
    if rest is None or not (rest.approved or rest.approved_under):
        return rest
    then = rest.approved_under or campaign
    rules = _old_rules_of(preset, then)
    if not rules.former or (rules.keeps_former and then is campaign):
        return rest
    return replace(rest, approved_under=FormerRules(then.settings, rules.former))


def _with_old_rations(sheet: Sheet) -> Sheet:
    """Return a companion with the rations that they had, since one now starts with none."""
    if sheet.is_companion and "rations" not in dict(sheet.counters):
        return sheet.with_counters({"rations": _FORMER_RATIONS})
    return sheet


def upgrade_ready_made_rules(preset: str, campaign: Campaign5e) -> Campaign5e:
    """Return the campaign under today's ready-made rules, unless its own depend on the old ones.

    An approved rest keeps the old rules, and companions keep their rations.
    """
    rules = _old_rules_of(preset, campaign)
    campaign = replace(
        campaign,
        rest=_under_former_rules(preset, campaign.rest, campaign),
        interrupted=_under_former_rules(preset, campaign.interrupted, campaign),
    )
    if rules.keeps_former:
        return replace(campaign, house_rules=rules.former)
    if "rations" not in rules.ticked:
        return campaign
    party = {
        id: replace(c, sheet=_with_old_rations(c.sheet)) for id, c in campaign.characters.items()
    }
    return replace(campaign, characters=party)


def ready_made_news(preset: str, campaign: Campaign5e) -> list[str]:
    """Return what to tell the GM of a campaign in format 3 about its ready-made rules."""
    rules = _old_rules_of(preset, campaign)
    if rules.keeps_former:
        names = join_and(rules.ticked)
        return [
            f"Ready-made rules have changed: {names}. Your own rules build on them, so you keep "
            "the old ones, spelled out as your own.",
            "To play the new ones, tick them in /houserules, which offers to replace the old.",
        ]
    if not rules.ticked:
        return []
    lines = [*(_CHANGED_RULES[name].news for name in rules.ticked), "Every count stands as it was."]
    return lines + ["The rest that is under way keeps the old rules."] * campaign.in_rest


# The fields that format 5 no longer has.
_GONE_FROM_MEMBER = ("following", "no_kits")  # today's `no_kits` goes with `accepted`
_GONE_FROM_PROGRESS = (
    *("kit_from", "check_from", "will_check", "checked_by"),
    *("fell", "rolled", "spare", "fight", "steps", "meals"),
)

# The standing orders that it no longer has, and the nearest that spend no more.
_GONE_ORDERS = ("free", "checks", "suggested")
_FOR_SUGGESTED = {"dice": "spend", "treat": "kits"}
_ORDERS_NEWS = "Standing orders have fewer choices, so some have changed. See /character orders."


class _OldCharacter(Struct):
    orders: dict[str, str] = {}


class _OldCampaign(Struct):
    """The parts of a campaign that decide what becomes of its standing orders."""

    characters: dict[int, _OldCharacter] = {}
    settings: dict[str, str] = {}
    house_rules: RulesFile = ""


def _has_checks(preset: str, version: int, old: _OldCampaign) -> bool:
    """Return whether the campaign's upgraded rules are valid and have Medicine checks in rests."""
    bare: Campaign5e = Campaign(0, settings=old.settings, house_rules=old.house_rules)
    if version <= 3:
        bare = upgrade_ready_made_rules(preset, bare)
    fault = checking.stored_fault(preset, tuple(bare.settings.items()), bare.house_rules)
    return not fault and rules_of(preset, bare).has_checks


def _upgrade_order(name: str, has_checks: bool, was: str) -> dict[str, str]:
    """Return what the standing order `name`, once set to `was`, becomes: {} for the default."""
    if was == "suggested" and has_checks:  # under other rules, it counted as the default
        return {name: _FOR_SUGGESTED[name]}
    return {} if was in _GONE_ORDERS else {name: was}


def _removed(names: Iterable[str]) -> Changes:
    """Return the changes that drop the fields with these names."""
    return dict.fromkeys(names, lambda _: {})


def json_changes(preset: str, version: int, state: Raw) -> tuple[Changes, list[str]]:
    """Return how to rewrite a campaign's JSON for today's types, and what to tell its GM."""
    old = msgspec.json.decode(state, type=_OldCampaign)
    has_checks = _has_checks(preset, version, old)
    orders = {name: partial(_upgrade_order, name, has_checks) for name in _FOR_SUGGESTED}
    member = {**_removed(_GONE_FROM_MEMBER), "progress": _removed(_GONE_FROM_PROGRESS)}
    changes: Changes = {"characters": {"*": {"orders": orders}}, "rest": {"members": {"*": member}}}
    held = {was for character in old.characters.values() for was in character.orders.values()}
    return changes, [_ORDERS_NEWS] if has_checks and held.intersection(_GONE_ORDERS) else []
