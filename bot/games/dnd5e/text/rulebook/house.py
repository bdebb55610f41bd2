"""The topics that a table's own rules add to /rules, worded from their data."""

from collections.abc import Iterable, Iterator

from bot.engine.rulebook import Rule, Topic, ruling
from bot.engine.text.formatting import titled
from bot.games.dnd5e.house_rules.layer import Layer
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.text import event_rules, own_rules, rest_kinds

_OF_RULES = (
    ruling("Rules run after the event, in the order shown, and each sees what the last did. What a "
           "rule does sets off no other. The dead and the benched raise no events, and nor do "
           "/adjust, an import, a move or undo."),
    ruling("A rule's HP pass temporary HP by. Its failures kill once there are enough, even above "
           "0 HP. Dawn rules come before the benefits of a rest that ends then."),
    ruling("/time skip runs rules only with its rules option."),
)  # fmt: skip
_OF_HIDDEN_SAVES = ruling(
    "Peek shows hidden death saves to whoever may know. If saves become open again, the counts "
    "show from then on, and old rolls stay hidden."
)
_OF_FIELD_DICE = ruling("Only the conscious spend Hit Dice outside a rest, largest first.")


def _said(lines: Iterable[str]) -> list[Rule]:
    return [Rule("House rule", line) for line in lines]


def topics(own: Layer, house: HouseRules, usual: HouseRules) -> Iterator[Topic]:
    if settings := _said(own_rules.of_settings(own, house) + own_rules.of_ready_made(own, house)):
        rulings = [_OF_HIDDEN_SAVES] * house.hides_saves + [_OF_FIELD_DICE] * (
            house.field_dice.constant != 0
        )
        yield Topic("house-rules", "House rules", [*settings, *rulings])
    if house.rests != usual.rests:
        kinds = (rest_kinds.whole(kind, house) for kind in house.rests.values())
        yield Topic("kinds-of-rest", "Kinds of rest", _said(kinds))
    if house.rules or house.counters:
        counters = (
            f"{titled(name)} is a counter that starts at {n}." for name, n in house.counters.items()
        )
        rules = (event_rules.sentence(rule, house) for rule in house.rules)
        yield Topic(
            "when-this-then-that", "When this, then that", [*_said([*counters, *rules]), *_OF_RULES]
        )
    for table in house.tables:
        yield Topic(
            f"table-{table}", f"Table: {titled(table)}", _said(event_rules.rows(table, house))
        )
