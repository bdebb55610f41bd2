"""Making and managing characters."""

import pytest

from tests.support.table import BRAN


async def test_the_forms_have_their_labels(revisited, xceptional):
    form = await revisited.do(revisited.cy, "character create", name="Odo")
    assert list(form.fields) == ["Max HP", "Hit Dice", "Con modifier", "Medicine bonus", "Kit uses"]
    form = await xceptional.do(xceptional.cy, "character create", name="Odo")
    assert list(form.fields) == ["Rage", "Precognition", "Grace", "Healing", "Survival"]


async def test_a_sheet_is_written_in_the_usual_notation(revisited):
    await revisited.create(revisited.cy, "Odo", " 27 ", "3D8 + 2d6", "−1", "5", "9")
    await revisited.adjust("Odo", hp=14, temp=5, exhaustion=2, d8=1)
    sheet = await revisited.do(revisited.ann, "character sheet", character="ODO")
    for text in ("Odo · hurt", "HP 14/27", "Temp 5", "d8 1/3", "d6 2/2", "Kits 9", "Exhaustion 2"):
        assert text in sheet
    assert "Medicine +5" in sheet and "Con −1" in sheet and revisited.cy.mention in sheet


async def test_a_mistyped_form_names_each_field_and_comes_back_with_the_answers(revisited):
    typed = ("forty", "5d7", "14", "+5", "")
    opened = await revisited.do(revisited.cy, "character create", name="Odo")
    mistake = await revisited.refused(
        revisited.submit(revisited.cy, opened, *typed), "Max HP", "d7", "Constitution score"
    )
    again = await revisited.press(revisited.cy, mistake, "Fix it")
    assert tuple(value or "" for value in again.fields.values()) == typed
    assert not (await revisited.submit(revisited.cy, again, "40", "5d8", "2", "+5", "")).private
    assert revisited["Odo"].max_hp == 40


@pytest.mark.real_bot
async def test_a_form_opened_before_a_restart_can_be_submitted_after_it(revisited):
    opened = await revisited.do(revisited.cy, "character create", name="Odo")
    await revisited.world.restart()
    assert "Odo joins" in await revisited.submit(revisited.cy, opened, *BRAN)


async def test_names_match_in_any_case_or_spacing_and_near_misses_are_suggested(revisited):
    await revisited.create(revisited.cy, " D’Arcy  du Lac ", *BRAN)
    assert "D’Arcy du Lac" in await revisited.do(
        revisited.cy, "damage", character="d'arcy du LAC", amount=1
    )
    await revisited.refused(
        revisited.do(revisited.ann, "damage", character="Bram", amount=1), "Did you mean Bran?"
    )
    await revisited.refused(revisited.do(revisited.cy, "character create", name="bRAN"), "already")


@pytest.mark.parametrize(("name", "why"), [("x" * 51, "50"), ("\u200b \u202e", "needs a name")])
async def test_unusable_names_are_refused(revisited, name, why):
    await revisited.refused(revisited.do(revisited.cy, "character create", name=name), why)


async def test_only_a_gm_makes_npcs_and_other_players_characters(revisited):
    await revisited.refused(
        revisited.do(revisited.ann, "character create", name="Guard", npc=True), "Only a GM"
    )
    await revisited.refused(
        revisited.do(revisited.ann, "character create", name="Odo", player=revisited.cy),
        "Only a GM",
    )
    await revisited.create(revisited.gm, "Guard", *BRAN, npc=True)
    await revisited.create(revisited.gm, "Odo", *BRAN, player=revisited.cy)
    await revisited.refused(
        revisited.do(revisited.ann, "damage", character="Guard", amount=1), "not your character"
    )
    assert not (await revisited.do(revisited.cy, "damage", character="Odo", amount=1)).private


