"""A patient's choices with their Hit Dice."""

from collections.abc import Callable

from msgspec.structs import replace

from bot.engine.actions import Action, Done, Who
from bot.engine.prompts import Ask, confirm
from bot.engine.refusal import Refusal
from bot.engine.text.cards import Button, Card, Menu, Option, Row
from bot.engine.text.formatting import count, plus
from bot.engine.text.parsing import read_number
from bot.rulesets.revisited import care, checks, hit_dice, odds, wording, wounds
from bot.rulesets.revisited.hit_dice import Bedside, Extra, Way
from bot.rulesets.revisited.house import house_rules
from bot.rulesets.revisited.odds import Habit
from bot.rulesets.revisited.sheet import MAX_DICE, Hero, Party, Play

ROLLING = Habit(sure=False)


class Spend(Action, frozen=True):
    """With no way, asks. With no size, takes the largest: as many as the menu's answer says."""

    who: Who = None
    way: Way | None = None
    size: int | None = None


class Refill(Action, frozen=True):
    """Spend until full: rolling, unless the way is given."""

    who: Who = None
    way: Way | None = None


def bedside(party: Party, patient: Hero) -> Bedside:
    assert party.rest
    stay, extra = party.rest.members[patient.id].progress, Extra.of(party.rest.terms)
    return Bedside(patient.sheet, stay, party.rest.kind, house_rules(party.settings), extra)


def unfinished(party: Party) -> list[tuple[Hero, Bedside]]:
    """The members of the rest who are here and have not pressed Done."""
    members = [party.characters[id] for id, member in party.resting.items() if not member.done]
    return [(c, bedside(party, c)) for c in members if not c.away]


def why_not(party: Party, patient: Hero) -> str | None:
    """Why the rest has nothing more for this character, if that is so."""
    if patient.away or patient.id not in party.resting:
        return "is not part of this rest"
    at = bedside(party, patient)
    if party.resting[patient.id].done:
        return "is done with this rest"
    if not at.stay.restores:
        return "gets nothing more from this rest (the card says why)"
    if not at.missing:
        return "is at full HP"
    if at.stay.took_half_hp:
        return "has taken half, which ends their healing in this rest"
    if not at.sheet.dice_left and not at.half_hp_open:
        return "has no Hit Dice left"
    return None


def _spender(turn: Play, who: Who, again: Callable[[int], Action]) -> tuple[Hero, Bedside]:
    turn.require_approved()
    party = turn.campaign
    able = [c for c, at in unfinished(party) if hit_dice.ways(at)]
    if who is None and not any(map(turn.may_act_for, able)) and turn.active():
        patient = turn.mine(None, again)  # so that the refusal can say why
    else:
        patient = turn.one_of(who, able, again, "Nobody of yours can spend a Hit Die now.")
    if reason := why_not(party, patient):
        raise Refusal(f"{patient.name} {reason}. The rest card shows what is left.")
    at = bedside(party, patient)
    if hit_dice.ways(at):
        return patient, at
    if hit_dice.treatable(at):
        raise Refusal(f"{patient.name} needs a kit or a passed check first (R8). Use Treat one.")
    why = "rolled no maximum (R10)" if at.stay.spent else "had a failed check (R9)"
    raise Refusal(f"{patient.name} {why}, and can spend no more in this rest.")


def choices(patient: Hero, at: Bedside) -> list[Row]:
    """Every way to go on, with what each is worth on average."""
    ways, sheet = hit_dice.ways(at), at.sheet
    if not ways:
        return []
    singles, bulk, menus = [], [], []
    for way in ways:
        if way is Way.HALF_HP:
            healed = min(hit_dice.half_hp(at), at.missing)
            singles.append(Button(f"Half max HP, no dice · +{healed} HP", Spend(patient.id, way)))
            continue
        for size in (pool.size for pool in sheet.dice if pool.left):
            worth = wording.average(odds.die_worth(size, way, sheet.con, at.missing, at.house))
            label = f"One {wording.die(size, way)} · {worth}"
            singles.append(Button(label, Spend(patient.id, way, size), "primary"))
        if at.kind == "long" and len(sheet.dice_left) > 1:
            whole = odds.from_dice(at, ROLLING, way)
            verb = {Way.HALF: "Half", Way.MAXIMUM: "Spend"}.get(way, "Roll")
            label = f"{verb} until full · {wording.average(whole.hp)}"
            bulk.append(Button(label, Refill(patient.id, way)))
            menus += _several(patient, way, whole)
    return [singles, [*bulk, Button("Done", Done(patient.id))], *menus]


def _several(patient: Hero, way: Way, whole: odds.Prospect) -> list[Menu]:
    options = [
        Option(f"{n} dice · {wording.average(hp)}", str(n))
        for n, hp in enumerate(whole.by_number, 1)
        if n > 1
    ]
    menu = Menu(f"Several dice{wording.how(way)}", Spend(patient.id, way), options)
    return [menu] if options else []


def _warn_of_waste(turn: Play, patient: Hero, at: Bedside, again: Action) -> None:
    move = replace(turn.move, action=again)
    if Way.HALF_HP in hit_dice.ways(at) and hit_dice.half_hp(at) >= at.missing:
        lines = [f"Taking half max HP brings {patient.name} to full and costs no dice."]
        instead = Button("Take half", Spend(patient.id, Way.HALF_HP), "primary")
        confirm(move, "Spend dice anyway?", lines, "Go ahead", instead)
    # In a short rest, a check after the kit betters one die only, which is not worth a stop.
    healers = care.awake(turn.campaign) if at.kind == "long" and hit_dice.treatable(at) else []
    if best := checks.best_checker(at, healers, patient, False):
        gain = checks.checked_by(at, best, patient, False).hp - odds.from_here(at).hp
        if gain > odds.ALMOST_NOTHING:
            lines = [
                f"A check by {best.name} is free, and worth {wording.average(gain)}.",
                "Once a die is spent, it is too late for one.",
            ]
            confirm(move, f"Spend {patient.name}'s dice without a check?", lines, "Go ahead")


