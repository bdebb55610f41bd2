"""Log lines for changes that are made outside the rules."""

from bot.engine.state import AnyCharacter, Event


def about(character: AnyCharacter, headline: str) -> Event:
    return Event(headline, about=(character.id,), names=(character.name,))
