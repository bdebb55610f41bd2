"""The doer of a table's own action pays for it, and harms nobody else's character without a GM."""

from msgspec.structs import replace

from tests.promises.checks.stock import action_taken, cost, house_of, rules_change
from tests.promises.doctoring import broken_by, leaving_everyone, leaving_sheets, only


def _with_counters_kept(step):
    def unpaid(character):
        counters = step.before.characters[character.id].sheet.counters
        return replace(character, sheet=replace(character.sheet, counters=counters))

    return leaving_everyone(step, unpaid)


def _values(step, sheet):
    return {"hp": sheet.hp, **sheet.counter_values(house_of(step))}


@broken_by(
    only(action_taken, _with_counters_kept),
    only(action_taken, lambda step: leaving_sheets(step, hp=1)),
)
def the_doer_pays_the_cost_pass_or_fail(step):
    """Kits and Hit Dice are counted with all their other uses."""
    for was, now in step.pairs() if action_taken(step) else ():
        for key, had in _values(step, was.sheet).items():
            if price := cost(step, was, key):
                assert had >= price + (key == "hp"), (was.name, key)
                is_patient = key == "hp" and step.events[0].about[0] == was.id
                if not (is_patient or rules_change(step, key) or step.ends_the_rest):
                    assert _values(step, now.sheet)[key] == had - price, (was.name, key)


@broken_by(
    only(action_taken, lambda step: leaving_sheets(step, hp=-1)),
    only(action_taken, lambda step: leaving_sheets(step, exhaustion=1)),
)
def a_player_unaided_only_heals_another_players_character(step):
    """A rule may follow from the healing, as when it wakes them."""
    for was, now in step.pairs() if step.does("Do") and not step.ends_the_rest else ():
        if not (step.may_act_for(was) or was.id in step.touched_by_rules):
            old, new = was.sheet, now.sheet
            assert new.hp >= old.hp and new.temp >= old.temp, was.name
            for field in ("exhaustion", "injuries", "counters", "dead"):
                assert getattr(new, field) == getattr(old, field), (was.name, field)
