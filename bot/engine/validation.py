"""Whether a campaign from a file or an old row could have come from play."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence

from bot.engine.refusal import Refusal
from bot.engine.ruleset import AnyRuleset
from bot.engine.settings import Setting
from bot.engine.state import MAX_CHARACTERS, MAX_PRESENT, AnyCampaign
from bot.engine.text.formatting import quoted
from bot.engine.text.parsing import folded, read_name


def _known(chosen: Mapping[str, str], settings: Sequence[Setting]) -> bool:
    values = {setting.name: setting.values for setting in settings}
    return all(value in values.get(name, ()) for name, value in chosen.items())


def _well_named(name: str) -> bool:
    try:
        return read_name(name) == unicodedata.normalize("NFC", name)
    except Refusal:
        return False


def faults(ruleset: AnyRuleset, campaign: AnyCampaign, revision: int) -> Iterator[str]:
    characters, rest = campaign.characters, campaign.rest
    if len(characters) > MAX_CHARACTERS or len(campaign.present) > MAX_PRESENT:
        yield f"it has more than {MAX_CHARACTERS} characters, or more than {MAX_PRESENT} in play"
    if len({folded(c.name) for c in characters.values()}) < len(characters):
        yield "two characters share a name"
    for id, character in characters.items():
        if id != character.id or id > revision:
            yield f"{quoted(character.name)} has the wrong id"
        if not _well_named(character.name):
            yield f"{quoted(character.name)} is not a usable name"
        if not _known(character.orders, ruleset.orders):
            yield f"{quoted(character.name)} has an unknown standing order"
    if not _known(campaign.settings, ruleset.settings):
        yield "it has an unknown house rule"
    named = {*campaign.active.values(), *campaign.resting, *(rest.left_out if rest else ())}
    if not named <= characters.keys():
        yield "it refers to a character who is not there"
    if rest and (
        rest.kind not in ruleset.rest_kinds
        or not 0 < rest.id <= revision
        or (rest.members and not rest.approved)
    ):
        yield "its open rest is malformed"
    else:
        yield from ruleset.faults(campaign)
