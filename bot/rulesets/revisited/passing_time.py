"""/time, and the hours of a rest for those who stay out of it."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from bot.engine.actions import Advance, Skip
from bot.engine.prompts import confirm
from bot.engine.refusal import Refusal
from bot.engine.state import DAY, MAX_DAYS
from bot.engine.text.cards import Card, Section
from bot.engine.text.formatting import count, listed
from bot.engine.text.parsing import read_duration, within
from bot.play.rests import rest_commands
from bot.rulesets.revisited import clock, hit_dice, wording
from bot.rulesets.revisited.house import house_rules
from bot.rulesets.revisited.sheet import Hero, Play, Stay


def _require_nobody_dying(turn: Play) -> None:
    if dying := [c.name for c in turn.campaign.present if c.sheet.dying]:
        raise Refusal(
            f"Time cannot pass while someone is dying: {listed(dying)}. "
            "Settle it with /heal or /fightforlife, or bench them with /character away."
        )


def _confirm_deaths(turn: Play, characters: Iterable[Hero], minutes: int) -> None:
    house = house_rules(turn.campaign.settings)
    doomed = [
        f"{c.name} would die of exhaustion."
        for c in characters
        if not (c.away or c.sheet.dead) and clock.stay_awake(c.sheet, minutes, house).dead
    ]
    if doomed:
        confirm(turn.move, f"Stay awake for {wording.span(minutes)}?", doomed)


def pass_time(
    turn: Play, characters: Sequence[Hero], minutes: int, awake_for: int
) -> list[tuple[Hero, list[str]]]:
    """Moves the clock for characters who are not resting. Returns what befell whom."""
    _require_nobody_dying(turn)
    _confirm_deaths(turn, characters, awake_for)
    house, befell = house_rules(turn.campaign.settings), []
    for character in characters:
        before = character.sheet
        after = woken = clock.come_round(before, minutes, house)
        if not character.away:
            after = clock.stay_awake(woken, awake_for, house)
        turn.set_sheet(character, after)
        lines = ["Wakes with 1 HP (B5)"] * (woken.hp > before.hp)
        lines += [f"{change} (R6, R7)" for change in wording.difference(woken, after, house)]
        lines += ["Dies of exhaustion (B6)."] * (after.dead and not before.dead)
        if lines:
            befell.append((character, lines))
    turn.change(clock=turn.campaign.clock + minutes)
    return befell


def _report(turn: Play, title: str, start: int, befell: list[tuple[Hero, list[str]]]) -> Card:
    span = [f"{wording.game_time(start)} → {wording.game_time(turn.campaign.clock)}"]
    turn.tell(title, span)
    sections = []
    for character, lines in befell:
        turn.tell(f"Time passes for {character.name}", lines, character)
        sections.append(Section(turn.section(character).heading, lines))
    turn.on_card = False
    return Card(title, span, sections, tone="rest")


def _clear_the_way(turn: Play, awake_for: int = 0) -> None:
    """Every question comes before Finish rolls anything."""
    _require_nobody_dying(turn)
    rest_commands.offer_finish(turn)
    _confirm_deaths(turn, turn.campaign.present, awake_for)
    rest_commands.finish_if_open(turn)


def advance(turn: Play, action: Advance) -> Card:
    turn.require_gm("move the clock")
    minutes = read_duration(action.duration)
    _clear_the_way(turn, minutes)
    start = turn.campaign.clock
    befell = pass_time(turn, list(turn.campaign.characters.values()), minutes, minutes)
    return _report(turn, f"The clock moves {wording.span(minutes)}", start, befell)


def skip(turn: Play, action: Skip) -> Card:
    """One long rest a day, with no treatment and no dice spent."""
    turn.require_gm("skip days")
    days = within("Days", action.days, 1, MAX_DAYS)
    _clear_the_way(turn)
    party, house = turn.campaign, house_rules(turn.campaign.settings)
    befell = pass_time(turn, [c for c in party.characters.values() if c.away], days * DAY, 0)
    for character in party.present:
        sheet = character.sheet
        if sheet.dead:
            continue
        for night in range(days):
            sheet = clock.sleep(sheet, "long", party.clock + night * DAY, DAY, True, house)
            if not sheet.missing(house):
                break
        sheet = hit_dice.regain_dice(hit_dice.Bedside(sheet, Stay(), "long", house))
        turn.set_sheet(character, sheet)
        if lines := wording.difference(character.sheet, sheet, house):
            befell.append((character, lines))
    card = _report(turn, f"{count(days, 'day')} skipped", party.clock, befell)
    return replace(
        card, footer="One long rest a day: natural healing (R16), and all dice back (R17)."
    )