async def test_the_first_character_is_active_until_another_is_picked_or_they_die(revisited):
    await revisited.create(revisited.ann, "Odo", *BRAN)
    assert "Bran" in await revisited.do(revisited.ann, "kits", amount=1)
    await revisited.press(revisited.ann, await revisited.do(revisited.ann, "character use"), "Odo")
    assert "Odo" in await revisited.do(revisited.ann, "kits", amount=1)
    await revisited.adjust("Odo", state="dead")
    assert "Bran" in await revisited.do(revisited.ann, "kits", amount=1)


async def test_away_twice_never_benches_the_other_character(revisited):
    t = revisited
    await t.create(t.ann, "Odo", *BRAN)
    assert "Bran is away" in await t.do(t.ann, "character away")
    asked = await t.refused(t.do(t.ann, "character away"))
    assert asked.buttons == ["Bring back Bran", "Bench Odo"]
    await t.do(t.gm, "character away", character="Bran")
    await t.refused(t.press(t.ann, asked, "Bring back Bran"), "in play already")
    assert not any(c.away for c in t.state.characters.values())


async def test_the_dead_cannot_be_picked_as_active(revisited):
    t = revisited
    await t.create(t.ann, "Odo", *BRAN)
    await t.adjust("Odo", state="dead")
    await t.refused(t.do(t.ann, "character use", character="Odo"), "Odo is dead")


async def test_adjusting_max_hp_only_caps_current_hp(revisited):
    await revisited.adjust("Bran", hp=34, max_hp=-10)
    assert (revisited["Bran"].hp, revisited["Bran"].max_hp) == (34, 34)
    await revisited.adjust("Bran", max_hp=30)
    await revisited.adjust("Bran", max_hp=50)
    assert (revisited["Bran"].hp, revisited["Bran"].max_hp) == (30, 50)


async def test_a_gm_with_no_character_is_asked_who_heals(revisited):
    await revisited.adjust("Bran", hp=0)
    asked = await revisited.refused(
        revisited.do(revisited.gm, "heal", patient="Bran", method="kit"), "healer"
    )
    assert "Mira stabilises Bran" in await revisited.press(revisited.gm, asked, "Mira", [1])


async def test_a_kind_of_damage_left_out_is_asked_for(xceptional):
    asked = await xceptional.refused(
        xceptional.do(xceptional.ann, "damage", character="Bran", amount=2)
    )
    assert "Grace 3 → 1/3" in await xceptional.press(xceptional.ann, asked, "Grace")


@pytest.mark.real_bot
async def test_deleting_waits_for_confirm(revisited):
    asked, before = await revisited.do(revisited.ann, "character delete"), revisited.world.dump()
    assert not (await revisited.press(revisited.ann, asked, "Cancel")).messages
    assert revisited.world.dump() == before
    await revisited.press(
        revisited.ann,
        await revisited.refused(revisited.do(revisited.ann, "character delete"), "Bran"),
        "Confirm",
    )
    assert revisited.names == ["Mira"]


async def test_kits_are_added_removed_and_handed_over(revisited):
    assert "Kits 10 → 7" in await revisited.do(revisited.bob, "kits", amount=3, give_to="bran")
    await revisited.do(revisited.ann, "kits", amount=-1)
    assert (revisited["Bran"].kits, revisited["Mira"].kits) == (2, 7)
    await revisited.refused(revisited.do(revisited.ann, "kits", amount=-3), "only 2")
    await revisited.refused(
        revisited.do(revisited.ann, "kits", amount=-1, give_to="Mira"), "above 0"
    )
    await revisited.refused(revisited.do(revisited.ann, "kits", amount=9999), "9,999")


async def test_what_belongs_to_the_other_ruleset_says_what_to_do_instead(revisited, xceptional):
    await xceptional.refused(xceptional.do(xceptional.ann, "kits", amount=1), "Xceptional", "/heal")
    await xceptional.refused(xceptional.do(xceptional.ann, "rest", kind="short"), "Night")
    await xceptional.refused(xceptional.do(xceptional.ann, "rest", hours=8), "/rest on its own")
    await xceptional.refused(
        xceptional.do(xceptional.ann, "heal", patient="Bran", method="kit"),
        "healing, guided or power",
    )
    await revisited.refused(
        revisited.do(revisited.ann, "damage", character="Bran", amount=1, kind="rage"), "critical"
    )


