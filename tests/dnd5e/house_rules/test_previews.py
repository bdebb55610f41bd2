"""A preview shows every change, and only changes."""

import random

import pytest
from msgspec.structs import replace

from bot.games.dnd5e.commands.house_rules.preview import differences
from bot.games.dnd5e.house_rules import checking
from bot.games.dnd5e.house_rules.layer import to_toml
from bot.games.dnd5e.house_rules.loading import PRESETS, READY_MADE, house_rules, inline_ready_made
from tests.support.fifth_edition import play_by, upload

cases = pytest.mark.parametrize

# Each line of a file, or its key with the values to pick from. After a value's ~ is what the
# preview must have when it is picked, if that is not the value itself.
LINES = """
saves_to_die: 4 | 5
death_save_dc: 10 + 89 * (grit = 2) | 10 + 89 * (grit = 3)
potions: max | action-max
exhaustion_clock = "off"
[supplies]
oil: 17 | 18
[counters]
grit: 21 | 22
[rests.inn]
like = "long"
name: Tavern | Hostel
about: Soft beds | Hot soup
length: 9h ~ 9 hours | 10h ~ 10 hours
ends: morning ~ runs until morning | on-time ~ does not run until morning
hp: (level + con) / 2 | (level + con) / 3 | max_hp / 2 ~ half of max HP
dice: 2 ~ most 2 | 3 ~ most 3
die: max ~ its maximum | average
needs: kit ~ a kit use | nothing ~ no kit
dice_back: 2 ~ 2 Hit Dice come | up(level / 3)
dice_back_when: before | after
exhaustion_lifted: 2 ~ by 2 | all ~ all exhaustion
limit: 2 a day | 3 a day
where: haven | wild
asked_by: gm ~ only a GM | anyone
interrupted: short ~ a short rest | none ~ worth nothing
[[rules]]
name: Shock | Jolt
about: It hurts | It stings
when: damaged ~ takes damage | critical
where: haven | wild
if: grit > 1 and hp < 9 | grit > 1 or hp < 9
save: 13 | max(10, damage / 5)
grit: -2 ~ −2 | 3 ~ +3
roll_on: scars ~ Scars | omens ~ Omens
otherwise.temp: 7 | 8
[actions.mend]
name: Mend | Patch
on: another ~ on someone else | anyone ~ on anyone
cost.kits: 1 ~ 1 kit use | 2 ~ 2 kit uses
cost.grit: 4 | 6
limit: 1 a day ~ 1 a day for each | 1 a day for the party | 2 a short rest ~ 2 between short rests
check: 12 | 14
skill: Nature | Survival
hp: (max_hp - hp) / 2 + con | (max_hp - hp) / 10 + con
[[tables.scars]]
weight: 3 ~ 1 to 3 | 4 ~ 1 to 4
injury: Limp | Cough
lasts: 3 days ~ 72 hours | 1d4 days | rest:long ~ until a long rest
max_hp: -5 ~ −5 | -6 ~ −6
penalty: 1 ~ taking 1 | 2 ~ taking 2
treat: 11 | 16
[[tables.omens]]
name: Crow | Owl
say: Doom | Gloom
""".strip().splitlines()
CHOICES = {
    n: [choice.split(" ~ ") for choice in line.partition(": ")[2].split(" | ")]
    for n, line in enumerate(LINES)
    if ": " in line
}


def file_of(picked, use):
    lines = [
        f'{line.partition(": ")[0]} = "{picked[n][0]}"' if n in picked else line
        for n, line in enumerate(LINES)
    ]
    return "\n".join([f"use = {use}", *lines])


def preview(preset, *files):
    sides = []
    for text in files:
        layer = checking.from_file(preset, text)
        sides += [layer, house_rules(preset, layer.settings, to_toml(replace(layer, settings={})))]
    return differences(*sides, by_file=True)


def any_rules(pick):
    use = [name for name in READY_MADE if pick.random() < 0.3]
    return {n: pick.choice(choices) for n, choices in CHOICES.items()}, use


@pytest.mark.slow
@cases("preset", PRESETS)
def test_any_one_value_that_changes_is_in_the_preview_beside_another_change(preset):
    pick = random.Random(preset)
    for n, choices in CHOICES.items():
        picked, use = any_rules(pick)
        other = pick.choice([choice for choice in choices if choice != picked[n]])
        edited = "saves_to_live = 2\n" + file_of(picked | {n: other}, use)
        lines = preview(preset, file_of(picked, use), edited)
        added = [line for line in lines if not line.startswith(("No longer", "Passed saves"))]
        assert len(added) == 1 and other[-1].lower() in added[0].lower(), (LINES[n], other, lines)
        assert any("saves_to_live 3 → 2" in line for line in lines)


@pytest.mark.slow
@cases("preset", PRESETS)
def test_a_file_and_its_download_do_not_differ(preset):
    pick = random.Random(preset)
    files = [file_of(*any_rules(pick)) for _ in range(10)]
    for text in (*files, *(f'use = ["{name}"]' for name in READY_MADE)):
        layer = checking.from_file(preset, text)
        for download in (to_toml(layer), to_toml(inline_ready_made(preset, layer))):
            assert preview(preset, text, download) == preview(preset, download, text) == [], text


@cases("name", READY_MADE)
def test_a_ready_made_rule_that_a_file_adds_or_drops_is_named(name):
    ticked, sentence = f'use = ["{name}"]', READY_MADE[name][1]
    assert sentence in preview("5e", "", ticked)
    assert f"No longer: {sentence}" in preview("5e", ticked, "")


def test_a_new_order_is_shown_beside_another_change():
    one, two = '[[rules]]\nwhen = "dawn"\nhp = 1\n', '[[rules]]\nwhen = "dawn"\ntemp = "hp"\n'
    assert "The rules run in a new order." in preview(
        "5e", one + two, "saves_to_die=2\n" + two + one
    )


def test_a_value_that_no_sentence_has_is_shown_as_written():
    action = '[actions.pray]\nhp = 1\nname = "{}"'
    assert "(name = Pray.)" in preview("5e", action.format("Pray"), action.format("Pray."))[0]


async def test_a_spelled_out_download_previews_only_what_was_edited_in_it(world):
    table = await play_by(world, 'use = ["safe-havens", "lingering-injuries", "foraging"]')
    seen = await table.press(table.gm, await table.do(table.gm, "houserules"), "Download")
    (file,) = (await table.press(table.gm, seen, "Spell out")).message.attachments
    text = (await file.read()).decode()
    await table.refused(upload(table, text), "nothing changed")
    edited = text.replace("save = 15", "save = 19")
    await table.refused(upload(table, edited), "Play by these rules?", "DC 19")
    added, dropped = preview("5e", table.state.house_rules, edited)
    assert "DC 19" in added and "DC 15" in dropped


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ('[[rules]]\nwhen = "dawn"\nhp = "-damage"', "“damage” is always 0 when dawn comes"),
        ('[[rules]]\nwhen = "rest"\nif = "margin < 0"\nhp = 1', "“margin” is always 0"),
        ('[[rules]]\nwhen = "rest"\ntemp = -3', "temporary HP cannot be below 0"),
        ('[rests.short]\nhp = "-2"', "Short rest heals nothing"),
    ],
)
async def test_a_preview_warns_of_what_can_never_happen(world, text, warning):
    table = await world.server.table("5e")
    assert warning in await upload(table, text)
