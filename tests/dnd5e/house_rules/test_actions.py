"""A table's own actions. Bran has 44 HP, 5d10 and Con +2, and Mira has Medicine +5."""

import re
import tomllib

import pytest

from bot.engine.actions import Details, Do, Nudge, Withdraw
from tests.support.fifth_edition import hurt, play_by, start, upload, use

cases = pytest.mark.parametrize

DIG_DEEP = """
[actions.dig-deep]
limit = "1 a long rest"
dice = -1
hp = "hd(1) + con"
"""
SCAVENGE = """
[counters]
torches = 0
[actions.scavenge]
where = "wild"
skill = "investigation"
check = 12
torches = "1 + margin / 5"
otherwise = { say = "Nothing but ash." }
"""
FORAGING = 'use = ["rations", "water", "foraging"]'


@cases("preset", ["5e", "revisited"])
@pytest.mark.real_bot
async def test_an_action_takes_its_cost_and_keeps_to_its_limit(world, preset):
    t = await play_by(world, DIG_DEEP, preset)
    await t.adjust("Bran", hp=10)
    seen = await t.do(t.ann, "do", [7], action="dig deep")
    assert (t["Bran"].hp, t["Bran"].dice_spent) == (19, 1)
    assert "HP +9" in seen and "Hit Dice −1" in seen
    await t.refused(t.do(t.ann, "do", action="dig-deep"), "1 between long rests")
    await t.do(t.gm, "undo")
    await t.do(t.ann, "do", [1], action="Dig deep")
    await t.adjust("Bran", hp=44)
    await t.rest("long")
    await t.do(t.ann, "do", [1], action="Dig deep")
    await t.adjust("Mira", d8=0)
    await t.refused(t.do(t.bob, "do", action="Dig deep"), "takes 1 Hit Die, and Mira has none")


async def test_a_skill_is_asked_for_once_and_can_be_corrected(world):
    t = await play_by(world, SCAVENGE)
    asked = await t.do(t.ann, "do", action="scavenge")
    await t.refused(t.submit(t.ann, asked, "lots"), "Investigation bonus")
    await t.submit(t.ann, await t.do(t.ann, "do", action="scavenge"), "+3", roll=[19])
    assert dict(t["Bran"].counters) == {"torches": 3}  # 22 is 10 over the DC
    assert "Nothing but ash." in await t.do(t.ann, "do", [8], action="scavenge")
    sheet = await t.do(t.ann, "character sheet")
    assert "Investigation +3" in sheet
    await t.refused(t.press(t.bob, sheet, "Skills…"), "not your character")
    await t.refused(t.press(t.bob, sheet, "Scavenge"), "not your character")
    await t.submit(t.ann, await t.press(t.ann, sheet, "Skills…"), "4")
    await t.press(t.ann, sheet, "Scavenge", [8])
    assert dict(t["Bran"].counters) == {"torches": 4}
    await t.adjust("Bran", investigation="-1")
    assert t["Bran"].skill("Investigation") == 3


async def test_foraging_is_offered_to_the_hungry_and_once_a_day_for_the_party(world):
    t = await play_by(world, FORAGING)
    for name in ("Bran", "Mira"):
        await t.adjust(name, rations=0, water=1, survival=2)
    await t.do(t.ann, "rest", kind="long")
    assert "would go without rations" in t.card_text and "Forage" in t.card_buttons
    await t.press(t.ann, t.card, "Forage", [13, 4])
    assert dict(t["Bran"].counters) == {"rations": 4, "water": 5}
    assert "go without" not in t.card_text
    await t.refused(t.do(t.bob, "do", action="foraging"), "The party has used")
    await t.press(t.gm, t.card, "Approve")
    await t.do(t.bob, "do", [12], action="forage")
    await t.refused(t.do(t.ann, "do", action="forage"), "06:00")


