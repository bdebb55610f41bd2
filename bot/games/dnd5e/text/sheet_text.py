"""Text for a character sheet: its traits, its one-line summary, its changes and its details."""

from collections.abc import Sequence

from msgspec.structs import asdict

from bot.engine.formatting import bar, capitalised, changes, count, gains, join_and, signed, titled
from bot.engine.sheets import Sheets
from bot.games.dnd5e.house_rules.kinds import format_duration
from bot.games.dnd5e.house_rules.value import Edition, HouseRules
from bot.games.dnd5e.rules import limits
from bot.games.dnd5e.rules.sheet import Boost, Injury, Sheet, Traits
from bot.games.dnd5e.text import supply_text
from bot.games.dnd5e.text.rest_kinds import describe_limit

TRAIT_TITLES = {
    "save_bonus": "Save bonus",
    "save_advantage": "Save advantage",
    "medicine_advantage": "Medicine advantage",
    "halfling_luck": "Halfling luck",
    "reliable_talent": "Reliable Talent",
    "relentless": "Relentless",
    "durable": "Durable",
    "periapt": "Periapt",
    "healer": "Healer",
    "song_of_rest": "Song of Rest",
    "chef": "Chef",
    "trance": "Trance",
    "con_save": "Con save proficiency",
    "companion": "Companion",
}
_TRAIT_EFFECTS = {
    "save_bonus": "Its number is added to death saves",
    "save_advantage": "Advantage on death saves",
    "medicine_advantage": "Advantage on Medicine checks",
    "halfling_luck": "A natural 1 on a death save or check is rolled again, once",
    "reliable_talent": "On a Medicine check, a d20 below 10 counts as 10",
    "relentless": "Once between long rests, stay on 1 HP instead of dropping to 0",
    "song_of_rest": "In a short rest, everyone who spends a Hit Die heals the song's die more",
    "chef": "In a short rest, everyone who spends a Hit Die heals a d8 more",
    "trance": "A long rest needs only 4 hours",
    "con_save": "Proficiency is added to a Constitution save that a house rule calls for",
    "companion": "A familiar or mount: not part of party, and never offered as a healer",
}
_EFFECTS_BY_EDITION = {
    "raises the least": "A Hit Die heals at least twice Con, and at least 2",
    "helps death saves": "Advantage on death saves; method hit-die spends a die at any time",
    "stabilises": "Hit Dice heal double, and a death save stabilises with no roll",
    "raises low saves": "Hit Dice heal double, and a death-save die below 10 counts as 10",
    "heals a d6": "Kits wake the dying; method healer-feat heals 1d6 + 4 + level, once a rest",
    "heals a Hit Die": "Method healer-feat spends a kit use and a patient's Hit Die to heal them",
}


def trait_option_name(field: str) -> str:
    """Return a trait's name as it is typed in a command."""
    return field.replace("_", "-")


def trait_effects(edition: Edition) -> dict[str, str]:
    """Return a description of what each trait does in this edition, by its field's name."""
    variant = {"durable": edition.durable, "periapt": edition.periapt, "healer": edition.healer}
    return {f: _TRAIT_EFFECTS.get(f) or _EFFECTS_BY_EDITION[variant[f]] for f in TRAIT_TITLES}


def format_trait(field: str, value: int) -> str:
    """Return a trait's title, with its bonus or die if it has one."""
    if field == "save_bonus":
        return f"{TRAIT_TITLES[field]} {signed(value)}"
    return f"{TRAIT_TITLES[field]} d{value}" if field == "song_of_rest" else TRAIT_TITLES[field]


def list_traits(traits: Traits) -> list[str]:
    return [format_trait(field, value) for field, value in asdict(traits).items() if value]


# The labels in `details` that `all_values` replaces.
_USUAL_MAX, _WITHOUT = "Usual max HP", "Without"
_MOST_NAMED = 2  # injuries, in a character's line
_SPEED_HALVED, _NO_SPEED = 2, 5  # levels of exhaustion, in 2014


def _shown_max_hp(sheet: Sheet, house: HouseRules) -> int:
    """Return the max HP now, or 0 if life drain has taken all of it."""
    drained_away = sheet.drained and sheet.adjusted_max_hp <= 0
    return 0 if drained_away else sheet.status(house).max_hp


def _always_shows_failures(house: HouseRules) -> bool:
    return house.keeps_failures and not house.hides_saves


def counter_values(sheet: Sheet, house: HouseRules) -> dict[str, str]:
    return {titled(name): str(value) for name, value in sheet.counter_values(house).items()}


