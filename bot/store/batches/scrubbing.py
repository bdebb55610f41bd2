"""What is left of an event or a campaign once a user and their characters are erased."""

import re
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.state import AnyCampaign, AnyRest, Event

STAND_IN = "(erased)"
_LONGEST_TEXT = 1000


class Erased(Struct, frozen=True):
    """Who is being erased. `spared` are the characters that became theirs after they asked."""

    user: int
    characters: set[int]
    spared: set[int] = set()

    def from_events(self, events: Sequence[Event]) -> tuple[Event, ...]:
        """Return the events without their characters' names.

        An event about those alone is dropped, and so is one that does not list the names it uses.
        """
        left = []
        for event in events:
            if self.characters.isdisjoint(event.about):
                left.append(event)
            elif len(event.names) == len(event.about) and set(event.about) - self.characters:
                left.append(self._anonymous(event))
        return tuple(left)

    def _anonymous(self, event: Event) -> Event:
        named = dict(zip(event.about, event.names, strict=True))
        others = {id: name for id, name in named.items() if id not in self.characters}
        theirs = {name for id, name in named.items() if id not in others}
        # Longest first, so that erasing Bran leaves Bran the Bold alone.
        names = "|".join(map(re.escape, sorted(filter(None, event.names), key=len, reverse=True)))
        whole_name = re.compile(rf"(?<!\w)(?:{names})(?!\w)")

        def hide(text: str) -> str:
            hidden = whole_name.sub(lambda name: STAND_IN if name[0] in theirs else name[0], text)
            return hidden[:_LONGEST_TEXT]

        headline, lines = hide(event.headline), tuple(map(hide, event.lines))
        about, names_left = tuple(others), tuple(others.values())
        return replace(event, headline=headline, lines=lines, about=about, names=names_left)

    def _from_rest(self, rest: AnyRest | None) -> AnyRest | None:
        if rest is None:
            return None
        asker = None if rest.asker == self.user else rest.asker
        return replace(rest, events=self.from_events(rest.events), asker=asker)

    def from_state(self, state: AnyCampaign) -> AnyCampaign:
        """Return the campaign without them. A character that was only once theirs is an NPC."""
        state = state.without(self.characters)
        rests = {
            "rest": self._from_rest(state.rest),
            "interrupted": self._from_rest(state.interrupted),
        }
        lent = {
            id: replace(character, owner=None)
            for id, character in state.characters.items()
            if character.owner == self.user and id not in self.spared
        }
        active = {
            user: id for user, id in state.active.items() if user != self.user or id in self.spared
        }
        return replace(state, characters=state.characters | lent, active=active, **rests)
