"""Making and managing characters."""

import pytest

from tests.support.table import BRAN


async def test_the_forms_have_their_labels(r, x):
    form = await r.do(r.cy, "character create", name="Odo")
    assert list(form.fields) == ["Max HP", "Hit Dice", "Con modifier", "Medicine bonus", "Kit uses"]
    form = await x.do(x.cy, "character create", name="Odo")
    assert list(form.fields) == ["Rage", "Precognition", "Grace", "Healing", "Survival"]


async def test_a_sheet_is_written_in_the_usual_notation(r):
    await r.create(r.cy, "Odo", " 27 ", "3D8 + 2d6", "−1", "5", "9")
    await r.adjust("Odo", hp=14, temp=5, exhaustion=2, d8=1)
    sheet = await r.do(r.ann, "character sheet", character="ODO")
    for text in ("Odo · hurt", "HP 14/27", "Temp 5", "d8 1/3", "d6 2/2", "Kits 9", "Exhaustion 2"):
        assert text in sheet
    assert "Medicine +5" in sheet and "Con −1" in sheet and r.cy.mention in sheet


async def test_a_mistyped_form_names_each_field_and_comes_back_with_the_answers(r):
    typed = ("forty", "5d7", "14", "+5", "")
    opened = await r.do(r.cy, "character create", name="Odo")
    mistake = await r.refused(r.submit(r.cy, opened, *typed), "Max HP", "d7", "Constitution score")
    again = await r.press(r.cy, mistake, "Fix it")
    assert tuple(value or "" for value in again.fields.values()) == typed
    assert not (await r.submit(r.cy, again, "40", "5d8", "2", "+5", "")).private
    assert r["Odo"].max_hp == 40


async def test_a_form_opened_before_a_restart_can_be_submitted_after_it(r):
    opened = await r.do(r.cy, "character create", name="Odo")
    await r.world.restart()
    assert "Odo joins" in await r.submit(r.cy, opened, *BRAN)


async def test_names_match_in_any_case_or_spacing_and_near_misses_are_suggested(r):
    await r.create(r.cy, " D’Arcy  du Lac ", *BRAN)
    assert "D’Arcy du Lac" in await r.do(r.cy, "damage", character="d'arcy du LAC", amount=1)
    await r.refused(r.do(r.ann, "damage", character="Bram", amount=1), "Did you mean Bran?")
    await r.refused(r.do(r.cy, "character create", name="bRAN"), "already")


@pytest.mark.parametrize(("name", "why"), [("x" * 51, "50"), ("\u200b \u202e", "needs a name")])
async def test_unusable_names_are_refused(r, name, why):
    await r.refused(r.do(r.cy, "character create", name=name), why)


async def test_only_a_gm_makes_npcs_and_other_players_characters(r):
    await r.refused(r.do(r.ann, "character create", name="Guard", npc=True), "Only a GM")
    await r.refused(r.do(r.ann, "character create", name="Odo", player=r.cy), "Only a GM")
    await r.create(r.gm, "Guard", *BRAN, npc=True)
    await r.create(r.gm, "Odo", *BRAN, player=r.cy)
    await r.refused(r.do(r.ann, "damage", character="Guard", amount=1), "not your character")
    assert not (await r.do(r.cy, "damage", character="Odo", amount=1)).private


async def test_the_first_character_is_active_until_another_is_picked_or_they_die(r):
    await r.create(r.ann, "Odo", *BRAN)
    assert "Bran" in await r.do(r.ann, "kits", amount=1)
    await r.press(r.ann, await r.do(r.ann, "character use"), "Odo")
    assert "Odo" in await r.do(r.ann, "kits", amount=1)
    await r.adjust("Odo", state="dead")
    assert "Bran" in await r.do(r.ann, "kits", amount=1)


async def test_a_gm_with_no_character_is_asked_who_heals(r):
    await r.adjust("Bran", hp=0)
    asked = await r.refused(r.do(r.gm, "heal", patient="Bran", method="kit"), "healer")
    assert "Mira stabilises Bran" in await r.press(r.gm, asked, "Mira", [1])


async def test_a_kind_of_damage_left_out_is_asked_for(x):
    asked = await x.refused(x.do(x.ann, "damage", character="Bran", amount=2))
    assert "Grace 3/3 → 1/3" in await x.press(x.ann, asked, "Grace")


