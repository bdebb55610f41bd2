"""A fifth-edition character: the sheet that is stored, and the status that follows from it."""

from collections.abc import Mapping
from typing import Annotated, Literal, Self

from msgspec import Meta, Struct
from msgspec.structs import replace

from bot.engine.formatting import signed
from bot.engine.state import DAY, HOUR, MAX_AMOUNT, Amount, Condition, Gain, Serial, Stored
from bot.games.dnd5e.house_rules.event_rules import MAX_INJURY_TEXT
from bot.games.dnd5e.house_rules.kinds import format_duration, format_rest_name
from bot.games.dnd5e.house_rules.value import MAX_EXHAUSTION, MAX_SAVES, HouseRules

START = 8 * HOUR  # a campaign's clock begins here
SIZES = (12, 10, 8, 6, 4)
MAX_DICE = 20
CON_RANGE = (-5, 10)
MEDICINE_RANGE = (-10, 30)
SAVE_BONUS_RANGE = (-10, 20)
MAX_INJURIES = 10
MAX_BOOSTS = 10
MAX_KEPT = 24  # entries in each of a sheet's lists, such as its counters
MAX_NEED = 20
_WORSE_THAN_WOUNDS = 3  # levels of exhaustion

Size = Annotated[int, Meta(ge=4, le=12, multiple_of=2)]
Edge = Literal["advantage", "disadvantage"] | None
Test = Literal["Medicine check", "check", "death save", "Constitution save"]
Saves = Annotated[int, Meta(ge=0, lt=MAX_SAVES)]
Key = Annotated[str, Meta(max_length=24)]
# Below 0 for someone who has come from a campaign with a later clock.
Moment = Annotated[int, Meta(ge=-(2**40), le=2**40)]
# Each supply that someone is going without, and for how many days so far.
Without = Annotated[tuple[tuple[Key, Amount], ...], Meta(max_length=MAX_KEPT)]
Need = Annotated[int, Meta(ge=0, le=MAX_NEED)]
SkillBonus = Annotated[int, Meta(ge=MEDICINE_RANGE[0], le=MEDICINE_RANGE[1])]


class Pool(Stored, frozen=True):
    """A character's Hit Dice of one size."""

    size: Size
    total: Annotated[int, Meta(ge=1, le=MAX_DICE)]
    left: Annotated[int, Meta(ge=0, le=MAX_DICE)]


class Traits(Stored, frozen=True):
    save_bonus: Annotated[int, Meta(ge=SAVE_BONUS_RANGE[0], le=SAVE_BONUS_RANGE[1])] = 0
    save_advantage: bool = False
    medicine_advantage: bool = False
    halfling_luck: bool = False
    reliable_talent: bool = False
    relentless: bool = False
    durable: bool = False
    periapt: bool = False
    healer: bool = False
    song_of_rest: Literal[0, 6, 8, 10, 12] = 0
    chef: bool = False
    trance: bool = False
    con_save: bool = False
    companion: bool = False


class Boost(Stored, frozen=True):
    """What one Aid or Heroes' Feast adds to max HP, and the minutes that it has left."""

    amount: Annotated[int, Meta(ge=1, le=MAX_AMOUNT)]
    ends_in: Annotated[int, Meta(ge=1, le=DAY)]


Boosts = Annotated[tuple[Boost, ...], Meta(max_length=MAX_BOOSTS)]


class Injury(Stored, frozen=True):
    """An injury. It ends after `ends_in` minutes, with a rest, by treatment, or by a cure."""

    text: Annotated[str, Meta(min_length=1, max_length=MAX_INJURY_TEXT)]
    ends_in: Serial = 0
    until: Key = ""
    max_hp: Annotated[int, Meta(ge=-MAX_AMOUNT, le=MAX_AMOUNT)] = 0
    penalty: Amount = 0
    treat: Amount = 0  # the DC of the Medicine check that ends it, if one can
    tried: Moment | None = None  # the day on which that check last failed

    @property
    def name(self) -> str:
        """Return the injury's text up to any colon."""
        return self.text.partition(":")[0] or self.text

    def describe_ending(self, house: HouseRules, how: str = " with /heal") -> str:
        """Say how the injury ends. Pass `how=""` on a card that has a button to treat it."""
        ends = [f"for {format_duration(self.ends_in)}"] if self.ends_in else []
        if self.until in house.rests:
            ends = [f"until {format_rest_name(house.rests[self.until])}"]
        if self.treat:
            ends.append(f"until treated{how}, DC {self.treat}")
        return ", or ".join(ends) or "until cured with /heal"

    def describe(self, house: HouseRules) -> str:
        parts = [f"max HP {signed(self.max_hp)}"] if self.max_hp else []
        if self.penalty:
            parts.append(f"{signed(-self.penalty)} on checks and Con saves")
        return f"{self.text} ({', '.join([*parts, self.describe_ending(house)])})"


class RestCount(Stored, frozen=True):
    """How many rests of one kind have restored the character: on one day, and since a long rest."""

    kind: Key
    day: Moment
    that_day: Amount
    since_long: Amount