def _basic_values(sheet: Sheet, house: HouseRules) -> dict[str, str]:
    return {
        "HP": f"{sheet.hp}/{_shown_max_hp(sheet, house)}",
        "Temp": str(sheet.temp),
        **{f"d{pool.size}": f"{pool.left}/{pool.total}" for pool in sheet.dice},
        "Kits": str(sheet.kits),
        "Exhaustion": str(sheet.exhaustion),
    }


def format_failures(sheet: Sheet, house: HouseRules) -> str:
    return f"Failures {sheet.failures}/{house.saves_to_die}"


def format_saves(sheet: Sheet, house: HouseRules) -> str:
    """Return the successes and failures, even where death saves are hidden."""
    return f"Successes {sheet.successes}/{house.saves_to_live} · {format_failures(sheet, house)}"


def _injury_names(sheet: Sheet) -> list[str]:
    return [each.name for each in sheet.injuries]


def _max_hp_from_injuries(sheet: Sheet) -> int:
    return sum(each.max_hp for each in sheet.injuries)


def name_and_ending(injury: Injury, house: HouseRules) -> str:
    """Return an injury's name and how it ends, such as "Limp (for 3 days)"."""
    return f"{injury.name} ({injury.describe_ending(house, how='')})"


def _max_hp_note(sheet: Sheet, house: HouseRules) -> list[str]:
    """Return a phrase on what has changed a living character's max HP, if anything has."""
    if sheet.dead:
        return []
    causes = gains({"Aid": sheet.aid, "Heroes' Feast": sheet.feast, "drained": -sheet.drained})
    causes += gains({"injured": _max_hp_from_injuries(sheet)})
    if sheet.status(house).is_halved:
        causes.append("halved by exhaustion")
    return [f"Max: {', '.join(causes)}"] if causes else []


def _waking_label(sheet: Sheet, house: HouseRules) -> str:
    """Return the label for `wakes_in`, which differs for a character who is conscious at 0 HP."""
    return "Has 1 HP in" if sheet.status(house).can_act else "Wakes in"


def summary(sheet: Sheet, house: HouseRules) -> str:
    """Return a health bar and the sheet's values on one line. Only counters are shown at 0."""
    shown = {label: value for label, value in _basic_values(sheet, house).items() if value != "0"}
    parts = [f"{label} {value}" for label, value in (shown | counter_values(sheet, house)).items()]
    parts[1:1] = _max_hp_note(sheet, house)
    if sheet.dying:
        parts.append("Death saves hidden" if house.hides_saves else format_saves(sheet, house))
    elif sheet.failures and not house.hides_saves:
        parts.append(format_failures(sheet, house))
    if sheet.wakes_in:
        parts.append(f"{_waking_label(sheet, house)} {format_duration(sheet.wakes_in)}")
    if sheet.injuries:
        parts.append(f"{count(len(sheet.injuries), 'injury', 'injuries')}: see /heal")
    return f"{bar(sheet.hp, sheet.status(house).max_hp)} {' · '.join(parts)}"


def _format_change(label: str, before: int, after: int) -> str:
    return f"{label} {after}" if before == after else f"{label} {before} → {after}"


def exhaustion_effects(sheet: Sheet, house: HouseRules) -> str:
    """B6: describe all the effects of a sheet's exhaustion, even those Respite does not apply."""
    level, edition = sheet.exhaustion, house.edition
    if edition.penalty_a_level:
        feet = edition.feet_a_level * level
        speed = f", and −{feet} feet of speed" if edition.feet_a_level else ""
        return f"−{edition.penalty_a_level * level} on d20 rolls{speed}"
    effects = ["disadvantage on checks"]
    if level >= edition.saves_at_disadvantage:
        effects = ["disadvantage on checks, attacks and all saves"]
    if level >= _SPEED_HALVED:
        effects.append("no speed" if level >= _NO_SPEED else "half speed")
    if level >= edition.max_hp_halved:
        effects.append("half max HP")
    return ", and ".join(filter(None, [", ".join(effects[:-1]), effects[-1]]))


def _format_boosts(boosts: Sequence[Boost]) -> str:
    """Return what a spell adds to max HP over time, as in "+10 for 1 hour more, then +5 …"."""
    starts = [0, *(boost.ends_in for boost in boosts)]
    spans = zip(boosts, starts, strict=False)
    parts = [f"+{b.amount} for {format_duration(b.ends_in - start)} more" for b, start in spans]
    return ", then ".join(parts)


