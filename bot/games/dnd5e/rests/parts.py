"""The plan in words and buttons: each character's part, whose turn it is, and Suggest."""

from collections.abc import Sequence
from fractions import Fraction
from string import ascii_lowercase

from msgspec.structs import replace

from bot.engine.actions import Suggest
from bot.engine.cards import Button, Card, Line, Strong
from bot.engine.formatting import count, join_and
from bot.engine.rests import MedicsTurn
from bot.games.dnd5e.actions import PlayPart
from bot.games.dnd5e.rests import advice, statuses
from bot.games.dnd5e.rests.advice import PatientCase
from bot.games.dnd5e.rests.plans import PlannedRest, PlanStep, kit_uses_by_giver
from bot.games.dnd5e.state import Character5e, Turn5e
from bot.games.dnd5e.text import roll_text

_MOST_NAMED = 2


def rounded_dice_spent(step: PlanStep) -> int:
    """Return the average Hit Dice that a step spends, rounded, and at least 1 if it spends any."""
    mean = step.prospect.dice
    return max(1, round(mean)) if mean else 0


def describe_dice(step: PlanStep) -> str:
    """Return a step's Hit Dice, as in "about 2 dice", or "" if it spends none."""
    if not (dice := rounded_dice_spent(step)):
        return ""
    certain = step.prospect.spent.get(dice) == 1
    return f"{'' if certain else 'about '}{count(dice, 'die', 'dice')}"


def accept_action(rest: PlannedRest) -> PlayPart:
    """Return the Accept button's action, which records each member's planned dice and kits."""

    def letters(counts: dict[int, int]) -> str:
        last = len(ascii_lowercase) - 1
        return "".join(ascii_lowercase[min(counts.get(id, 0), last)] for id in rest.members)

    dice = {step.patient.id: rounded_dice_spent(step) for step in rest.plan}
    return PlayPart(letters(dice), letters(kit_uses_by_giver(rest.plan)).rstrip("a"))


def plan_buttons_for(rest: PlannedRest) -> list[Button]:
    """Return the button that plays the presser's part, and Without kits where that would heal."""
    if not rest.plan:
        return []
    action = accept_action(rest)
    if not rest.has_treatment:
        return [Button("Roll until full", action, "primary")]
    found = [Button("Accept", action, "primary", "play your part of the plan")]
    if any(step.giver and step.without_kit.hp for step in rest.plan):
        about = "the same, but give and take no kit"
        found.append(Button("Without kits", replace(action, without_kits=True), about=about))
    return found


def describe_care(step: PlanStep, known: Character5e | None = None) -> str:
    """Return a step's kit and check, each with whose it is, unless that healer is `known`."""

    def whose(healer: Character5e) -> str:
        if known and healer.id == known.id:
            return ""
        return "own " if healer.id == step.patient.id else f"{healer.name}'s "

    if step.giver and step.giver == step.checker:
        return f"{whose(step.giver)}kit and check"
    if step.giver and step.checker:
        known = None
    cares = (("kit", step.giver), ("check", step.checker))
    return " and ".join(f"{whose(healer)}{care}" for care, healer in cares if healer)


def describe_part(rest: PlannedRest, step: PlanStep, known: Character5e | None = None) -> str:
    """Return a step in words, as in "own kit, then 2 dice". The healer `known` is not named."""
    care, dice = describe_care(step, known), describe_dice(step)
    ways = rest.patient(step.patient).offer.ways
    if dice and ways and not care:  # it is known by now how they are rolled
        dice += roll_text.WAY_SUFFIXES[ways[0]]
    return ", then ".join(filter(None, [care, dice])) or "half max HP"


def _accepted_mark(rest: PlannedRest, patient: Character5e) -> str:
    member = rest.members[patient.id]
    if not member.accepted:
        return ""
    return " ✓ without kits" if member.no_kits else " ✓"


def describe_parts(rest: PlannedRest, first: MedicsTurn | None) -> dict[int, str]:
    """Return each patient's part of the plan in words, by id.

    `first` has the healers who must press Accept. If there is only one, the parts do not name them.
    """
    medic = rest.campaign.characters[first.medics[0]] if first and first.purpose else None
    found = {c.id: "a kit, if one is left" + _accepted_mark(rest, c) for c in rest.short_of_kits}
    for step in rest.plan:
        tick = _accepted_mark(rest, step.patient) if rest.awaited_healers(step) else ""
        found[step.patient.id] = describe_part(rest, step, medic) + tick
    return found