def spend(turn: Play, action: Spend) -> Card:
    patient, at = _spender(turn, action.who, Spend)
    way, size = action.way, action.size
    if way is None:
        lines = [wording.status(at.sheet, at.house), "Figures are averages, after the cap."]
        raise Ask(f"{patient.name}'s Hit Dice", lines, *choices(patient, at))
    if way not in hit_dice.ways(at) or (size and size not in at.sheet.dice_left):
        raise Refusal(f"That choice is no longer open to {patient.name}. Press Hit Dice again.")
    if way is Way.HALF_HP:
        take_half_hp(turn, patient)
    else:
        most = 1 if size else read_number("Dice", "".join(turn.move.answers or ()), 1, MAX_DICE)
        _warn_of_waste(turn, patient, at, action)
        spend_dice(turn, patient, ROLLING, way, size, most)
    return _report(turn, patient)


def refill(turn: Play, action: Refill) -> Card:
    patient, at = _spender(turn, action.who, Refill)
    ways = hit_dice.ways(at)
    if action.way not in (None, *ways) or (action.way or ways[0]) is Way.HALF_HP:
        return spend(turn, Spend(patient.id))
    _warn_of_waste(turn, patient, at, replace(action, who=patient.id))
    spend_dice(turn, patient, ROLLING, action.way)
    return _report(turn, patient)


def _report(turn: Play, patient: Hero) -> Card:
    patient = turn.find(patient.id)
    controls = choices(patient, bedside(turn.campaign, patient))
    return turn.report(patient, controls=controls, tone="good")


def _keep(turn: Play, patient: Hero, at: Bedside) -> None:
    turn.set_sheet(patient, at.sheet)
    turn.change_member(patient, progress=at.stay)


def take_half_hp(turn: Play, patient: Hero, why: str = "") -> None:
    before = bedside(turn.campaign, turn.find(patient.id))
    after = hit_dice.take_half_hp(before)
    _keep(turn, patient, after)
    sum_ = f"{before.sheet.ceiling(before.house) // 2}{plus(before.sheet.con)}"
    lines = [f"{why}Half max HP (R13): {sum_} = {hit_dice.half_hp(before)}"]
    lines += wording.difference(before.sheet, after.sheet, after.house)
    turn.note(f"{patient.name} takes half", lines, patient)


def _add_bonus(turn: Play, patient: Hero, at: Bedside) -> tuple[Bedside, list[str]]:
    """Once, with the first Hit Die, so that no die is spent on HP that the bonus would give."""
    if at.stay.had_bonus or not (at.stay.spent and at.extra.gives_bonus and at.can_gain):
        return at, []
    healed, faces = hit_dice.roll_bonus(at.extra, turn.dice(patient))
    sheet = wounds.regain_hp(at.sheet, healed, at.house)
    terms = " + ".join(map(str, [*faces, *[at.extra.amount] * bool(at.extra.amount)]))
    line = f"🎵 Extra healing {wording.bonus(at.extra)}: {terms}"
    line += f" = {healed}" if "+" in terms else ""
    return replace(at, sheet=sheet, stay=replace(at.stay, had_bonus=True)), [line]


def pay_late_bonus(turn: Play, patient: Hero) -> None:
    """For someone who spent their dice before the GM set it."""
    before = bedside(turn.campaign, patient)
    after, lines = _add_bonus(turn, patient, before)
    if lines:
        _keep(turn, patient, after)
        lines += wording.difference(before.sheet, after.sheet, after.house)
        turn.note(f"{patient.name} gets the extra healing", lines, patient)


def spend_dice(
    turn: Play,
    patient: Hero,
    habit: Habit,
    only: Way | None = None,
    size: int | None = None,
    most: int = MAX_DICE,
    why: str = "",
) -> None:
    at = before = bedside(turn.campaign, turn.find(patient.id))
    spent: list[hit_dice.Spent] = []
    bonus: list[str] = []
    while len(spent) < most and (ways := odds.dice_ways(at, only)):
        sizes = (size,) if size else at.sheet.dice_left
        way = odds.Policy(sizes, ways, at.sheet.con, at.house, habit).way(at.missing)
        if way is None:
            break
        at, die = hit_dice.spend_die(at, sizes[0], way, turn.dice(patient))
        at, extra = _add_bonus(turn, patient, at)
        spent, bonus = [*spent, die], bonus + extra
    if not spent:
        return
    _keep(turn, patient, at)
    con, house = at.sheet.con, at.house
    lines = wording.dice_spent(spent, con, at.kind, len(before.stay.spent))
    if any(die.faces for die in spent):
        mean = sum(odds.die_worth(die.size, die.way, con, 99, house) for die in spent)
        lines += [f"{sum(die.healed for die in spent)} in all"] * (len(spent) > 1)
        lines[-1] += f" (average {float(mean):.1f})"
    lines = [why + lines[0], *lines[1:], *bonus, *wording.difference(before.sheet, at.sheet, house)]
    turn.note(f"{patient.name} spends {count(len(spent), 'Hit Die', 'Hit Dice')}", lines, patient)