async def test_deleting_waits_for_confirm(r):
    await r.refused(r.press(r.ann, await r.do(r.ann, "character delete"), "Cancel"), "Cancelled")
    await r.press(r.ann, await r.refused(r.do(r.ann, "character delete"), "Bran"), "Confirm")
    assert "Bran" not in await r.do(r.ann, "party")


async def test_kits_are_added_removed_and_handed_over(r):
    assert "Kits 10 → 7" in await r.do(r.bob, "kits", amount=3, give_to="bran")
    await r.do(r.ann, "kits", amount=-1)
    assert (r["Bran"].kits, r["Mira"].kits) == (2, 7)
    await r.refused(r.do(r.ann, "kits", amount=-3), "only 2")
    await r.refused(r.do(r.ann, "kits", amount=-1, give_to="Mira"), "above 0")
    await r.refused(r.do(r.ann, "kits", amount=9999), "9,999")


async def test_what_belongs_to_the_other_ruleset_says_what_to_do_instead(r, x):
    await x.refused(x.do(x.ann, "kits", amount=1), "Xceptional", "/heal")
    await x.refused(x.do(x.ann, "rest", kind="short"), "night")
    await x.refused(x.do(x.ann, "rest", hours=8), "/rest on its own")
    await x.refused(x.do(x.ann, "heal", patient="Bran", method="kit"), "healing, guided or power")
    await r.refused(r.do(r.ann, "damage", character="Bran", amount=1, kind="rage"), "critical")


@pytest.mark.parametrize("amount", [0, -1, 10_000, 2**53 - 1])
async def test_amounts_run_from_1_to_9999(r, x, amount):
    await r.refused(r.do(r.ann, "damage", character="Bran", amount=amount), "9,999")
    await x.refused(x.do(x.ann, "damage", character="Bran", amount=amount, kind="rage"), "9,999")
    await r.refused(r.do(r.ann, "heal", patient="Bran", method="temp", amount=amount), "9,999")
    await r.refused(r.do(r.gm, "time skip", days=amount), "365")


async def test_25_may_be_in_play_and_200_in_the_campaign(x):
    for n in range(198):
        if n == 23:
            await x.refused(x.do(x.cy, "character create", name="Extra"), "25", "/character away")
            await x.do(x.ann, "character away")
        await x.create(x.cy, f"Hero {n}", "1", "1", "1", "", "")
        if n == 23:
            await x.refused(x.do(x.ann, "character away"), "25")
        if n >= 23:
            await x.do(x.cy, "character away", character=f"Hero {n}")
    await x.refused(x.do(x.cy, "character create", name="Extra"), "200")
    assert "Hero 197" in await x.do(x.cy, "party")


async def edit(table, who, *answers):
    return await table.submit(
        who, await table.do(who, "character edit", character="Bran"), *answers
    )


async def test_levelling_up_is_public_and_keeps_the_damage_and_the_dice_spent(r):
    await r.adjust("Bran", hp=14, d10=3)
    assert (await r.do(r.ann, "character edit")).fields["Hit Dice"] == "5d10"
    seen = await edit(r, r.ann, "52", "5d10 + d6", "+2", "+1", "0")
    assert "HP 14/44 → 22/52" in seen and "Medicine +0 → +1" in seen and not seen.private
    assert [(p.size, p.left) for p in r["Bran"].dice] == [(10, 3), (6, 1)]


async def test_an_edit_is_no_back_door_to_hp_or_dice(r):
    await r.adjust("Bran", hp=14, d10=1)
    await r.refused(edit(r, r.ann, "1", "5d10", "2", "0", ""), "30 damage")
    await r.refused(edit(r, r.ann, "44", "3d10", "2", "0", ""), "4 dice spent")
    await edit(r, r.ann, "44", "5d12", "2", "0", "")
    assert r["Bran"].dice_left == (12,)
    await r.adjust("Bran", hp=0)
    await edit(r, r.ann, "99", "5d12", "2", "0", "")
    assert r["Bran"].dying


