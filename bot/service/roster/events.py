"""Log lines for changes that are made outside the rules."""

from typing import Any

from bot.engine.state import Character, Event


def about(character: Character[Any], headline: str) -> Event:
    return Event(headline, about=(character.id,), names=(character.name,))
