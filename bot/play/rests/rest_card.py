"""The one card that a party's rest is played on."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from bot.engine.outcome import Outcome
from bot.engine.rests import Standing
from bot.engine.ruleset import Ruleset
from bot.engine.settings import DICE
from bot.engine.state import AnyCampaign, AnyCharacter, AnyRest
from bot.engine.text.cards import (
    GMS_TURN,
    Card,
    Line,
    Moment,
    Strong,
    named,
)
from bot.engine.text.formatting import BY_ORDERS, every, listed
from bot.engine.unattended import Deadline, seconds_to_finish
from bot.play.characters import orders
from bot.play.rests import finishing, rest_buttons, story
from bot.play.rests.calls import called, calls

_WAYS_TO_SAY_NO = "Deny means no rest now. More… has Interrupt, Withdraw and leaving some out."


def _waiting_for_gm(campaign: AnyCampaign) -> str:
    if not campaign.in_rest:
        return "Waiting for a GM to approve."
    timed = seconds_to_finish(campaign.settings)
    return "Waiting for Finish." if timed else "Waiting for a GM to press Finish."


def _names(campaign: AnyCampaign, ids: Sequence[int]) -> str:
    return listed([campaign.characters[id].name for id in ids])


def _ask(campaign: AnyCampaign, label: str, ids: Sequence[int]) -> str:
    who = "Everyone" if len(ids) == len(campaign.present) > 2 else _names(campaign, ids)
    return f"{who}: press {label}"


def waiting_for(ruleset: Ruleset, campaign: AnyCampaign) -> str:
    """Return whom the open rest is waiting for, as a sentence."""
    rests = ruleset.rests
    if campaign.in_rest and (
        now := calls(story.standings(rests, campaign), rests.controls(campaign))
    ):
        return f"Waiting for {_names(campaign, called(now))}."
    return _waiting_for_gm(campaign)


def current(ruleset: Ruleset, campaign: AnyCampaign, deadline: Deadline | None) -> Card | None:
    """Return the open rest's card, if there is one."""
    return _card(ruleset, campaign, story.standings(ruleset.rests, campaign), deadline)


def after(ruleset: Ruleset, outcome: Outcome, deadline: Deadline | None) -> Card | None:
    """Return the rest's card as an outcome leaves it, if it is to be shown."""
    if outcome.ending or outcome.standings is None:
        return outcome.ending
    return _card(ruleset, outcome.campaign, outcome.standings, deadline)


def _card(
    ruleset: Ruleset,
    campaign: AnyCampaign,
    standings: Mapping[int, Standing],
    deadline: Deadline | None,
) -> Card | None:
    if campaign.rest is None:
        return None
    if campaign.rest.approved:
        return _approved(ruleset, campaign, campaign.rest, standings, deadline)
    return _requested(ruleset, campaign, campaign.rest)


def _orders_line(
    ruleset: Ruleset, campaign: AnyCampaign, characters: list[AnyCharacter]
) -> list[str]:
    names = [c.name for c in characters if orders.has_orders(ruleset, campaign, c)]
    return [f"{BY_ORDERS}Standing orders: {listed(names)}"] if names else []


def _warnings(campaign: AnyCampaign, warnings: Mapping[int, str]) -> list[str]:
    """Return each warning once, with everyone whom it concerns."""
    concerned = defaultdict(list)
    for id, warning in warnings.items():
        concerned[warning].append(campaign.characters[id].name)
    return [f"⚠️ {every(names)}: {warning}" for warning, names in concerned.items()]


def _passed_by_line(ruleset: Ruleset, campaign: AnyCampaign) -> list[str]:
    in_camp = {c.id for c in campaign.in_camp}
    others = [c for c in campaign.living if c.id not in in_camp]
    same = [c.name for c in others if not (campaign.rest and c.id in campaign.rest.outside)]
    lines = [f"Not in this rest, and left as they are: {listed(same)}."] if same else []
    states = ((c.name, ruleset.sheets.condition(campaign, c.sheet)) for c in others)
    down = [f"{name} is still {state}" for name, state in states if not state.conscious]
    return [*lines, f"⚠️ {listed(down)}."] if down else lines


