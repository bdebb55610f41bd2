"""Max HP and Medicine as the readers find them. Left alone, Wren has 44 HP and Medicine +1."""

import pytest

from bot.engine.refusal import Refusal
from bot.games.dnd5e.importers.features import add_up
from tests.support.character_files import (
    beyond,
    beyond_item,
    effect,
    foundry,
    foundry_class,
    foundry_item,
    modifier,
    reading_of,
)

OVERALL, MAX = "system.attributes.hp.bonuses.overall", "system.attributes.hp.max"
PROFICIENCY = effect("system.attributes.prof", "1")
AN_HOUR = {"duration": {"seconds": 3600}}


def noted(reading, words):
    return any(words in note for note in reading.notes)


@pytest.mark.parametrize(
    ("formula", "bonus"),
    [
        ("@classes.blood-hunter.levels", 3),
        ("+ 2 * @details.level", 10),
        ("@prof - 1", 3),
        ("@attributes.prof", 4),
        ("@abilities.con.mod + @abilities.int.mod", 7),
        ("floor(@details.level / 2)", 2),
    ],
)
def test_a_formula_is_worked_out_after_effects_on_what_it_names(formula, bonus):
    classes = [foundry_class(3, name="Blood Hunter"), foundry_class(2, hp={"1": 6, "2": 6})]
    wits = effect("system.abilities.int.value", "2")
    item = foundry_item(effect(OVERALL, formula), PROFICIENCY, wits)
    reading = reading_of(foundry(item, classes=classes))
    assert (reading.form[0], reading.notes) == (str(44 + bonus), ())


@pytest.mark.parametrize("formula", ["1d4", "@scale.monk.die", "1/0", "1/2*@prof", "9**9", "f()"])
def test_any_other_formula_is_left_out_and_named(formula):
    reading = reading_of(foundry(foundry_item(effect(OVERALL, formula))))
    assert reading.form[0] == "44" and noted(reading, formula)


@pytest.mark.parametrize("stored", [44, None])
@pytest.mark.parametrize(
    ("value", "mode", "expected"),
    [("1.5", 1, "66"), ("2 * @details.level", 2, "54"), (40, 3, "40"), (40, 4, "44"), (9, 5, "9")],
)
def test_an_effect_on_the_maximum_is_applied(stored, value, mode, expected):
    reading = reading_of(foundry(hp={"max": stored}, effects=[effect(MAX, value, mode)]))
    assert reading.form[0] == expected and expected in reading.max_hp.working


def test_exhaustion_is_not_applied_twice():
    halving = effect(MAX, "0.5", 1, name="Exhaustion 4")
    reading = reading_of(foundry(attributes={"exhaustion": 4}, effects=[halving]))
    assert (reading.form[0], reading.state.exhaustion) == ("44", 4)


@pytest.mark.parametrize(
    "file",
    [
        foundry(foundry_item(PROFICIENCY), med={"value": 2}),
        beyond(
            inventory=[beyond_item(7)],
            modifiers={
                "class": [modifier("expertise", "medicine")],
                "item": [modifier("bonus", "proficiency-bonus", 1, 7)],
            },
        ),
    ],
)
def test_an_item_can_raise_the_proficiency_bonus(file):
    assert reading_of(file).form[3] == "+9"


SPELL = foundry_item(id="spell1") | {"type": "spell"}
TEMPORARY_MAXIMUMS = {
    "a timed bonus": (foundry(effects=[effect(OVERALL, "5", **AN_HOUR)]), 5, 0),
    "timed Con": (foundry(effects=[effect("system.abilities.con.value", 4, **AN_HOUR)]), 10, 0),
    "rounds": (foundry(hp={"max": 44}, effects=[effect(MAX, -7, duration={"rounds": 9})]), 0, 7),
    "a spell": (foundry(SPELL, effects=[effect(OVERALL, 5, origin="Actor.a.Item.spell1")]), 5, 0),
    "Aid": (foundry(effects=[effect("system.attributes.hp.tempmax", 5, **AN_HOUR)]), 5, 0),
    "both ways": (foundry(hp={"tempmax": -9}, effects=[effect(MAX, 5, **AN_HOUR)]), 5, 9),
    "Beyond, raised": (beyond(bonusHitPoints=10, removedHitPoints=46), 10, 0),
    "Beyond, lowered": (beyond(bonusHitPoints=-10), 0, 10),
    "nothing left": (beyond(bonusHitPoints=-50), 0, 0),
    "too high": (foundry(hp={"tempmax": 9999}), 0, 0),
}


