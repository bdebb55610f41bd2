"""The /heal methods `healer-feat` and `hit-die`, which heal with a die without a rest card.

`hit-die` is 2024's Durable feat, or the house rule `field_dice`: Hit Dice spent outside a rest.
"""

from msgspec.structs import replace

from bot.engine.actions import Heal, Who
from bot.engine.cards import Button, Card, Line
from bot.engine.formatting import count, signed
from bot.engine.parsing import read_number
from bot.engine.prompts import Ask, confirm
from bot.engine.refusal import Refusal
from bot.games.dnd5e import consequences
from bot.games.dnd5e.actions import AcceptFeat
from bot.games.dnd5e.consequences import spend_kit
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rests.open_rest import OpenRest, is_resting
from bot.games.dnd5e.rests.steps import Spending
from bot.games.dnd5e.rules import feats
from bot.games.dnd5e.rules.feats import FeatHealing
from bot.games.dnd5e.rules.formulas import MIDDLING_DICE, Scene
from bot.games.dnd5e.state import Campaign5e, Character5e, Turn5e
from bot.games.dnd5e.text import roll_text
from bot.play.characters import choose
from bot.play.names import find


def field_dice_allowed(house: HouseRules, campaign: Campaign5e, character: Character5e) -> int:
    """Return how many Hit Dice `field_dice` allows now, taking its formula's dice at average."""
    if is_resting(campaign, character):
        return 0
    scene = Scene(house, MIDDLING_DICE, campaign.clock)
    return max(0, scene.evaluate(house.field_dice, character.sheet, ""))


def _field_dice_offered(turn: Turn5e, character: Character5e) -> int:
    """Return the most Hit Dice to offer. If the `field_dice` formula rolls, that is all left."""
    left = len(character.sheet.dice_left)
    if turn.house.field_dice.has_dice:
        return left
    return min(left, field_dice_allowed(turn.house, turn.campaign, character))


def _spend_field_dice(turn: Turn5e, action: Heal, character: Character5e) -> Card:
    """Spend Hit Dice outside a rest, asking how many if there is a choice."""
    house, sheet = turn.house, character.sheet
    if reason := _why_no_hit_die(house, character):
        raise Refusal(reason)
    most = _field_dice_offered(turn, character)
    if action.amount is None and most != 1:
        buttons = [
            Button(count(n, "die", "dice"), replace(action, amount=str(n)), "primary")
            for n in range(1, most + 1)
        ]
        raise Ask(f"How many of {character.name}'s Hit Dice?", ["They stop at full HP."], buttons)
    typed = "1" if action.amount is None else action.amount
    wanted = read_number("The number of Hit Dice", typed, 1, most)
    scene = consequences.scene_for(turn, character)
    wanted = min(wanted, scene.evaluate(house.field_dice, sheet, "Hit Dice allowed"))
    after, dice = feats.roll_field_dice(sheet, wanted, house, scene.dice)
    headline = f"{character.name} spends {count(len(dice), 'Hit Die', 'Hit Dice')}"
    working = roll_text.dice_working(dice)
    healed = consequences.healed_trigger(sheet, after)
    turn.log(headline, working, turn.set_sheet(character, after), trigger=healed)
    return Card(headline, [*working, turn.line(character)], tone="good")


def _why_no_hit_die(house: HouseRules, character: Character5e) -> str | None:
    if not character.sheet.status(house).missing:
        return f"{character.name} is at full HP. /party shows who is hurt."
    if not character.sheet.dice_left:
        return f"{character.name} has no Hit Dice left. Use magic, or /rest."
    return None


def _why_no_healer_feat(house: HouseRules, patient: Character5e, healer: Character5e) -> str | None:
    if not healer.sheet.traits.healer:
        return f"{healer.name} does not have the Healer trait. /character traits adds it."
    if not healer.sheet.kits:
        return f"{healer.name} has no kit uses left. Add some with /kits."
    if not patient.sheet.status(house).missing:
        return f"{patient.name} is at full HP. /party shows who is hurt."
    if house.edition.healer == "heals a d6" and patient.sheet.had_healer_feat:
        return f"{patient.name} has had the Healer feat since their last rest. Use magic, or /rest."
    if house.edition.healer == "heals a Hit Die" and not patient.sheet.dice_left:
        return f"{patient.name} has no Hit Dice left for the Healer feat. Use magic, or /rest."
    return None


def can_use_healer_feat(house: HouseRules, patient: Character5e, healer: Character5e) -> bool:
    can_give_aid = healer.sheet.status(house).can_give_aid
    return can_give_aid and not _why_no_healer_feat(house, patient, healer)


