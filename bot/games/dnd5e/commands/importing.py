"""Previewing a character from a file or Avrae's sheet, editing it, and saving it."""

from collections.abc import Sequence
from typing import Literal

from msgspec.structs import replace

from bot.engine.actions import Action, Cancel, ImportHelp
from bot.engine.cards import Button, Card, Form, Line, Link, Mention, Section
from bot.engine.formatting import changes, heading, signed
from bot.engine.parsing import read_name
from bot.engine.refusal import Refusal
from bot.engine.state import MAX_AMOUNT, Character, Condition
from bot.games.dnd5e.commands import sheet_form, traits
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.importers import imported
from bot.games.dnd5e.importers.character_files import BEYOND_ADDRESS
from bot.games.dnd5e.importers.imported import ImportedCharacter, current_hp, is_stable
from bot.games.dnd5e.rests import fights
from bot.games.dnd5e.rules import dying, hit_points
from bot.games.dnd5e.rules.sheet import Sheet, Traits
from bot.games.dnd5e.state import Character5e, Turn5e
from bot.games.dnd5e.text import sheet_text
from bot.games.dnd5e.text.sheet_text import list_traits
from bot.play.characters import editing, roster
from bot.play.names import namesake

_MOST_NOTES = 12
_NAME_TAKEN_ADVICE = {
    "file": "Import again, and give another name in the name option.",
    "sheet": "Only their player or a GM can update them.",
}


class Import(Action, frozen=True):
    """Preview, edit or save an imported character. `edited` has the form's changed values.

    `updates` is the id of the character that the last preview would update, and `kits` is the
    count of kit uses that it showed.
    """

    corrects = True
    lasts = "campaign"
    story_label = "Updated"
    reading: ImportedCharacter
    step: Literal["preview", "edit", "save"] = "preview"
    edited: tuple[str, ...] | None = None
    updates: int | None = None
    kits: str | None = None
    take_hp: bool = False


def _find_namesake(turn: Turn5e, reading: ImportedCharacter) -> tuple[str, Character5e | None]:
    """Return the name to save under, and any character of that name to update.

    Refuse a bad name, another player's character, or a new character in a full campaign.
    """
    try:
        name = read_name(reading.name)
    except Refusal as problem:
        raise Refusal(f"{problem} The name option of /character import can give another.") from None
    existing = namesake(turn.campaign, name)
    if existing and not turn.may_act_for(existing):
        advice = _NAME_TAKEN_ADVICE[reading.medium]
        raise Refusal(f"Someone else's character is called {existing.name}. {advice}")
    if existing is None:
        roster.require_room(turn.campaign)
    return (existing.name if existing else name), existing


def _may_take_hp(turn: Turn5e, existing: Character5e) -> bool:
    """Return whether the imported HP may replace the stored HP: not if dead, nor during a rest."""
    return not existing.sheet.dead and existing.id not in turn.campaign.resting


def _build_sheet(
    turn: Turn5e, action: Import, values: Sequence[str], existing: Character5e | None
) -> Sheet:
    """Return the sheet to save from the form's `values`: a new one, or `existing`'s revised."""
    house, state = turn.house, action.reading.state
    sheet = sheet_form.read_form(values)
    if existing is None:
        sheet = imported.apply_current_state(sheet, action.reading, house)
    else:
        sheet = sheet_form.revise(existing.sheet, sheet, house, turn.actor.gm)
    if existing and action.take_hp:
        sheet = hit_points.set_hp(sheet, current_hp(sheet.max_hp, state), house)
        if action.reading.medium == "sheet":
            sheet = replace(sheet, temp=min(MAX_AMOUNT, state.temp))
    return replace(sheet, traits=traits.with_values(sheet.traits, action.reading.trait_values))


