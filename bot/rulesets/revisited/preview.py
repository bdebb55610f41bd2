"""Showing what a file says, and saving it only when the player agrees."""

from collections.abc import Sequence
from typing import Literal

from msgspec.structs import replace

from bot.dnd5e.importers.reading import Reading, Wear
from bot.engine.actions import Action, Cancel
from bot.engine.refusal import Refusal
from bot.engine.state import MAX_AMOUNT, Character, Condition
from bot.engine.text.cards import Button, Card, Form, Section
from bot.engine.text.formatting import heading, signed
from bot.engine.text.parsing import read_name
from bot.play import characters
from bot.rulesets.revisited import editing, wording, wounds
from bot.rulesets.revisited.house import House, house_rules
from bot.rulesets.revisited.sheet import Hero, Play, Sheet

_MOST_NOTES = 12


class Import(Action, frozen=True):
    """`edited` holds the form's values once the player has changed them.

    `updates` and `kits` are the character, and their kit uses, as the preview last showed them.
    """

    lasts = "campaign"
    reading: Reading
    step: Literal["preview", "edit", "save"] = "preview"
    edited: tuple[str, ...] | None = None
    updates: int | None = None
    kits: str | None = None


def _worn(sheet: Sheet, wear: Wear, house: House) -> Sheet:
    """Leaves someone who is stable as dying: how long they sleep is rolled on saving."""
    hp = sheet.max_hp - wear.damage if wear.hp is None else wear.hp
    pools = [replace(p, left=max(0, p.total - wear.spent.get(p.size, 0))) for p in sheet.dice]
    sheet = replace(
        sheet, hp=max(0, hp), temp=min(MAX_AMOUNT, max(0, wear.temp)), dice=tuple(pools)
    )
    sheet = wounds.with_exhaustion(sheet, wear.exhaustion, house)
    if not sheet.dying:  # above 0 HP, any death saves are left over from an earlier fall
        return sheet
    return wounds.fail_saves(
        replace(sheet, successes=min(2, max(0, wear.successes))), max(0, wear.failures)
    )


def _is_stable(sheet: Sheet, wear: Wear) -> bool:
    return sheet.dying and (wear.stable or wear.successes >= 3)


def _existing(turn: Play, typed: str) -> tuple[str, Hero | None]:
    try:
        name = read_name(typed)
    except Refusal as problem:
        raise Refusal(f"{problem} The name option of /character import can give another.") from None
    existing = characters.namesake(turn.campaign, name)
    if existing and not turn.may_act_for(existing):
        raise Refusal(
            f"Someone else's character is called {existing.name}. "
            "Import again, and give another name in the name option."
        )
    if existing is None:
        characters.require_room(turn.campaign)
    return (existing.name if existing else name), existing


def _sheet(turn: Play, values: Sequence[str], wear: Wear, existing: Hero | None) -> Sheet:
    sheet, house = editing.read_form(values), house_rules(turn.campaign.settings)
    if existing:
        return editing.revise(existing.sheet, sheet, house, turn.actor.gm)
    return _worn(sheet, wear, house)


def bring(turn: Play, action: Import) -> Card:
    reading = action.reading
    name, existing = _existing(turn, reading.name)
    values = action.edited or reading.form
    if (updates := existing.id if existing else None) != action.updates:
        action = replace(action, step="preview", updates=updates, kits=values[-1])
    if existing and (not action.edited or values[-1] == action.kits):
        # The bot has been counting kit uses, and the file has not.
        values = (*values[:-1], str(existing.sheet.kits))
        action = replace(action, kits=values[-1], edited=action.edited and values)
    if action.step == "edit":

        def accept(answers: Sequence[str]) -> tuple[str, ...]:
            _sheet(turn, answers, reading.wear, existing)
            return tuple(answers)

        values = turn.fill(Form(name, editing.FORM, values), accept)
        action = replace(action, edited=values)
    if action.step != "save":
        return _preview(turn, action, name, existing, values)
    sheet = _sheet(turn, values, reading.wear, existing)
    if existing:
        return characters.rewrite(turn, existing, sheet, f"{name} is updated from {reading.source}")
    if _is_stable(sheet, reading.wear):
        sheet = wounds.stabilise(sheet, turn.dice(Character(turn.serial, name, sheet)))
    return characters.enlist(turn, name, sheet, turn.actor.user)


def _preview(
    turn: Play, action: Import, name: str, existing: Hero | None, values: tuple[str, ...]
) -> Card:
    reading, house = action.reading, house_rules(turn.campaign.settings)
    notes = list(dict.fromkeys(reading.notes))
    buttons = [Button("Edit", replace(action, step="edit"), "primary"), Button("Cancel", Cancel())]
    try:
        sheet = _sheet(turn, values, reading.wear, existing)
    except Refusal as problem:
        top = Section(f"{name} cannot be saved yet", [*str(problem).splitlines(), "Press Edit."])
    else:
        buttons.insert(0, Button("Save", replace(action, step="save"), "good"))
        condition = sheet.condition(house)
        if not existing and _is_stable(sheet, reading.wear):
            condition, sheet = Condition.STABLE, replace(sheet, successes=0, failures=0)
            notes.append("Stable at 0 HP. The hours until they wake are rolled when you save.")
        if not existing and (reading.wear.hp or 0) > sheet.max_hp:
            notes.append(f"The file has {reading.wear.hp} current HP, above this max. Check both.")
        if sheet.ceiling(house) < sheet.max_hp:
            notes.append(f"Exhaustion halves max HP, from {sheet.max_hp}, in this campaign.")
        skills = f"Con {signed(sheet.con)} · Medicine {signed(sheet.medicine)}"
        top = Section(heading(name, condition), [wording.status(sheet, house), skills])
    workings = [f"Max HP: {reading.max_hp_working}", f"Medicine: {reading.medicine_working}"]
    sections = [top, Section("In the file" if action.edited else "How it was worked out", workings)]
    if notes:
        more = ["There is more of this kind: check every number."] * (len(notes) > _MOST_NOTES)
        sections.append(Section("⚠️ Check these", notes[:_MOST_NOTES] + more))
    readings = dict.fromkeys([reading.form[0], *map(str, reading.other_max_hp)])
    others = [
        Button(f"Use max HP {hp}", replace(action, step="preview", edited=(hp, *values[1:])))
        for hp in readings
        if hp != values[0] and len(readings) > 1
    ]
    lines = ["Nothing is stored until you press Save."]
    if existing:
        lines.append(
            f"This updates {name}, keeping their damage, spent dice, kit uses and history."
        )
    return Card(f"From {reading.source}", lines, sections, [buttons, others], private=True)
