"""The end of a rest: for everyone at Finish, and early for someone who falls."""

from msgspec.structs import replace

from bot.games.dnd5e.advice.standing import wastes_kit
from bot.games.dnd5e.commands import consequences
from bot.games.dnd5e.commands.rests import hours
from bot.games.dnd5e.commands.spending import Spending
from bot.games.dnd5e.commands.treatment import agreed, orders
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.open_rest import OpenRest
from bot.games.dnd5e.rules import events, recovery
from bot.games.dnd5e.rules.formulas import Scene
from bot.games.dnd5e.state import Character5e, Turn5e
from bot.games.dnd5e.text import treatment as words


def _note_what_is_left(rest: OpenRest, turn: Turn5e, character: Character5e) -> None:
    patient = rest.patient(character)
    if wastes_kit(patient):
        turn.note("Kit wasted", character)
    elif patient.offer.ways and patient.nearly_full:
        turn.note("1 HP short, not worth a die", character)
    elif character in rest.untreated and patient.kind.needs_kit and not patient.progress.kit:
        turn.note("No kit, so no Hit Dice", character)


def _return_dice(rest: OpenRest, turn: Turn5e, character: Character5e) -> None:
    patient = rest.patient(character)
    if not patient.progress.restores or patient.sheet.dead:
        return
    scene = Scene(rest.house, turn.dice(character), turn.campaign.clock)
    regained = recovery.at_finish(patient.sheet, patient.kind, patient.progress.spent, scene)
    if regained.dice_back:
        turn.set_sheet(character, regained.sheet)
        turn.note(hours.dice_back(regained.dice_back), character)
        turn.log(f"{character.name} regains Hit Dice", [], character, rules=regained.rules)


def finish(house: HouseRules, turn: Turn5e) -> None:
    agreed.carry_on(house, turn, finishing=True)
    orders.carry_out(house, turn)
    for character in turn.members():
        late = Spending(house, turn, character)  # for a bonus set after their dice
        late.bonuses()
        late.finish()
    rest = OpenRest(house, turn.campaign)
    for character in turn.members():
        _note_what_is_left(rest, turn, character)
        _return_dice(rest, turn, character)
        if rest.members[character.id].progress.restores:
            scene = consequences.scene_for(rest.house, turn, character)
            happened = events.end_of(rest.kind_of(character))
            consequences.run_rules(rest.house, turn, character, happened, scene)


def reminder(rest: OpenRest) -> str:
    """Return the summary's foot. R19: spells and features recharge as they always do."""
    patients = [rest.patient(rest.campaign.characters[id]) for id in rest.members]
    hurt = [p for p in patients if p.can_gain and p.usable_dice and not p.nearly_full]
    notes = [words.SHORT_REST_DICE] if any(p.needs_maximum for p in hurt) else []
    restored = [p.progress.restores and p.kind.counts_as != "nothing" for p in patients]
    if any(restored):
        whose = " as usual" if all(restored) else ", for those whom it restored"
        notes.append(f"Recharge spells and features{whose}.")
    return " ".join(notes)


def cut_short(turn: Turn5e) -> None:
    """End the rest for anyone who has started dying in it."""
    for character in turn.members():
        progress = turn.rest.members[character.id].progress
        if progress.restores and (character.sheet.dying or character.sheet.dead):
            turn.change_member(character, progress=replace(progress, restores=False, fell=True))
            turn.note(hours.FELL, character)
            lines = ["No more healing, and no Hit Dice back."]
            turn.log(f"{character.name}'s rest is cut short", lines, character)
