"""The methods `healer-feat` and `hit-die`, which spend a die outside a rest."""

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
from bot.games.dnd5e.rules.feats import Mended
from bot.games.dnd5e.rules.formulas import MIDDLING_DICE, Scene
from bot.games.dnd5e.state import Campaign5e, Character5e, Turn5e
from bot.games.dnd5e.text import roll_text
from bot.play.characters import choose
from bot.play.names import find


def field_dice_allowed(house: HouseRules, campaign: Campaign5e, character: Character5e) -> int:
    """Return how many they may spend now, with any dice in the formula at their middle."""
    if is_resting(campaign, character):
        return 0
    scene = Scene(house, MIDDLING_DICE, campaign.clock)
    return max(0, scene.read(house.field_dice, character.sheet, ""))


def field_dice_offered(house: HouseRules, campaign: Campaign5e, character: Character5e) -> int:
    """Return the most that they can ask for. A formula with dice is rolled only afterwards."""
    left = len(character.sheet.dice_left)
    return (
        left
        if house.field_dice.has_dice
        else min(left, field_dice_allowed(house, campaign, character))
    )


def _how_many(action: Heal, character: Character5e, most: int) -> int:
    if action.amount is not None:
        return read_number("The number of Hit Dice", action.amount, 1, most)
    if most == 1:
        return 1
    buttons = [
        Button(count(n, "die", "dice"), replace(action, amount=str(n)), "primary")
        for n in range(1, most + 1)
    ]
    raise Ask(f"How many of {character.name}'s Hit Dice?", ["They stop at full HP."], buttons)


def spend_field_dice(turn: Turn5e, action: Heal, character: Character5e) -> Card:
    house = turn.house
    sheet = choose.require_fit(turn, choose.authorised(turn, character), deed="act").sheet
    if not sheet.status(house).missing:
        raise Refusal(f"{character.name} is at full HP. /party shows who is hurt.")
    if not sheet.dice_left:
        raise Refusal(f"{character.name} has no Hit Dice left. Use magic, or /rest.")
    wanted, scene = (
        _how_many(action, character, field_dice_offered(house, turn.campaign, character)),
        consequences.scene_for(house, turn, character),
    )
    wanted = min(wanted, scene.read(house.field_dice, sheet, "Hit Dice allowed"))
    after, dice = feats.field_dice(sheet, wanted, house, scene.dice)
    headline = f"{character.name} spends {count(len(dice), 'Hit Die', 'Hit Dice')}"
    working = roll_text.dice_working(dice)
    healed = consequences.healed(sheet, after)
    turn.log(headline, working, turn.set_sheet(character, after), occasion=healed)
    return Card(headline, [*working, turn.line(character)], tone="good")


def no_feat(house: HouseRules, patient: Character5e, healer: Character5e) -> str | None:
    """Return why the Healer feat would not work, if it would not."""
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


def no_recovery(house: HouseRules, campaign: Campaign5e, character: Character5e) -> str | None:
    """Return why they cannot spend a Hit Die by Durable, if they cannot."""
    if not feats.has_speedy_recovery(character.sheet, house):
        if house.field_dice.constant != 0:
            if is_resting(campaign, character):
                return (
                    f"{character.name} is resting, so their Hit Dice are spent from the rest card."
                )
            return f"The house rule gives {character.name} no dice now. Spend them in a /rest."
        return (
            "The method hit-die needs the Durable trait, and the 2024 rules. "
            "Otherwise Hit Dice are spent in a /rest."
        )
    if not character.sheet.status(house).missing:
        return f"{character.name} is at full HP. /party shows who is hurt."
    if not character.sheet.dice_left:
        return f"{character.name} has no Hit Dice left. Use magic, or /rest."
    if _awaits_kit(house, campaign, character):
        return f"In this rest, {character.name}'s Hit Dice need a kit use first."
    return None


def _awaits_kit(house: HouseRules, campaign: Campaign5e, character: Character5e) -> bool:
    if not is_resting(campaign, character):
        return False
    patient = OpenRest(house, campaign).patient(character)
    return patient.kind.needs_kit and not patient.progress.kit


def likely_healer(turn: Turn5e, who: Who) -> Character5e | None:
    """Return whose feats to offer, before anyone has been asked who heals."""
    if who is None:
        return choose.active(turn.campaign, turn.actor)
    return choose.authorised(turn, find(turn.campaign, who, turn.actor))


def buttons(
    house: HouseRules, turn: Turn5e, patient: Character5e, healer: Character5e | None
) -> list[Button]:
    """Return a button for each of the two methods that would work now."""
    found = []
    if healer and healer.sheet.status(house).can_give_aid and not no_feat(house, patient, healer):
        found.append(Button("Healer feat", Heal(patient.id, "healer-feat", healer.id), "primary"))
    can_act = turn.may_act_for(patient) and patient.sheet.status(house).can_act
    has_use = bool(patient.sheet.dice_left and patient.sheet.status(house).missing)
    if can_act and has_use and field_dice_allowed(house, turn.campaign, patient):
        label = (
            "Hit Dice…" if field_dice_offered(house, turn.campaign, patient) > 1 else "One Hit Die"
        )
        found.append(Button(label, Heal(patient.id, "hit-die"), "primary"))
    elif can_act and not no_recovery(house, turn.campaign, patient):
        found.append(Button("Hit Die (Durable)", Heal(patient.id, "hit-die"), "primary"))
    return found


