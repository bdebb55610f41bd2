"""Update HP early in a rest, when it means how someone stood before it."""

from collections.abc import Sequence

from msgspec.structs import replace

from bot.engine.actions import Heal
from bot.engine.text.formatting import gains
from bot.games.dnd5e.commands.rests import hours
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.open_rest import OpenRest, is_resting
from bot.games.dnd5e.rules import recovery
from bot.games.dnd5e.rules.formulas import Scene
from bot.games.dnd5e.rules.hit_points import capped, regain_hp, set_hp
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.state import Campaign5e, Character5e, Turn5e


def can_restate(campaign: Campaign5e, character: Character5e) -> bool:
    """Return whether they are resting, and have neither been treated nor spent a die."""
    return is_resting(campaign, character) and not campaign.resting[character.id].progress.begun


def _retell(turn: Turn5e, character: Character5e, parts: Sequence[str], healed: int) -> None:
    """Start their story of the rest afresh, keeping only what magic has healed."""
    rest, id = turn.rest, character.id
    totals = {other: gains for other, gains in rest.totals.items() if other != id}
    turn.change_rest(events=tuple(e for e in rest.events if e.about[:1] != (id,)), totals=totals)
    turn.count_gain(character)
    if story := [*parts, *gains({Heal.in_story: healed})]:
        turn.note(" · ".join(story), character)


def restate(house: HouseRules, turn: Turn5e, character: Character5e, was: Sheet) -> None:
    """Give them what the rest owes to someone who began it as `was`."""
    rest = OpenRest(house, turn.campaign)
    member, now = rest.members[character.id], character.sheet
    headline = f"{character.name} is brought up to date"
    if was.dying:  # nobody can have begun a rest dying, so they have fallen since
        turn.log(headline, [], turn.set_sheet(character, set_hp(now, 0, house)))
        return
    scene = Scene(rest.house, turn.dice(character), rest.asked.now, runs_rules=False)
    slept = recovery.sleep(
        was, rest.asked_for(character), rest.length, member.progress.restores, scene
    )
    rested = slept.recovered.sheet
    sheet = replace(now, hp=rested.hp, wakes_in=rested.wakes_in, dice=rested.dice)
    if was.temp != member.before.temp:
        sheet = replace(sheet, temp=rested.temp)
    counted, earlier = was.counted(house), member.before.counted(house)
    for name in (name for name in counted if counted[name] != earlier[name]):
        sheet = sheet.with_counters({name: counted[name]})
    magic = max(0, turn.rest.totals.get(character.id, {}).get(Heal.in_story, 0))
    turn.set_sheet(character, regain_hp(capped(sheet, house), magic, house), settled=True)
    progress = replace(member.progress, most_dice=slept.recovered.most_dice)
    turn.change_member(character, before=was, progress=progress, done=False, following=False)
    _retell(
        turn,
        character,
        hours.sleep_story(house, was, slept),
        turn.now(character).sheet.hp - rested.hp,
    )
    working = [f"Before the rest: {turn.sheets.status(turn.campaign, was)}"]
    turn.log(headline, working, character, rules=slept.recovered.rules)