def why_no_durable_die(
    house: HouseRules, campaign: Campaign5e, character: Character5e
) -> str | None:
    if feats.has_speedy_recovery(character.sheet, house):
        reason = _why_no_hit_die(house, character)
        if not reason and _dice_need_kit(house, campaign, character):
            return f"In this rest, {character.name}'s Hit Dice need a kit use first."
        return reason
    if house.field_dice.constant == 0:
        return (
            "The method hit-die needs the Durable trait, and the 2024 rules. "
            "Otherwise Hit Dice are spent in a /rest."
        )
    if is_resting(campaign, character):
        return f"{character.name} is resting, so their Hit Dice are spent from the rest card."
    return f"The house rule gives {character.name} no dice now. Spend them in a /rest."


def _dice_need_kit(house: HouseRules, campaign: Campaign5e, character: Character5e) -> bool:
    """Return whether the character's rest needs a kit use before Hit Dice, and has had none."""
    if not is_resting(campaign, character):
        return False
    patient = OpenRest(house, campaign).patient(character)
    return patient.kind.needs_kit and not patient.progress.kit


def likely_healer(turn: Turn5e, who: Who) -> Character5e | None:
    """Return the healer named, refusing another's character, or else the active one, if any."""
    if who is None:
        return choose.active(turn.campaign, turn.actor)
    return choose.require_control(turn, find(turn.campaign, who, turn.actor))


def buttons(turn: Turn5e, patient: Character5e, healer: Character5e | None) -> list[Button]:
    """Return a button for `healer-feat` and one for `hit-die`, if each would work now."""
    house, campaign, found = turn.house, turn.campaign, []
    if healer and can_use_healer_feat(house, patient, healer):
        found.append(Button("Healer feat", Heal(patient.id, "healer-feat", healer.id), "primary"))
    if not (turn.may_act_for(patient) and patient.sheet.status(house).can_act):
        return found
    if not _why_no_hit_die(house, patient) and field_dice_allowed(house, campaign, patient):
        label = "Hit Dice…" if _field_dice_offered(turn, patient) > 1 else "One Hit Die"
        found.append(Button(label, Heal(patient.id, "hit-die"), "primary"))
    elif not why_no_durable_die(house, campaign, patient):
        found.append(Button("Hit Die (Durable)", Heal(patient.id, "hit-die"), "primary"))
    return found


def _confirm_die_in_rest(turn: Turn5e, character: Character5e, bonus: int) -> None:
    """In a rest, ask first if the feat's die ends treatment, or its `bonus` is below the rest's."""
    if not is_resting(turn.campaign, character):
        return
    patient, lines = OpenRest.of(turn).patient(character), []
    if patient.can_gain and patient.kind.has_checks and not patient.progress.spent:
        lines.append(
            f"It counts as {character.name}'s first die of this rest, so treatment is over."
        )
    if patient.offer.ways and patient.healing.added > bonus:
        lines.append(f"From the rest card it would add Con, {signed(patient.healing.added)}.")
    if lines:
        confirm(turn.move, "Spend the die this way?", lines, "Go ahead")


def _record_in_rest(turn: Turn5e, patient: Character5e, healing: FeatHealing, kit: bool) -> None:
    """If the patient is resting, record the feat in the rest. `kit` means Healer, not Durable."""
    if patient.id not in turn.campaign.resting:
        return
    progress = turn.rest.members[patient.id].progress
    if kit and _dice_need_kit(turn.house, turn.campaign, patient):
        progress = replace(progress, kit=True)
    if healing.used_hit_die:
        progress = progress.with_spent(healing.die.size)
    turn.change_member(patient, progress=progress)
    gain = healing.sheet.hp - patient.sheet.hp
    turn.add_to_story(f"{'Healer feat' if kit else 'Durable'} {signed(gain)}", patient, hp=gain)


