"""Which character each name in one of Avrae's messages is."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct

from bot.engine.text.parsing import name_key
from bot.games.dnd5e.importers.avrae.hit_points import Combatant, Findings
from bot.games.dnd5e.state import Character5e, Turn5e


class Match(Struct, frozen=True):
    """A character, and what the message says of them. None means that it could be someone else."""

    character: Character5e
    combatant: Combatant | None
    same_name: bool = True


def is_near(one: str, other: str) -> bool:
    """Return whether one name's key is the other's with more words, as a surname adds.

    A number marks a copy, such as a mirror image, and not the same person.
    """
    short, long = sorted((one, other), key=len)
    return long.startswith((f"{short} ", f"{short}, ")) and not any(
        map(str.isdigit, long[len(short) :])
    )


def match(characters: Sequence[Character5e], findings: Findings) -> list[Match]:
    """Return the characters whom the message names, in the party's order.

    A name that is only near counts if neither side has another that it could be.
    """
    said: dict[str, list[Combatant | None]] = defaultdict(list)
    for combatant in findings.combatants:
        said[name_key(combatant.name)].append(combatant)
    for name in findings.unclear:
        said[name_key(name)].append(None)
    keys = [name_key(character.name) for character in characters]
    strangers = [name for name in said if name not in keys]
    matches = []
    for character, key in zip(characters, keys, strict=True):
        if key in said:
            is_clear = len(said[key]) == 1 and keys.count(key) == 1
            matches.append(Match(character, said[key][0] if is_clear else None))
            continue
        near = [(name, it) for name in strangers if is_near(key, name) for it in said[name]]
        if len(near) == 1 and near[0][1] and sum(is_near(k, near[0][0]) for k in keys) == 1:
            matches.append(Match(character, near[0][1], same_name=False))
    return matches


def shown_otherwise(turn: Turn5e, findings: Findings) -> list[Character5e]:
    """Return the teammates for whom a message has other HP, which its reader may not save."""
    found = []
    for each in match(list(turn.campaign.characters.values()), findings):
        character, theirs = each.character, each.combatant and each.combatant.hit_points
        if not theirs or turn.may_act_for(character) or character not in turn.campaign.living:
            continue
        member = turn.campaign.resting.get(character.id)
        ours = (character.sheet.hp, member.before.hp) if member else (character.sheet.hp,)
        if each.same_name and max(0, theirs.current) not in ours:
            found.append(character)
    return [character for character in found if not character.hp_known_out_of_date]