async def test_foraging_needs_the_wild_and_finds_no_water_unless_that_is_tracked(world):
    t = await play_by(world, 'use = ["foraging"]')
    await t.adjust("Bran", survival=0)
    assert "Forage" in [c["name"] for c in await t.ann.autocomplete(t.channel, "do", "action", "")]
    await t.do(t.gm, "party", where="haven")
    await t.refused(t.do(t.ann, "do", action="forage"), "only in the wild")
    assert await t.ann.autocomplete(t.channel, "do", "action", "") == []
    await t.do(t.gm, "party", where="wild")
    await t.do(t.ann, "do", [15, 6], action="forage")
    assert dict(t["Bran"].counters) == {"rations": 16}


async def test_what_is_found_is_kept_for_dawn_and_the_hungry_are_told(world):
    t = await play_by(world, FORAGING)
    await t.do(t.gm, "supplies", amount="-10 rations", character="party")
    await t.adjust("Bran", survival=2)
    await t.rest("long")
    seen = await t.do(t.ann, "do", [19, 3], action="forage")
    assert t["Bran"].without and "Rations 0 → 3" in seen and "Hunger ends at the next dawn" in seen


@cases(("found", "other"), [("water", "holy_water"), ("holy_water", "water")])
async def test_a_request_offers_foraging_only_for_the_very_supply_that_it_finds(
    world, found, other
):
    t = await play_by(
        world, f'[supplies]\n{found} = 5\n{other} = 0\n[actions.forage]\n{found} = "1d6"'
    )
    await t.do(t.ann, "rest", kind="long")
    assert f"would go without {other.replace('_', ' ')}" in t.card_text
    assert t.card_buttons == ["Approve", "Deny", "Supplies…", "Reach a haven", "More…"]
    await t.adjust("party", **{found: 0})
    assert "Forage" in t.card_buttons


@cases("name", ["Details", "Nudge"])
async def test_one_named_like_a_button_of_the_rest_leaves_that_button_in_place(world, name):
    t = await play_by(world, f'[actions.own]\nname = "{name}"\ntemp = 3')
    await t.do(t.ann, "rest", kind="short")
    more = await t.press(t.ann, t.card, "More…")
    assert more.buttons == ["Nudge", "Withdraw", name, "Details"]
    moves = [world.service.tickets.unpack(button["custom_id"]).move for button in more.controls]
    assert [type(move.action) for move in moves] == [Nudge, Withdraw, Do, Details]


async def test_passing_time_offers_foraging_only_for_what_it_finds(world):
    t = await play_by(world, FORAGING + "\n[supplies]\nfuel = 0")
    assert "Forage" not in (await t.refused(t.do(t.gm, "time advance", duration="23h"))).buttons
    await t.do(t.gm, "supplies", amount="-10 water", character="party")
    assert "Forage" in (await t.refused(t.do(t.gm, "time advance", duration="23h"))).buttons


async def test_a_last_stand_is_on_the_card_of_a_fall_and_sets_off_rules(world):
    rules = 'use = ["exhaustion-on-waking"]\n[actions.last-stand]\nwhile = "down"\nstate = "awake"'
    t = await play_by(world, rules + DIG_DEEP)
    await t.refused(t.do(t.ann, "do", action="last stand"), "someone who is down")
    fall = await hurt(t, "Bran", 44)
    assert fall.buttons == ["Death save", "First aid", "Last stand"]
    assert "leave out" in (odds := await t.do(t.ann, "odds")) and "the action Last stand" in odds
    await t.refused(t.do(t.ann, "do", action="dig deep"), "on their feet")
    await t.press(t.ann, fall, "Last stand")
    assert (t["Bran"].hp, t["Bran"].exhaustion) == (1, 1)


@cases(
    ("skill", "faces", "passes"),
    [("", [10], False), ("", [11], True), ("Medicine", [7], False), ("Medicine", [8], True)],
)
async def test_exhaustion_hinders_a_skill_but_not_a_bare_d20(world, skill, faces, passes):
    skilled = f'skill = "{skill}"' if skill else ""
    t = await play_by(world, f'[actions.try]\ncheck = 11\ntemp = "roll"\n{skilled}')
    await t.adjust("Mira", exhaustion=1)
    await t.do(t.bob, "do", faces, action="try")
    assert t["Mira"].temp == (faces[0] if passes else 0)