def _apply_feat(
    turn: Turn5e, patient: Character5e, healer: Character5e | None, healing: FeatHealing
) -> Card:
    """Store and log a feat's healing, and return its card. With no healer, it is Durable."""
    die, title = healing.die, f"Durable: {patient.name} spends a Hit Die"
    turn.set_sheet(patient, healing.sheet)
    traits = roll_text.hit_die_traits([die])
    if len(die.faces) > 1:
        traits.append("a 1 was rolled again")
    total = roll_text.format_die_sum(replace(die, faces=()))
    dice_line = f"🎲 d{die.size}: {total}{roll_text.in_brackets(traits)}"
    lines: list[Line] = [dice_line]
    if healer:
        title = f"Healer feat: {healer.name} tends {patient.name_or_themself(healer)}"
        kits_left = spend_kit(turn, healer)
        if healer.id != patient.id:  # or else the patient's line shows the kits
            lines.insert(0, kits_left)
    _record_in_rest(turn, patient, healing, kit=healer is not None)
    healed = consequences.healed_trigger(patient.sheet, healing.sheet)
    turn.log(title, [dice_line], patient, healer, trigger=healed)
    if patient.id in turn.campaign.resting:  # a first die earns Song of Rest and the like
        spending = Spending(turn, patient)
        spending.add_bonuses()
        lines += spending.finish()
    return Card(title, [*lines, turn.line(patient)], tone="good")


def _roll_healer_feat(turn: Turn5e, patient: Character5e, healer: Character5e) -> Card:
    """Roll, store and log the Healer feat. In a rest, spending a Hit Die may need confirming."""
    dice = turn.dice(patient, by=healer)
    if turn.house.edition.healer == "heals a d6":
        healing = feats.healer_2014(patient.sheet, turn.house, dice)
    else:
        _confirm_die_in_rest(turn, patient, healer.sheet.proficiency)
        healing = feats.healer_2024(patient.sheet, healer.sheet, turn.house, dice)
    return _apply_feat(turn, patient, healer, healing)


def use_healer_feat(turn: Turn5e, action: Heal, patient: Character5e) -> Card:
    """Use the Healer feat, or offer it first if it would spend another player's Hit Die."""

    def with_healer(id: int) -> Heal:
        return replace(action, healer=id)

    who = action.healer
    if who is None:
        able = (c for c in turn.campaign.present if c.sheet.status(turn.house).can_give_aid)
        trained = [c for c in able if c.sheet.traits.healer]
        if found := choose.pressers_character(turn, trained, with_healer, choose.WHO_HEALS):
            who = found.id
    in_rest = patient.id in turn.campaign.resting
    healer = choose.choose_healer(turn, who, with_healer, in_rest=in_rest)
    if reason := _why_no_healer_feat(turn.house, patient, healer):
        raise Refusal(reason)
    if turn.house.edition.healer == "heals a d6" or turn.may_act_for(patient):
        turn.resolve_action(with_healer(healer.id))
        return _roll_healer_feat(turn, patient, healer)
    answer = AcceptFeat(patient.id, healer.id)
    choices = [Button("Accept", answer, "good"), Button("Deny", replace(answer, accepted=False))]
    lines = [f"It spends one of {patient.name}'s Hit Dice, so their player or a GM must agree."]
    headline = f"{healer.name} offers {patient.name} the Healer feat"
    turn.log(headline, [], patient, healer, request="healer-feat")
    return Card(headline, lines, controls=[choices], calls=(patient.id,))


def answer_feat(turn: Turn5e, action: AcceptFeat) -> Card:
    """Handle the patient's Accept or Deny of an offer of the Healer feat."""
    patient = choose.require_control(turn, find(turn.campaign, action.patient))
    if not action.accepted:
        headline = f"{patient.name} turns down the Healer feat"
        turn.log(headline, [], patient)
        return Card(headline)
    choose.require_alive(patient)
    in_rest = patient.id in turn.campaign.resting
    healer = choose.require_fit(turn, find(turn.campaign, action.healer), in_rest)
    if turn.house.edition.healer != "heals a Hit Die":
        raise Refusal("The edition has changed since that was offered. Use /heal again.")
    if reason := _why_no_healer_feat(turn.house, patient, healer):
        raise Refusal(reason)
    return _roll_healer_feat(turn, patient, healer)


def spend_hit_dice(turn: Turn5e, action: Heal, character: Character5e) -> Card:
    """Handle the method `hit-die`: by `field_dice` if that allows any, or else by Durable."""
    by_house_rule = field_dice_allowed(turn.house, turn.campaign, character)
    if not by_house_rule and action.amount not in (None, "1"):
        raise Refusal("The method hit-die takes no amount here. Leave it out.")
    choose.require_fit(turn, choose.require_control(turn, character), deed="act")
    if by_house_rule:
        return _spend_field_dice(turn, action, character)
    if reason := why_no_durable_die(turn.house, turn.campaign, character):
        raise Refusal(reason)
    _confirm_die_in_rest(turn, character, bonus=0)
    healing = feats.speedy_recovery(character.sheet, turn.house, turn.dice(character))
    return _apply_feat(turn, character, None, healing)
