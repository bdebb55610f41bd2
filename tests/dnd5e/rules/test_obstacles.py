"""Mistakes in a change that is made with a form, and the rules that a change would break."""

import pytest
from msgspec.structs import replace

from bot.engine.refusal import Refusal
from bot.games.dnd5e.commands.house_rules.obstacles import remove_obstacles
from bot.games.dnd5e.house_rules.layer import Layer, parse_layer_strictly
from bot.games.dnd5e.house_rules.loading import house_rules


def refusal_of(layer):
    with pytest.raises(Refusal) as refused:
        remove_obstacles(Layer(), house_rules("5e", {}), layer)
    return str(refused.value)


@pytest.mark.parametrize(
    ("layer", "start"),
    [
        (Layer(counters={"potions": "1"}), "potions: that name means something already."),
        (Layer(counters={"ale": "1"}, supplies={"ale": "1"}), "ale: you have a counter of that"),
        (Layer(rests={"none": {"like": "long"}}), "That name means something already."),
        (Layer(actions={"dig": {"skill": "Nature", "hp": "1"}}), "skill: Give its check a DC"),
        (Layer(rules=({"when": "falls"},)), "It would do nothing."),
    ],
)
def test_a_mistake_is_worded_for_a_form(layer, start):
    assert refusal_of(layer).startswith(start)


def test_typed_words_are_quoted_whole_even_if_they_read_like_a_mistake():
    layer = Layer(rules=({"when": "it does nothing", "hp": "1"},))
    assert refusal_of(layer).startswith("when: “it does nothing” is not an event.")


def test_removing_a_counter_removes_only_what_uses_it():
    text = """
        death_save_dc = "10 - luck"
        counters = { luck = 1 }
        rests.long = { hp = "luck", length = "10h" }
        rules = [{ when = "falls", luck = -1 }, { when = "wakes", exhaustion = 1 }]
        actions.pray = { luck = 1 }
        tables.omens = [{ luck = 1 }, { hp = 1 }]
    """
    old = parse_layer_strictly(text)
    left, removed = remove_obstacles(old, house_rules("5e", {}, text), replace(old, counters={}))
    assert len(removed) == 5
    assert left == Layer(
        rests={"long": {"length": "10h"}},
        rules=({"when": "wakes", "exhaustion": "1"},),
        tables={"omens": ({"hp": "1"},)},
    )
