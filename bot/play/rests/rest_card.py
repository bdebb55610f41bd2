"""The one card that a rest is played on: who should press what, and its buttons."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from bot.engine import actions
from bot.engine.cards import GMS_TURN, Button, Card, Line, Menu, Moment, Option, Row, Strong, named
from bot.engine.formatting import BY_ORDERS, every, listed
from bot.engine.outcome import Outcome
from bot.engine.rests import Controls, Request, Standing
from bot.engine.ruleset import Game, Ruleset
from bot.engine.settings import DICE, Deadline, seconds_to_finish
from bot.engine.state import Campaign, Character, Rest
from bot.engine.turn import Turn
from bot.play.characters import sheet_card
from bot.play.rests import finishing, story

Calls = Mapping[str, Sequence[int]]  # characters, by the label of the button


def calls(standings: Mapping[int, Standing], own: Controls) -> Calls:
    """Return the calls of an approved rest. With none, only the GM's Finish is left."""
    found: dict[str, list[int]] = defaultdict(list)
    usual = own.patient[0].label if own.patient else "Done"
    if first := own.first:
        found[first.press] += first.medics
    not_yet = {*first.medics, *first.patients} if first else ()
    for id, standing in standings.items():
        asked = standing.awaited and standing.press is not None and not standing.by_orders
        if asked and id not in not_yet:
            found[standing.press or usual].append(id)
    return found


def called(calls: Calls) -> tuple[int, ...]:
    return tuple(id for ids in calls.values() for id in ids) or (GMS_TURN,)


_MOST_ON_CARD = 5
_FOR_THE_ABSENT = (
    "You can press any button for an absent player. With /character orders, Finish does it."
)

UPDATE_HP = Button("Update HP", actions.UpdateHP(), about="say how a fight elsewhere left you")
_MORE = Button("More…", actions.More())
_APPROVE = Button("Approve", actions.Approve(), "good")
_DENY = Button("Deny", actions.Deny(), "danger")
_INTERRUPT = Button(
    "Interrupt", actions.Interrupt(), about="something breaks in. You can resume the rest later"
)
_WITHDRAW = Button("Withdraw", actions.Withdraw(), about="take the request back")
_NUDGE = Button("Nudge", actions.Nudge(), about="ping whoever the rest is waiting for")
_DONE = Button("Done", actions.Done(), about="stop here, or take that back")
_FINISH = Button("Finish", actions.Finish(), "good")


def _first(buttons: Sequence[Button], room: int) -> list[Button]:
    return list({button.label: button for button in buttons}.values())[:room]


def _emergency(game: Game) -> list[Button]:
    return game.sheets.emergency(game.campaign.present)


def _request_buttons(game: Game, request: Request) -> list[Button]:
    wanted = [_APPROVE, _DENY, *_emergency(game), *request.urgent, UPDATE_HP]
    return [*_first(wanted, _MOST_ON_CARD - 1), _MORE]


def _approved_buttons(game: Game, own: Controls, calls: Calls) -> list[Button]:
    """Return the buttons that people are asked to press, and then the likeliest others."""
    patient = [*own.patient, _DONE] if calls else own.patient
    usual = [*own.healer[:2], *patient, *own.healer[2:]] if own.first else [*patient, *own.healer]
    asked = [b for label in calls for b in usual if b.label == label and b is not _DONE]
    others = [replace(button, style="plain") for button in usual if button not in asked]
    spare = [*others, UPDATE_HP, _NUDGE] if calls else [UPDATE_HP, _NUDGE, *others]
    wanted = [*_emergency(game)[:2], *asked, *own.urgent, *spare]
    shown = _first(wanted, _MOST_ON_CARD - 2)
    return [*shown, _FINISH, _MORE] if calls else [_FINISH, *shown, _MORE]


def _leave_out(game: Game, rest: Rest) -> list[Menu]:
    options = [
        Option(c.name, str(c.id), c.id in rest.left_out)
        for c in game.campaign.in_camp
        if not game.rest.must_rest(c.sheet)
    ]
    prompt = "GM: whom to leave out"
    return [Menu(prompt, actions.LeaveOut(), options, many=True)] if options else []