async def test_a_gm_gives_it_and_a_save_decides_it(world):
    t = await play_by(
        world,
        '[actions.march]\nasked_by = "gm"\nabout = "On through the night."\nsave = 12\n'
        "hp = -50\notherwise = { temp = 2 }",
    )
    await t.refused(t.do(t.ann, "do", action="march"), "Only a GM")
    assert "March" in await t.do(t.ann, "rules", topic="actions")
    assert "March" not in (await t.do(t.ann, "character sheet")).buttons
    assert "March" in (await t.do(t.gm, "character sheet", character="Bran")).buttons
    assert "On through the night." in await t.do(t.gm, "do", [10], action="march", character="Bran")
    assert (t["Bran"].hp, t["Bran"].temp) == (44, 2)
    await t.do(t.gm, "do", [9], action="march", character="Bran")
    assert t["Bran"].dying


async def test_one_that_could_kill_asks_before_it_rolls_and_hides_the_saves(world):
    rules = """
    death_saves = "blind"
    [actions.defy]
    while = "down"
    if = "failures > 0"
    check = 10
    successes = 1
    otherwise = { failures = 1 }
    """
    assert "give a hidden save away: Defy" in await upload(await start(world, "5e"), rules)
    t = await play_by(world, rules)
    fall = await hurt(t, "Bran", 44)
    warning = await t.refused(t.press(t.ann, fall, "Defy"), "could kill Bran")
    assert "Nothing comes of it" in await t.press(t.ann, warning, "Confirm")
    await hurt(t, "Bran", 1)
    seen = await t.press(t.ann, await t.do(t.ann, "do", action="defy"), "Confirm", [9])
    assert t["Bran"].failures == 2 and "2/3" not in seen
    await t.house(death_saves="open")
    assert "2/3" in await t.do(t.ann, "character sheet")


def spent(t):
    return [size for member in t.state.rest.members.values() for size in member.progress.spent]


async def test_its_die_is_spent_in_the_rest_and_an_update_counts_it_in_full(world):
    t = await play_by(world, DIG_DEEP + "[rests.short]\ndice = 2")
    await t.adjust("Bran", hp=38)
    await t.adjust("Mira", hp=1)
    await t.rest("short")
    await t.press(t.ann, t.card, "Dig deep", [9])
    assert (t["Bran"].hp, spent(t)) == (44, [10])
    seen = await t.do(t.ann, "hp", value="10")
    await t.press(t.ann, seen, next(label for label in seen.buttons if "efore" in label))
    assert (t["Bran"].hp, t["Bran"].dice_spent) == (21, 1)
    assert spent(t) == [10] and "Dig deep: HP +6 · Hit Dice −1 · Healing +5" in t.card_text
    await t.refused(t.do(t.ann, "do", action="dig deep"), "limit")


async def test_real_dice_follow_the_question_about_a_skill(world):
    t = await play_by(world, 'dice = "table"\n' + SCAVENGE)
    seen = await t.submit(t.ann, await t.do(t.ann, "do", action="scavenge"), "3")
    assert "Investigation check" in seen and not t["Bran"].skills
    await t.submit(t.ann, await t.press(t.ann, seen, seen.buttons[0]), "14")
    assert (dict(t["Bran"].counters), t["Bran"].skills) == ({"torches": 2}, (("Investigation", 3),))


@pytest.mark.real_bot
async def test_a_limit_and_a_skill_go_with_a_move(world):
    t, other = await play_by(world, FORAGING), await world.server.table("5e")
    await use(other, "foraging")
    await other.do(other.gm, "time advance", duration="3d")
    await t.adjust("Bran", survival=2)
    await t.do(t.ann, "do", [1], action="forage")
    seen = await t.do(t.gm, "character move", character="Bran", to=other.channel)
    if "Confirm" in seen.buttons:
        await t.press(t.gm, seen, "Confirm")
    await other.refused(other.do(t.ann, "do", action="forage"), "The party has used")
    await other.do(other.gm, "time advance", duration="1d")
    await other.do(t.ann, "do", [13, 1], action="forage")


