"""The checklists of common house rules: one menu of the commonest, and a page of all by topic."""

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
    name: str
    value: str = ""
    label: str = ""  # a ready-made rule's is in READY_MADE
    common: bool = False  # it is on the main card too


# Menus that are already on screen identify a tick by its index, so add new ones at the end.
TICKS = (
    Tick(
        "healing", "potions", "action-max", "Potions heal their maximum as an action", common=True
    ),
    Tick("dying", "exhaustion-at-0", common=True),
    Tick("dying", "death_saves", "secret", "Secret death saves", common=True),
    Tick("rests", "long_rest_heals", "dice", "A long rest heals only by Hit Dice", common=True),
    Tick("wild", "safe-havens", common=True),
    Tick("rests", "rest_length", "gritty", "Gritty rests: 8 hours and 7 days", common=True),
    Tick("dying", "lingering-injuries", common=True),
    Tick("rests", "two-short-rests", common=True),
    Tick("dying", "failures_clear", "long", "Failed saves last until a long rest", common=True),
    Tick("healing", "kit_dependency", "on", "Hit Dice need a healer's kit", common=True),
    Tick("dying", "exhaustion-on-failed-save"),
    Tick("dying", "exhaustion-on-waking"),
    Tick("rests", "half-healing"),
    Tick("rests", "breathers"),
    Tick("wild", "rations", common=True),
    Tick("wild", "sleeping-in-armour", common=True),
    Tick("wild", "sleepless-nights"),
    Tick("healing", "potions", "max", "Potions always heal their maximum"),
    Tick("dying", "death_saves", "blind", "Blind death saves"),
    Tick("dying", "failures_clear", "short", "Failed saves last until a short rest"),
    Tick("rests", "rest_length", "epic", "Epic rests: 5 minutes and an hour"),
    Tick("healing", "exhaustion_effects", "linear", "Exhaustion is −1 a level"),
    Tick("healing", "exhaustion_kills", "10", "Exhaustion kills at level 10"),
    Tick("healing", "field_dice", "1", "One Hit Die at a time outside rests"),
    Tick("rests", "long_rest_heals", "all", "A long rest restores all HP"),
    Tick("wild", "water"),
    Tick("wild", "foraging"),
    Tick("wild", "herbalism"),
)


def checklist(rules: RulesEditor, topic: str = "") -> Menu:
    """Return the checklist of a topic's rules, or else the commonest, omitting preset defaults."""
    settings, options, shown = {s.name: s for s in rules.ruleset.settings}, [], 0
    for index, tick in enumerate(TICKS):
        if not (tick.topic == topic if topic else tick.common):
            continue
        if not tick.value:
            ticked = tick.name in rules.custom.use
            label, about = READY_MADE[tick.name]
        elif tick.value != (setting := settings[tick.name]).default:
            ticked = setting.value_in(rules.custom.settings) == tick.value
            label, about = tick.label, setting.sentence(tick.value)
        else:
            continue
        shown |= ticked << index
        options.append(Option(label, str(index), ticked, about))
    prompt = _TOPICS.get(topic, "Tick the rules that your table plays")
    return Menu(prompt, TickRules(shown, topic), options, many=True)


def show_checklists(rules: RulesEditor, action: ShowTicks) -> Card:
    # A menu with something ticked shows that in place of its prompt.
    lines = [f"{n}. {title}" for n, title in enumerate(_TOPICS.values(), 1)]
    lines += conflict_warnings(rules.custom, rules.house)
    menus = [checklist(rules, topic) for topic in _TOPICS]
    return Card("Tick rules by topic", lines, controls=[*menus, [BACK]], private=True)


def apply_ticks(rules: RulesEditor, action: TickRules) -> Card:
    """Apply what the GM ticked or unticked in a checklist. Refuse two values of one setting."""
    picked = rules.turn.move.answers or ()
    on = [t for n, t in enumerate(TICKS) if str(n) in picked and not action.shown >> n & 1]
    off = [t for n, t in enumerate(TICKS) if str(n) not in picked and action.shown >> n & 1]
    for tick in on:
        rivals = [f"“{each.label}”" for each in on if each.name == tick.name]
        if len(rivals) > 1:
            raise Refusal(f"Tick only one of {join_or(rivals)}. Nothing was changed.")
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