@pytest.mark.parametrize("amount", [0, 10_000, 2**53 - 1])
async def test_amounts_run_from_1_to_9999(revisited, xceptional, amount):
    await revisited.refused(
        revisited.do(revisited.ann, "damage", character="Bran", amount=amount), "9,999"
    )
    await xceptional.refused(
        xceptional.do(xceptional.ann, "damage", character="Bran", amount=amount, kind="rage"),
        "9,999",
    )
    await revisited.refused(
        revisited.do(revisited.ann, "heal", patient="Bran", method="temp", amount=amount), "9,999"
    )
    await revisited.refused(revisited.do(revisited.gm, "time skip", days=amount), "365")


async def test_25_may_be_in_play_and_200_in_the_campaign(xceptional):
    for n in range(198):
        await xceptional.create(xceptional.cy, f"Hero {n}", "1", "1", "1", "", "")
    assert len(xceptional.state.present) == 25
    await xceptional.refused(xceptional.do(xceptional.cy, "character create", name="Extra"), "200")
    assert "Hero 197" in await xceptional.do(xceptional.cy, "party")


async def edit(table, who, *answers):
    form = await table.do(who, "character edit", character="Bran")
    seen = await table.submit(who, form, *answers)
    return await table.press(who, seen, "Go ahead") if "Go ahead" in seen.buttons else seen


async def test_levelling_up_is_public_and_keeps_the_damage_and_the_dice_spent(revisited):
    await revisited.adjust("Bran", hp=14, d10=3)
    assert (await revisited.do(revisited.ann, "character edit")).fields["Hit Dice"] == "5d10"
    seen = await edit(revisited, revisited.ann, "52", "5d10 + d6", "+2", "+1", "0")
    assert "HP 14/44 → 22/52" in seen and "Medicine +0 → +1" in seen and not seen.private
    assert [(p.size, p.left) for p in revisited["Bran"].dice] == [(10, 3), (6, 1)]


async def test_an_edit_is_no_back_door_to_hp_or_dice(revisited):
    await revisited.adjust("Bran", hp=14, d10=1)
    await revisited.refused(edit(revisited, revisited.ann, "1", "5d10", "2", "0", ""), "30 damage")
    await revisited.refused(
        edit(revisited, revisited.ann, "44", "3d10", "2", "0", ""), "4 dice spent"
    )
    await edit(revisited, revisited.ann, "44", "5d12", "2", "0", "")
    assert revisited["Bran"].dice_left == (12,)
    await revisited.adjust("Bran", hp=0)
    await edit(revisited, revisited.ann, "99", "5d12", "2", "0", "")
    assert revisited["Bran"].dying


async def test_an_edit_is_no_back_door_to_hits_or_attempts(xceptional):
    await xceptional.adjust("Bran", rage=1, grace=0, attempts=2)
    await xceptional.refused(edit(xceptional, xceptional.ann, "2", "2", "3", "", "2"), "2 Hits")
    for who in (xceptional.ann, xceptional.gm):
        await xceptional.refused(edit(xceptional, who, "3", "2", "4", "", "2"), "Grace is at 0")
    await edit(xceptional, xceptional.ann, "4", "2", "3", "", "2")
    assert (xceptional["Bran"].scores, xceptional["Bran"].attempts) == ((2, 2, 0), 2)