def _max_hp_changes(sheet: Sheet, house: HouseRules) -> dict[str, str]:
    """Map each cause of a change to max HP to its size, and how long it lasts."""
    spells = {"Aid": sheet.aids, "Heroes' Feast": sheet.feasts}
    found = {spell: _format_boosts(boosts) for spell, boosts in spells.items() if boosts}
    if sheet.drained:
        found["drained"] = f"−{sheet.drained} until a long rest"
    if change := _max_hp_from_injuries(sheet):
        found["injured"] = signed(change)
    if sheet.status(house).is_halved:
        found["halved"] = f"until exhaustion is below {house.edition.max_hp_halved}"
    return found


def describe_usual_max_hp(sheet: Sheet, house: HouseRules) -> str:
    """Return the usual max HP and what has changed it, or "" if nothing has."""
    causes = [f"{cause} {how}" for cause, how in _max_hp_changes(sheet, house).items()]
    return f"{sheet.max_hp}: {'; '.join(causes)}" if causes else ""


def _rest_details(sheet: Sheet, now: int, house: HouseRules) -> dict[str, str]:
    """Return when a character last rested, and their counts towards rest limits and exhaustion."""
    found, ends = {}, {"Last rest:": sheet.rest_ended, "Last long rest:": sheet.long_rest_ended}
    for label, end in ends.items():
        if end is not None:
            ago = f"ended {format_duration(now - end)} ago" if now > end else "has just ended"
            found[label] = ago
    if house.rest_limit == "three-a-day":
        today = limits.reset_daily_counts(sheet, now)
        short = today.short_rests + today.short_rests_beyond
        found["Rests today:"] = f"{short} short, {today.long_rested + today.long_rests_beyond} long"
    for kind in house.rests.values():
        if kind.limit:
            had = limits.rests_towards_limit(sheet, now, kind)
            found[f"{kind.name}:"] = f"{had} had, of {describe_limit(kind.limit)}"
    if house.exhaustion_clock:
        awake, since_long = map(format_duration, (sheet.awake, sheet.since_long_rest))
        found["Towards exhaustion:"] = f"{awake} with no rest, {since_long} with no long rest"
    return found