def _party_lines(ruleset: Ruleset, campaign: AnyCampaign, resting: set[int]) -> list[Line]:
    sheets = ruleset.sheets
    well = [c for c in campaign.in_camp if c.id in resting and sheets.is_well(campaign, c.sheet)]
    lines = [
        sheets.line(campaign, c, c.sheet, "" if c.id in resting else "left out", resting=True)
        for c in campaign.in_camp
        if c not in well
    ]
    names = [c.name for c in well]
    if well and len(well) == len(resting):
        nobody = "Nobody is hurt" if len(well) == len(campaign.living) else "None of them is hurt"
        lines.append(named("💚 ", names, " would rest"))
        lines.append(f"⚠️ {nobody}. If you fought elsewhere, press Update HP first.")
    elif well:
        lines.append(named("💚 ", names, " are unhurt" if len(well) > 1 else " is unhurt"))
    return lines


def _requested(ruleset: Ruleset, campaign: AnyCampaign, rest: AnyRest) -> Card:
    rests = ruleset.rests
    request, sleepers = rests.request(campaign, rest), rests.sleepers(campaign, rest)
    resting = {c.id for c in sleepers}
    lines = [
        (Strong(_waiting_for_gm(campaign)),),
        *request.lines,
        *_party_lines(ruleset, campaign, resting),
        *_passed_by_line(ruleset, campaign),
        *_warnings(campaign, request.warnings),
        *_orders_line(ruleset, campaign, sleepers),
    ]
    buttons = rest_buttons.on_request(ruleset, campaign, request)
    title = f"🌙 {rests.name(campaign)} requested"
    footer = f"{ruleset.clock.time(campaign.clock)} · {_WAYS_TO_SAY_NO}"
    return Card(title, lines, (), [buttons], footer, "rest", calls=(GMS_TURN,))


def _deadline_line(campaign: AnyCampaign, deadline: Deadline | None) -> list[Line]:
    if deadline is None:
        return []
    if deadline.held:
        return ["⏰ Its time is up, but as things stand only a GM can finish it."]
    dice = " The bot rolls what is left." if DICE.value_in(campaign.settings) == "table" else ""
    return [("⏰ It finishes ", Moment(deadline.at), f", unless that could kill.{dice}")]


def _why_not_over(
    ruleset: Ruleset, campaign: AnyCampaign, standings: Mapping[int, Standing]
) -> list[str]:
    if not ruleset.rests.finishes_itself or story.awaited(standings):
        return []
    if names := [c.name for c in finishing.endangered_by_ending(ruleset, campaign)]:
        return [f"⚠️ A house rule could kill {every(names)} as this rest ends, so it needs a GM."]
    return []


def _approved(
    ruleset: Ruleset,
    campaign: AnyCampaign,
    rest: AnyRest,
    standings: Mapping[int, Standing],
    deadline: Deadline | None,
) -> Card:
    rests = ruleset.rests
    members = [campaign.characters[id] for id in rest.members]
    own = rests.controls(campaign)
    now = calls(standings, own)
    asks = [_ask(campaign, label, ids) for label, ids in now.items()]
    lines = [
        *((Strong(ask),) for ask in asks or [_waiting_for_gm(campaign)]),
        *_why_not_over(ruleset, campaign, standings),
        *story.lines(ruleset.sheets, campaign, standings, called(now)),
        *_passed_by_line(ruleset, campaign),
        *own.lines,
        *_orders_line(ruleset, campaign, members),
        *rests.lost_by_finish(campaign),
        *_deadline_line(campaign, deadline),
    ]
    buttons = rest_buttons.on_approved(ruleset, campaign, own, now)
    footer = " · ".join(filter(None, [ruleset.clock.time(campaign.clock), own.hint]))
    title = f"🌙 {rests.name(campaign)} in progress"
    return Card(title, lines, (), [buttons], footer, "rest", calls=called(now))