async def test_a_long_rest_gives_the_party_its_use_back(world):
    t = await play_by(world, '[actions.rally]\nlimit = "once a long rest for the party"\ntemp = 3')
    await t.do(t.ann, "do", action="rally")
    await t.refused(t.do(t.bob, "do", action="rally"), "after a long rest")
    await t.rest("long")
    await t.do(t.bob, "do", action="rally")
    await t.refused(t.do(t.ann, "do", action="rally"), "The party has used")


@cases("button", [None, "Spell out"])
async def test_download_then_upload_changes_nothing(world, button):
    t = await play_by(world, FORAGING + SCAVENGE + DIG_DEEP)
    was = t.state
    seen = await t.press(t.gm, await t.do(t.gm, "houserules"), "Download")
    seen = await t.press(t.gm, seen, button) if button else seen
    seen = await upload(t, await seen.message.attachments[0].read())
    assert "the rules already" in seen
    ruleset = next(r for r in world.rulesets if r.key == "5e")
    assert ruleset.bind(t.state).house.actions == ruleset.bind(was).house.actions


async def test_every_mistake_is_named(world):
    t = await start(world, "5e")
    text = """
    use = ["rations", "water"]
    [actions.a]
    when = "dawn"
    limit = "1 a week"
    while = "asleep"
    asked_by = "bob"
    check = "luck"
    skill = "Nature +3"
    [actions.b]
    name = "A"
    skill = "Nature"
    water = "as rations"
    otherwise = { hp = 1 }
    [actions.c]
    """ + "".join(f"[actions.x{n}]\nhp = 1\n" for n in range(6))
    places = (
        "a.when a.limit a.while a.asked_by a.check a.skill b.name b.skill b.water b.otherwise c"
    )
    said = re.sub(r"[\\\u200b]", "", (await t.refused(upload(t, text), "the limit is 8")).text)
    assert set(re.findall(r"actions\.(\S+):", said)) == set(places.split())


async def actions_page(t):
    return await t.press(t.gm, await t.do(t.gm, "houserules"), "Actions…")


async def page_of(t, name):
    return await t.choose(t.gm, await actions_page(t), "Edit or remove", name)


@cases("check", ["Nature 12", "dc12 nature check", "Nature, DC 12"])
async def test_a_gm_makes_edits_and_removes_one_with_forms_alone(world, check):
    t = await start(world, "5e")
    form = await t.press(t.gm, await actions_page(t), "Add an action…")
    await t.submit(t.gm, form, "Gather herbs", check, "Add HP", "1d4", "once a day")
    form = await t.choose(t.gm, await page_of(t, "Gather"), "If the check fails", "exhaustion")
    await t.submit(t.gm, form, "1")
    said = (
        "Gather herbs. An action, by /do, 1 a day, on a passed Nature check against DC 12 "
        "→ HP raised by 1d4. If it fails → exhaustion +1."
    )
    assert said in await t.do(t.ann, "rules", topic="actions")
    await t.submit(t.ann, await t.do(t.ann, "do", action="gather"), "0", roll=[11])
    assert t["Bran"].exhaustion == 1
    await t.submit(
        t.gm, await t.choose(t.gm, await page_of(t, "Gather"), "the rest", "its check"), ""
    )
    assert tomllib.loads(t.state.house_rules)["actions"] == {
        "gather_herbs": {"name": "Gather herbs", "limit": "once a day", "hp": "1d4"}
    }
    await t.press(t.gm, await page_of(t, "Gather"), "Remove this action")
    await t.refused(t.do(t.ann, "do", action="gather"), "no actions")


async def test_foraging_can_be_edited_and_an_action_is_named_when_in_the_way(world):
    t = await play_by(world, 'use = ["foraging"]' + SCAVENGE)
    form = await t.choose(t.gm, await page_of(t, "Forage"), "the rest", "DC of its check")
    await t.submit(t.gm, form, "10")
    await t.adjust("Bran", survival=0)
    await t.do(t.ann, "do", [10, 2], action="forage")
    assert dict(t["Bran"].counters) == {"rations": 12}
    drop = t.do(t.gm, "houserules", name="drop", value="torches")
    await t.press(t.gm, await t.refused(drop, "The action: Scavenge"), "Remove this too")
    assert tomllib.loads(t.state.house_rules)["actions"] == {"foraging": {"check": 10}}


