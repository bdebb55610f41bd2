"""Finding characters by what people type: a name, part of one, `me`, or a list."""

import difflib
import re
from collections.abc import Sequence
from typing import Generic

from bot.engine.formatting import join_or, quoted
from bot.engine.parsing import EVERYONE, MYSELF, is_word_prefix, name_key
from bot.engine.refusal import Refusal
from bot.engine.state import MAX_PRESENT, Actor, Campaign, Character, P, S

Named = int | str | tuple[int, ...]  # an id, several ids, or typed names with commas between

_SEPARATOR = re.compile(r"[,，]|(?<=\s)(?:and|&)(?=\s)", re.IGNORECASE)
_MOST_OFFERED = 5
_LONGEST_NAME = 100  # characters, with room for what autocomplete adds
_LONGEST_LIST = 1500  # characters: room for a whole party of the longest names
_MOST_PIECES = 100
_COMPARED = 20  # characters of a name that count in looking for a near spelling


class UnknownName(Refusal):
    """Nobody in this campaign has the name that was `typed`."""

    def __init__(self, typed: str, message: str) -> None:
        super().__init__(message)
        self.typed = typed


def active(campaign: Campaign[S, P], actor: Actor) -> Character[S] | None:
    """Return the actor's pick with /character use if alive and in play, or else their first.

    One who is benched or dead gives way to one who is not. None means that the actor has none.
    """
    picked = campaign.characters.get(campaign.active.get(actor.user, -1))
    if picked and actor.may_act_for(picked) and not (picked.sheet.dead or picked.away):
        return picked
    owned = [c for c in campaign.characters.values() if c.owner == actor.user]
    return min(owned, key=lambda c: (c.sheet.dead, c.away), default=None)


def _split_list(text: str) -> list[str]:
    return [piece.strip() for piece in _SEPARATOR.split(text) if piece.strip()]