class Uses(Stored, frozen=True):
    """Uses of a custom action on the character: on one day, and since a rest renewed it."""

    action: Key
    day: Moment
    last: Moment
    that_day: Amount = 0
    since_long: Amount = 0


class Sheet(Stored, frozen=True):
    """A character's stored facts. Times are game minutes, and `dice` has the largest first."""

    max_hp: Annotated[int, Meta(ge=1, le=MAX_AMOUNT)]
    hp: Amount
    dice: Annotated[tuple[Pool, ...], Meta(min_length=1, max_length=len(SIZES))]
    con: Annotated[int, Meta(ge=CON_RANGE[0], le=CON_RANGE[1])] = 0
    medicine: SkillBonus = 0
    kits: Amount = 0
    temp: Amount = 0
    exhaustion: Annotated[int, Meta(ge=0, le=MAX_EXHAUSTION)] = 0
    successes: Saves = 0
    failures: Saves = 0
    wakes_in: Annotated[int, Meta(ge=0, le=240)] = 0  # above 0 while stable or knocked out
    dead: bool = False
    death: Serial = 0  # the log entry of their latest death, which a request for revival names
    knocked_out: bool = False
    aid: Amount = 0
    aid_ends_in: Annotated[int, Meta(ge=0, le=480)] = 0
    lesser_aids: Boosts = ()  # smaller than `aid`, but they outlast it
    feasts: Boosts = ()  # the largest first
    drained: Amount = 0
    # During a rest: healing lost to max HP, which would count if HP is later corrected downwards.
    over_max: Gain | None = None
    traits: Traits = Traits()
    relentless_used: bool = False
    had_healer_feat: bool = False
    rest_ended: Moment | None = None
    long_rest_ended: Moment | None = None
    joined: Moment = START
    woke: Moment | None = None  # from a sleep that was no long rest, or did not restore
    without: Without = ()
    needs: Annotated[tuple[tuple[Key, Need], ...], Meta(max_length=MAX_KEPT)] = ()  # set by a GM
    injuries: Annotated[tuple[Injury, ...], Meta(max_length=MAX_INJURIES)] = ()
    # Only counters that have changed. One that the rules drop is kept, in case it comes back.
    counters: Annotated[tuple[tuple[Key, Amount], ...], Meta(max_length=MAX_KEPT)] = ()
    rest_counts: Annotated[tuple[RestCount, ...], Meta(max_length=MAX_KEPT)] = ()
    uses: Annotated[tuple[Uses, ...], Meta(max_length=MAX_KEPT)] = ()
    skills: Annotated[tuple[tuple[Key, SkillBonus], ...], Meta(max_length=MAX_KEPT)] = ()

    # The minutes that count for R6 and for R7.
    awake: Serial = 0
    since_long_rest: Serial = 0

    # For R4: a day, the rests that restored in it, and those beyond the limit.
    rest_day: Serial = 0
    short_rests: Literal[0, 1, 2, 3] = 0
    long_rested: bool = False
    short_rests_beyond: Amount = 0
    long_rests_beyond: Amount = 0

    @property
    def down(self) -> bool:
        """Return whether the character is at 0 HP, knocked out or dead. See `Status.can_act`."""
        return not self.hp or self.wakes_in > 0

    @property
    def is_companion(self) -> bool:
        return self.traits.companion

    @property
    def last_rested(self) -> int:
        """Return when the last long rest ended, or else when the character joined."""
        return self.joined if self.long_rest_ended is None else self.long_rest_ended

    @property
    def awake_since(self) -> int:
        return self.last_rested if self.woke is None else max(self.last_rested, self.woke)

    @property
    def stable(self) -> bool:
        return self.wakes_in > 0 and not self.hp

    @property
    def dying(self) -> bool:
        return not (self.hp or self.wakes_in or self.dead)

    @property
    def dice_left(self) -> tuple[int, ...]:
        """Return the size of each unspent Hit Die, largest first."""
        return tuple(pool.size for pool in self.dice for _ in range(pool.left))

    @property
    def dice_spent(self) -> int:
        return sum(pool.total - pool.left for pool in self.dice)

    @property
    def level(self) -> int:
        return sum(pool.total for pool in self.dice)

    @property
    def proficiency(self) -> int:
        return 2 + (self.level - 1) // 4

    @property
    def aids(self) -> tuple[Boost, ...]:
        """Return every Aid that is running, the largest first."""
        return (Boost(self.aid, self.aid_ends_in), *self.lesser_aids) if self.aid else ()

    @property
    def feast(self) -> int:
        """Return what Heroes' Feast now adds to max HP."""
        return self.feasts[0].amount if self.feasts else 0

    @property
    def adjusted_max_hp(self) -> int:
        """B7 and B8: return max HP as Aid, Heroes' Feast and life drain leave it."""
        return min(MAX_AMOUNT, self.max_hp + self.aid + self.feast) - self.drained

    def counter_values(self, house: HouseRules) -> dict[str, int]:
        """Return the character's value of each counter that the house rules define."""
        own = dict(self.counters)
        if self.is_companion:
            own = dict.fromkeys(house.supplies, 0) | own
        return {name: own.get(name, start) for name, start in house.counters.items()}

    def with_counters(self, values: Mapping[str, int]) -> Self:
        others = [pair for pair in self.counters if pair[0] not in values]
        changed = sorted([*values.items(), *others][:MAX_KEPT])
        return replace(self, counters=tuple(changed))

    @property
    def usual_need(self) -> int:
        """Return how much of each supply the character uses a day, unless a GM changes it."""
        return 0 if self.is_companion else 1

    def need(self, supply: str) -> int:
        """Return how much of the supply the character uses each day in the wild."""
        return dict(self.needs).get(supply, self.usual_need)

    def with_need(self, supply: str, need: int) -> Self:
        others = [pair for pair in self.needs if pair[0] != supply]
        own = [] if need == self.usual_need else [(supply, need)]
        return replace(self, needs=tuple(sorted([*own, *others][:MAX_KEPT])))

    def skill(self, name: str) -> int | None:
        """Return the character's bonus in a skill, or None if it has not been entered."""
        return self.medicine if name == "Medicine" else dict(self.skills).get(name)

    def with_skill(self, name: str, bonus: int) -> Self:
        others = [pair for pair in self.skills if pair[0] != name]
        return replace(self, skills=tuple(sorted([(name, bonus), *others][:MAX_KEPT])))

    def status(self, house: HouseRules) -> "Status":
        return Status(self, house)