@pytest.mark.real_bot
async def test_only_a_gm_changes_them(world):
    t = await play_by(world, DIG_DEEP)
    page = await t.press(t.ann, await t.do(t.ann, "houserules"), "Actions…")
    assert page.buttons == ["Back"]
    listed, own = await actions_page(t), await page_of(t, "Dig deep")
    await t.do(t.admin, "config gm", who=t.gm, remove=True)
    await t.refused(t.press(t.gm, listed, "Add an action…"), "Only a GM")
    await t.refused(t.choose(t.gm, own, "the rest", "How often"), "Only a GM")
    await t.refused(t.press(t.gm, own, "Remove this action"), "Only a GM")


@cases("kind", ["short", "long"])
async def test_one_that_takes_a_die_asks_before_it_forfeits_treatment(world, kind):
    t = await play_by(world, DIG_DEEP + "[actions.brace]\ntemp = 1", "revisited")
    await t.adjust("Bran", hp=8)
    await t.rest(kind)
    assert not (await t.do(t.ann, "do", action="brace")).private
    stop = await t.refused(t.do(t.ann, "do", action="dig deep"), "too late", "Mira's check")
    await t.press(t.ann, stop, "Go ahead", [2])
    assert t["Bran"].dice_spent == 1


async def test_one_that_takes_a_die_does_not_ask_after_treatment(world):
    t = await play_by(world, DIG_DEEP, "revisited")
    await t.adjust("Bran", hp=8)
    await t.rest("long")
    await t.do(t.bob, "heal", [19], patient="Bran", method="check")
    await t.do(t.ann, "do", [2], action="dig deep")
    assert t["Bran"].dice_spent == 1


@cases("leaves", ["Bran", "Mira"])
@pytest.mark.real_bot
async def test_the_partys_limit_stays_used_for_both_groups(world, leaves):
    t, other = await play_by(world, FORAGING), await world.server.table("5e")
    await use(other, "foraging")
    await t.adjust("Bran", survival=2)
    await t.do(t.ann, "do", [1], action="forage")
    await t.do(t.gm, "character move", character=leaves, to=other.channel)
    for group in (t, other):
        await group.refused(group.do(t.gm, "do", action="forage"), "The party has used")


@pytest.mark.real_bot
async def test_the_partys_uses_add_up_can_be_undone_and_outlast_a_deletion(world):
    t = await play_by(world, '[actions.rally]\nlimit = "2 a day for the party"\ntemp = 3')
    await t.do(t.bob, "do", action="rally")
    await t.do(t.ann, "do", action="rally")
    await t.do(t.ann, "undo")
    assert not t["Bran"].temp
    assert (await t.do(t.ann, "do", action="rally")).in_bold == ["Bran"]
    await t.press(t.ann, await t.do(t.ann, "character delete", character="Bran"), "Confirm")
    await t.refused(t.do(t.bob, "do", action="rally"), "The party has used")


async def test_the_partys_use_in_a_rest_outlasts_an_update_of_another(world):
    t = await play_by(world, '[actions.rally]\nlimit = "1 a day for the party"\ntemp = 3')
    await t.adjust("Mira", hp=1)
    await t.rest("short")
    await t.do(t.ann, "do", action="rally")
    await t.do(t.bob, "hp", value="5")
    assert t["Mira"].hp == 5 and t["Mira"].uses == t["Bran"].uses != ()


@pytest.mark.real_bot
async def test_the_dice_of_an_action_and_of_a_rule_are_shown(world):
    t = await play_by(world, DIG_DEEP + '[[rules]]\nwhen = "rest"\ntemp = "2d4"')
    await t.adjust("Bran", hp=10)
    await t.do(t.gm, "character away", character="Mira")
    await t.rest("short")
    assert "HP 1d10: 7" in await t.do(t.ann, "do", [7], action="dig deep")
    await t.press(t.ann, t.card, "Done", [1, 3])
    details = await t.press(t.ann, t.card, "Details")
    assert "1d10: 7" in details and "Temporary HP 2d4: 1, 3" in details


