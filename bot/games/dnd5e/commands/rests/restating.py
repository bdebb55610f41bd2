"""Update HP early in a rest, when it means how someone stood before it."""

from collections.abc import Sequence

from msgspec.structs import replace

from bot.engine.actions import Heal
from bot.engine.refusal import Refusal
from bot.engine.state import MAX_AMOUNT
from bot.engine.text.formatting import gains
from bot.games.dnd5e.commands.rests import hours
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.open_rest import OpenRest, is_resting
from bot.games.dnd5e.rules import limits, recovery
from bot.games.dnd5e.rules.formulas import Scene
from bot.games.dnd5e.rules.hit_points import capped, die, regain_hp, set_hp
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.state import Campaign5e, Character5e, Turn5e

# What else differs between a rest that restores and one that does not.
_IF_IT_RESTORES = (
    *("temp", "exhaustion", "drained", "failures", "injuries", "relentless_used"),
    *("had_healer_feat", "long_rest_ended", "rest_counts", "short_rests", "long_rested"),
    *("short_rests_beyond", "long_rests_beyond"),
)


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


def _with_supplies(house: HouseRules, now: Sheet, before: Sheet, was: Sheet) -> Sheet:
    """Return the sheet with new counters and kit uses. Those used in the rest stay used."""
    used = before.kits - now.kits
    if was.kits < used:
        raise Refusal(f"{used} kit uses have gone in this rest, so there were at least that many.")
    counted, earlier = was.counted(house), before.counted(house)
    changed = {name: value for name, value in counted.items() if value != earlier[name]}
    return replace(now.with_counters(changed), kits=min(MAX_AMOUNT, was.kits - used))


def _restores(rest: OpenRest, character: Character5e, was: Sheet) -> bool:
    """W2 and W3: return whether the rest restores them, now that they may have begun on 0 HP."""
    member, asked = rest.members[character.id], rest.asked_for(character)
    then, now = (limits.barred(s, asked, rest.length, rest.house) for s in (member.before, was))
    allowed_in_full = then is not None and member.progress.restores
    return member.progress.restores if then == now or allowed_in_full else now is None


def restate(house: HouseRules, turn: Turn5e, character: Character5e, was: Sheet) -> None:
    """Give them what the rest owes to someone who began it as `was`."""
    rest = OpenRest(house, turn.campaign)
    member, now = rest.members[character.id], character.sheet
    headline = f"{character.name} is brought up to date"
    now = _with_supplies(house, now, member.before, was)
    if was.dying or was.dead:  # nobody can have begun a rest so, and they have fallen since
        fallen = replace(set_hp(now, 0, house), successes=was.successes, failures=was.failures)
        fallen = replace(fallen, wakes_in=0, knocked_out=False)
        turn.log(headline, [], turn.set_sheet(character, die(fallen) if was.dead else fallen))
        return
    restores = _restores(rest, character, was)
    scene = Scene(rest.house, turn.dice(character), rest.asked.now, runs_rules=False)
    slept = recovery.sleep(was, rest.asked_for(character), rest.length, restores, scene)
    rested = slept.recovered.sheet
    sheet = replace(now, hp=rested.hp, wakes_in=rested.wakes_in, dice=rested.dice)
    if was.temp != member.before.temp:
        sheet = replace(sheet, temp=rested.temp)
    if was.failures != member.before.failures:
        sheet = replace(sheet, failures=rested.failures)
    if restores != member.progress.restores:
        sheet = replace(sheet, **{field: getattr(rested, field) for field in _IF_IT_RESTORES})
    magic = max(0, turn.rest.totals.get(character.id, {}).get(Heal.in_story, 0))
    turn.set_sheet(character, regain_hp(capped(sheet, house), magic, house), settled=True)
    progress = replace(member.progress, restores=restores, most_dice=slept.recovered.most_dice)
    turn.change_member(character, before=was, progress=progress, done=False, following=False)
    _retell(
        turn,
        character,
        hours.sleep_story(house, rest.kind_of(character), was, slept),
        turn.now(character).sheet.hp - rested.hp,
    )
    working = [f"Before the rest: {turn.sheets.status(turn.campaign, was)}"]
    turn.log(headline, working, character, rules=slept.recovered.rules)
