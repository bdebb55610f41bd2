"""A rest's request, its beginning and its end, and the GM's terms for it."""

import re
from collections.abc import Sequence

from msgspec.structs import asdict, replace

from bot.engine.actions import Action, Approve, Heal, Suggest, TreatAll
from bot.engine.refusal import Refusal
from bot.engine.ruleset import AnyRuleset, Controls, Request
from bot.engine.state import MAX_AMOUNT, Rest
from bot.engine.text.cards import Button, Card, Field, Form
from bot.engine.text.formatting import changes, quoted
from bot.engine.text.parsing import folded, read_number, within
from bot.play.rests import rest_card
from bot.rulesets.revisited import (
    care,
    clock,
    hit_dice,
    orders,
    passing_time,
    spending,
    treating,
    wording,
)
from bot.rulesets.revisited.hit_dice import Extra
from bot.rulesets.revisited.house import House, house_rules
from bot.rulesets.revisited.sheet import Hero, Party, Play, Sheet, Stay

KINDS = {"short": "Short rest", "long": "Long rest"}
BONUS_DICE, BONUS_SIDES = 3, (4, 6, 8, 10, 12, 20)
_EXTRA_FORM = (
    Field("DC", "For this rest's checks. Blank for the usual", required=False),
    Field("Bonus", "For each who spends Hit Dice: d6, 3 or 1d8 + 2", required=False),
)


class SetExtra(Action, frozen=True):
    pass


def rest_kind(kind: str | None, hours: int | None) -> str | None:
    """R3."""
    if hours is None:
        return kind
    kind = kind or ("long" if hours >= clock.LONG_HOURS[0] else "short")
    limits = clock.LONG_HOURS if kind == "long" else clock.SHORT_HOURS
    within(f"The hours of a {kind} rest", hours, *limits)
    return kind


def _nothing_restored(sheet: Sheet, kind: str, now: int) -> str:
    if kind == "long" and clock.on_day(sheet, now).long_rested:
        return "Restores nothing: only one long rest a day does."
    return "Restores nothing: only three rests a day do (R4)."


def _warnings(sheet: Sheet, kind: str, now: int, house: House) -> list[str]:
    if not clock.restores(sheet, kind, now, house):
        return [_nothing_restored(sheet, kind, now)]
    after = clock.sleep(sheet, kind, now, 0, True, house)
    long_lost = clock.restores(sheet, "long", now, house) > clock.restores(
        after, "long", now, house
    )
    if kind == "short" and long_lost:
        return ["A third rest today: a long rest would then restore nothing (R4)."]
    return []


def _terms(extra: Extra) -> list[str]:
    lines = [f"Treatment checks are DC {extra.dc} in this rest."] * bool(extra.dc)
    return lines + [f"🎵 Spending Hit Dice heals {wording.bonus(extra)} more."] * extra.gives_bonus


def request(ruleset: AnyRuleset, party: Party, rest: Rest[Sheet, Stay]) -> Request:
    house, now, warnings = house_rules(party.settings), party.clock, {}
    sleepers = {c.id for c in rest_card.sleepers(ruleset, party, rest)}
    watch = clock.least_length(rest.kind, rest.hours)
    for c in party.present:
        if c.sheet.dying:
            warnings[c.id] = ["Dying: no rest until /heal, /fightforlife or /character away."]
        elif c.id in sleepers:
            warnings[c.id] = _warnings(c.sheet, rest.kind, now, house)
        elif (tired := clock.stay_awake(c.sheet, watch, house)).exhaustion > c.sheet.exhaustion:
            warnings[c.id] = [
                f"Staying awake: Exhaustion {tired.exhaustion}{', dead' * tired.dead}."
            ]
    length = clock.rest_length(now, rest.kind, rest.hours)
    lines = [f"{wording.span(length)}, until {wording.game_time(now + length)}"]
    buttons = [Button("Extra healing…", SetExtra())]
    if not all(
        clock.restores(party.characters[id].sheet, rest.kind, now, house) for id in sleepers
    ):
        buttons.insert(0, Button("Allow in full", Approve(in_full=True)))
    return Request([*lines, *_terms(Extra.of(rest.terms))], warnings, [buttons])


def begin(turn: Play, sleepers: Sequence[Hero], in_full: bool) -> None:
    rest, now, house = turn.rest, turn.campaign.clock, house_rules(turn.campaign.settings)
    length, watch = (
        clock.rest_length(now, rest.kind, rest.hours),
        clock.least_length(rest.kind, rest.hours),
    )
    ids = {c.id for c in sleepers}
    awake = [c for c in turn.campaign.characters.values() if c.id not in ids]
    for character, lines in passing_time.pass_time(turn, awake, length, watch):
        turn.note(f"{character.name} does not rest", lines, character)
    for character in sleepers:
        before = character.sheet
        restores = in_full or clock.restores(before, rest.kind, now, house)
        turn.join(character, Stay(restores))
        after = clock.sleep(before, rest.kind, now, length, restores, house)
        turn.set_sheet(character, after)
        woken = clock.come_round(before, length, house)
        lines = [] if restores else [_nothing_restored(before, rest.kind, now)]
        lines += ["Wakes with 1 HP (B5)"] * (woken.hp > before.hp)
        if after.exhaustion < before.exhaustion:
            lines.append(f"Exhaustion {before.exhaustion} → {after.exhaustion} (R5)")
        if after.hp > woken.hp:
            lines.append(f"Natural healing (R16): HP {woken.hp} → {after.hp}")
        lines += [f"Temp {before.temp} → 0 (B1)"] * (after.temp < before.temp)
        if lines:
            turn.note(f"{character.name} rests", lines, character)


