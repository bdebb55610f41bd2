"""The card on which a rest is played: who should press what, its buttons, and More…."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from bot.engine import actions
from bot.engine.budget import QUICK, Budget, OverBudget
from bot.engine.cards import GMS_TURN, Button, Card, Line, Menu, Moment, Option, Row, Strong, named
from bot.engine.formatting import BY_ORDERS, every, listed
from bot.engine.outcome import Outcome
from bot.engine.rests import Controls, MedicsTurn, Outlook, Request, Standing
from bot.engine.ruleset import Game, Ruleset
from bot.engine.settings import DICE, Deadline, seconds_to_finish
from bot.engine.state import Campaign, Character, Rest
from bot.engine.turn import Turn
from bot.play.characters import sheet_card
from bot.play.rests import finishing, story

Calls = Mapping[Button, Sequence[int]]  # the ids of the characters who should press each button


def outlook(game: Game, standings: Mapping[int, Standing] | None = None) -> Outlook:
    """Work out the plan and statuses of an approved rest. `standings` saves finding them again."""
    if not game.campaign.in_rest:
        return Outlook()
    return Outlook(standings or story.standings(game), game.rest.controls())


def calls(view: Outlook) -> Calls:
    """Return who should press each button of an approved rest. With nobody, Finish is left."""
    found: dict[Button, list[int]] = defaultdict(list)
    controls = view.controls
    buttons = [*controls.lead, *controls.patient, _DONE, UPDATE_HP]
    if first := controls.first:
        found[buttons[0]] += first.medics
    not_yet = {*first.medics, *first.patients} if first else ()
    for id, standing in view.standings.items():
        if not standing.awaited or standing.by_orders or id in not_yet:
            continue
        if standing.press:
            button = next(b for b in buttons if isinstance(b.move, standing.press))
        else:  # a character for whom the plan has nothing can only press Done
            button = buttons[0] if controls.parts is None or id in controls.parts else _DONE
        found[button].append(id)
    return found


def called(calls: Calls) -> tuple[int, ...]:
    """Return the ids of all the characters who should press something, or else `GMS_TURN`."""
    return tuple(id for ids in calls.values() for id in ids) or (GMS_TURN,)


NOT_YET = Card("🌙 A rest is open", ["/rest shows its card."], tone="rest")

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
    """Return the first few buttons, without two for the same purpose."""
    return list({button.purpose: button for button in buttons}.values())[:room]


def _emergency(game: Game) -> list[Button]:
    return game.sheets.emergency(game.campaign.present)


def _request_buttons(game: Game, request: Request) -> list[Button]:
    wanted = [_APPROVE, _DENY, *_emergency(game), *request.urgent, UPDATE_HP]
    return [*_first(wanted, story.MOST_BUTTONS - 1), _MORE]


def _approved_buttons(game: Game, controls: Controls, calls: Calls) -> list[Button]:
    """Return the button that the first line names, and then the few others that are wanted."""
    asked = list(calls)
    wanted = [*asked[:1], *_emergency(game)[:2], *asked, *controls.urgent, *controls.lead]
    shown = _first([*wanted, _DONE if calls else UPDATE_HP], story.MOST_BUTTONS - 2)
    if not calls:
        return [_FINISH, *shown, _MORE]
    return [*shown, replace(_FINISH, style="plain"), _MORE]


def _leave_out(game: Game, rest: Rest) -> list[Menu]:
    options = [
        Option(c.name, str(c.id), c.id in rest.left_out)
        for c in game.campaign.in_camp
        if not game.rest.must_rest(c.sheet)
    ]
    prompt = "GM: whom to leave out"
    return [Menu(prompt, actions.LeaveOut(), options, many=True)] if options else []


def more(turn: Turn, action: actions.More) -> Card:
    """Return a private card of the buttons that the rest card has no room for, explained."""
    rest, gm = turn.rest, turn.actor.gm
    menus = []
    if rest.approved:
        view = outlook(turn.game)
        controls = view.controls
        on_card = _approved_buttons(turn.game, controls, calls(view))
        takes_part = any(map(turn.may_act_for, turn.members()))
        offered = [*controls.lead, *controls.patient, _DONE, *controls.healer] if takes_part else []
        offered += controls.gm if gm else ()
    else:
        request = turn.game.rest.request()
        on_card = _request_buttons(turn.game, request)
        offered = [_WITHDRAW] if gm or rest.asker == turn.actor.user else []
        if gm:
            offered = [_INTERRUPT, *offered, *request.urgent, *request.buttons]
            menus = _leave_out(turn.game, rest)
    details = Button("Details", actions.Details(rest.id), about="every roll and rule so far")
    theirs = [c for c in turn.campaign.in_camp if turn.may_act_for(c)]
    offered += turn.game.own_actions(theirs, gm)
    offered = [*_emergency(turn.game), UPDATE_HP, _NUDGE, *offered, details]
    shown = {button.purpose for button in on_card}
    buttons = [
        replace(b, style="plain") for b in _first(offered, len(offered)) if b.purpose not in shown
    ]
    lines: list[Line] = [(Strong(b.label), f": {b.about}") for b in buttons if b.about]
    if gm and rest.approved:
        lines.append(_FOR_THE_ABSENT)
    rows: list[Row] = [buttons, *menus]
    return Card(f"{turn.game.rest.name()}: more", lines, (), rows, private=True)


_WAYS_TO_SAY_NO = "Deny means no rest now. More… has Interrupt, Withdraw and leaving some out."


def _waiting_for_gm(campaign: Campaign) -> str:
    if not campaign.in_rest:
        return "Waiting for a GM to approve."
    timed = seconds_to_finish(campaign.settings)
    return "Waiting for Finish." if timed else "Waiting for a GM to press Finish."


def _names(campaign: Campaign, ids: Sequence[int]) -> str:
    return listed([campaign.characters[id].name for id in ids])


def _asks(campaign: Campaign, calls: Calls, first: MedicsTurn | None) -> list[Line]:
    """Return lines on who should press what. A medic's line also says what the press does."""
    lines: list[Line] = []
    medics = first.medics if first and first.to else ()
    if first and medics:
        label = next(iter(calls)).label
        lines.append((Strong(f"{_names(campaign, medics)}: press {label}"), f", to {first.to}"))
    for button, called in calls.items():
        if ids := [id for id in called if id not in medics]:
            everyone = len(ids) + len(medics) == len(campaign.present) and len(ids) > 2
            who = f"Everyone{' else' * bool(medics)}" if everyone else _names(campaign, ids)
            lines.append((Strong(f"{who}: press {button.label}"),))
    return lines


