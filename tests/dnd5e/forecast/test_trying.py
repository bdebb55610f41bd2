"""Try these rules, from its buttons and from the command line."""

import asyncio
import os
import sys
import threading
from pathlib import Path

import pytest

from bot import cli
from bot.catalogue import BY_KEY
from bot.engine.actions import Advance
from bot.engine.state import MAX_RULES_FILE
from bot.games.dnd5e.commands.forecast import figures, trying
from bot.games.dnd5e.commands.forecast.playing import SeededDice
from bot.games.dnd5e.state import table_layer
from bot.play.simulation import load
from bot.service.service import Service
from tests.support.fifth_edition import give, hurt, start, upload
from tools.benchmark.house_rules import fullest_file

pytestmark = pytest.mark.real_bot

FALL, TRY = "A fall that nobody helps kills", "Try these rules"
EXHAUSTING = 'use = ["exhaustion-at-0"]'
WASTING = '[[rules]]\nwhen = "rest:long"\nexhaustion = 2'


async def tried(t, who, where, label=TRY):
    before = t.state, t.world.sql("SELECT count(*) FROM journal")
    seen = await t.press(who, where, label)
    assert seen.private and (t.state, t.world.sql("SELECT count(*) FROM journal")) == before
    return seen


async def in_detail(t, who, where, label=TRY):
    return await tried(t, who, await tried(t, who, where, label), "Details")


async def test_the_panel_sets_the_rules_beside_the_preset_in_the_same_edition(world):
    t = await start(world, "5e", edition="2014", saves_to_die="1")
    seen = await tried(t, t.ann, await t.do(t.ann, "houserules"))
    # To live, they must pass three times running, or roll a 20 on the way.
    assert f"{FALL}: **40.5% → {1 - (0.05 + 0.5 * (0.05 + 0.5 * 0.55)):.1%}" in seen
    assert "With these rules, a fall kills more often" in seen and seen.message.attachments
    seen = await tried(t, t.ann, seen, "Details")
    assert "For Bran and Mira" in seen and "As written → Your rules" in seen
    assert "From 3 weeks" in seen and "The week kills someone" in seen


@pytest.mark.parametrize("ruleset", ["5e", "revisited"])
async def test_with_no_party_and_no_change_there_is_one_column(world, ruleset):
    t = await world.server.table(ruleset)
    seen = await in_detail(t, t.gm, await t.do(t.gm, "houserules"))
    assert seen.lines[1:3] == [
        "For four of level 5, starting fresh. Each line reads: **Your rules**",
        f"{FALL}: **40.5%**",
    ]
    assert "→" not in seen


async def test_a_file_is_tried_from_its_preview_and_then_confirmed(world):
    t = await start(world, "5e")
    preview = await upload(t, f"# Ours\n{EXHAUSTING}")
    assert f"{FALL}: 40.5% → 55.4%" in preview
    seen = await tried(t, t.gm, preview)
    assert "With exhaustion at 0, a fall kills more often" in seen and "40.5% → 55.4%" in seen
    assert "This change has not been made." in seen
    seen = await in_detail(t, t.gm, seen, "Deadly")
    # 60% of the average of 44 and 33.
    assert "a deadly week" in seen and "about 23 HP" in seen and "Now → With this" in seen
    await t.press(t.gm, seen, "Confirm")
    assert "exhaustion-at-0" in t.state.house_rules


async def test_confirm_asks_again_if_the_file_would_now_do_more(world):
    t = await start(world, "5e")
    seen = await tried(t, t.gm, await upload(t, EXHAUSTING))
    await t.do(t.gm, "houserules", name="use", value="half-healing")
    asked = await t.press(t.gm, seen, "Confirm")
    assert "Confirm" in asked.buttons and "half-healing" in t.state.house_rules


async def test_a_tick_is_said_to_be_in_force_and_a_gm_can_take_it_back(world):
    t = await start(world, "5e")
    changed = await t.do(t.gm, "houserules", name="use", value="safe-havens")
    assert (await tried(t, t.ann, changed)).buttons[0] == "House rules"
    seen = await tried(t, t.gm, changed)
    assert "With safe havens, the party recovers more slowly" in seen and "are in force" in seen
    await t.press(t.gm, await t.press(t.gm, seen, "Take it back"), "Confirm")
    assert table_layer(t.state).use == ()


async def test_play_goes_on_during_a_forecast_even_for_whoever_asked(world, monkeypatch):
    t = await start(world, "5e")
    begun, freed, weeks = threading.Event(), threading.Event(), figures.play_weeks

    def held(*arguments):
        begun.set()
        freed.wait(20)
        return weeks(*arguments)

    monkeypatch.setattr(figures, "play_weeks", held)
    real_press, order = Service.press, []

    async def press_and_play(service, caller, *arguments):
        forecast = asyncio.create_task(real_press(service, caller, *arguments))
        await asyncio.to_thread(begun.wait, 20)
        order.append((await service.perform(caller, Advance("1h"))).changed != ())
        order.append(forecast.done())
        freed.set()
        return await forecast

    panel = await t.do(t.gm, "houserules")
    monkeypatch.setattr(Service, "press", press_and_play)
    await t.press(t.gm, panel, TRY)
    assert Advance.slow and order == [True, False]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("FORECAST_SEEDS", "2"))))