class Names(Generic[S, P]):
    """A campaign's characters by name. `actor` is whoever `me` means."""

    def __init__(self, campaign: Campaign[S, P], actor: Actor | None = None) -> None:
        self._campaign, self._actor = campaign, actor
        self._by_key = {name_key(c.name): c for c in campaign.characters.values()}
        self._found: dict[str, list[Character[S]]] = {}

    def namesake(self, name: str) -> Character[S] | None:
        """Return the character with this whole name, ignoring case and invisible marks, or None."""
        return self._by_key.get(name_key(name))

    def find(self, who: str) -> Character[S]:
        """Return the character meant by a whole name, the start of a word or `me`, or refuse."""
        if len(who) > _LONGEST_NAME:
            raise Refusal(f"{quoted(who)} is too long to be a name. /party lists everyone.")
        typed = name_key(who)
        if typed == MYSELF:
            return self._resolve_me()
        if exact := next((c for c in self._campaign.characters.values() if c.name == who), None):
            return exact
        fitting = self._matches(typed)
        if len(fitting) == 1:
            return fitting[0]
        if fitting:
            names = join_or([c.name for c in fitting[:_MOST_OFFERED]])
            raise Refusal(f"{quoted(who)} could be {names}. Type more of the name.")
        hint = self._spelling_hint(typed)
        raise UnknownName(who, f"Nobody here is called {quoted(who)}. {hint}/party lists everyone.")

    def find_all(self, who: str) -> list[Character[S]]:
        """Return each character in a list once, or refuse. `party` is everyone alive and in play.

        Companions are not part of `party`.
        """
        if len(who) > _LONGEST_LIST or len(pieces := _split_list(who)) > _MOST_PIECES:
            raise Refusal("That list is too long. Cut the names short, or type party for everyone.")
        whole = self.namesake(who)
        if whole and whole.name == who and not self.is_list(who, whole.id):
            return [whole]
        found: list[Character[S]] = []
        for item in dict.fromkeys(self._group_pieces(pieces) or [who]):
            if isinstance(item, int):
                found.append(self._campaign.characters[item])
            else:
                party = (c for c in self._campaign.living if not c.is_companion)
                found += party if name_key(item) == EVERYONE else [self.find(item)]
        if not found:
            raise Refusal("Nobody is alive and in play. /party shows who is here.")
        return list({c.id: c for c in found}.values())

    def is_list(self, name: str, own_id: int | None = None) -> bool:
        """Return whether a name also reads as a list of characters, apart from `own_id`."""
        keys = _split_list(name_key(name))
        return len(keys) > 1 and self._all_name_others(keys, own_id)

    def _all_name_others(self, keys: Sequence[str], own_id: int | None) -> bool:
        """Return whether each name is `party` or `me`, or fits one character besides `own_id`."""
        return all(
            key in (EVERYONE, MYSELF) or sum(c.id != own_id for c in self._matches(key)) == 1
            for key in keys
        )

    def _group_pieces(self, pieces: Sequence[str]) -> list[int | str]:
        """Return a list's names, with an id for each run of pieces that is one whole name."""
        compound = [key for key in self._by_key if _SEPARATOR.search(key)]
        runs = {tuple(_split_list(key)): self._by_key[key].id for key in compound}
        keys, lengths = tuple(map(name_key, pieces)), set(map(len, runs)) - {0, 1}
        items: list[int | str] = []
        at = 0
        while at < len(keys):
            fitting = [n for n in lengths if at + n <= len(keys) and keys[at : at + n] in runs]
            run = keys[at : at + max(fitting, default=1)]
            if fitting and not self._all_name_others(run, runs[run]):
                items.append(runs[run])
                at += len(run)
            else:
                items.append(pieces[at])
                at += 1
        return items

    def _matches(self, typed: str) -> list[Character[S]]:
        """Return whoever has this whole name, or else all with a word that starts with `typed`."""
        if typed in self._by_key:
            return [self._by_key[typed]]
        if typed not in self._found:
            self._found[typed] = [c for k, c in self._by_key.items() if is_word_prefix(typed, k)]
        return self._found[typed]

    def _resolve_me(self) -> Character[S]:
        """Return the actor's active character. Refuse if there is none, or it is benched."""
        if self._actor is None:
            raise Refusal("Type the character's name here, and not “me”.")
        character = active(self._campaign, self._actor)
        if character is None:
            raise Refusal("You have no active character for “me” to mean. Type a name.")
        if character.away:
            raise Refusal(f"{character.name} is away. Type their name if you do mean them.")
        return character

    def _spelling_hint(self, typed: str) -> str:
        in_play_first = sorted(self._by_key.items(), key=lambda pair: pair[1].away)
        names = {key[:_COMPARED]: c.name for key, c in in_play_first[: 2 * MAX_PRESENT]}
        near = [names[key] for key in difflib.get_close_matches(typed[:_COMPARED], names)]
        return f"Did you mean {join_or(near)}? " if near else ""


def means_party(campaign: Campaign, who: Named) -> bool:
    """Return whether a list has the word `party`, or has the ids of the whole living party."""
    if isinstance(who, str):
        return EVERYONE in _split_list(name_key(who))
    return isinstance(who, tuple) and all(c.id in who or c.is_companion for c in campaign.living)


def namesake(campaign: Campaign[S, P], name: str) -> Character[S] | None:
    """Return the character with this whole name, ignoring case and invisible marks, or None."""
    return Names(campaign).namesake(name)


def find(campaign: Campaign[S, P], who: int | str, actor: Actor | None = None) -> Character[S]:
    """Return the character with this id or name, or refuse. `actor` is needed for `me`."""
    if isinstance(who, str):
        return Names(campaign, actor).find(who)
    if who not in campaign.characters:
        raise Refusal("That character is no longer in the campaign. /party shows who is.")
    return campaign.characters[who]


def find_all(campaign: Campaign[S], who: Named, actor: Actor | None = None) -> list[Character[S]]:
    """Return each character in a list once, or refuse. `actor` is needed for `me`."""
    if isinstance(who, str):
        return Names(campaign, actor).find_all(who)
    return [find(campaign, id) for id in dict.fromkeys(who if isinstance(who, tuple) else (who,))]
