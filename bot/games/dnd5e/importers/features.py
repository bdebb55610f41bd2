"""What both formats share: fifth edition's sums, and the traits that named features give."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence, Set
from string import capwords

from msgspec import Struct

from bot.engine.formatting import listed, plus, quoted, signed
from bot.engine.parsing import folded
from bot.engine.refusal import Refusal
from bot.games.dnd5e.rules.sheet import SAVE_BONUS_RANGE

# A group and a whole name. The group matters: the feat Lucky is not a halfling's Lucky.
Feature = tuple[str, str]

SONG_OF_REST = ("class", "song of rest")
_RELIABLE_TALENT = ("class", "reliable talent")
_GROUPS = {"race": "species trait", "feat": "feat", "class": "class feature", "item": "item"}
_TRAITS = {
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
_SONG_DICE = {17: "d12", 13: "d10", 9: "d8"}


class Gift(Struct, frozen=True):
    """Where a trait came from, and its value as /character traits takes it."""

    origin: str
    value: str = "on"


class Gifts(Struct, frozen=True, kw_only=True):
    """All that a file says which bears on traits."""

    features: Set[Feature]
    save_bonus: int
    save_bonus_from: tuple[str, ...]  # the names of whatever gives it
    con_save: bool
    save_advantage: bool
    medicine_advantage: bool
    medicine_training: float
    proficiency: int
    bard_level: int


def bare_name(name: str) -> str:
    """Return one spelling for `Healer's Kit`, `healers-kit` and `Healer's Kit (2024)`."""
    words = re.split(r"[(\[]", folded(name))[0]
    return " ".join(words.replace("'", "").replace("-", " ").split())


def is_healers_kit(name: str) -> bool:
    return bare_name(name).startswith("healers kit")


def _origin(feature: Feature) -> str:
    group, name = feature
    return f"the {_GROUPS[group]} {capwords(name).replace(' Of ', ' of ')}"


def traits(gifts: Gifts, notes: list[str]) -> dict[str, Gift]:
    """Return each trait that the file gives, by name."""
    found, every_save = {}, sorted(gifts.features & _PROFICIENT_IN_EVERY_SAVE)
    if bonus := _save_bonus(gifts, notes):
        origins = [*map(quoted, filter(None, gifts.save_bonus_from)), *map(_origin, every_save)]
        origin = listed(list(dict.fromkeys(origins))) or "a bonus to saving throws"
        found["save-bonus"] = Gift(origin, f"{bonus:+}")
    if gifts.con_save and not every_save:  # or else the save bonus has their proficiency already
        found["con-save"] = Gift("their saving throw proficiencies")
    if gifts.save_advantage:
        found["save-advantage"] = Gift("an effect on death saves")
    if gifts.medicine_advantage:
        found["medicine-advantage"] = Gift("an effect on Medicine checks")
    if _RELIABLE_TALENT in gifts.features and gifts.medicine_training >= 1:
        found["reliable-talent"] = Gift(_origin(_RELIABLE_TALENT))
    found |= {trait: Gift(_origin(f)) for f, trait in _TRAITS.items() if f in gifts.features}
    if SONG_OF_REST in gifts.features:
        dice = (die for level, die in _SONG_DICE.items() if gifts.bard_level >= level)
        found["song-of-rest"] = Gift(
            f"bard level {gifts.bard_level}" if gifts.bard_level else _origin(SONG_OF_REST),
            next(dice, "d6"),
        )
    return found


def _save_bonus(gifts: Gifts, notes: list[str]) -> int:
    bonus = gifts.save_bonus
    if gifts.features & _PROFICIENT_IN_EVERY_SAVE:
        bonus += gifts.proficiency
    if ("class", "aura of protection") in gifts.features:
        notes.append("Death saves leave out Aura of Protection: it needs a conscious paladin.")
    if not SAVE_BONUS_RANGE[0] <= bonus <= SAVE_BONUS_RANGE[1]:
        notes.append(f"A save bonus of {signed(bonus)} is left out: no sheet can hold it.")
        return 0
    return bonus


KIT_USES = 10
_MOST_LEVELS = 100


class Class(Struct, frozen=True):
    levels: int
    die: int
    spent: int


def total_level(classes: Sequence[Class]) -> int:
    level = sum(c.levels for c in classes)
    if level < 1:
        raise Refusal("That character has no class yet. Give them one, and export them again.")
    if max(level, len(classes)) > _MOST_LEVELS or any(c.levels < 0 for c in classes):
        raise Refusal("That character's class levels make no sense. Export them again.")
    return level


def modifier(score: int) -> int:
    return (score - 10) // 2


def proficiency(level: int) -> int:
    return 2 + (level - 1) // 4


def training(multiplier: float, proficiency_bonus: int) -> tuple[str, int]:
    bonus = int(multiplier * proficiency_bonus)
    if multiplier > 1:
        return "expertise", bonus
    return "proficiency" if multiplier == 1 else "half proficiency", bonus


def fixed_hp(die: int) -> int:
    return die // 2 + 1


def spent_dice(classes: Iterable[Class]) -> dict[int, int]:
    spent = Counter[int]()
    for c in classes:
        spent[c.die] += max(0, c.spent)
    return dict(spent)


def summed(terms: Sequence[tuple[str, int]]) -> tuple[int, str]:
    """Return a total, and the working that shows it."""
    (first, start), *others = terms
    total = sum(value for _, value in terms)
    working = f"{signed(start).removeprefix('+')} ({first})"
    working += "".join(f"{plus(value)} ({label})" for label, value in others[:12] if value)
    return total, f"{working} = {signed(total).removeprefix('+')}"