def _warn_in_rest(turn: Turn5e, character: Character5e, added: int) -> None:
    """Ask first in a rest, where a trait's die counts as spent and might have done more."""
    if not is_resting(turn.campaign, character):
        return
    patient, lines = OpenRest.of(turn).patient(character), []
    if patient.can_gain and patient.kind.has_checks and not patient.progress.spent:
        lines.append(
            f"It counts as {character.name}'s first die of this rest, so treatment is over."
        )
    if patient.offer.ways and patient.healing.added > added:
        lines.append(f"From the rest card it would add Con, {signed(patient.healing.added)}.")
    if lines:
        confirm(turn.move, "Spend the die this way?", lines, "Go ahead")


def _count_in_rest(turn: Turn5e, patient: Character5e, mended: Mended, kit: bool) -> None:
    if patient.id not in turn.campaign.resting:
        return
    progress = turn.rest.members[patient.id].progress
    if kit and _awaits_kit(turn.house, turn.campaign, patient):
        progress = replace(progress, kit=True)
    if mended.used_hit_die:
        progress = progress.with_spent(mended.die.size)
    turn.change_member(patient, progress=progress)
    gain = mended.sheet.hp - patient.sheet.hp
    turn.note(f"{'Healer feat' if kit else 'Durable'} {signed(gain)}", patient, hp=gain)


def _report(turn: Turn5e, patient: Character5e, healer: Character5e | None, mended: Mended) -> Card:
    die, title = mended.die, f"Durable: {patient.name} spends a Hit Die"
    turn.set_sheet(patient, mended.sheet)
    traits = roll_text.die_traits([die])
    if len(die.faces) > 1:
        traits.append("a 1 was rolled again")
    total = roll_text.die_sum(replace(die, faces=()))
    dice_line = f"🎲 d{die.size}: {total}{roll_text.in_brackets(traits)}"
    lines: list[Line] = [dice_line]
    if healer:
        title = f"Healer feat: {healer.name} tends {patient.as_seen_by(healer)}"
        kits_left = spend_kit(turn, healer)
        if healer.id != patient.id:  # or else their own line has it
            lines.insert(0, kits_left)
    _count_in_rest(turn, patient, mended, kit=healer is not None)
    healed = consequences.healed(patient.sheet, mended.sheet)
    turn.log(title, [dice_line], patient, healer, occasion=healed)
    if patient.id in turn.campaign.resting:  # a song comes with a first die
        spending = Spending(turn, patient)
        spending.bonuses()
        lines += spending.finish()
    return Card(title, [*lines, turn.line(patient)], tone="good")


def _use_feat(turn: Turn5e, patient: Character5e, healer: Character5e) -> Card:

    if turn.house.edition.healer == "heals a d6":
        mended = feats.healer_2014(patient.sheet, turn.house, turn.dice(patient, by=healer))
    else:
        _warn_in_rest(turn, patient, healer.sheet.proficiency)
        mended = feats.healer_2024(
            patient.sheet, healer.sheet, turn.house, turn.dice(patient, by=healer)
        )
    return _report(turn, patient, healer, mended)


def healer_feat(turn: Turn5e, action: Heal, patient: Character5e) -> Card:
    def again(id: int) -> Heal:
        return replace(action, healer=id)

    healer = None
    if action.healer is None:
        able = (c for c in turn.campaign.present if c.sheet.status(turn.house).can_give_aid)
        trained = [c for c in able if c.sheet.traits.healer]
        healer = choose.one_of(turn, trained, again, choose.WHO_HEALS)
    in_rest = patient.id in turn.campaign.resting
    healer = choose.choose_healer(
        turn, healer.id if healer else action.healer, again, None, in_rest
    )
    if reason := no_feat(turn.house, patient, healer):
        raise Refusal(reason)
    if turn.house.edition.healer == "heals a d6" or turn.may_act_for(patient):
        turn.means(again(healer.id))
        return _use_feat(turn, patient, healer)
    answer = AcceptFeat(patient.id, healer.id)
    choices = [Button("Accept", answer, "good"), Button("Deny", replace(answer, accepted=False))]
    lines = [f"It spends one of {patient.name}'s Hit Dice, so their player or a GM must agree."]
    headline = f"{healer.name} offers {patient.name} the Healer feat"
    turn.log(headline, [], patient, healer)
    return Card(headline, lines, controls=[choices], calls=(patient.id,))


def answer_feat(turn: Turn5e, action: AcceptFeat) -> Card:
    patient = choose.authorised(turn, find(turn.campaign, action.patient))
    if not action.accepted:
        headline = f"{patient.name} turns down the Healer feat"
        turn.log(headline, [], patient)
        return Card(headline)
    choose.require_alive(patient)
    in_rest = patient.id in turn.campaign.resting
    healer = choose.require_fit(turn, find(turn.campaign, action.healer), in_rest)
    if turn.house.edition.healer != "heals a Hit Die":
        raise Refusal("The edition has changed since that was offered. Use /heal again.")
    if reason := no_feat(turn.house, patient, healer):
        raise Refusal(reason)
    return _use_feat(turn, patient, healer)


def hit_die(turn: Turn5e, character: Character5e) -> Card:
    choose.require_fit(turn, choose.authorised(turn, character), deed="act")
    if reason := no_recovery(turn.house, turn.campaign, character):
        raise Refusal(reason)
    _warn_in_rest(turn, character, 0)

    mended = feats.speedy_recovery(character.sheet, turn.house, turn.dice(character))
    return _report(turn, character, None, mended)