@pytest.mark.parametrize("case", TEMPORARY_MAXIMUMS)
def test_a_temporary_maximum_is_kept_apart_from_the_lasting_one(case):
    file, raised, lowered = TEMPORARY_MAXIMUMS[case]
    reading = reading_of(file)
    assert (reading.form[:3], reading.max_hp_choices) == (("44", "5d10", "+2"), ())
    assert (reading.state.raised, reading.state.lowered) == (raised, lowered)
    assert noted(reading, "temporary")


def test_a_start_time_alone_is_no_duration():
    file = foundry(effects=[effect(OVERALL, 5, duration={"startTime": 9, "seconds": None})])
    assert reading_of(file).form[0] == "49"


@pytest.mark.parametrize(
    "file",
    [
        foundry(effects=[effect("system.skills.med.bonuses.check", 2, **AN_HOUR)]),
        beyond(
            modifiers={"feat": [modifier("bonus", "medicine", 2, duration={"durationInterval": 1})]}
        ),
    ],
)
def test_a_temporary_bonus_to_medicine_is_left_out(file):
    reading = reading_of(file)
    assert reading.form[3] == "+1" and noted(reading, "temporary")


@pytest.mark.parametrize(
    ("group", "more", "attunes", "expected"),
    [
        ("feat", {}, False, "84"),
        ("item", {}, True, "84"),
        ("item", {}, False, "44"),
        ("feat", {"dice": {"diceCount": 1}}, False, "44"),
        ("feat", {"restriction": "Once a day"}, False, "44"),
    ],
)
def test_flat_hp_are_told_from_healing(group, more, attunes, expected):
    file = beyond(
        modifiers={group: [modifier("bonus", "hit-points", 40, 7, **more)]},
        inventory=[beyond_item(7, attunes=attunes, attuned=attunes)],
    )
    assert reading_of(file).form[0] == expected


@pytest.mark.parametrize(
    ("stored", "damage", "offered"),
    [(13, 0, None), (14, 0, 24), (50, 0, 60), (51, 0, None), (20, 30, 30), (20, 31, None)],
)
def test_a_stored_figure_is_offered_only_if_the_character_could_have_it(stored, damage, offered):
    """Five levels of d10 give from 10 + 4 × 1 to 5 × 10."""
    reading = reading_of(beyond(baseHitPoints=stored, removedHitPoints=damage))
    assert (reading.form[0], reading.max_hp_choices) == ("44", (44, offered) if offered else ())
    assert noted(reading, str(stored + 10))


def test_with_no_hp_recorded_the_average_is_the_only_reading():
    reading = reading_of(foundry(classes=[foundry_class(hp={"9": "avg"})]))
    assert (reading.form[0], reading.max_hp_choices) == ("44", ()) and noted(reading, "assumed")


@pytest.mark.parametrize(
    "file",
    [
        foundry(effects=[effect(MAX, 99_999, 1)] * 40),
        foundry(effects=[effect(OVERALL, "@prof")] * 51),
        foundry(classes=[foundry_class(), *[foundry_class(0, hp={"1": 1})] * 100]),
    ],
)
def test_an_absurd_actor_is_refused(file):
    with pytest.raises(Refusal, match="again"):
        reading_of(file)


def test_a_kit_of_which_none_is_left_takes_no_uses_from_another():
    def kit(id, quantity, used):
        uses = {"quantity": quantity, "limitedUse": {"maxUses": 10, "numberUsed": used}}
        return beyond_item(id, "Healer's Kit") | uses

    assert reading_of(beyond(inventory=[kit(1, 0, 7), kit(2, 1, 2)])).form[4] == "8"


def test_the_working_of_a_long_sum_adds_up():
    working = add_up([("base", 1), *[("ring", 0)] * 5, *[("cloak", 1)] * 15]).working
    assert working.count("(cloak)") == 12 and working.endswith("+ 3 (others) = 16")