@pytest.mark.parametrize("key", ["5e", "revisited"])
def test_other_dice_give_the_same_verdicts(key, seed, monkeypatch):
    monkeypatch.setattr(figures, "WEEKS", 200)
    monkeypatch.setattr(figures, "SeededDice", lambda name: SeededDice(f"{seed} {name}"))

    def beside_the_preset(rules):
        columns = {"Before": load(BY_KEY[key]), "Now": load(BY_KEY[key], rules)}
        return trying.forecast(columns, {}, trying.TryRules(), figures.FORECAST_STEPS)

    idle = "".join(
        f'[[rules]]\nwhen = "{when}"\nsave = "2d6 + 5"\nsay = "Ouch"\n'
        for when in ("falls", "dawn")
    )
    nothing = beside_the_preset(idle)
    assert nothing.title.endswith("too close to call") and nothing.chart and not nothing.lines
    assert "the party recovers more slowly" in beside_the_preset('use = ["safe-havens"]').title


async def test_a_change_gives_its_exact_figures_and_a_button_that_outlasts_a_restart(world):
    t = await start(world, "5e")
    changed = await t.do(t.gm, "houserules", name="use", value="half-healing")
    assert "From 1 HP to full: 1 night → 2 nights" in changed and FALL not in changed
    await world.restart()
    for who in (t.gm, t.ann):
        seen = await in_detail(t, who, changed)
        assert "Before → Now" in seen and "1 night → 2 nights" in seen


async def test_how_the_table_plays_has_nothing_to_try(world):
    t = await start(world, "5e")
    assert not (await t.do(t.gm, "houserules", name="dice", value="table")).buttons


async def test_it_starts_fresh_whatever_is_going_on(world):
    t = await start(world, "revisited", death_saves="blind")
    calm = await in_detail(t, t.ann, await t.do(t.ann, "houserules"))
    await t.adjust("Mira", hp=3, exhaustion=3)
    await t.rest("short")
    await hurt(t, "Bran", 44)
    await hurt(t, "Bran", 1)
    await t.house(dice="table", fights="avrae")
    assert (await in_detail(t, t.ann, await t.do(t.ann, "houserules"))).text == calm.text


async def test_it_names_what_it_leaves_out(world):
    t = await start(world, "5e", field_dice="1")
    await give(t, "Mira", healer=True)
    await t.do(t.gm, "houserules", name="use", value="breathers, rations, foraging")
    seen = await in_detail(t, t.gm, await t.do(t.gm, "houserules"))
    assert all(part in seen for part in ("Healer feat", "Hit Dice outside", "“Breather”"))
    assert "the action “Forag" in seen


async def test_a_change_that_harms_a_quiet_month_says_so_unasked(world, whole_month):
    t = await start(world, "5e")
    warning = "someone would be exhausted by day 1 and dead by day 5."
    preview = await upload(t, WASTING)
    assert warning in preview and warning in await t.press(t.gm, preview, "Confirm")
    sooner = await t.do(t.gm, "houserules", name="exhaustion_kills", value="3")
    assert "exhausted by day 1 and dead by day 2." in sooner


@pytest.mark.parametrize(("use", "having"), [("", "with sleep"), ('"rations"', "with food, sleep")])
async def test_the_warning_names_the_rule_and_food_only_if_there_is_any(
    world, whole_month, use, having
):
    t = await start(world, "5e")
    birds, bells = (f'[[rules]]\nwhen = "dawn"\nsay = "{noise}"' for noise in ("Tweet", "Dong"))
    preview = await upload(t, f'use = [{use}]\n{birds}\n{WASTING}\nname = "Rot"\n{bells}')
    assert f"{having} and no fights" in preview and "day 5. The cause: “Rot”." in preview


async def test_buttons_change_the_place_where_it_matters(world):
    t = await start(world, "5e")
    plain = await tried(t, t.gm, await t.do(t.gm, "houserules"))
    assert "Try in a haven" not in plain.buttons and "wild" not in plain
    rules = 'use = ["safe-havens", "rations"]\n[rests.camp]\ndice = 0'
    wild = await in_detail(t, t.gm, await upload(t, rules))
    assert "to full in the wild: **1 night → never" in wild and "not counted → day 11" in wild
    assert all(f"month {there} harms" in wild for there in ("in the wild", "in a haven"))
    haven = await tried(t, t.gm, wild, "Try in a haven")
    assert "to full in a haven: **1 night → 1 night" in haven and "week in a haven" in haven
    assert "“Camp”" in haven and "Left out: spells and revival." in wild.lines
    assert (await tried(t, t.gm, haven, "Try in the wild")).text == wild.text