async def test_an_edit_is_no_back_door_to_hits_or_attempts(x):
    await x.adjust("Bran", rage=1, grace=0, attempts=2)
    await x.refused(edit(x, x.ann, "2", "2", "3", "", "2"), "2 Hits")
    await edit(x, x.ann, "4", "2", "4", "", "2")
    assert (x["Bran"].scores, x["Bran"].attempts) == ((2, 2, 0), 2)


@pytest.mark.parametrize(
    ("field", "value", "shown"),
    [
        ("hp", "12", "HP 44/44 → 12/44"),
        ("HP", "-4", "HP 44/44 → 40/44"),
        ("max hp", "+3", "HP 44/44 → 47/47"),
        ("medicine", "+3", "Medicine +0 → +3"),
        ("con", "=−1", "Con +2 → −1"),
        ("d10", "2", "d10 5/5 → 2/5"),
        ("state", "Dead", "State healthy → dead"),
        ("long_rested", "yes", "0 short, 0 long → 0 short, 1 long"),
        ("name", "Brandt", "Name Bran → Brandt"),
    ],
)
async def test_adjust_sets_or_changes_a_value_in_public(r, field, value, shown):
    seen = await r.do(r.gm, "adjust", character="Bran", field=field, value=value)
    assert shown in seen and not seen.private


@pytest.mark.parametrize(
    ("field", "value", "why"),
    [
        ("hp", "+1", "0 to 44"),
        ("hp", "lots", "whole number"),
        ("d6", "1", "no d6"),
        ("luck", "1", "hp"),
    ],
)
async def test_adjust_refuses_the_impossible(r, field, value, why):
    await r.refused(r.do(r.gm, "adjust", character="Bran", field=field, value=value), why)


async def test_the_gm_declares_death_and_revival_and_hands_characters_over(r, x):
    await r.adjust("Bran", hp=0, failures=3)
    await r.refused(r.do(r.gm, "adjust", character="Bran", field="hp", value="5"), "alive")
    await r.adjust("Bran", state="alive", player=r.cy.mention)
    assert "HP 1/44 → 0/44" in await r.do(r.cy, "damage", character="Bran", amount=1)
    await x.adjust("Bran", state="dead")
    await x.adjust("Bran", state="alive", max_rage="+1")
    assert x["Bran"].conscious and x["Bran"].scores == (4, 2, 3)


async def test_autocomplete_offers_this_channels_choices_and_its_labels_can_be_sent_back(r, x):
    async def offered(table, who, command, option, typed="", **filled):
        found = await who.autocomplete(table.channel, command, option, typed, **filled)
        return {choice["value"]: choice["name"] for choice in found}

    assert list(await offered(r, r.ann, "heal", "patient", "R")) == ["Bran", "Mira"]
    assert list(await offered(r, r.ann, "damage", "character")) == ["Bran"]
    assert list(await offered(x, x.ann, "heal", "method")) == ["healing", "guided", "power"]
    assert list(await offered(r, r.ann, "rest", "kind")) == ["short", "long"]
    assert list(await offered(r, r.gm, "houserules", "value", name="half")) == ["dice", "max-hp"]
    assert list(await offered(r, r.admin, "config ruleset", "ruleset", "heal")) == ["revisited"]
    label = (await offered(r, r.gm, "adjust", "field", "exh"))["exhaustion"]
    await r.adjust("Bran", **{label: 1})
    assert r["Bran"].exhaustion == 1


async def test_changing_die_size_during_a_long_rest_brings_no_spent_dice_back(r):
    await r.adjust("Bran", max_hp=99, hp=1)
    await r.adjust("Mira", hp=1)
    await r.rest("long")
    await r.do(r.bob, "heal", [5], patient="Bran", method="both")
    await r.press(r.ann, r.card, "Roll until full")
    await edit(r, r.ann, "99", "6d8", "2", "0", "")
    await r.press(r.gm, r.card, "Finish")
    assert r["Bran"].dice_left == (8,)


async def test_an_open_form_does_not_bring_back_a_kit_spent_meanwhile(r):
    form = await r.do(r.bob, "character edit")
    await r.do(r.bob, "kits", amount=-1)
    await r.submit(r.bob, form, "40", *list(form.fields.values())[1:])
    assert (r["Mira"].max_hp, r["Mira"].kits) == (40, 9)
