"""The end of a fifth-edition rest: Finish, and the early end for a member who falls."""

from msgspec.structs import replace

from bot.engine.formatting import BY_ORDERS
from bot.games.dnd5e import consequences
from bot.games.dnd5e.rests import correcting, fights, hours, steps
from bot.games.dnd5e.rests.open_rest import OpenRest
from bot.games.dnd5e.rests.plans import PlannedRest
from bot.games.dnd5e.rests.prospects import THRIFTY
from bot.games.dnd5e.rests.statuses import wastes_kit
from bot.games.dnd5e.rests.steps import Spending
from bot.games.dnd5e.rules import days, events, recovery, treatment
from bot.games.dnd5e.rules.formulas import Scene
from bot.games.dnd5e.state import Character5e, Turn5e
from bot.games.dnd5e.text import roll_text


def _play_agreed_parts(turn: Turn5e) -> None:
    """Treat and heal everyone who has accepted and is still waiting, or has orders to heal.

    Anyone else who is offered half of max HP takes it.
    """
    rest = PlannedRest.of(turn)
    for step in rest.care_at_finish.values():
        by_orders = step.giver is not None or not rest.has_accepted(step.patient)
        steps.give_care(turn, step.patient, step.giver, step.checker, by_orders=by_orders)
    for character in rest.sleepers:
        if rest.is_left_to_finish(character):
            steps.heal_up(turn, character, THRIFTY, by_orders=not rest.has_accepted(character))
        elif treatment.half_hp_healing(OpenRest.of(turn).patient(character)) is not None:
            steps.take_half(turn, character)  # it is free, so nobody would turn it down


def _note_waste_or_unspent_dice(rest: OpenRest, turn: Turn5e, character: Character5e) -> None:
    patient = rest.patient(character)
    if wastes_kit(patient):
        turn.add_to_story("Kit wasted", character)
    elif patient.offer.ways and patient.nearly_full:
        turn.add_to_story("1 HP short, not worth a die", character)
    elif character in rest.untreated and patient.kind.needs_kit and not patient.progress.kit:
        turn.add_to_story("No kit used, so no Hit Dice", character)


def _regain_hit_dice(rest: OpenRest, turn: Turn5e, character: Character5e) -> None:
    patient = rest.patient(character)
    if not patient.progress.restores or patient.sheet.dead:
        return
    scene = Scene(rest.house, turn.dice(character), turn.campaign.clock)
    spent, at_bedtime = patient.progress.spent, rest.members[character.id].before
    at_bedtime = days.pause_hours_awake(at_bedtime, scene.now - rest.asked.now, rest.house)
    regained = recovery.finish_rest(patient.sheet, patient.kind, spent, scene, at_bedtime)
    if regained.sheet != patient.sheet:
        turn.set_sheet(character, regained.sheet)
    if regained.dice_back:
        turn.add_to_story(hours.format_dice_back(regained.dice_back), character, kind="routine")
        turn.log(f"{character.name} regains Hit Dice", [], character, rules=regained.rules)


def finish(turn: Turn5e) -> list[str]:
    """Play the agreed steps, restore Hit Dice and run house rules. Return lines on supplies.

    It also records the rest for Lines for Avrae, and marks each member's HP as not up to date.
    """
    _play_agreed_parts(turn)
    for character in turn.members():
        late = Spending(turn, character)  # for a bonus set after their dice
        late.add_bonuses()
        late.finish()
    rest = OpenRest.of(turn)
    for character in turn.members():
        _note_waste_or_unspent_dice(rest, turn, character)
        _regain_hit_dice(rest, turn, character)
        if rest.members[character.id].progress.restores:
            scene = replace(consequences.scene_for(turn, character), house=rest.house)
            happened = events.events_at_end_of(rest.kind_of(character))
            sheet, fired = events.run_event_rules(turn.current(character).sheet, happened, scene)
            consequences.record_if_fired(rest.house, turn, character, sheet, fired)
    correcting.store_over_max(turn)
    fights.record_last_rest(OpenRest.of(turn), turn)
    fights.mark_hp_updated(turn, turn.members(), updated=False)
    return hours.supply_lines(turn.campaign, turn.house)


def summary_footer(rest: OpenRest) -> str:
    """Return the summary's footer. R19: spells and features recharge as they always do."""
    patients = [rest.patient(rest.campaign.characters[id]) for id in rest.members]
    hurt = [p for p in patients if p.can_gain and p.usable_dice and not p.nearly_full]
    notes = [roll_text.SHORT_REST_DICE] if any(p.needs_maximum for p in hurt) else []
    restored = [p.progress.restores and p.kind.counts_as != "nothing" for p in patients]
    if any(restored):
        whose = " as usual" if all(restored) else ", for those whom it restored"
        notes.append(f"Recharge spells and features{whose}.")
    if any(part.kind == "by orders" for part in rest.rest.events):
        notes.append(f"{BY_ORDERS}marks what standing orders did.")
    return " ".join(notes)


def cut_short(turn: Turn5e) -> None:
    """End the rest's benefits for each member who is dying or dead."""
    for character in turn.members():
        progress = turn.rest.members[character.id].progress
        if progress.restores and (character.sheet.dying or character.sheet.dead):
            turn.change_member(character, progress=replace(progress, restores=False))
            if not character.sheet.dead:
                turn.add_to_story(hours.FELL, character)
            lines = ["No more healing, and no Hit Dice back."]
            turn.log(f"{character.name}'s rest is cut short", lines, character)
