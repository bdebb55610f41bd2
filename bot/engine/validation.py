"""Checking that a campaign from an export or an old database row could have come from play."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence

from bot.engine.formatting import quoted
from bot.engine.parsing import clean_name, folded
from bot.engine.refusal import Refusal
from bot.engine.ruleset import Game, Ruleset
from bot.engine.settings import Setting
from bot.engine.state import MAX_CHARACTERS, MAX_PRESENT, Campaign, Rest


def _are_valid_choices(chosen: Mapping[str, str], settings: Sequence[Setting]) -> bool:
    by_name = {setting.name: setting for setting in settings}
    return all(name in by_name and by_name[name].allows(value) for name, value in chosen.items())


def _is_valid_name(name: str) -> bool:
    """Return whether a stored name is already as `clean_name` leaves it. It may be reserved."""
    try:
        return clean_name(name) == unicodedata.normalize("NFC", name)
    except Refusal:
        return False


def _find_rest_problem(game: Game, rest: Rest, revision: int) -> str | None:
    """Return a clause on what is wrong with a rest, or None. `revision` is its highest valid id."""
    campaign = game.campaign
    referenced = {*rest.members, *rest.left_out, *rest.outside, *rest.totals, *rest.kinds}
    if not referenced.union(rest.only or ()) <= campaign.characters.keys():
        return "it refers to a character who is not there"
    has_progress = rest.members or rest.outside or rest.totals or rest.events
    if (
        not game.has_rest_kinds(rest)
        or not 0 < rest.id <= revision
        or (has_progress and not rest.approved)
        or (rest.approved and rest.began > campaign.clock)
    ):
        return "its open rest is malformed"
    return None


def find_campaign_problems(ruleset: Ruleset, campaign: Campaign, revision: int) -> Iterator[str]:
    """Yield clauses on what is wrong with the campaign. No id in it may be above `revision`."""
    game, characters = ruleset.bind(campaign), campaign.characters
    if len(characters) > MAX_CHARACTERS or len(campaign.present) > MAX_PRESENT:
        yield f"it has more than {MAX_CHARACTERS} characters, or more than {MAX_PRESENT} in play"
    if len({folded(c.name) for c in characters.values()}) < len(characters):
        yield "two characters share a name"
    for id, character in characters.items():
        if id != character.id or id > revision:
            yield f"{quoted(character.name)} has the wrong id"
        if not _is_valid_name(character.name):
            yield f"{quoted(character.name)} is not a usable name"
        if not _are_valid_choices(character.orders, ruleset.orders):
            yield f"{quoted(character.name)} has an unknown standing order"
    if not _are_valid_choices(campaign.settings, ruleset.settings):
        yield "it has an unknown house rule"
        return
    if rule_problems := game.rule_faults():  # nothing below can be judged under such rules
        yield from rule_problems
        return
    rested = campaign.finished.members if campaign.finished else ()
    if not {*campaign.active.values(), *rested} <= characters.keys():
        yield "it refers to a character who is not there"
    rests = [rest for rest in (campaign.rest, campaign.interrupted) if rest]
    if rest_problems := [fault for r in rests if (fault := _find_rest_problem(game, r, revision))]:
        yield rest_problems[0]
    elif campaign.interrupted and campaign.interrupted.approved:
        yield "its interrupted rest is malformed"
    else:
        yield from game.sheets.faults()
        yield from game.rest_faults()
