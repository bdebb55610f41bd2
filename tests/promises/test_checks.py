"""Each check fails when the bot is broken in the way that it is there to notice."""

from functools import partial

import pytest
from msgspec.structs import replace

from bot.engine.refusal import Refusal
from bot.service.job import Job
from bot.service.roster import arriving
from bot.store import campaigns
from tests.promises.checks import (
    CHECKS,
    amounts,
    buttons,
    consent,
    corrections,
    life,
    screen,
    sound,
    waste,
)
from tests.promises.sabotage import (
    misprinted,
    misread,
    misreplied,
    missaved,
    skipped,
    swap,
    wrap,
)
from tests.promises.scenes import DEATHS_DOOR, FIGHT, NIGHT, NO_GOOD, ONE_SHORT, PLAN, SLIPS, play
from tests.support.monkey.cast import GUILD


async def commit_and_refuse(commit, job, *arguments):
    await commit(job, *arguments)
    raise Refusal("No.")


async def commit_and_meddle(commit, job, *arguments):
    other = (await campaigns.in_guild(job.db, GUILD))[-1]
    if other.id != job.record.id:
        await Job(job.db, replace(job.caller, interaction=None), job.move, other).note(other, "Hi")
    return await commit(job, *arguments)


def arrive_without_kits(real, *arguments):
    character = real(*arguments)
    return replace(character, sheet=replace(character.sheet, kits=0))


def no_kit(action):
    return replace(action, method="check") if action.method else action


def with_a_penalty(action):
    return replace(action, modifier="-8")


def forget_choices(past, now):
    return replace(past, active={})


def in_private(reply):
    return replace(reply, card=reply.card and replace(reply.card, private=True))


def nothing(*arguments):
    return None


