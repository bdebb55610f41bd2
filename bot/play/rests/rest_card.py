"""The one card that a party's rest is played on."""

from collections import defaultdict
from collections.abc import Mapping

from bot.engine import actions
from bot.engine.outcome import Outcome
from bot.engine.rests import Standing
from bot.engine.ruleset import Ruleset
from bot.engine.settings import DICE
from bot.engine.state import AnyCampaign, AnyCharacter, AnyRest
from bot.engine.text.cards import Button, Card, Line, Menu, Moment, Option, Row, Strong, named
from bot.engine.text.formatting import count, every, listed
from bot.engine.unattended import Deadline, seconds_to_finish
from bot.play.characters import orders
from bot.play.rests import story


def _waiting_for(campaign: AnyCampaign, standings: Mapping[int, Standing]) -> str:
    if not campaign.in_rest:
        return "Waiting for a GM to approve."
    names = [campaign.characters[id].name for id in story.awaited(standings)]
    ending = "Finish" if seconds_to_finish(campaign.settings) else "a GM to press Finish"
    return f"Waiting for {listed(names) or ending}."


def waiting_for(ruleset: Ruleset, campaign: AnyCampaign) -> str:
    return _waiting_for(campaign, story.standings(ruleset.rests, campaign))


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


def _side_buttons(ruleset: Ruleset, campaign: AnyCampaign, rest: AnyRest) -> list[Button]:
    return [
        *ruleset.sheets.emergency(campaign, campaign.present),
        Button("Update HP", actions.UpdateHP()),
        Button("Details", actions.Details(rest.id)),
        Button("Nudge", actions.Nudge()),
    ]


def _orders_line(
    ruleset: Ruleset, campaign: AnyCampaign, characters: list[AnyCharacter]
) -> list[str]:
    names = [c.name for c in characters if orders.has_orders(ruleset, campaign, c)]
    return [f"📜 Standing orders: {listed(names)}"] if names else []


def _warnings(campaign: AnyCampaign, warnings: Mapping[int, str]) -> list[str]:
    """Each warning once, with everyone whom it concerns."""
    concerned = defaultdict(list)
    for id, warning in warnings.items():
        concerned[warning].append(campaign.characters[id].name)
    return [f"⚠️ {every(names)}: {warning}" for warning, names in concerned.items()]


def _passed_by_line(campaign: AnyCampaign) -> list[str]:
    others = len(campaign.living) - len(campaign.in_camp)
    return [f"Time passes {count(others, 'other')} by, as if benched."] if others else []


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
        (Strong(waiting_for(ruleset, campaign)),),
        *request.lines,
        *_party_lines(ruleset, campaign, resting),
        *_passed_by_line(campaign),
        *_warnings(campaign, request.warnings),
        *_orders_line(ruleset, campaign, sleepers),
    ]
    controls: list[Row] = [
        [
            Button("Approve", actions.Approve(), "good"),
            Button("Deny", actions.Deny(), "danger"),
            Button("Interrupt", actions.Interrupt()),
            Button("Withdraw", actions.Withdraw()),
        ],
        request.buttons,
        _side_buttons(ruleset, campaign, rest),
    ]
    options = [
        Option(c.name, str(c.id), c.id not in resting)
        for c in campaign.in_camp
        if not rests.must_rest(c.sheet)
    ]
    if options:
        controls.append(
            Menu("GM: leave out those who are elsewhere", actions.LeaveOut(), options, many=True)
        )
    title = f"🌙 {rests.name(campaign)} requested"
    return Card(title, lines, (), controls, ruleset.clock.time(campaign.clock), "rest")


def _deadline_line(campaign: AnyCampaign, deadline: Deadline | None) -> list[Line]:
    if deadline is None:
        return []
    if deadline.held:
        return ["⏰ Its time is up, but as things stand only a GM can finish it."]
    dice = " The bot rolls what is left." if DICE.value_in(campaign.settings) == "table" else ""
    return [("⏰ It finishes ", Moment(deadline.at), f", unless that could kill.{dice}")]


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
    lines = [
        (Strong(_waiting_for(campaign, standings)),),
        *_deadline_line(campaign, deadline),
        *story.lines(ruleset.sheets, campaign, standings),
        *_passed_by_line(campaign),
        *own.lines,
        *_orders_line(ruleset, campaign, members),
        *rests.lost_by_finish(campaign),
    ]
    patient = [*own.patient, Button("Done", actions.Done())]
    players = [own.healer, patient]
    if all(button.style != "primary" for button in own.healer):
        players = [[*patient, *own.healer]]  # the first is the one that most people should press
    table = [Button("Finish", actions.Finish(), "good"), *own.gm]
    controls = [*players, [*table, *_side_buttons(ruleset, campaign, rest)]]
    footer = " · ".join(filter(None, [ruleset.clock.time(campaign.clock), own.hint]))
    return Card(f"🌙 {rests.name(campaign)} in progress", lines, (), controls, footer, "rest")