def run_import_step(turn: Turn5e, action: Import) -> Card:
    """Preview, edit or save an import. If the character to update has changed, preview again."""
    reading = action.reading
    name, existing = _find_namesake(turn, reading)
    values = action.edited or reading.form
    if (updates := existing.id if existing else None) != action.updates:
        action = replace(action, step="preview", updates=updates, kits=values[-1], take_hp=False)
    if existing and action.take_hp and not _may_take_hp(turn, existing):
        action = replace(action, step="preview", take_hp=False)
    if existing and reading.medicine_guessed and not action.edited:
        values = (*values[:-2], signed(existing.sheet.medicine), values[-1])
    if existing and (not action.edited or values[-1] == action.kits):
        # The bot has been counting kit uses, and the file has not.
        values = (*values[:-1], str(existing.sheet.kits))
        action = replace(action, kits=values[-1], edited=action.edited and values)
    if action.step == "edit":

        def accept(answers: Sequence[str]) -> tuple[str, ...]:
            _build_sheet(turn, action, answers, existing)
            return tuple(answers)

        values = turn.ask_form(Form(name, sheet_form.FORM, values), accept)
        action = replace(action, edited=values)
    if action.step != "save":
        return _preview_card(turn, replace(action, step="preview"), name, values)
    card = _save_character(turn, action, name, _build_sheet(turn, action, values, existing))
    return fights.with_offer(turn, card) if reading.medium == "sheet" else card


def _save_character(turn: Turn5e, action: Import, name: str, sheet: Sheet) -> Card:
    """Store and log the sheet, updating the character of that name or else adding a new one."""
    reading = action.reading
    if existing := namesake(turn.campaign, name):
        if action.take_hp:
            fights.mark_hp_updated(turn, [existing], updated=True)
        headline = f"{name} is updated from {reading.source}"
        return editing.replace_sheet(turn, existing, sheet, headline)
    if is_stable(sheet, reading.state):
        sheet = dying.stabilise(sheet, turn.house, turn.dice(Character(turn.serial, name, sheet)))
    return editing.add_to_party(turn, name, sheet, turn.actor.user)


def _new_character_notes(sheet: Sheet, reading: ImportedCharacter) -> list[str]:
    state, notes = reading.state, []
    if is_stable(sheet, state):
        notes.append("Stable at 0 HP. The hours until they wake are rolled when you save.")
    fewer_failures = sheet.dying and sheet.failures < state.failures
    if (fewer_failures or sheet.exhaustion < state.exhaustion) and not sheet.dead:
        notes.append(
            "Their exhaustion or failed saves would be fatal here, so they stop one short."
        )
    if (state.hp or 0) > sheet.adjusted_max_hp:
        notes.append(f"The {reading.medium} has {state.hp} current HP, above this max. Check both.")
    return notes


def _summary_section(name: str, sheet: Sheet, house: HouseRules, stable: bool) -> Section:
    condition = sheet.status(house).condition
    if stable:
        condition, sheet = Condition.STABLE, replace(sheet, successes=0, failures=0)
    lines = [sheet_text.summary(sheet, house)]
    lines.append(f"Con {signed(sheet.con)} · Medicine {signed(sheet.medicine)}")
    if usual_max := sheet_text.describe_usual_max_hp(sheet, house):
        lines.append(f"Usual max HP {usual_max}")
    if sheet.traits != Traits():
        lines.append(f"Traits: {', '.join(list_traits(sheet.traits))}")
    return Section(heading(name, condition), lines)


def _changes_section(turn: Turn5e, existing: Character5e, sheet: Sheet, action: Import) -> Section:
    intro: Line = f"This updates your {existing.name}."
    if existing.owner is None:
        intro = f"This updates the NPC {existing.name}."
    elif existing.owner != turn.actor.user:
        player = Mention("user", existing.owner)
        intro = (f"⚠️ This updates {existing.name}, who is played by ", player, ".")
    changed = changes(*(turn.sheets.all_values(s) for s in (existing.sheet, sheet)))
    kept = "spent dice and history" if action.take_hp else "damage, spent dice and history"
    lines = [intro, *(changed or ["Nothing."]), f"Their {kept} are kept."]
    in_file = list_traits(traits.with_values(Traits(), action.reading.trait_values))
    if others := [trait for trait in list_traits(sheet.traits) if trait not in in_file]:
        lines.append(f"Not in the {action.reading.medium}, and kept too: {', '.join(others)}.")
    return Section("What Save changes", lines)


