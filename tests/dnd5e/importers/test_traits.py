"""The traits that each format gives, and the look-alikes that give none."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.engine.refusal import Refusal
from tests.dnd5e.importers.test_numbers import TEMPORARY_MAXIMUMS
from tests.support.character_files import (
    beyond,
    beyond_class,
    beyond_feature,
    beyond_item,
    effect,
    foundry,
    foundry_class,
    foundry_feature,
    foundry_item,
    modifier,
    reading_of,
)
from tests.support.fuzzing import mutate

SAVES = "system.bonuses.abilities.save"
PERIAPT = "Periapt of Wound Closure"


def in_beyond(group, name, level=5, trained=False):
    feature = beyond_feature(name)
    places = {
        "race": {"race": {"racialTraits": [feature]}},
        "feat": {"feats": [feature]},
        "class": {"classes": [beyond_class(level, 8) | {"classFeatures": [feature]}]},
    }
    training = modifier("proficiency" if trained else "half-proficiency", "medicine")
    return beyond(**places[group], modifiers={"background": [training]})


def in_foundry(group, name, level=5, trained=False):
    classes = [foundry_class(level, name="Bard")]
    training = {"value": 1 if trained else 0.5}
    return foundry(foundry_feature(name, group), classes=classes, med=training)


both_formats = pytest.mark.parametrize("file_with", [in_beyond, in_foundry])


@both_formats
@pytest.mark.parametrize(
    ("group", "name", "traits"),
    [
        ("race", "Lucky", {"halfling-luck": "on"}),
        ("race", "Luck", {"halfling-luck": "on"}),
        ("race", "Relentless Endurance", {"relentless": "on"}),
        ("race", "Trance ", {"trance": "on"}),
        ("feat", "Durable", {"durable": "on"}),
        ("feat", "HEALER", {"healer": "on"}),
        ("feat", "Chef (Wisdom)", {"chef": "on"}),
        ("class", "Diamond Soul", {"save-bonus": "+3"}),
        ("feat", "Lucky", {}),
        ("class", "Healer", {}),
        ("class", "Durable Magic", {}),
        ("class", "Relentless Rage", {}),
    ],
)
def test_a_whole_name_in_the_right_group_gives_a_trait(file_with, group, name, traits):
    assert reading_of(file_with(group, name)).trait_values == traits


@both_formats
@pytest.mark.parametrize(
    ("level", "die"), [(8, "d6"), (9, "d8"), (12, "d8"), (13, "d10"), (16, "d10"), (17, "d12")]
)
def test_a_song_grows_with_bard_levels_alone(file_with, level, die):
    file = file_with("class", "Song of Rest", level)
    if file_with is in_beyond:
        file["classes"].append(beyond_class(3, 10, first=False))
    else:
        file["items"].append(foundry_class(3, name="Fighter"))
    assert reading_of(file).trait_values == {"song-of-rest": die}


@both_formats
def test_reliable_talent_needs_proficiency_in_medicine(file_with):
    assert not reading_of(file_with("class", "Reliable Talent")).trait_values
    trained = file_with("class", "Reliable Talent", trained=True)
    assert reading_of(trained).trait_values == {"reliable-talent": "on"}


def with_ring(*modifiers, name="Ring", attuned=True):
    ring = beyond_item(1, name, attunes=True, attuned=attuned)
    return beyond(inventory=[ring], modifiers={"item": list(modifiers)})


RING = modifier("bonus", "saving-throws", 1)
FILES = {
    "Beyond: bonuses add up": (
        with_ring(RING, modifier("bonus", "death-saving-throws", 2)),
        {"save-bonus": "+3"},
    ),
    "Beyond: a curse": (with_ring(RING | {"value": -2}), {"save-bonus": "-2"}),
    "Beyond: too large": (with_ring(RING | {"value": 21}), {}),
    "Beyond: conditional": (with_ring(RING | {"restriction": "Against spells"}), {}),
    "Beyond: advantage": (
        with_ring(modifier("advantage", "death-saving-throws"), modifier("advantage", "medicine")),
        {"save-advantage": "on", "medicine-advantage": "on"},
    ),
    "Beyond: advantage on some saves": (with_ring(modifier("advantage", "saving-throws")), {}),
    "Beyond: a periapt": (with_ring(name=PERIAPT), {"periapt": "on"}),
    "Beyond: unattuned": (with_ring(RING, name=PERIAPT, attuned=False), {}),
    "Beyond: not reached": (
        beyond(
            classes=[beyond_class(1, 8) | {"classFeatures": [beyond_feature("Song of Rest", 1, 2)]}]
        ),
        {},
    ),
    "Beyond: replaced": (
        in_beyond("race", "Trance") | {"optionalOrigins": [{"affectedRacialTraitId": 1}]},
        {},
    ),
    "Foundry: bonuses add up": (
        foundry(foundry_item(effect(SAVES, "+1")), attributes={"death": {"bonuses": {"save": 2}}}),
        {"save-bonus": "+3"},
    ),
    "Foundry: timed": (foundry(effects=[effect(SAVES, 2, duration={"rounds": 10})]), {}),
    "Foundry: advantage": (
        foundry(
            effects=[effect("system.attributes.death.roll.mode", 1)], med={"roll": {"mode": 1}}
        ),
        {"save-advantage": "on", "medicine-advantage": "on"},
    ),
    "Foundry: disadvantage": (foundry(attributes={"death": {"roll": {"mode": -1}}}), {}),
    "Foundry: a periapt": (foundry(foundry_item(name=PERIAPT)), {"periapt": "on"}),
    "Foundry: unattuned": (foundry(foundry_item(name=PERIAPT, attunement="required")), {}),
    "Foundry: flags": (
        foundry(
            flags={"dnd5e": {"halflingLucky": True, "reliableTalent": False}}, med={"value": 1}
        ),
        {"halfling-luck": "on"},
    ),
    "Foundry: translated": (
        foundry(foundry_feature("Zäh", "race", identifier="relentless-endurance")),
        {"relentless": "on"},
    ),
    "Foundry: no groups": (
        foundry(foundry_feature("Lucky", None), foundry_feature("Durable", None)),
        {"durable": "on"},
    ),
    "Foundry: no groups, a halfling": (
        foundry(foundry_feature("Lucky", None, requirements="Halfling")),
        {"halfling-luck": "on"},
    ),
    "Foundry: loot": (foundry(foundry_item(name="Luck")), {}),
}


@pytest.mark.parametrize("case", FILES)
def test_items_effects_and_flags(case):
    file, traits = FILES[case]
    assert reading_of(file).trait_values == traits


def test_a_paladins_aura_does_not_help_their_own_death_saves():
    aura = effect(SAVES, "@abilities.int.mod", name="Aura of Protection")
    reading = reading_of(foundry(foundry_feature("Aura of Protection", "class", aura)))
    assert not reading.trait_values and "conscious" in reading.notes[0]


@settings(max_examples=400)
@given(st.sampled_from([c[0] for c in (*FILES.values(), *TEMPORARY_MAXIMUMS.values())]), st.data())
def test_a_damaged_file_is_refused_or_gives_only_possible_values(file, data):
    try:
        reading = reading_of(mutate(file, data))
    except Refusal:
        return
    assert -10 <= int(reading.trait_values.get("save-bonus", 0)) <= 20
    assert all(1 <= hp <= 9999 for hp in reading.max_hp_choices)
    if reading.state.raised or reading.state.lowered:
        assert reading.state.lowered < int(reading.form[0]) + reading.state.raised <= 9999


def con_save_from(feature, first):
    """A wizard and a fighter, whose feature gives proficiency in Constitution saves."""
    fighter = beyond_class(2, 10, first) | {"classFeatures": [beyond_feature(feature, id=7)]}
    gift = modifier("proficiency", "constitution-saving-throws", source=7)
    return beyond(classes=[beyond_class(3, 6, not first), fighter], modifiers={"class": [gift]})


def proficient_in_foundry(*items):
    file = foundry(*items)
    file["system"]["abilities"]["con"]["proficient"] = 1
    return file


@pytest.mark.parametrize(
    ("file", "has"),
    [
        (con_save_from("Proficiencies", first=True), True),
        (con_save_from("Proficiencies", first=False), False),
        (con_save_from("Core Fighter Traits", first=False), False),
        (con_save_from("Transmuter's Stone", first=False), True),
        (beyond(modifiers={"feat": [modifier("proficiency", "constitution-saving-throws")]}), True),
        (proficient_in_foundry(), True),
        (foundry(foundry_feature("X", "feat", effect("system.abilities.con.proficient", 1))), True),
        # Its save bonus is their proficiency, which must not count twice.
        (proficient_in_foundry(foundry_feature("Diamond Soul", "class")), False),
    ],
)
def test_proficiency_in_constitution_saves(file, has):
    assert ("con-save" in reading_of(file).trait_values) == has


def test_a_save_bonus_names_what_gives_it():
    cloak = "Cloak of Protection"
    bonus = {"item": [modifier("bonus", "saving-throws", 1, source=9)]}
    for file in (
        beyond(inventory=[beyond_item(9, cloak)], modifiers=bonus),
        foundry(foundry_item(effect(SAVES, "1", name=cloak), equipped=True)),
    ):
        assert reading_of(file).traits["save-bonus"].origin == f"“{cloak}”"


@pytest.mark.parametrize(
    ("kept", "of_the_trait", "of_the_kit"),
    [
        (
            lambda v: {"flags": {"babele": {"originalName": v}}},
            "Relentless Endurance",
            "Healer's Kit",
        ),
        (
            lambda v: {"_stats": {"compendiumSource": f"Compendium.dnd5e.{v}"}},
            "origins24.Item.phbsptRelentless",
            "equipment24.Item.phbagHealersKit0",
        ),
        (
            lambda v: {"flags": {"core": {"sourceId": f"Compendium.dnd5e.{v}"}}},
            "races.97c8i9Z28thvZuA8",
            "items.6rocoBx5jdzG1QQH",
        ),
    ],
)
def test_a_translated_foundry_sheet_reads_as_the_english_one(kept, of_the_trait, of_the_kit):
    uses = {"max": 10, "spent": 3}
    trait = foundry_feature("Zähigkeit", "race") | kept(of_the_trait)
    kit = foundry_item(name="Verbandszeug", uses=uses) | kept(of_the_kit)
    reading = reading_of(foundry(trait, kit))
    assert reading.trait_values == {"relentless": "on"}
    assert reading.form == reading_of(foundry(foundry_item(name="Healer's Kit", uses=uses))).form
    assert reading.form != reading_of(foundry()).form