class Modifier(Struct, frozen=True):
    """One bonus, penalty, advantage or disadvantage on a roll. `source` names it on a card."""

    source: str
    amount: int = 0
    edge: Edge = None


class Status(Struct, frozen=True):
    """A character's state under the house rules, computed from the sheet on demand."""

    sheet: Sheet
    house: HouseRules

    @property
    def can_act(self) -> bool:
        """Return whether the character is conscious, which `at_zero` can allow at 0 HP."""
        sheet = self.sheet
        if self.house.at_zero == "conscious":
            return not (sheet.dead or sheet.knocked_out)
        return not sheet.down

    @property
    def can_give_aid(self) -> bool:
        """Return whether the character can use a kit or make a Medicine check."""
        return self.can_act and self.sheet.hp > 0

    @property
    def needs_care(self) -> bool:
        """Return whether the character is missing HP or has an injury."""
        return self.missing > 0 or bool(self.sheet.injuries)

    @property
    def is_halved(self) -> bool:
        """Return whether exhaustion halves the character's max HP."""
        return self.sheet.exhaustion >= self.house.edition.max_hp_halved

    @property
    def max_hp(self) -> int:
        """B6: return current max HP. Exhaustion halves it after every other adjustment."""
        most = self.sheet.adjusted_max_hp
        if injuries := self.sheet.injuries:
            most = min(MAX_AMOUNT, most + sum(each.max_hp for each in injuries))
        return max(1, most // 2 if self.is_halved else most)

    @property
    def missing(self) -> int:
        """Return the HP by which the character is short of current max HP."""
        return self.max_hp - self.sheet.hp

    @property
    def condition(self) -> Condition:
        """Return the most serious condition that applies to the character."""
        sheet = self.sheet
        if sheet.dead:
            return Condition.DEAD
        if sheet.dying:
            return Condition.DYING
        if sheet.down:
            return Condition.STABLE if sheet.stable else Condition.UNCONSCIOUS
        if self.needs_care and sheet.exhaustion < _WORSE_THAN_WOUNDS:
            return Condition.HURT
        if sheet.exhaustion:
            return Condition.EXHAUSTED
        return Condition.DRAINED if sheet.drained else Condition.HEALTHY

    def modifiers(self, test: Test) -> tuple[Modifier, ...]:
        """Return the modifiers to a kind of roll, from traits, exhaustion (B6) and injuries."""
        traits, level, edition = self.sheet.traits, self.sheet.exhaustion, self.house.edition
        is_check = test in ("check", "Medicine check")
        found = []
        if test == "Medicine check" and traits.medicine_advantage:
            found.append(Modifier("Medicine advantage", edge="advantage"))
        if test == "death save" and traits.save_advantage:
            found.append(Modifier("Save advantage", edge="advantage"))
        if test == "death save" and traits.durable and edition.durable == "helps death saves":
            found.append(Modifier("Durable", edge="advantage"))
        if level >= (edition.checks_at_disadvantage if is_check else edition.saves_at_disadvantage):
            found.append(Modifier("exhaustion", edge="disadvantage"))
        if level and edition.penalty_a_level:
            found.append(Modifier("exhaustion", -edition.penalty_a_level * level))
        worst = max(self.sheet.injuries, key=lambda each: each.penalty, default=None)
        if worst and worst.penalty and test != "death save":
            found.append(Modifier(worst.name, -worst.penalty))
        return tuple(found)
