"""Finding characters by what people type: a name, part of one, or a list."""

import difflib
import re

from bot.engine.refusal import Refusal
from bot.engine.state import Campaign, Character, P, S
from bot.engine.text.formatting import either, quoted
from bot.engine.text.parsing import cut_short, folded

_AND = re.compile(r"\s(?:and|&)\s", re.IGNORECASE)
_MOST_OFFERED = 5
_LONGEST_LIST = 1500  # characters: room for a whole party of the longest names


def namesake(campaign: Campaign[S, P], name: str) -> Character[S] | None:
    characters = campaign.characters.values()
    if exact := next((c for c in characters if c.name == name), None):
        return exact
    typed = folded(name)
    return next((c for c in characters if folded(c.name) == typed), None)


def find(campaign: Campaign[S, P], who: int | str) -> Character[S]:
    """By id or whole name, or by a name cut short or one of its words if only one fits."""
    if isinstance(who, int):
        if who not in campaign.characters:
            raise Refusal("That character is no longer in the campaign. /party shows who is.")
        return campaign.characters[who]
    if character := namesake(campaign, who):
        return character
    typed = folded(who)[:100]
    by_name = {folded(c.name): c for c in campaign.characters.values()}
    fitting = [c for name, c in by_name.items() if cut_short(typed, name)]
    if len(fitting) == 1:
        return fitting[0]
    if fitting:
        names = either([c.name for c in fitting[:_MOST_OFFERED]])
        raise Refusal(f"{quoted(who)} could be {names}. Type more of the name.")
    near = [by_name[name].name for name in difflib.get_close_matches(typed, by_name)]
    hint = f"Did you mean {either(near)}? " if near else ""
    raise Refusal(f"Nobody here is called {quoted(who)}. {hint}/party lists everyone.")


def _items(campaign: Campaign[S, P], typed: str) -> list[str]:
    """Split at each comma or `and`, but for those inside someone's name."""
    names = {folded(c.name) for c in campaign.characters.values()}
    if not any(map(_AND.search, names)):
        typed = _AND.sub(",", typed)
    longest = max((name.count(",") + 1 for name in names), default=1)
    pieces, items = typed.replace("，", ",").split(","), []
    while pieces:
        runs = range(min(longest, len(pieces)), 1, -1)
        length = next((n for n in runs if folded(",".join(pieces[:n])) in names), 1)
        items.append(",".join(pieces[:length]).strip())
        del pieces[:length]
    return [item for item in items if item]


def find_all(campaign: Campaign[S, P], who: int | str | tuple[int, ...]) -> list[Character[S]]:
    """Each character in a list, once. `party` is everyone alive and in play."""
    if isinstance(who, int):
        return [find(campaign, who)]
    if isinstance(who, tuple):
        return [find(campaign, id) for id in dict.fromkeys(who)]
    if len(who) > _LONGEST_LIST:
        raise Refusal("That list is too long. Cut the names short, or type party for everyone.")
    if character := namesake(campaign, who):
        return [character]
    found = []
    for item in _items(campaign, who) or [who]:
        if folded(item) == "party" and not namesake(campaign, item):
            found += campaign.living
        else:
            found.append(find(campaign, item))
    if not found:
        raise Refusal("Nobody is alive and in play. /party shows who is here.")
    return list({c.id: c for c in found}.values())