class SheetText(Sheets[Sheet]):
    """Puts a fifth-edition sheet into words. `Sheets` has the contract of each method."""

    house: HouseRules

    def bar(self, sheet: Sheet) -> str:
        return bar(sheet.hp, sheet.status(self.house).max_hp)

    def summary(self, sheet: Sheet) -> str:
        return summary(sheet, self.house)

    def values(self, sheet: Sheet) -> dict[str, str]:
        found = _basic_values(sheet, self.house)
        if _always_shows_failures(self.house):
            found["Failures"] = f"{sheet.failures}/{self.house.saves_to_die}"
        return found | counter_values(sheet, self.house)

    def tallies(self, sheet: Sheet) -> str:
        """Return the counters that differ from their start, except supplies, and any hunger."""
        parts = [
            f"{titled(name)} {n}"
            for name, n in sheet.counter_values(self.house).items()
            if name not in self.house.supplies and n != self.house.counters[name]
        ]
        lacking = supply_text.describe_hunger(sheet, self.house)
        return ", ".join([*parts, f"without {lacking}"] if lacking else parts)

    def hides_failures(self, sheet: Sheet) -> bool:
        """Return whether the character could have failed death saves that the table cannot see."""
        could_have_some = not sheet.dead and (sheet.dying or self.house.keeps_failures)
        return self.house.hides_saves and could_have_some

    def secrets(self, sheet: Sheet) -> dict[str, str]:
        if not self.hides_failures(sheet):
            return {}
        successes = {"Successes": f"{sheet.successes}/{self.house.saves_to_live}"}
        failures = {"Failures": f"{sheet.failures}/{self.house.saves_to_die}"}
        return successes | failures if sheet.dying else failures

    def describe_change(self, before: Sheet, after: Sheet, resting: bool) -> str:
        house, was = self.house, "" if before.hp == after.hp else f"{before.hp} → "
        parts = [f"{was}{after.hp}/{_shown_max_hp(after, house)}"]
        if resting:
            parts += _max_hp_note(after, house)
        # A character who is healed, and felled again by a house rule, starts their saves afresh.
        afresh = after.successes < before.successes or after.failures < before.failures
        if (resting or afresh) and after.dying and not house.hides_saves:
            parts.append(format_saves(after, house))
        if before.temp or after.temp:
            parts.append(_format_change("Temp", before.temp, after.temp))
        if resting or before.dice != after.dice:
            for pool in after.dice:
                had = before.dice_left.count(pool.size)
                came_back = f"{had} → " if resting and had < pool.left else ""
                parts.append(f"d{pool.size} {came_back}{pool.left}/{pool.total}")
        if before.kits != after.kits or (resting and after.kits):
            parts.append(_format_change("Kits", before.kits, after.kits))
        if before.exhaustion or after.exhaustion:
            parts.append(_format_change("Exhaustion", before.exhaustion, after.exhaustion))
        # A house rule can give failures to someone awake, even where they are not kept.
        by_a_rule = not (house.hides_saves or before.dying) and before.failures != after.failures
        kept = _always_shows_failures(house) and (before.failures or after.failures)
        if (kept or by_a_rule) and not (after.dying or after.dead):
            parts.append(format_failures(after, house))
        if resting and len(after.injuries) > _MOST_NAMED and not after.dead:
            parts.append(f"{len(after.injuries)} injuries: see /heal")
        elif resting and after.injuries and not after.dead:
            parts += [name_and_ending(each, house) for each in after.injuries]
        elif _injury_names(before) != _injury_names(after):
            parts.append(f"Injuries {len(before.injuries)} → {len(after.injuries)}")
        parts += changes(counter_values(before, house), counter_values(after, house))
        return " · ".join(parts)

    def details(self, sheet: Sheet) -> dict[str, str]:
        house, found = self.house, {"Con": signed(sheet.con), "Medicine": signed(sheet.medicine)}
        if skills := [f"{name} {signed(n)}" for name, n in sheet.skills if name in house.skills]:
            found["Skills:"] = ", ".join(skills)
        if changed := describe_usual_max_hp(sheet, house):
            found[_USUAL_MAX] = changed
        if sheet.exhaustion and not sheet.dead:
            found["Exhaustion gives"] = exhaustion_effects(sheet, house)
        if unusual := [name for name in house.supplies if sheet.need(name) != sheet.usual_need]:
            needs = [supply_text.format_amount(sheet.need(name), name) for name in unusual]
            found["Unusual need:"] = f"{join_and(needs)} a day"
        if lacking := supply_text.describe_hunger(sheet, house):
            found[_WITHOUT] = f"{lacking}, so no rest lifts exhaustion"
        if sheet.injuries:
            found["Injuries:"] = "; ".join(each.describe(house) for each in sheet.injuries)
        if sheet.dying and not house.hides_saves:
            found["Death saves"] = f"{sheet.successes} passed, {sheet.failures} failed"
        if sheet.wakes_in:
            found[_waking_label(sheet, house)] = format_duration(sheet.wakes_in)
        if has := list_traits(sheet.traits):
            found["Traits:"] = ", ".join(has)
        if sheet.traits.relentless and sheet.relentless_used:
            found["Relentless"] = "is spent until a long rest"
        if sheet.had_healer_feat:
            found["Healer feat"] = "cannot heal them again until a rest"
        return found | _rest_details(sheet, self.campaign.clock, house)

    def fixed_details(self, sheet: Sheet) -> dict[str, str]:
        house, found = self.house, {"Con": signed(sheet.con), "Medicine": signed(sheet.medicine)}
        if sheet.dying and (sheet.successes or sheet.failures) and not house.hides_saves:
            found["Death saves"] = f"{sheet.successes} passed, {sheet.failures} failed"
        if has := list_traits(sheet.traits):
            found["Traits:"] = ", ".join(has)
        if sheet.failures and not (sheet.dying or house.keeps_failures or house.hides_saves):
            found["Failures"] = f"{sheet.failures}/{house.saves_to_die}"
        return found | {"Injuries:": "; ".join(_injury_names(sheet)) or "none"}

    def all_values(self, sheet: Sheet) -> dict[str, str]:
        """Return the values to compare, with a label for each max HP change and missed supply."""
        found = super().all_values(sheet)
        found = {label: v for label, v in found.items() if label not in (_USUAL_MAX, _WITHOUT)}
        for cause, how in _max_hp_changes(sheet, self.house).items():
            if cause != "injured":  # each injury gives its own
                found[capitalised(cause)] = how
        for name, days in sheet.without:
            if name in self.house.supplies and not sheet.dead:
                found[f"Days without {supply_text.format_names([name])}"] = str(days)
        return found
