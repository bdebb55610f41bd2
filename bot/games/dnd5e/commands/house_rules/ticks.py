"""The list of sentences that a GM ticks: ready-made rules, and the commonest values of dials."""

from collections import Counter

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.refusal import Refusal
from bot.engine.text.cards import Card, Menu, Option
from bot.engine.text.formatting import either
from bot.games.dnd5e.actions import TickRules
from bot.games.dnd5e.commands.house_rules.changing import Rules
from bot.games.dnd5e.house_rules.files import READY_MADE


class Tick(Struct, frozen=True):
    """With no `value`, `name` is a ready-made rule."""

    label: str
    name: str
    value: str = ""


def _ready(name: str) -> Tick:
    return Tick(READY_MADE[name][0], name)


# The commonest first. A menu holds 25, and a preset leaves out those that are its defaults.
_TICKS = (
    Tick("Potions heal their maximum as an action", "potions", "action-max"),
    _ready("exhaustion-at-0"),
    Tick("Secret death saves", "death_saves", "secret"),
    Tick("A long rest heals only by Hit Dice", "long_rest_heals", "dice"),
    _ready("safe-havens"),
    Tick("Gritty rests: 8 hours and 7 days", "rest_length", "gritty"),
    _ready("lingering-injuries"),
    _ready("two-short-rests"),
    Tick("Failed saves last until a long rest", "failures_clear", "long"),
    Tick("Hit Dice need a healer's kit", "kit_dependency", "on"),
    _ready("exhaustion-on-failed-save"),
    _ready("exhaustion-on-waking"),
    _ready("half-healing"),
    _ready("breathers"),
    _ready("rations"),
    _ready("sleeping-in-armour"),
    _ready("sleepless-nights"),
    Tick("Potions always heal their maximum", "potions", "max"),
    Tick("Blind death saves", "death_saves", "blind"),
    Tick("Failed saves last until a short rest", "failures_clear", "short"),
    Tick("Epic rests: 5 minutes and an hour", "rest_length", "epic"),
    Tick("Exhaustion is −1 a level", "exhaustion_effects", "linear"),
    Tick("Exhaustion kills at level 10", "exhaustion_kills", "10"),
    Tick("One Hit Die at a time outside rests", "field_dice", "1"),
    Tick("A long rest restores all HP", "long_rest_heals", "all"),
)


def menu(rules: Rules) -> Menu:
    settings, options, shown = {s.name: s for s in rules.ruleset.settings}, [], 0
    for index, tick in enumerate(_TICKS):
        if not tick.value:
            ticked, about = tick.name in rules.own.use, READY_MADE[tick.name][1]
        elif tick.value != (setting := settings[tick.name]).default:
            ticked, about = (
                setting.value_in(rules.own.settings) == tick.value,
                setting.sentence(tick.value),
            )
        else:
            continue
        shown |= ticked << index
        options.append(Option(tick.label, str(index), ticked, about))
    return Menu("Tick the rules that your table plays", TickRules(shown), options, many=True)


def tick_rules(rules: Rules, action: TickRules) -> Card:
    """Apply what was ticked or unticked in the menu, and leave alone whatever has changed since."""
    rules.turn.require_gm("change a house rule")
    picked = rules.turn.move.answers or ()
    on = [t for n, t in enumerate(_TICKS) if str(n) in picked and not action.shown >> n & 1]
    off = [t for n, t in enumerate(_TICKS) if str(n) not in picked and action.shown >> n & 1]
    for name, times in Counter(tick.name for tick in on).items():
        if times > 1:
            rivals = either([f"“{tick.label}”" for tick in on if tick.name == name])
            raise Refusal(f"Tick only one of {rivals}. Nothing was changed.")
    dropped = {(tick.name, tick.value) for tick in off}
    use = [name for name in rules.own.use if (name, "") not in dropped]
    use += [tick.name for tick in on if not tick.value]
    settings = {name: v for name, v in rules.own.settings.items() if (name, v) not in dropped}
    settings |= {tick.name: tick.value for tick in on if tick.value}
    return rules.change(replace(rules.own, use=tuple(use), settings=settings))