async def test_a_change_is_tried_in_the_place_where_the_party_is_not(world):
    t = await start(world, "5e")
    preview = await upload(t, '[[rules]]\nwhen = "dawn"\nwhere = "haven"\ninjury = "Gout"')
    assert "month in a haven" in preview and "injured by day 1." in preview
    assert preview.text.count("quiet month") == 1


async def test_rules_that_keep_someone_dying_are_still_taken_and_tried(world, whole_month):
    t = await start(world, "5e")
    stuck = "".join(
        f'[[rules]]\nwhen = "{when}"\nstate = "dying"\n'
        for when in ("dawn", "stabilised", "wakes", "would-die")
    )
    changed = await t.press(t.gm, await upload(t, stuck), "Confirm")
    assert "cannot be played to its end" in await tried(t, t.gm, changed)


@pytest.mark.slow
async def test_running_out_of_budget_blocks_neither_a_change_nor_a_forecast(
    world, whole_month, monkeypatch
):
    monkeypatch.setattr(figures, "WEEKS", 200)
    monkeypatch.setattr(figures, "FORECAST_STEPS", 1_500_000)  # SimCord waits only so long
    t = await start(world, "revisited")
    changed = await t.press(t.gm, await upload(t, fullest_file()), "Confirm")
    assert not changed.private and t.state.house_rules
    assert "as many as there was time for" in await in_detail(t, t.gm, changed)


@pytest.fixture
def respite_try(tmp_path, monkeypatch, capsys):
    def run(*arguments, **files):
        for name, text in files.items():
            (tmp_path / f"{name}.toml").write_bytes(text.encode("latin-1"))
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", ["respite", "try", *arguments])
        monkeypatch.setattr("os.umask", int)
        cli.main()
        return capsys.readouterr()

    return run


def test_the_command_sets_a_file_beside_its_preset(respite_try):
    out, err = respite_try("grim.toml", grim=EXHAUSTING)
    assert "As written → grim" in out and f"{FALL}: 40.5% → 55.4%" in out and not err
    # Healing Revisited plays 2014, where one level of exhaustion leaves saves alone.
    out, _ = respite_try("grim.toml", grim=f'based_on = "Revisited"\n{EXHAUSTING}')
    assert "40.5% → 40.5%" in out


def test_the_command_compares_two_files_and_shows_progress_on_a_terminal(respite_try, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    out, err = respite_try("a.toml", "b.toml", "--week", "easy", a="", b=EXHAUSTING)
    assert "b → a" in out and "55.4% → 40.5%" in out and "an easy week" in out
    assert "week 3 of" in err


@pytest.mark.slow
def test_the_readme_has_the_figures_that_the_command_gives(respite_try, monkeypatch):
    monkeypatch.setattr(figures, "WEEKS", 200)
    readme = (Path(__file__).parents[3] / "README.md").read_text()
    table = readme.partition("| Fifth edition | Healing Revisited |\n")[2].partition("\n\n")[0]
    rows = [row.strip("| ").split(" | ") for row in table.splitlines()[1:]]
    out, _ = respite_try("revisited", "5e")
    assert "From 200 weeks." in out and len(rows) == 4
    for _, as_written, revisited in rows:
        assert f" {as_written} → {revisited}\n" in out


async def test_the_command_names_mistakes_as_discord_does(world, respite_try):
    text = 'exhaustion_kils = 3\npotions = "mux"'
    refused = await upload(await start(world, "5e"), text)
    with pytest.raises(SystemExit) as stop:
        respite_try("bad.toml", bad=text)
    unescaped = refused.text.replace("\\", "")
    assert stop.value.code == f"bad.toml:\n{unescaped}" and "exhaustion_kills?" in unescaped


@pytest.mark.parametrize(
    ("text", "words"),
    [("é", "not UTF-8"), ("#" * (MAX_RULES_FILE + 1), "over the limit"), ("[[", "TOML")],
    ids=["encoding", "size", "syntax"],
)
def test_the_command_refuses_what_is_no_rules_file(respite_try, text, words):
    with pytest.raises(SystemExit, match=words):
        respite_try("bad.toml", bad=text)
    with pytest.raises(SystemExit, match=r"No such file.*absent\.toml"):
        respite_try("absent.toml")


async def test_a_change_that_was_undone_or_overtaken_is_not_said_to_be_in_force(world):
    t = await world.server.table("5e")
    changed = await t.do(t.gm, "houserules", name="use", value="half-healing")
    await t.do(t.gm, "undo")
    await t.refused(t.press(t.gm, changed, "Try these rules"), "changed again")
    changed = await t.do(t.gm, "houserules", name="use", value="half-healing")
    await t.house(use="rations")
    await t.refused(t.press(t.gm, changed, "Try these rules"), "changed again")