def next_step(party: Party, character: Hero) -> str | None:
    at = spending.bedside(party, character)
    if party.resting[character.id].following and hit_dice.treatable(at):
        return "Has accepted the plan, and needs their healer to accept it too"
    if hit_dice.ways(at):
        offer = treating.offer(at)
        if hit_dice.treatable(at):
            return f"Can {'still have a check' if at.stay.kit else 'be treated'}, or {offer}"
        return offer[0].upper() + offer[1:]
    if hit_dice.treatable(at):
        busy = (
            c
            for c in care.awake(party)
            if c.id not in party.resting or not party.resting[c.id].done
        )
        return "Needs a kit or a passed check to heal" if any(busy) else None
    return None


def controls(party: Party) -> Controls:
    assert party.rest
    beds = spending.unfinished(party)
    treatable = [c for c, at in beds if hit_dice.treatable(at)]
    tip = treating.own_check_tip(party, treatable) if treatable else []
    healer = [Button("Treat everyone", TreatAll(), "primary"), Button("Treat one…", Heal())]
    patient = [
        Button("Roll until full", spending.Refill(), "primary"),
        Button("Hit Dice…", spending.Spend()),
    ]
    return Controls(
        _terms(Extra.of(party.rest.terms)) + tip,
        [*(healer if treatable else []), Button("Suggest", Suggest())],
        patient if any(hit_dice.ways(at) for _, at in beds) else [],
        [Button("Extra healing…", SetExtra())],
        "Treat everyone makes checks only. For a kit, use Treat one first." if treatable else "",
    )


def finish(turn: Play) -> None:
    orders.carry_out(turn)
    for character in turn.members():
        spending.pay_late_bonus(turn, character)
    for character in turn.members():
        at = spending.bedside(turn.campaign, character)
        after = hit_dice.regain_dice(at)
        if after != at.sheet:
            turn.set_sheet(character, after)
            rule = "R11" if at.kind == "short" else "R18" if at.stay.spent else "R17"
            back = changes(wording.values(at.sheet, at.house), wording.values(after, at.house))
            lines = [f"Hit Dice back ({rule}): {' · '.join(back)}"]
            turn.note(f"{character.name} regains Hit Dice", lines, character)
    turn.note("Recharge", ["Recharge spells and features as usual (R19)."])


def cut_short(turn: Play) -> None:
    """Someone who starts dying in a rest loses their remaining steps."""
    for character in turn.members():
        stay = turn.rest.members[character.id].progress
        if stay.restores and (character.sheet.dying or character.sheet.dead):
            turn.change_member(character, progress=replace(stay, restores=False))
            shown = turn.on_card
            turn.note(
                f"{character.name}'s rest is cut short",
                ["Fell: no more healing from this rest, and no Hit Dice back."],
                character,
            )
            turn.on_card = shown


def _read_extra(answers: Sequence[str]) -> Extra:
    dc = read_number("DC", answers[0], 1, 30) if answers[0].strip() else 0
    typed = folded(answers[1]).replace(" ", "").removeprefix("+")
    bonus = re.fullmatch(r"(?:([1-9]?)d([0-9]{1,2})(?:\+(?=.)|$))?([0-9]{0,4})", typed)
    if bonus:
        count, sides = (int(bonus[1] or 1), int(bonus[2])) if bonus[2] else (0, 0)
        if (extra := Extra(dc, count, sides, int(bonus[3] or 0))) and sound_extra(extra):
            return extra
    raise Refusal(
        f"Bonus: {quoted(answers[1])} is not one that I can roll. Type an amount, up to "
        f"{BONUS_DICE} dice of one size, or both: 3, d6 or 2d8 + 1."
    )


def sound_extra(extra: Extra) -> bool:
    dice = (extra.count, extra.sides) == (0, 0) or (
        1 <= extra.count <= BONUS_DICE and extra.sides in BONUS_SIDES
    )
    return dice and 0 <= extra.dc <= 30 and 0 <= extra.amount <= MAX_AMOUNT


def set_extra(turn: Play, action: SetExtra) -> Card:
    turn.require_gm("set a rest's DC or bonus")
    now = Extra.of(turn.rest.terms)
    form = Form("Extra healing in this rest", _EXTRA_FORM, [str(now.dc or ""), wording.bonus(now)])
    extra = turn.fill(form, _read_extra)
    turn.change_rest(terms={name: value for name, value in asdict(extra).items() if value})
    turn.tell("The GM sets the rest's terms", _terms(extra) or ["The usual DC, and no bonus."])
    turn.on_card = True
    return turn.report()
