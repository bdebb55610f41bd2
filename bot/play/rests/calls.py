"""Who should press what now. The rest card, the board and the pings all go by this."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from bot.engine.rests import Controls, Standing
from bot.engine.text.cards import GMS_TURN

Calls = Mapping[str, Sequence[int]]  # characters, by the label of the button


def calls(standings: Mapping[int, Standing], own: Controls) -> Calls:
    """Return the calls of an approved rest. With none, only the GM's Finish is left."""
    found: dict[str, list[int]] = defaultdict(list)
    usual = own.patient[0].label if own.patient else "Done"
    if first := own.first:
        found[first.press] += first.medics
    not_yet = {*first.medics, *first.patients} if first else ()
    for id, standing in standings.items():
        asked = standing.awaited and standing.press is not None and not standing.by_orders
        if asked and id not in not_yet:
            found[standing.press or usual].append(id)
    return found


def called(calls: Calls) -> tuple[int, ...]:
    return tuple(id for ids in calls.values() for id in ids) or (GMS_TURN,)