def more(turn: Turn, action: actions.More) -> Card:
    """Return whatever else this person can press, and what each button does."""
    rest, gm = turn.rest, turn.actor.gm
    menus = []
    if rest.approved:
        own = turn.game.rest.controls()
        now = calls(story.standings(turn.game), own)
        on_card = _approved_buttons(turn.game, own, now)
        takes_part = any(map(turn.may_act_for, turn.members()))
        offered = [*own.patient, _DONE, *own.healer] if takes_part else []
        offered += own.gm if gm else ()
    else:
        request = turn.game.rest.request()
        on_card = _request_buttons(turn.game, request)
        offered = [_WITHDRAW] if gm or rest.asker == turn.actor.user else []
        if gm:
            offered = [_INTERRUPT, *offered, *request.urgent, *request.buttons]
            menus = _leave_out(turn.game, rest)
    details = Button("Details", actions.Details(rest.id), about="every roll and rule so far")
    offered = [*_emergency(turn.game), UPDATE_HP, _NUDGE, *offered, details]
    shown = {button.label for button in on_card}
    buttons = [replace(button, style="plain") for button in offered if button.label not in shown]
    lines: list[Line] = [(Strong(b.label), f": {b.about}") for b in buttons if b.about]
    if gm and rest.approved:
        lines.append(_FOR_THE_ABSENT)
    controls: list[Row] = [buttons, *menus]
    return Card(f"{turn.game.rest.name()}: more", lines, (), controls, private=True)


_WAYS_TO_SAY_NO = "Deny means no rest now. More… has Interrupt, Withdraw and leaving some out."


def _waiting_for_gm(campaign: Campaign) -> str:
    if not campaign.in_rest:
        return "Waiting for a GM to approve."
    timed = seconds_to_finish(campaign.settings)
    return "Waiting for Finish." if timed else "Waiting for a GM to press Finish."


def _names(campaign: Campaign, ids: Sequence[int]) -> str:
    return listed([campaign.characters[id].name for id in ids])


def _ask(campaign: Campaign, label: str, ids: Sequence[int]) -> str:
    who = "Everyone" if len(ids) == len(campaign.present) > 2 else _names(campaign, ids)
    return f"{who}: press {label}"


def waiting_for(game: Game) -> str:
    """Return whom the open rest is waiting for, as a sentence."""
    if game.campaign.in_rest and (now := calls(story.standings(game), game.rest.controls())):
        return f"Waiting for {_names(game.campaign, called(now))}."
    return _waiting_for_gm(game.campaign)


def current(game: Game, deadline: Deadline | None) -> Card | None:
    """Return the open rest's card, if there is one."""
    return _card(game, story.standings(game), deadline)


def after(ruleset: Ruleset, outcome: Outcome, deadline: Deadline | None) -> Card | None:
    """Return the rest's card as an outcome leaves it, if it is to be shown."""
    if outcome.ending or outcome.standings is None:
        return outcome.ending
    return _card(ruleset.bind(outcome.campaign), outcome.standings, deadline)


def _card(game: Game, standings: Mapping[int, Standing], deadline: Deadline | None) -> Card | None:
    campaign = game.campaign
    if campaign.rest is None:
        return None
    if campaign.rest.approved:
        return _approved(game, campaign.rest, standings, deadline)
    return _requested(game, campaign.rest)


def _orders_line(game: Game, characters: list[Character]) -> list[str]:
    names = [c.name for c in characters if sheet_card.has_orders(game, c)]
    return [f"{BY_ORDERS}Standing orders: {listed(names)}"] if names else []


def _warnings(campaign: Campaign, warnings: Mapping[int, str]) -> list[str]:
    """Return each warning once, with everyone whom it concerns."""
    concerned = defaultdict(list)
    for id, warning in warnings.items():
        concerned[warning].append(campaign.characters[id].name)
    return [f"⚠️ {every(names)}: {warning}" for warning, names in concerned.items()]


