"""Ways to break the bot on purpose. Each gives a function that takes pytest's `monkeypatch`."""

import re

from msgspec.structs import replace

from bot.engine.text.cards import Strong
from bot.play import moves
from bot.service.service import Service


def swap(target, value):
    return lambda monkeypatch: monkeypatch.setattr(target, value)


def wrap(owner, name, wrapper):
    """`wrapper` is given the real function, and then its arguments."""

    def sabotage(monkeypatch):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *arguments: wrapper(real, *arguments))

    return sabotage


async def skipped(*arguments):
    return None


def misread(kind, change):
    """The rules are handed another action than the one that was asked for."""

    def apply(real, ruleset, campaign, actor, move, *rest):
        if type(move.action).__name__ == kind:
            move = replace(move, action=change(move.action))
        return real(ruleset, campaign, actor, move, *rest)

    return wrap(moves, "apply", apply)


def missaved(kind, **values):
    """After that kind of action, every sheet is stored with these values."""

    def apply(real, ruleset, campaign, actor, move, *rest):
        outcome = real(ruleset, campaign, actor, move, *rest)
        if type(move.action).__name__ != kind:
            return outcome
        state = outcome.campaign
        changed = {
            id: replace(c, sheet=replace(c.sheet, **values)) for id, c in state.characters.items()
        }
        return replace(outcome, campaign=replace(state, characters=changed))

    return wrap(moves, "apply", apply)


def misreplied(change):
    async def queue(real, *arguments):
        return change(await real(*arguments))

    return wrap(Service, "queue", queue)


def misprinted(pattern, instead):
    """Cards say something else in place of this."""

    def text(part):
        if isinstance(part, tuple):
            return tuple(map(text, part))
        if isinstance(part, Strong):
            return Strong(text(part.text))
        return re.sub(pattern, instead, part) if isinstance(part, str) else part

    def card(old):
        lines = [text(line) for line in old.lines]
        return replace(old, title=text(old.title), lines=lines, footer=text(old.footer))

    def reply(old):
        rest = old.rest and replace(old.rest, card=card(old.rest.card))
        return replace(old, card=old.card and card(old.card), rest=rest)

    return misreplied(reply)