# By check: the scene to play, and what to break.
FAULTS = {
    sound.the_state_is_valid: (FIGHT, missaved("Damage", hp=500)),
    sound.a_refusal_or_a_question_changes_nothing: (FIGHT, wrap(Job, "commit", commit_and_refuse)),
    sound.other_campaigns_are_left_alone: (FIGHT, wrap(Job, "commit", commit_and_meddle)),
    sound.no_public_card_has_a_bare_rule_number: (FIGHT, misprinted("requested", "requested, R3")),
    buttons.a_rests_button_never_plays_another_rest: (
        NIGHT,
        swap("bot.engine.actions.Approve.lasts", "always"),
    ),
    buttons.first_aid_is_never_a_rests_treatment: (
        FIGHT,
        swap("bot.games.dnd5e.actions.GiveFirstAid.lasts", "rest"),
    ),
    buttons.a_button_spends_the_kit_or_die_that_it_names: (FIGHT, misread("GiveFirstAid", no_kit)),
    buttons.the_chance_on_a_button_is_the_one_rolled: (ONE_SHORT, misread("Treat", with_a_penalty)),
    buttons.benching_and_switching_reach_the_character_named: (
        FIGHT,
        misprinted("is away", "is back"),
    ),
    buttons.approval_does_what_the_request_said: (NIGHT, misprinted(r"(It lasts.*Day) 2", r"\1 1")),
    buttons.faces_from_the_table_are_the_ones_that_count: (
        FIGHT,
        swap("bot.engine.dice.real_dice._faces", lambda throw, text: (1, 1)),
    ),
    amounts.damage_is_shared_as_it_was_asked_for: (
        FIGHT,
        misread("Damage", lambda action: replace(action, half=None)),
    ),
    amounts.healing_gives_the_amount_to_those_named: (
        FIGHT,
        misread("Heal", lambda action: replace(action, patient="party")),
    ),
    amounts.update_hp_sets_what_was_changed_and_no_more: (FIGHT, missaved("UpdateHP", temp=7)),
    consent.every_treatment_was_pressed_planned_or_ordered: (
        PLAN,
        misprinted("check by Zephyr", "check by Xanthe"),
    ),
    consent.a_gms_accept_plays_the_whole_plan: (
        PLAN,
        swap("bot.rulesets.revisited.commands.steps.give_care", nothing),
    ),
    consent.the_absent_treat_nobody: (NIGHT, swap("bot.play.characters.healers._unfit", nothing)),
    consent.hit_dice_are_spent_only_by_their_players_leave: (
        ONE_SHORT,
        swap("bot.engine.state.Actor.may_act_for", lambda *_: True),
    ),
    waste.finish_leaves_nobody_hurt_or_kit_wasted_unannounced: (
        NIGHT,
        misprinted(".*Finish now would.*", ""),
    ),
    waste.done_warns_of_a_kit_and_speaks_for_those_named: (
        NIGHT,
        swap("bot.games.dnd5e.rests.rests.Rests5e.lost_by_done", nothing),
    ),
    waste.only_a_players_own_choice_spends_a_die_or_kit_on_one_hp: (
        ONE_SHORT,
        swap("bot.games.dnd5e.advice.habits.ALMOST_NOTHING", 0),
    ),
    waste.a_kit_use_never_goes_unmentioned: (NIGHT, misprinted("(?i)kit", "thing")),
    life.a_death_fall_or_waking_is_a_new_public_message: (DEATHS_DOOR, misreplied(in_private)),
    life.the_gms_hand_kills_only_after_confirm: (
        FIGHT,
        swap("bot.play.life_and_death.confirm_deaths", nothing),
    ),
    life.only_a_gm_brings_back_the_dead: (FIGHT, missaved("UpdateHP", dead=False)),
    life.every_chance_comes_before_fight_for_life: (
        DEATHS_DOOR,
        swap("bot.games.xceptional.advice.medics.best_medic", nothing),
    ),
    life.fight_for_life_cannot_be_dodged: (
        DEATHS_DOOR,
        swap("bot.games.xceptional.rules.night.must_fight", nothing),
    ),
    corrections.adjust_changes_its_own_field: (FIGHT, missaved("Adjust", hp=1)),
    corrections.undo_and_redo_restore_exactly_what_was: (
        SLIPS,
        swap("bot.engine.actions.Use.undoable", True),
    ),
    corrections.private_choices_outlast_undo: (
        SLIPS,
        swap("bot.store.log.history.with_choices", forget_choices),
    ),
    corrections.a_player_undoes_only_their_own_last_slip: (
        SLIPS,
        swap("bot.service.history.undo._require_own", skipped),
    ),
    corrections.undoing_a_rest_says_what_goes_with_it: (
        SLIPS,
        swap("bot.service.history.undo._confirm_what_else_goes", nothing),
    ),
    corrections.a_move_takes_characters_as_they_are_to_one_place: (
        SLIPS,
        wrap(arriving, "_as_arrived", arrive_without_kits),
    ),
    screen.each_number_and_state_is_the_stored_one: (FIGHT, misprinted("34/44", "35/44")),
    screen.a_rests_story_adds_up: (NIGHT, swap("bot.play.rests.story.total_the_rest", nothing)),
    screen.a_rests_story_starts_from_its_approval: (NIGHT, misprinted("14 → ", "15 → ")),
    screen.those_called_well_are_and_those_awaited_can_act: (
        NIGHT,
        swap("bot.engine.sheets.Sheets.is_well", lambda *_: True),
    ),
    screen.each_time_is_the_clocks: (NIGHT, misprinted("→ Day 2", "→ Day 1")),
    screen.a_sheet_counts_the_rests_and_hours_truly: (NIGHT, misprinted("0 long", "1 long")),
    screen.only_a_rest_that_restored_says_to_recharge: (
        NO_GOOD,
        misprinted("rest finished", "rest finished. Recharge"),
    ),
    screen.the_board_and_rest_card_follow_every_change: (
        FIGHT,
        misreplied(lambda reply: replace(reply, changed=())),
    ),
}


@pytest.mark.parametrize("scene", [FIGHT, NIGHT, PLAN, ONE_SHORT, NO_GOOD, SLIPS, DEATHS_DOOR])
async def test_each_scene_keeps_every_promise_until_something_is_broken(scene, tmp_path):
    await play(tmp_path / "respite.db", scene, CHECKS)


@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.__name__)
async def test_it_can_fail(check, monkeypatch, tmp_path):
    scene, sabotage = FAULTS[check]
    with pytest.raises(AssertionError) as failure:
        await play(tmp_path / "respite.db", scene, [check], partial(sabotage, monkeypatch))
    assert check.__name__ in [entry.name for entry in failure.traceback]