def _passed_by_line(game: Game) -> list[str]:
    campaign = game.campaign
    in_camp = {c.id for c in campaign.in_camp}
    others = [c for c in campaign.living if c.id not in in_camp]
    same = [c.name for c in others if not (campaign.rest and c.id in campaign.rest.outside)]
    lines = [f"Not in this rest, and left as they are: {listed(same)}."] if same else []
    states = ((c.name, game.sheets.condition(c.sheet)) for c in others)
    down = [f"{name} is still {state}" for name, state in states if state.down]
    return [*lines, f"⚠️ {listed(down)}."] if down else lines


def _party_lines(game: Game, resting: set[int]) -> list[Line]:
    sheets = game.sheets
    well = [c for c in game.campaign.in_camp if c.id in resting and sheets.is_well(c.sheet)]
    lines = [
        sheets.line(c, c.sheet, "" if c.id in resting else "left out", resting=True)
        for c in game.campaign.in_camp
        if c not in well
    ]
    names = [c.name for c in well]
    if well and len(well) == len(resting):
        nobody = (
            "Nobody is hurt" if len(well) == len(game.campaign.living) else "None of them is hurt"
        )
        lines.append(named("💚 ", names, " would rest"))
        lines.append(f"⚠️ {nobody}. If you fought elsewhere, press Update HP first.")
    elif well:
        lines.append(named("💚 ", names, " are unhurt" if len(well) > 1 else " is unhurt"))
    return lines


def _requested(game: Game, rest: Rest) -> Card:
    request, sleepers = game.rest.request(), game.rest.sleepers
    resting = {c.id for c in sleepers}
    lines = [
        (Strong(_waiting_for_gm(game.campaign)),),
        *request.lines,
        *_party_lines(game, resting),
        *_passed_by_line(game),
        *_warnings(game.campaign, request.warnings),
        *_orders_line(game, sleepers),
    ]
    buttons = _request_buttons(game, request)
    title = f"🌙 {game.rest.name()} requested"
    footer = f"{game.ruleset.clock.time(game.campaign.clock)} · {_WAYS_TO_SAY_NO}"
    return Card(title, lines, (), [buttons], footer, "rest", calls=(GMS_TURN,))


def _deadline_line(campaign: Campaign, deadline: Deadline | None) -> list[Line]:
    if deadline is None:
        return []
    if deadline.held:
        return ["⏰ Its time is up, but as things stand only a GM can finish it."]
    dice = " The bot rolls what is left." if DICE.value_in(campaign.settings) == "table" else ""
    return [("⏰ It finishes ", Moment(deadline.at), f", unless that could kill.{dice}")]


def _why_not_over(game: Game, standings: Mapping[int, Standing]) -> list[str]:
    if not game.rest.finishes_itself or story.awaited(standings):
        return []
    if names := [c.name for c in finishing.endangered_by_ending(game)]:
        return [f"⚠️ A house rule could kill {every(names)} as this rest ends, so it needs a GM."]
    return []


def _approved(
    game: Game, rest: Rest, standings: Mapping[int, Standing], deadline: Deadline | None
) -> Card:
    campaign = game.campaign
    members = [campaign.characters[id] for id in rest.members]
    own = game.rest.controls()
    now = calls(standings, own)
    asks = [_ask(campaign, label, ids) for label, ids in now.items()]
    lines = [
        *((Strong(ask),) for ask in asks or [_waiting_for_gm(campaign)]),
        *_why_not_over(game, standings),
        *story.lines(game, standings, called(now)),
        *_passed_by_line(game),
        *own.lines,
        *_orders_line(game, members),
        *game.rest.lost_by_finish(),
        *_deadline_line(campaign, deadline),
    ]
    buttons = _approved_buttons(game, own, now)
    footer = " · ".join(filter(None, [game.ruleset.clock.time(campaign.clock), own.hint]))
    title = f"🌙 {game.rest.name()} in progress"
    return Card(title, lines, (), [buttons], footer, "rest", calls=called(now))