@pytest.mark.parametrize(
    ("field", "value", "shown"),
    [
        ("hp", "12", "HP 44/44 → 12/44"),
        ("HP", "-4", "HP 44/44 → 40/44"),
        ("max hp", "+3", "HP 44/44 → 44/47"),
        ("medicine", "+3", "Medicine +0 → +3"),
        ("con", "=−1", "Con +2 → −1"),
        ("d10", "2", "d10 5/5 → 2/5"),
        ("long_rested", "yes", "0 short, 0 long → 0 short, 1 long"),
        ("name", "Brandt", "Bran is renamed Brandt"),
    ],
)
async def test_adjust_sets_or_changes_a_value_in_public(revisited, field, value, shown):
    seen = await revisited.do(revisited.gm, "adjust", character="Bran", field=field, value=value)
    assert shown in seen and not seen.private


@pytest.mark.parametrize(
    ("field", "value", "why"),
    [
        ("hp", "+1", "0 to 44"),
        ("hp", "lots", "whole number"),
        ("d6", "1", "no d6"),
        ("luck", "1", "hp"),
        ("name", "Bran", "nothing changed"),
    ],
)
async def test_adjust_refuses_the_impossible(revisited, field, value, why):
    await revisited.refused(
        revisited.do(revisited.gm, "adjust", character="Bran", field=field, value=value), why
    )


async def test_the_gm_declares_death_and_revival_and_hands_characters_over(revisited, xceptional):
    await revisited.adjust("Bran", hp=0, failures=3)
    await revisited.refused(
        revisited.do(revisited.gm, "adjust", character="Bran", field="hp", value="5"), "alive"
    )
    await revisited.adjust("Bran", state="alive", player=revisited.cy.mention)
    assert "1 → 0/44" in await revisited.do(revisited.cy, "damage", character="Bran", amount=1)
    await xceptional.adjust("Bran", state="dead")
    await xceptional.adjust("Bran", state="alive", max_rage="+1")
    assert xceptional["Bran"].conscious and xceptional["Bran"].full == (4, 2, 3)


@pytest.mark.real_bot
async def test_autocomplete_offers_this_channels_choices_and_its_labels_can_be_sent_back(
    revisited, xceptional
):
    async def offered(table, who, command, option, typed="", **filled):
        found = await who.autocomplete(table.channel, command, option, typed, **filled)
        return {choice["value"]: choice["name"] for choice in found}

    patients = await offered(revisited, revisited.ann, "heal", "patient", "R")
    assert list(patients) == ["Bran", "Mira", "party"]
    assert list(await offered(revisited, revisited.ann, "damage", "character")) == ["Bran"]
    assert list(await offered(xceptional, xceptional.ann, "heal", "method")) == [
        "healing",
        "guided",
        "power",
    ]
    assert list(await offered(revisited, revisited.ann, "rest", "kind")) == ["short", "long"]
    assert list(await offered(revisited, revisited.gm, "houserules", "value", name="half")) == [
        "dice",
        "max-hp",
    ]
    assert list(await offered(revisited, revisited.admin, "config ruleset", "ruleset", "heal")) == [
        "revisited"
    ]
    label = (await offered(revisited, revisited.gm, "adjust", "field", "exh"))["exhaustion"]
    await revisited.adjust("Bran", **{label: 1})
    assert revisited["Bran"].exhaustion == 1


async def test_changing_die_size_during_a_long_rest_brings_no_spent_dice_back(revisited):
    await revisited.adjust("Bran", max_hp=99, hp=1)
    await revisited.adjust("Mira", hp=1)
    await revisited.rest("long")
    await revisited.do(revisited.bob, "heal", [5], patient="Bran", method="both")
    await revisited.press(revisited.ann, revisited.card, "Roll until full")
    await edit(revisited, revisited.ann, "99", "6d8", "2", "0", "")
    await revisited.press(revisited.gm, revisited.card, "Finish")
    assert revisited["Bran"].dice_left == (8,)


async def test_an_open_form_does_not_bring_back_a_kit_spent_meanwhile(revisited):
    form = await revisited.do(revisited.bob, "character edit")
    await revisited.do(revisited.bob, "kits", amount=-1)
    await revisited.submit(revisited.bob, form, "40", *list(form.fields.values())[1:])
    assert (revisited["Mira"].max_hp, revisited["Mira"].kits) == (40, 9)
