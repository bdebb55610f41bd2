"""`HouseRules`, which holds every rule of a campaign. Each dial is declared as a field of it."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Literal, Self

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.dice.expressions import Formula
from bot.engine.settings import Setting
from bot.games.dnd5e.house_rules.event_rules import CustomAction, Effects, EventRule, TableRow
from bot.games.dnd5e.house_rules.kinds import RestKind, Where

NEVER = 99  # a level of exhaustion that nobody reaches
MAX_SAVES, MAX_EXHAUSTION = 10, 20


class Edition(Struct, frozen=True):
    """The rules that differ between the 2014 and 2024 editions."""

    year: str
    # B6: the level of exhaustion from which each effect applies, and what a level takes off.
    checks_at_disadvantage: int
    saves_at_disadvantage: int
    max_hp_halved: int
    penalty_a_level: int
    feet_a_level: int
    # B10: otherwise, only the fatal level is lifted.
    revival_lifts_a_level: bool
    least_a_die_heals: int
    # What three of the traits do.
    durable: Literal["raises the least", "helps death saves"]
    periapt: Literal["stabilises", "raises low saves"]
    healer: Literal["heals a d6", "heals a Hit Die"]
    knockout_leaves_hp: bool
    # W2 and W6, where rests are played as written.
    short_rest_needs_hp: bool
    long_rests_apart: Literal["24 hours, end to end", "16 hours between"]
    interruptions_cost_an_hour: bool

    def with_linear_exhaustion(self) -> Self:
        """Return the edition with exhaustion that only takes 1 a level off rolls."""
        return replace(
            self,
            checks_at_disadvantage=NEVER,
            saves_at_disadvantage=NEVER,
            max_hp_halved=NEVER,
            penalty_a_level=1,
            feet_a_level=0,
        )


RULES_2014 = Edition(
    "2014",
    checks_at_disadvantage=1,
    saves_at_disadvantage=3,
    max_hp_halved=4,
    penalty_a_level=0,
    feet_a_level=0,
    revival_lifts_a_level=False,
    least_a_die_heals=0,
    durable="raises the least",
    periapt="stabilises",
    healer="heals a d6",
    short_rest_needs_hp=False,
    knockout_leaves_hp=False,
    long_rests_apart="24 hours, end to end",
    interruptions_cost_an_hour=False,
)
RULES_2024 = Edition(
    "2024",
    checks_at_disadvantage=NEVER,
    saves_at_disadvantage=NEVER,
    max_hp_halved=NEVER,
    penalty_a_level=2,
    feet_a_level=5,
    revival_lifts_a_level=True,
    least_a_die_heals=1,
    durable="helps death saves",
    periapt="raises low saves",
    healer="heals a Hit Die",
    short_rest_needs_hp=True,
    knockout_leaves_hp=True,
    long_rests_apart="16 hours between",
    interruptions_cost_an_hour=True,
)
EDITIONS = {edition.year: edition for edition in (RULES_2014, RULES_2024)}


class Preset(Struct, frozen=True):
    """A starting set of rules. presets/KEY.toml has its dials and its rests.

    `rests_as_written` means that a rest needs 1 HP at its start (W2 and W3), and that in 2024 an
    interruption costs an hour. `numbers` has the rule number that the log cites for each step of
    play. `first_settings` are the settings listed in the footer of /houserules.
    """

    key: str
    title: str
    rests_as_written: bool
    numbers: Mapping[str, str]
    first_settings: tuple[str, ...]


def _dial(about: str, values: Mapping[str, str], free: str = "") -> Setting:
    """Declare a dial by its title and a sentence for each value, the default first.

    `free` is the sentence for any value that is not listed, with {} where the value goes.
    """
    return Setting("", about, values, free)


def _numbers(sentence: str, default: int, low: int, high: int) -> dict[str, str]:
    """Return the sentence for each whole number from `low` to `high`, the default first."""
    return {str(n): sentence.format(n) for n in (default, *range(low, high + 1))}


class HouseRules(Struct, frozen=True, kw_only=True):
    """Every rule in force in a campaign. A field annotated with `_dial` is a setting too.

    A dial's type is `int`, `Formula`, a `Literal` of its values, or `bool` with the values on and
    off, or yes and no. The first value is the default, unless presets/KEY.toml sets another.
    """

    preset: Preset
    rests: Mapping[str, RestKind]
    counters: Mapping[str, int]  # each counter's starting value
    rules: Sequence[EventRule]
    tables: Mapping[str, Sequence[TableRow]]
    supplies: tuple[str, ...] = ()  # the counters that everyone needs one of each day
    actions: Mapping[str, CustomAction] = {}
    reads: frozenset[str] = frozenset()  # the built-in formula names that these rules use
    haven: bool = False  # whether the party is in a haven, and not in the wild

    edition: Annotated[Edition, _dial("Which edition's rules", {
        "2014": "The 2014 rules: exhaustion gives disadvantage, and at level 4 halves max HP.",
        "2024": "The 2024 rules: exhaustion takes 2 a level off rolls, and a Hit Die heals at "
                "least 1.",
    })]  # fmt: skip
    potions: Annotated[Literal["rolled", "action-max", "max"], _dial("What a potion heals", {
        "rolled": "A potion's dice are rolled.",
        "action-max": "A potion taken as an action heals its maximum. Otherwise it is rolled.",
        "max": "A potion always heals its maximum.",
    })]  # fmt: skip
    death_saves: Annotated[Literal["open", "secret", "blind"], _dial("Who sees death saves", {
        "open": "Everyone sees death saves.",
        "secret": "Only a character's player and the GMs see their death saves.",
        "blind": "Only the GMs see death saves, and the bot rolls them.",
    })]  # fmt: skip
    failures_clear: Annotated[str, _dial("When failed saves clear", {
        "healed": "Failed death saves clear on becoming stable or regaining HP.",
        "short": "Failed death saves stay until a short or long rest.",
        "long": "Failed death saves stay until a long rest.",
    }, "Failed death saves stay until the rest “{}”.")]  # fmt: skip
    at_zero: Annotated[Literal["unconscious", "conscious"], _dial("What 0 HP means", {
        "unconscious": "Someone at 0 HP is unconscious.",
        "conscious": "Someone at 0 HP is dying or stable, but can act. A healer still needs "
                     "1 HP to give first aid or treatment.",
    })]  # fmt: skip
    death_save_dc: Annotated[Formula, _dial("How hard death saves are", {
        "10": "A death save needs 10 or more.",
    }, "A death save needs {} or more.")]  # fmt: skip
    saves_to_die: Annotated[int, _dial(
        "Failed saves that kill", _numbers("Failed death saves kill at {}.", 3, 1, MAX_SAVES)
    )]  # fmt: skip
    saves_to_live: Annotated[int, _dial(
        "Passed saves that stabilise", _numbers("Passed saves stabilise at {}.", 3, 1, MAX_SAVES)
    )]  # fmt: skip
    instant_death: Annotated[Formula, _dial("Damage that kills outright", {
        "max_hp": "Damage past 0 HP kills outright if it is at least max HP.",
        "9999": "Damage almost never kills outright.",
    }, "Damage past 0 HP kills outright if it is at least {}.")]  # fmt: skip
    exhaustion_effects: Annotated[Literal["edition", "linear"], _dial("What exhaustion does", {
        "edition": "Exhaustion does what the edition says.",
        "linear": "Each level of exhaustion takes 1 off d20 rolls, and does nothing else.",
    })]  # fmt: skip
    exhaustion_kills: Annotated[int, _dial(
        "Exhaustion that kills", _numbers("Exhaustion kills at level {}.", 6, 2, MAX_EXHAUSTION)
    )]  # fmt: skip
    field_dice: Annotated[Formula, _dial("Hit Dice outside a rest", {
        "0": "Hit Dice are spent only in rests.",
        "1": "Outside a rest, /heal method:hit-die spends one Hit Die, plus Con.",
    }, "Outside a rest, /heal method:hit-die spends up to {} Hit Dice, plus Con.")]  # fmt: skip
    medicine_dc: Annotated[int, _dial(
        "How hard Medicine checks are", _numbers("A Medicine check needs {} or more.", 10, 1, 30)
    )]  # fmt: skip
    kit_and_check: Annotated[Literal["wakes", "stabilises"], _dial("A kit and a check at 0 HP", {
        "wakes": "A kit with a passed check wakes someone at 0 HP, with 1 HP.",
        "stabilises": "A kit with a passed check only makes them stable.",
    })]  # fmt: skip
    half: Annotated[Literal["dice", "max-hp"], _dial("Taking half in a long rest", {
        "dice": "Taking half gives half of each Hit Die spent, with no roll.",
        "max-hp": "Taking half gives half of max HP, once, and spends no dice.",
    })]  # fmt: skip
    rest_limit: Annotated[Literal["as-written", "three-a-day", "none"], _dial("How often to rest", {
        "as-written": "Only one long rest in 24 hours gives benefits. It lasts 8 to 23 hours.",
        "three-a-day": "Only three rests a day give benefits, and only one long rest.",
        "none": "A rest does good however soon after the last, unless its kind has a limit.",
    })]  # fmt: skip
    long_rest_counts: Annotated[bool, _dial("The day's three rests", {
        "yes": "The long rest is one of the day's three rests.",
        "no": "The long rest comes on top of three short rests.",
    })]  # fmt: skip
    exhaustion_clock: Annotated[bool, _dial("Going without rest", {
        "on": "Going without rest brings exhaustion.",
        "off": "No clock counts the hours without rest towards exhaustion.",
    })]  # fmt: skip
    sleep_debt: Annotated[Literal["restart", "resume"], _dial("Three days with no long rest", {
        "restart": "After 72 hours with no long rest, a short rest starts a new 72 hours.",
        "resume": "After 72 hours with no long rest, a short rest gains only an hour.",
    })]  # fmt: skip

    @property
    def has_checks(self) -> bool:
        """Return whether any kind of rest has Healing Revisited's treatment."""
        return any(kind.has_checks for kind in self.rests.values())

    @property
    def has_fall_rules(self) -> bool:
        """Return whether any rule runs when a character falls to 0 HP or wakes."""
        return self.has_rule_for("falls") or self.has_rule_for("wakes")

    @property
    def hides_saves(self) -> bool:
        return self.death_saves != "open"

    @property
    def keeps_failures(self) -> bool:
        """Return whether failed death saves stay until a rest, and are not cleared by healing."""
        return self.failures_clear != "healed"

    @property
    def place_matters(self) -> bool:
        """Return whether being in a haven or in the wild changes anything."""
        return bool(self.supplies) or "haven" in self.reads

    def allows_here(self, where: Where) -> bool:
        """Return whether a rest, rule or action with that `where` applies where the party is."""
        return where in ("anywhere", "haven" if self.haven else "wild")

    @property
    def night_rest(self) -> RestKind | None:
        """Return the long rest if it is allowed here, or else the first sleep open to anyone."""
        if self.allows_here(self.rests["long"].where):
            return self.rests["long"]
        here = (kind for kind in self.rests.values() if self.allows_here(kind.where))
        return next((kind for kind in here if kind.is_sleep and kind.asked_by == "anyone"), None)

    def effects_of(self, rule: EventRule) -> list[Effects]:
        """Return all that a rule can do: its own effects, and those of each row of its tables."""
        direct = [rule.effects, rule.otherwise]
        tables = (self.tables[each["roll_on"]] for each in direct if "roll_on" in each)
        return direct + [row.effects for rows in tables for row in rows]

    @property
    def rules_and_actions(self) -> list[EventRule]:
        return [*self.rules, *(action.rule for action in self.actions.values())]

    @property
    def skills(self) -> list[str]:
        """Return the skills that custom actions check, except Medicine, which every sheet has."""
        return sorted({action.skill for action in self.actions.values()} - {"", "Medicine"})

    def has_rule_for(self, event: str) -> bool:
        return any(rule.when == event for rule in self.rules)

    def rule_number(self, step: str) -> str:
        """Return the preset's rule number for a step such as `long.hp`, or "" if it has none."""
        return self.preset.numbers.get(step, "")
