"""The checklists of common house rules: one menu of the commonest, and a page of all by topic."""

from collections import Counter

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.cards import Card, Menu, Option
from bot.engine.formatting import join_or
from bot.engine.refusal import Refusal
from bot.games.dnd5e.actions import ShowTicks, TickRules
from bot.games.dnd5e.commands.house_rules.changing import RulesEditor, conflict_warnings
from bot.games.dnd5e.house_rules.loading import READY_MADE
from bot.play.house_rules import BACK

# A card has five rows, and the last is for Back. Each menu holds 25.
_TOPICS = {
    "dying": "Falling and dying",
    "rests": "Rests",
    "wild": "The wild, food and sleep",
    "healing": "Healing and exhaustion",
}


class Tick(Struct, frozen=True):
    """One option: the setting `name` at `value`, or with no value the ready-made rule `name`."""

    topic: str
    label: str
    name: str
    value: str = ""
    common: bool = False  # it is on the main card too


def _ready_made_tick(topic: str, name: str, common: bool = False) -> Tick:
    return Tick(topic, READY_MADE[name][0], name, common=common)


# Menus that are already on screen identify a tick by its index, so add new ones at the end.
TICKS = (
    Tick("healing", "Potions heal their maximum as an action", "potions", "action-max", True),
    _ready_made_tick("dying", "exhaustion-at-0", True),
    Tick("dying", "Secret death saves", "death_saves", "secret", True),
    Tick("rests", "A long rest heals only by Hit Dice", "long_rest_heals", "dice", True),
    _ready_made_tick("wild", "safe-havens", True),
    Tick("rests", "Gritty rests: 8 hours and 7 days", "rest_length", "gritty", True),
    _ready_made_tick("dying", "lingering-injuries", True),
    _ready_made_tick("rests", "two-short-rests", True),
    Tick("dying", "Failed saves last until a long rest", "failures_clear", "long", True),
    Tick("healing", "Hit Dice need a healer's kit", "kit_dependency", "on", True),
    _ready_made_tick("dying", "exhaustion-on-failed-save"),
    _ready_made_tick("dying", "exhaustion-on-waking"),
    _ready_made_tick("rests", "half-healing"),
    _ready_made_tick("rests", "breathers"),
    _ready_made_tick("wild", "rations", True),
    _ready_made_tick("wild", "sleeping-in-armour", True),
    _ready_made_tick("wild", "sleepless-nights"),
    Tick("healing", "Potions always heal their maximum", "potions", "max"),
    Tick("dying", "Blind death saves", "death_saves", "blind"),
    Tick("dying", "Failed saves last until a short rest", "failures_clear", "short"),
    Tick("rests", "Epic rests: 5 minutes and an hour", "rest_length", "epic"),
    Tick("healing", "Exhaustion is −1 a level", "exhaustion_effects", "linear"),
    Tick("healing", "Exhaustion kills at level 10", "exhaustion_kills", "10"),
    Tick("healing", "One Hit Die at a time outside rests", "field_dice", "1"),
    Tick("rests", "A long rest restores all HP", "long_rest_heals", "all"),
    _ready_made_tick("wild", "water"),
    _ready_made_tick("wild", "foraging"),
    _ready_made_tick("wild", "herbalism"),
)


def checklist(rules: RulesEditor, topic: str = "") -> Menu:
    """Return the menu of a topic's rules, or else of the commonest, without preset defaults."""
    settings, options, shown = {s.name: s for s in rules.ruleset.settings}, [], 0
    for index, tick in enumerate(TICKS):
        if not (tick.topic == topic if topic else tick.common):
            continue
        if not tick.value:
            ticked, about = tick.name in rules.custom.use, READY_MADE[tick.name][1]
        elif tick.value != (setting := settings[tick.name]).default:
            ticked = setting.value_in(rules.custom.settings) == tick.value
            about = setting.sentence(tick.value)
        else:
            continue
        shown |= ticked << index
        options.append(Option(tick.label, str(index), ticked, about))
    prompt = _TOPICS.get(topic, "Tick the rules that your table plays")
    return Menu(prompt, TickRules(shown, topic), options, many=True)


def show_checklists(rules: RulesEditor, action: ShowTicks) -> Card:
    rules.turn.require_gm("change a house rule")
    # A menu with something ticked shows that in place of its prompt.
    lines = [f"{n}. {title}" for n, title in enumerate(_TOPICS.values(), 1)]
    lines += conflict_warnings(rules.custom, rules.house)
    menus = [checklist(rules, topic) for topic in _TOPICS]
    return Card("Tick rules by topic", lines, controls=[*menus, [BACK]], private=True)


def apply_ticks(rules: RulesEditor, action: TickRules) -> Card:
    """Apply what the GM ticked or unticked. `action.shown` has a bit for each that was ticked."""
    rules.turn.require_gm("change a house rule")
    picked = rules.turn.move.answers or ()
    on = [t for n, t in enumerate(TICKS) if str(n) in picked and not action.shown >> n & 1]
    off = [t for n, t in enumerate(TICKS) if str(n) not in picked and action.shown >> n & 1]
    for name, times in Counter(tick.name for tick in on).items():
        if times > 1:
            rivals = join_or([f"“{tick.label}”" for tick in on if tick.name == name])
            raise Refusal(f"Tick only one of {rivals}. Nothing was changed.")
    dropped = {(tick.name, tick.value) for tick in off}
    use = [name for name in rules.custom.use if (name, "") not in dropped]
    use += [tick.name for tick in on if not tick.value]
    settings = {name: v for name, v in rules.custom.settings.items() if (name, v) not in dropped}
    replaced = [
        f"“{new.label}” cannot go with “{old.label}”, so that is now unticked."
        for new in on
        for old in TICKS
        if old.name == new.name and old != new and settings.get(old.name) == old.value
    ]
    settings |= {tick.name: tick.value for tick in on if tick.value}
    card = rules.tick(replace(rules.custom, use=tuple(use), settings=settings))
    page = show_checklists(RulesEditor(rules.turn), ShowTicks()) if action.topic else None
    return replace(card, lines=[*card.lines, *replaced], menu=page)