async def test_dice_that_mark_hidden_saves_are_not_shown(world):
    rules = 'death_saves = "blind"\n[actions.defy]\nwhile = "down"\nfailures = "1d2"'
    t = await play_by(world, rules)
    await hurt(t, "Bran", 44)
    seen = await t.press(t.ann, await t.do(t.ann, "do", action="defy"), "Confirm", [2])
    assert t["Bran"].failures == 2 and "1d2" not in seen
    assert "Failures are marked in secret" in seen
    await t.house(death_saves="open")
    await t.adjust("Bran", failures=0)
    assert "1d2" in await t.do(t.ann, "do", [2], action="defy")


async def test_an_action_is_found_and_offered_by_its_name(world):
    t = await play_by(world, FORAGING + '\n[actions.gather_herbs]\nname = "Pick herbs"\ntemp = 1')
    await t.refused(t.do(t.ann, "do", action="hunt"), "Choose Forage or Pick herbs.")
    await t.do(t.ann, "do", action="pick")
    assert t["Bran"].temp == 1


@cases(
    ("saves", "exhaustion", "otherwise", "said"),
    [
        ("open", 5, "failures = 2", "Passing the check would kill Bran, by exhaustion."),
        ("blind", 5, "failures = 2", "Passing the check would kill Bran, by exhaustion."),
        ("open", 5, "dies = true", "It would kill Bran."),
        ("blind", 4, "failures = 2", "It could kill Bran."),
    ],
)
async def test_the_warning_says_what_would_kill(world, saves, exhaustion, otherwise, said):
    rules = f"""
    death_saves = "{saves}"
    [actions.stand]
    while = "down"
    check = 12
    state = "awake"
    exhaustion = 1
    otherwise = {{ {otherwise} }}
    """
    t = await play_by(world, rules)
    await t.adjust("Bran", exhaustion=exhaustion)
    await hurt(t, "Bran", 44)
    await t.refused(t.do(t.ann, "do", action="stand"), said)


async def test_the_gm_is_told_when_nobody_eats_what_is_foraged(world):
    t, warning = await start(world, "5e"), "no dawn uses them up"
    assert warning in await t.do(t.gm, "houserules", name="use", value="foraging")
    seen = await t.do(t.gm, "houserules", name="use", value="rations")
    assert not seen.private and warning not in seen
    assert warning in await t.do(t.gm, "houserules", name="drop", value="rations")


@pytest.mark.real_bot
async def test_uses_and_skills_survive_export_and_import(world):
    t, other = await play_by(world, FORAGING), await world.server.table()
    await t.submit(t.ann, await t.do(t.ann, "do", action="forage"), "+3", roll=[1])
    (export,) = (await t.do(t.gm, "campaign export")).message.attachments
    await other.do(other.admin, "campaign import", file=("c.json", await export.read()))
    assert other["Bran"].skills == (("Survival", 3),)
    assert other["Bran"].uses == t["Bran"].uses
    await other.refused(other.do(t.ann, "do", action="forage"), "The party has used")


@pytest.mark.real_bot
async def test_the_log_names_only_what_was_adjusted(world):
    t = await start(world, "5e")
    await t.adjust("Mira", exhaustion=4)
    log = await t.do(t.gm, "log")
    assert "adjusts Mira: Exhaustion\n" in log


async def test_a_file_that_is_confirmed_offers_one_trial(world):
    t = await start(world, "5e")
    seen = await t.press(t.gm, await upload(t, FORAGING), "Confirm")
    assert seen.buttons.count("Try these rules") == 1


async def test_foraging_promises_water_only_where_that_is_tracked(world):
    t = await play_by(world, 'use = ["rations", "foraging"]')
    assert "water" not in await t.do(t.gm, "houserules")
    await use(t, "water")
    assert "finds as much water" in await t.do(t.gm, "houserules")


async def test_real_dice_are_asked_for_by_the_effects_name(world):
    t = await play_by(world, 'dice = "table"\n' + DIG_DEEP)
    await t.adjust("Bran", hp=10)
    form = await t.do(t.ann, "do", action="dig deep")
    assert "HP for Bran" in str(form.form)
