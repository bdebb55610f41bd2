"""A rest's request, and its approval."""

from collections.abc import Sequence

from bot.engine.actions import Approve
from bot.engine.refusal import Refusal
from bot.engine.rests import Request
from bot.engine.state import HOUR, AnyCampaign, AnyCharacter
from bot.engine.text.cards import Button
from bot.engine.text.formatting import listed
from bot.engine.text.parsing import within
from bot.engine.turn import AnyTurn
from bot.games.dnd5e.actions import SetExtra
from bot.games.dnd5e.rests import extra_healing, hours
from bot.games.dnd5e.rules.rest import TRANCE_HOURS, Asked, RestRules
from bot.games.dnd5e.rules.time import DAWN, until
from bot.games.dnd5e.text.times import Clock5e, span
from bot.games.dnd5e.variant import Variant


def kind_for(
    variant: Variant, campaign: AnyCampaign, kind: str | None, asked: int | None
) -> str | None:
    if asked is None:
        return kind
    kind = kind or ("long" if asked >= variant.rest(campaign, "long").hours.start else "short")
    rules = variant.rest(campaign, kind)
    if not rules.hours:
        raise Refusal(f"A {kind} rest here takes under an hour. Leave out hours.")
    trance = rules.allows_trance and any(c.sheet.traits.trance for c in campaign.living)
    least = TRANCE_HOURS if trance else rules.hours.start
    within(f"The hours of a {kind} rest", asked, least, rules.hours[-1])
    return kind


def _asked(campaign: AnyCampaign) -> Asked:
    assert campaign.rest
    return Asked(campaign.clock, campaign.rest.hours, campaign.rest.interruptions)


def _cut_short(
    rules: RestRules, asked: Asked, sleepers: Sequence[AnyCharacter]
) -> list[AnyCharacter]:
    """Those for whom the hours asked for are too few: a trance's, or those of other house rules."""
    if asked.hours is None or asked.hours >= rules.hours.start:
        return []
    trance = rules.allows_trance and asked.hours >= TRANCE_HOURS
    return [c for c in sleepers if not (trance and c.sheet.traits.trance)]


def _length_lines(rules: RestRules, asked: Asked, length: int) -> list[str]:
    end, delay = Clock5e().time(asked.now + length), rules.delay(asked)
    if asked.hours or not rules.is_long:
        lines = [f"It lasts {span(length)}, until {end}."]
    elif length == until(asked.now, DAWN):
        lines = [f"It lasts until morning: {end}."]
    else:
        lines = [f"It lasts until {end}."]
    if rules.allows_trance and length - delay < rules.hours.start * HOUR:
        lines.append(f"With Trance, {TRANCE_HOURS} hours are enough.")
    if delay:
        lines.append(f"Being interrupted has added {span(delay)}.")
    return lines


def request(variant: Variant, campaign: AnyCampaign, sleepers: Sequence[AnyCharacter]) -> Request:
    assert campaign.rest
    rules, asked = variant.rest(campaign, campaign.rest.kind), _asked(campaign)
    length = rules.length(asked, [c.sheet for c in sleepers])
    too_short, warnings, buttons = _cut_short(rules, asked, sleepers), {}, []
    for c in campaign.living:
        if c.sheet.dying:
            warnings[c.id] = "dying, so the rest cannot begin."
        elif c in too_short:
            warnings[c.id] = "too few hours for them. Leave them out, or ask for longer."
        elif c not in sleepers:
            tired = variant.stay_awake(campaign, c.sheet, length, rules.least_length(asked)).sheet
            death = ", and death" if tired.dead else ""
            if tired.exhaustion > c.sheet.exhaustion:
                warnings[c.id] = f"staying awake means Exhaustion {tired.exhaustion}{death}."
        elif bar := rules.barred(c.sheet, asked, length):
            warnings[c.id] = f"it restores nothing, since {variant.bars[bar.cause]}."
            buttons = [Button("Allow in full", Approve(in_full=True))]
        elif caution := variant.caution(campaign, c.sheet, rules):
            warnings[c.id] = caution
    if rules.spends_dice:
        buttons.append(Button("Extra healing…", SetExtra()))
    lines = _length_lines(rules, asked, length) + extra_healing.described(variant, campaign)
    return Request(lines, warnings, buttons)


def begin(variant: Variant, turn: AnyTurn, sleepers: Sequence[AnyCharacter], in_full: bool) -> None:
    hours.require_nobody_dying(turn)
    rules, asked = variant.rest(turn.campaign, turn.rest.kind), _asked(turn.campaign)
    if too_short := _cut_short(rules, asked, sleepers):
        names = listed([c.name for c in too_short])
        raise Refusal(
            f"That is too few hours for {names}. Leave them out, or press Deny and ask for longer."
        )
    length, ids = rules.length(asked, [c.sheet for c in sleepers]), {c.id for c in sleepers}
    for character in [c for c in turn.campaign.characters.values() if c.id not in ids]:
        parts = hours.stay_awake(variant, turn, character, length, rules.least_length(asked))
        if parts and character.id in turn.rest.outside:
            turn.note(" · ".join(parts), character)
    for character in sleepers:
        bar = None if in_full else rules.barred(character.sheet, asked, length)
        turn.join(character, variant.progress_type(restores=bar is None))
        slept = rules.sleep(character.sheet, asked.now, length, bar is None)
        hours.sleep(variant, turn, character, slept, bar)
    turn.change(clock=asked.now + length)