def _alternative_max_hp_buttons(action: Import, values: tuple[str, ...]) -> list[Button]:
    others = [hp for hp in map(str, action.reading.max_hp_choices) if hp != values[0]]
    return [Button(f"Use max HP {hp}", replace(action, edited=(hp, *values[1:]))) for hp in others]


def _hp_buttons(turn: Turn5e, action: Import, existing: Character5e, sheet: Sheet) -> list[Button]:
    """Return the button that switches between the imported and stored HP, if there is a choice."""
    if action.take_hp:
        return [Button("Keep their damage", replace(action, take_hp=False))]
    if not _may_take_hp(turn, existing):
        return []
    reading = action.reading
    hp = min(current_hp(sheet.max_hp, reading.state), turn.sheets.gauges(sheet)["HP"].full or 0)
    take = Button(f"Take the {reading.medium}'s HP: {hp}", replace(action, take_hp=True))
    return [take] if hp != sheet.hp else []


def _preview_card(turn: Turn5e, action: Import, name: str, values: tuple[str, ...]) -> Card:
    reading, existing = action.reading, namesake(turn.campaign, name)
    notes, alternatives = list(reading.notes), _alternative_max_hp_buttons(action, values)
    buttons = [Button("Edit", replace(action, step="edit"), "primary"), Button("Cancel", Cancel())]
    try:
        sheet = _build_sheet(turn, action, values, existing)
    except Refusal as problem:
        mistakes = str(problem).splitlines()
        sections = [Section(f"{name} cannot be saved yet", [*mistakes, "Press Edit."])]
    else:
        buttons.insert(0, Button("Save", replace(action, step="save"), "good"))
        stable = existing is None and is_stable(sheet, reading.state)
        sections = [_summary_section(name, sheet, turn.house, stable)]
        if existing:
            sections.append(_changes_section(turn, existing, sheet, action))
            alternatives += _hp_buttons(turn, action, existing, sheet)
        else:
            notes += _new_character_notes(sheet, reading)
    workings = [f"Max HP: {reading.max_hp.working}", f"Medicine: {reading.medicine.working}"]
    if existing and reading.medicine_guessed and not action.edited:
        workings[-1] += f". That is only a guess, so their {values[-2]} is kept"
    workings += [f"{traits.NAMES[key]}: from {t.origin}" for key, t in reading.traits.items()]
    title = f"In the {reading.medium}" if action.edited else "How it was worked out"
    sections.append(Section(title, workings))
    if len(notes) > _MOST_NOTES:
        notes[_MOST_NOTES:] = ["There is more of this kind: check every number."]
    if notes:
        sections.append(Section("⚠️ Check these", notes))
    lines = ["Nothing is stored until you press Save."]
    return Card(f"From {reading.source}", lines, sections, [buttons, alternatives], private=True)


_BEYOND = (
    "1. Set the character's privacy to Public.",
    (
        "2. Open ",
        Link("this address", f"https://{BEYOND_ADDRESS}"),
        ", and add the number from your sheet's address to its end.",
    ),
    "3. Save the page of text that appears as a file.",
)
_FOUNDRY = "Right-click the character in the Actors tab, and choose Export Data."
_AVRAE = "Type !sheet. On Avrae's answer, choose Apps, and then Read into Respite."


def import_help(turn: Turn5e, action: ImportHelp) -> Card:
    lines = [
        "Save a file as below, and attach it to /character import. "
        "On a phone, typing five numbers into /character create is quicker."
    ]
    sections = [
        Section("D&D Beyond", _BEYOND),
        Section("Foundry", [_FOUNDRY]),
        Section("Avrae, with no file", [_AVRAE]),
    ]
    return Card("Getting a character file", lines, sections, private=True)