def _describe_medics_checks_and_kits(plan: Sequence[PlanStep], medic: int) -> str:
    checked = [s.patient for s in plan if s.checker and s.checker.id == medic]
    names = ["yourself" if c.id == medic else c.name for c in checked]
    deeds = []
    if names:
        many = f"all {len(names)}" if len(names) == len(plan) else f"{len(names)} of them"
        deeds.append(f"check {join_and(names) if len(names) <= _MOST_NAMED else many}")
    if kits := kit_uses_by_giver(plan)[medic]:
        deeds.append(f"use {kits} of your kits")
    return ", and ".join(deeds)


def whose_turn(rest: PlannedRest) -> MedicsTurn | None:
    """Return the healers who must still press Accept and the patients waiting, or None if none."""
    medics, waiting = set[int](), []
    for step in rest.plan:
        healers = rest.awaited_healers(step)
        if statuses.is_left_to_orders(rest, step.patient):  # Finish makes any check
            healers = list(filter(None, [rest.awaited_giver(step)]))
        medics.update(healer.id for healer in healers)
        if healers and rest.has_accepted(step.patient) and rest.awaited_giver(step) != step.patient:
            waiting.append(step.patient.id)
    if not medics:
        return None
    to = _describe_medics_checks_and_kits(rest.plan, *medics) if len(medics) == 1 else ""
    return MedicsTurn(sorted(medics), waiting, to)


def _step_line(rest: PlannedRest, step: PlanStep) -> Line:
    """Return Suggest's line for one step: its kit, its check and DC, and the average result."""
    care = []
    if step.giver:
        care.append(": own kit" if step.giver == step.patient else f": kit from {step.giver.name}")
    if step.checker:
        check = PatientCase(rest, step.patient).check_by(step.checker, step.giver is not None)
        own = step.checker == step.patient
        whose = "own Medicine check" if own else f"Medicine check by {step.checker.name}"
        edge = f", with {check.edge}" if check.edge else ""
        care.append(f"{', then' if care else ':'} {whose} (DC {check.dc}{edge})")
    worth = f". {step.prospect}"
    if step.giver:
        worth += f" (the kit: {advice.describe_gain(step.prospect, step.without_kit)})"
    return Strong(step.patient.name), *(care or [": no more treatment"]), worth


def _plan_totals_lines(plan: Sequence[PlanStep]) -> list[Line]:
    hp = sum((step.prospect.hp for step in plan), Fraction(0))
    dice = sum((step.prospect.dice for step in plan), Fraction(0))
    kits = kit_uses_by_giver(plan).total()
    kit_uses = count(kits, "kit use") if kits else "no kits"
    cost = f"{roll_text.format_average_dice(dice)} and {kit_uses}"
    lines: list[Line] = [f"{roll_text.format_average_hp(hp)} for the party, for {cost}."]
    if kits > 1:
        added = hp - sum(step.without_kit.hp for step in plan)
        saved = sum(step.without_kit.dice for step in plan) - dice
        lines.append(f"🧰 The kits are worth {advice.describe_saving(added, saved)}.")
    return lines


def suggest(turn: Turn5e, action: Suggest) -> Card:
    """Handle Suggest: show the plan's steps with their average results, and Accept."""
    turn.require_approved()
    rest, title = PlannedRest.of(turn), "Suggested plan"
    passed_over = advice.unwilling_healers_note(rest, rest.untreated)
    if not rest.plan:
        nothing = "No kit, check or Hit Die would add more than 1 HP now. Press Done."
        return Card(title, [nothing, *passed_over], private=True)
    lines = _plan_totals_lines(rest.plan) if len(rest.plan) > 1 else []
    lines += [*(_step_line(rest, step) for step in rest.plan), *passed_over]
    lines += advice.uncounted_rules_note(rest.house, ("rest", "wakes"))
    footer = (
        "Figures are averages. Accept plays your characters' part, and a GM's plays everyone's."
    )
    return Card(title, lines, controls=[plan_buttons_for(rest)], footer=footer, private=True)