def waiting_for(game: Game) -> str:
    """Return whom the open rest is waiting for, as a sentence."""
    if game.campaign.in_rest and (now := calls(outlook(game))):
        return f"Waiting for {_names(game.campaign, called(now))}."
    return _waiting_for_gm(game.campaign)


def current(game: Game, deadline: Deadline | None) -> Card | None:
    """Return the open rest's card, if there is one."""
    return _card(game, outlook(game), deadline)


def at_once(game: Game, deadline: Deadline | None) -> Card | None:
    """Return the open rest's card, or `NOT_YET` if its plan is too slow to work out here."""
    try:
        with Budget(QUICK):
            return current(game, deadline)
    except OverBudget:
        return NOT_YET


def after(ruleset: Ruleset, outcome: Outcome, deadline: Deadline | None) -> Card | None:
    """Return the rest's card after a move, if that is to be shown."""
    if outcome.ending or outcome.outlook is None:
        return outcome.ending
    return _card(ruleset.bind(outcome.campaign), outcome.outlook, deadline)


def _card(game: Game, view: Outlook, deadline: Deadline | None) -> Card | None:
    campaign = game.campaign
    if campaign.rest is None:
        return None
    if campaign.rest.approved:
        return _approved(game, campaign.rest, view, deadline)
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


def _passed_by_line(game: Game, rest: Rest) -> list[str]:
    campaign, have_lines = game.campaign, rest.members | rest.outside
    others = [c for c in campaign.characters.values() if campaign.is_passed_by(c)]
    lines = []
    if untold := [c for c in others if not (c.sheet.dead or c.id in have_lines)]:
        names = listed([c.name for c in untold])
        lines.append(f"Not in this rest: {names}. {game.rest.passing_by(untold)}")
    states = ((c.name, game.sheets.condition(c.sheet)) for c in others if c in campaign.living)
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
        *_passed_by_line(game, rest),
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
    dice = (
        " The bot rolls any dice for that." if DICE.value_in(campaign.settings) == "table" else ""
    )
    return [("⏰ It finishes ", Moment(deadline.at), f", unless that could kill.{dice}")]


def _why_not_over(game: Game, standings: Mapping[int, Standing]) -> list[str]:
    if not game.rest.finishes_itself or story.awaited(standings):
        return []
    if names := [c.name for c in finishing.endangered_by_ending(game)]:
        return [f"⚠️ A house rule could kill {every(names)} as this rest ends, so it needs a GM."]
    return []


def _approved(game: Game, rest: Rest, view: Outlook, deadline: Deadline | None) -> Card:
    campaign = game.campaign
    members = [campaign.characters[id] for id in rest.members]
    controls, now = view.controls, calls(view)
    asks = _asks(campaign, now, controls.first)
    lines = [
        *(asks or [(Strong(_waiting_for_gm(campaign)),)]),
        *_why_not_over(game, view.standings),
        *story.lines(game, view),
        *_passed_by_line(game, rest),
        *controls.lines,
        *_orders_line(game, members),
        *_deadline_line(campaign, deadline),
    ]
    buttons = _approved_buttons(game, controls, now)
    footer = " · ".join(filter(None, [game.ruleset.clock.time(campaign.clock), controls.hint]))
    title = f"🌙 {game.rest.name()} in progress"
    card = Card(title, lines, (), [buttons], footer, "rest", calls=called(now))
    labels = {id: button.label for button, ids in now.items() for id in ids}
    waiting = (
        set(controls.first.patients).difference(controls.first.medics) if controls.first else ()
    )
    accepted = frozenset(id for id in waiting if rest.members[id].accepted)
    return replace(card, labels_to_press=labels, waiting_patients=accepted)
