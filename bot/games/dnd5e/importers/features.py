"""Fifth edition's character arithmetic, and the traits that named features give, for importers."""

import re
from collections.abc import Sequence, Set
from string import capwords

from msgspec import Struct

from bot.engine.formatting import join_some, plus, quoted, signed
from bot.engine.parsing import folded
from bot.engine.refusal import Refusal
from bot.games.dnd5e.rules.sheet import SAVE_BONUS_RANGE

# A group and a whole name. The group matters: the feat Lucky is not a halfling's Lucky.
Feature = tuple[str, str]

SONG_OF_REST = ("class", "song of rest")
_RELIABLE_TALENT = ("class", "reliable talent")
_GROUP_NAMES = {"race": "species trait", "feat": "feat", "class": "class feature", "item": "item"}
_TRAIT_OF_FEATURE = {
    ("race", "lucky"): "halfling-luck",
    ("race", "luck"): "halfling-luck",
    ("race", "halfling luck"): "halfling-luck",
    ("race", "halfling lucky"): "halfling-luck",
    ("race", "relentless endurance"): "relentless",
    ("race", "trance"): "trance",
    ("race", "astral trance"): "trance",
    ("feat", "durable"): "durable",
    ("feat", "healer"): "healer",
    ("feat", "chef"): "chef",
    ("item", "periapt of wound closure"): "periapt",
}
_PROFICIENT_IN_EVERY_SAVE = {("class", "diamond soul"), ("class", "disciplined survivor")}
_SONG_DIE_BY_LEVEL = {17: "d12", 13: "d10", 9: "d8"}


class ImportedTrait(Struct, frozen=True):
    """Where a trait came from, and its value as /character traits takes it."""

    origin: str
    value: str = "on"


class TraitSources(Struct, frozen=True, kw_only=True):
    """Everything in a character file that decides which traits the character has."""

    features: Set[Feature]
    save_bonus: int
    save_bonus_from: tuple[str, ...]  # the names of whatever gives it
    con_save: bool
    save_advantage: bool
    medicine_advantage: bool
    medicine_training: float
    proficiency: int
    bard_level: int


def simple_name(name: str) -> str:
    """Return one spelling for `Healer's Kit`, `healers-kit` and `Healer's Kit (2024)`."""
    words = re.split(r"[(\[]", folded(name))[0]
    return " ".join(words.replace("'", "").replace("-", " ").split())


def is_healers_kit(name: str) -> bool:
    return simple_name(name).startswith("healers kit")


def _describe_feature(feature: Feature) -> str:
    group, name = feature
    return f"the {_GROUP_NAMES[group]} {capwords(name).replace(' Of ', ' of ')}"


def find_traits(sources: TraitSources, notes: list[str]) -> dict[str, ImportedTrait]:
    """Return the character's traits by name, and add to `notes` whatever is left out."""
    found, every_save = {}, sorted(sources.features & _PROFICIENT_IN_EVERY_SAVE)
    if bonus := _total_save_bonus(sources, notes):
        origins = [quoted(name) for name in sources.save_bonus_from if name]
        origins += map(_describe_feature, every_save)
        origin = join_some(list(dict.fromkeys(origins))) or "a bonus to saving throws"
        found["save-bonus"] = ImportedTrait(origin, f"{bonus:+}")
    if sources.con_save and not every_save:  # or else the save bonus has their proficiency already
        found["con-save"] = ImportedTrait("their saving throw proficiencies")
    if sources.save_advantage:
        found["save-advantage"] = ImportedTrait("an effect on death saves")
    if sources.medicine_advantage:
        found["medicine-advantage"] = ImportedTrait("an effect on Medicine checks")
    if _RELIABLE_TALENT in sources.features and sources.medicine_training >= 1:
        found["reliable-talent"] = ImportedTrait(_describe_feature(_RELIABLE_TALENT))
    for feature, trait in _TRAIT_OF_FEATURE.items():
        if feature in sources.features:
            found[trait] = ImportedTrait(_describe_feature(feature))
    if SONG_OF_REST in sources.features:
        level = sources.bard_level
        origin = f"bard level {level}" if level else _describe_feature(SONG_OF_REST)
        die = next((die for least, die in _SONG_DIE_BY_LEVEL.items() if level >= least), "d6")
        found["song-of-rest"] = ImportedTrait(origin, die)
    return found


def _total_save_bonus(sources: TraitSources, notes: list[str]) -> int:
    """Return the bonus to death saves, or 0 if no sheet can hold it. Note what is left out."""
    bonus = sources.save_bonus
    if sources.features & _PROFICIENT_IN_EVERY_SAVE:
        bonus += sources.proficiency
    if ("class", "aura of protection") in sources.features:
        notes.append("Death saves leave out Aura of Protection: it needs a conscious paladin.")
    if not SAVE_BONUS_RANGE[0] <= bonus <= SAVE_BONUS_RANGE[1]:
        notes.append(f"A save bonus of {signed(bonus)} is left out: no sheet can hold it.")
        return 0
    return bonus


KIT_USES = 10
FIXED_HP_NOTE = "The file has no HP of its own, so the fixed HP for each level is assumed."
_MOST_LEVELS = 100


class ClassLevels(Struct, frozen=True):
    levels: int
    die: int  # 0 for a class on Avrae's sheet that is not known, until the player is asked
    spent: int = 0
    name: str = ""  # for that question


def character_level(classes: Sequence[ClassLevels]) -> int:
    """Return the total of the class levels, or refuse if they are missing or absurd."""
    level = sum(c.levels for c in classes)
    if level < 1:
        raise Refusal("That character has no class yet. Give them one, and export them again.")
    if max(level, len(classes)) > _MOST_LEVELS or any(c.levels < 0 for c in classes):
        raise Refusal("That character's class levels make no sense. Export them again.")
    return level


def ability_modifier(score: int) -> int:
    return (score - 10) // 2


def proficiency_bonus(level: int) -> int:
    return 2 + (level - 1) // 4


def proficiency_term(multiplier: float, proficiency: int) -> tuple[str, int]:
    """Return the label and value of a skill's proficiency, for `add_up`."""
    label = "proficiency" if multiplier == 1 else "half proficiency"
    return "expertise" if multiplier > 1 else label, int(multiplier * proficiency)


def average_hp(die: int) -> int:
    """Return the fixed HP that a level gives for a size of Hit Die: its average, rounded up."""
    return die // 2 + 1


class Calculation(Struct, frozen=True):
    """A number, and the text that shows where it comes from."""

    total: int
    working: str
    other: int | None = None  # a second total, if the file is ambiguous


def add_up(terms: Sequence[tuple[str, int]]) -> Calculation:
    """Add labelled terms, with working such as "3 (Wis) + 2 (proficiency) = 5"."""
    (first, start), *others = terms
    total = sum(value for _, value in terms)
    working = f"{signed(start).removeprefix('+')} ({first})"
    others = [(label, value) for label, value in others if value]
    others[12:] = [("others", sum(value for _, value in others[12:]))]
    working += "".join(f"{plus(value)} ({label})" for label, value in others if value)
    return Calculation(total, f"{working} = {signed(total).removeprefix('+')}")
