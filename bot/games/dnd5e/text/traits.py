"""The traits' names, and what each does in an edition."""

from msgspec.structs import asdict

from bot.engine.text.formatting import signed
from bot.games.dnd5e.house_rules.editions import Edition
from bot.games.dnd5e.rules.sheet import Traits

TITLES = {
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
_ALIKE = {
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
_BY_EDITION = {
    "raises the least": "A Hit Die heals at least twice Con, and at least 2",
    "helps death saves": "Advantage on death saves; method hit-die spends a die at any time",
    "stabilises": "Hit Dice heal double, and a death save stabilises with no roll",
    "raises low saves": "Hit Dice heal double, and a death-save die below 10 counts as 10",
    "heals a d6": "Kits wake the dying; method healer-feat heals 1d6 + 4 + level, once a rest",
    "heals a Hit Die": "Method healer-feat spends a kit use and a patient's Hit Die to heal them",
}


def typed(field: str) -> str:
    """Return the trait's name in a command."""
    return field.replace("_", "-")


def effects(edition: Edition) -> dict[str, str]:
    differing = {"durable": edition.durable, "periapt": edition.periapt, "healer": edition.healer}
    return {field: _ALIKE.get(field) or _BY_EDITION[differing[field]] for field in TITLES}


def named(field: str, value: int) -> str:
    """Return a trait that someone has, with its number or die."""
    if field == "save_bonus":
        return f"{TITLES[field]} {signed(value)}"
    return f"{TITLES[field]} d{value}" if field == "song_of_rest" else TITLES[field]


def listed(traits: Traits) -> list[str]:
    return [named(field, value) for field, value in asdict(traits).items() if value]
