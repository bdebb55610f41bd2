"""The card on which a rest is played: who should press what, its buttons, and More…."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from bot.engine import actions
from bot.engine.budget import QUICK, Budget, OverBudget
from bot.engine.cards import GMS_TURN, Button, Card, Line, Menu, Moment, Option, Strong, names_line
from bot.engine.formatting import BY_ORDERS, join_and, join_some
from bot.engine.outcome import Outcome
from bot.engine.rests import Controls, MedicsTurn, MemberStatus, RequestDetails, RestView
from bot.engine.ruleset import Game, Ruleset
from bot.engine.settings import DICE, Deadline, seconds_to_finish
from bot.engine.state import Campaign, Character, Rest
from bot.engine.turn import Turn
from bot.play.characters import sheet_card
from bot.play.rests import finishing, story

Calls = Mapping[Button, Sequence[int]]  # the ids of the characters who should press each button


def rest_view(game: Game, statuses: Mapping[int, MemberStatus] | None = None) -> RestView:
    """Return a rest's plan and statuses, empty until approval. Pass `statuses` if already known."""
    if not game.campaign.in_rest:
        return RestView()
    return RestView(statuses or story.member_statuses(game), game.rest.controls())


def calls_by_button(view: RestView) -> Calls:
    """Return who should press each button of an approved rest. If empty, only Finish is left."""
    found: dict[Button, list[int]] = defaultdict(list)
    controls = view.controls
    buttons = [*controls.plan_buttons, *controls.patient, _DONE, UPDATE_HP]
    if first := controls.medics_turn:
        found[buttons[0]] += first.medics
    not_yet = {*first.medics, *first.patients} if first else ()
    for id, status in view.statuses.items():
        if not status.awaited or status.by_orders or id in not_yet:
            continue
        if status.press:
            button = next(b for b in buttons if isinstance(b.move, status.press))
        else:  # a character for whom the plan has nothing can only press Done
            button = buttons[0] if controls.parts is None or id in controls.parts else _DONE
        found[button].append(id)
    return found


def called_ids(calls: Calls) -> tuple[int, ...]:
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


def _distinct(buttons: Sequence[Button]) -> list[Button]:
    """Return the buttons, without two for the same purpose."""
    return list({button.purpose: button for button in buttons}.values())


def _emergency_buttons(game: Game) -> list[Button]:
    return game.sheets.emergency_buttons(game.campaign.present)


def _request_buttons(game: Game, request: RequestDetails) -> list[Button]:
    wanted = [_APPROVE, _DENY, *_emergency_buttons(game), *request.urgent, UPDATE_HP]
    return [*_distinct(wanted)[: story.MOST_BUTTONS - 1], _MORE]


def _approved_buttons(game: Game, controls: Controls, calls: Calls) -> list[Button]:
    """Return an approved rest's row of buttons, starting with the one that the card asks for."""
    asked = list(calls)
    wanted = [
        *asked[:1],
        *_emergency_buttons(game)[:2],
        *asked,
        *controls.urgent,
        *controls.plan_buttons,
    ]
    shown = _distinct([*wanted, _DONE if calls else UPDATE_HP])[: story.MOST_BUTTONS - 2]
    if not calls:
        return [_FINISH, *shown, _MORE]
    return [*shown, replace(_FINISH, style="plain"), _MORE]


def _leave_out_menu(game: Game, rest: Rest) -> list[Menu]:
    options = [
        Option(c.name, str(c.id), c.id in rest.left_out)
        for c in game.campaign.in_camp
        if not game.rest.must_rest(c.sheet)
    ]
    prompt = "GM: whom to leave out"
    return [Menu(prompt, actions.LeaveOut(), options, many=True)] if options else []


def show_more(turn: Turn, action: actions.More) -> Card:
    """Return a private card of the buttons that the rest card has no room for, explained."""
    rest, gm = turn.rest, turn.actor.gm
    menus = []
    if rest.approved:
        view = rest_view(turn.game)
        controls = view.controls
        on_card = _approved_buttons(turn.game, controls, calls_by_button(view))
        offered = []
        if any(map(turn.may_act_for, turn.members())):
            offered = [*controls.plan_buttons, *controls.patient, _DONE, *controls.healer]
        offered += controls.gm if gm else ()
    else:
        request = turn.game.rest.request()
        on_card = _request_buttons(turn.game, request)
        offered = [_WITHDRAW] if gm or rest.asker == turn.actor.user else []
        if gm:
            offered = [_INTERRUPT, *offered, *request.urgent, *request.buttons]
            menus = _leave_out_menu(turn.game, rest)
    details = Button("Details", actions.Details(rest.id), about="every roll and rule so far")
    theirs = [c for c in turn.campaign.in_camp if turn.may_act_for(c)]
    offered += turn.game.custom_action_buttons(theirs, gm)
    offered = [*_emergency_buttons(turn.game), UPDATE_HP, _NUDGE, *offered, details]
    shown = {button.purpose for button in on_card}
    buttons = [replace(b, style="plain") for b in _distinct(offered) if b.purpose not in shown]
    lines: list[Line] = [(Strong(b.label), f": {b.about}") for b in buttons if b.about]
    if gm and rest.approved:
        lines.append(_FOR_THE_ABSENT)
    return Card(f"{turn.game.rest.name()}: more", lines, (), [buttons, *menus], private=True)


_WAYS_TO_SAY_NO = "Deny means no rest now. More… has Interrupt, Withdraw and leaving some out."


def _waiting_for_gm_text(campaign: Campaign) -> str:
    if not campaign.in_rest:
        return "Waiting for a GM to approve."
    timed = seconds_to_finish(campaign.settings)
    return "Waiting for Finish." if timed else "Waiting for a GM to press Finish."


def _join_names(campaign: Campaign, ids: Sequence[int]) -> str:
    return join_some([campaign.characters[id].name for id in ids])


def _call_lines(campaign: Campaign, calls: Calls, first: MedicsTurn | None) -> list[Line]:
    """Return lines on who should press what. Medics who must go `first` are also told why."""
    lines: list[Line] = []
    medics = first.medics if first and first.purpose else ()
    if first and medics:
        call = Strong(f"{_join_names(campaign, medics)}: press {next(iter(calls)).label}")
        lines.append((call, f", to {first.purpose}"))
    for button, called in calls.items():
        if ids := [id for id in called if id not in medics]:
            everyone = len(ids) + len(medics) == len(campaign.present) and len(ids) > 2
            who = f"Everyone{' else' * bool(medics)}" if everyone else _join_names(campaign, ids)
            lines.append((Strong(f"{who}: press {button.label}"),))
    return lines


def waiting_for(game: Game) -> str:
    """Return whom the open rest is waiting for, as a sentence."""
    if game.campaign.in_rest and (calls := calls_by_button(rest_view(game))):
        return f"Waiting for {_join_names(game.campaign, called_ids(calls))}."
    return _waiting_for_gm_text(game.campaign)


def current_card(
    game: Game, deadline: Deadline | None, view: RestView | None = None
) -> Card | None:
    """Return the open rest's card, if there is one. `view` saves working its plan out again."""
    rest = game.campaign.rest
    if rest is None:
        return None
    if rest.approved:
        return _approved_card(game, rest, view or rest_view(game), deadline)
    return _requested_card(game, rest)


def current_card_if_quick(game: Game, deadline: Deadline | None) -> Card | None:
    """Return the open rest's card, or `NOT_YET` if its plan is too slow to work out here."""
    try:
        with Budget(QUICK):
            return current_card(game, deadline)
    except OverBudget:
        return NOT_YET


def card_after_move(ruleset: Ruleset, outcome: Outcome, deadline: Deadline | None) -> Card | None:
    """Return the last card of a rest that a move ended, or the open rest's if it is to be shown."""
    if outcome.rest_ending or outcome.rest_view is None:
        return outcome.rest_ending
    return current_card(ruleset.bind(outcome.campaign), deadline, outcome.rest_view)


def _orders_line(game: Game, characters: list[Character]) -> list[str]:
    names = [c.name for c in characters if sheet_card.has_orders(game, c)]
    return [f"{BY_ORDERS}Standing orders: {join_some(names)}"] if names else []


def _warning_lines(campaign: Campaign, warnings: Mapping[int, str]) -> list[str]:
    """Return each warning once, with everyone whom it concerns."""
    concerned = defaultdict(list)
    for id, warning in warnings.items():
        concerned[warning].append(campaign.characters[id].name)
    return [f"⚠️ {join_and(names)}: {warning}" for warning, names in concerned.items()]


def _absent_lines(game: Game, rest: Rest) -> list[str]:
    """Return lines on the characters who are not in the rest, warning of any who are down."""
    campaign, have_lines = game.campaign, rest.members | rest.outside
    others = [c for c in campaign.characters.values() if campaign.is_absent(c)]
    lines = []
    if unlisted := [c for c in others if not (c.sheet.dead or c.id in have_lines)]:
        names = join_some([c.name for c in unlisted])
        lines.append(f"Not in this rest: {names}. {game.rest.effect_on_absent(unlisted)}")
    states = ((c.name, game.sheets.condition(c.sheet)) for c in others if c in campaign.living)
    down = [f"{name} is still {state}" for name, state in states if state.down]
    return [*lines, f"⚠️ {join_some(down)}."] if down else lines


def _request_party_lines(game: Game, resting: set[int]) -> list[Line]:
    """Return a requested rest's lines on its characters. The unhurt in `resting` share one."""
    sheets = game.sheets
    well = [c for c in game.campaign.in_camp if c.id in resting and sheets.is_well(c.sheet)]
    lines = [
        sheets.line(c, c.sheet, "" if c.id in resting else "left out", resting=True)
        for c in game.campaign.in_camp
        if c not in well
    ]
    names = [c.name for c in well]
    if well and len(well) == len(resting):
        everyone = len(well) == len(game.campaign.living)
        nobody = "Nobody is hurt" if everyone else "None of them is hurt"
        lines.append(names_line("💚 ", names, " would rest"))
        lines.append(f"⚠️ {nobody}. If you fought elsewhere, press Update HP first.")
    elif well:
        lines.append(names_line("💚 ", names, " are unhurt" if len(well) > 1 else " is unhurt"))
    return lines


def _requested_card(game: Game, rest: Rest) -> Card:
    request, sleepers = game.rest.request(), game.rest.sleepers
    resting = {c.id for c in sleepers}
    lines = [
        (Strong(_waiting_for_gm_text(game.campaign)),),
        *request.lines,
        *_request_party_lines(game, resting),
        *_absent_lines(game, rest),
        *_warning_lines(game.campaign, request.warnings),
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
    real_dice = DICE.value_in(campaign.settings) == "table"
    dice = " The bot rolls any dice for that." if real_dice else ""
    return [("⏰ It finishes ", Moment(deadline.at), f", unless that could kill.{dice}")]


def _needs_gm_warning(game: Game, statuses: Mapping[int, MemberStatus]) -> list[str]:
    """Return a warning if the rest would finish by itself now, but a house rule could kill."""
    if not game.rest.finishes_itself or any(status.awaited for status in statuses.values()):
        return []
    if names := [c.name for c in finishing.endangered_by_ending(game)]:
        return [f"⚠️ A house rule could kill {join_and(names)} as this rest ends, so it needs a GM."]
    return []


def _approved_card(game: Game, rest: Rest, view: RestView, deadline: Deadline | None) -> Card:
    campaign = game.campaign
    members = [campaign.characters[id] for id in rest.members]
    controls, calls = view.controls, calls_by_button(view)
    asks = _call_lines(campaign, calls, controls.medics_turn)
    lines = [
        *(asks or [(Strong(_waiting_for_gm_text(campaign)),)]),
        *_needs_gm_warning(game, view.statuses),
        *story.character_lines(game, view),
        *_absent_lines(game, rest),
        *controls.lines,
        *_orders_line(game, members),
        *_deadline_line(campaign, deadline),
    ]
    buttons = _approved_buttons(game, controls, calls)
    footer = " · ".join(filter(None, [game.ruleset.clock.time(campaign.clock), controls.hint]))
    title = f"🌙 {game.rest.name()} in progress"
    card = Card(title, lines, (), [buttons], footer, "rest", calls=called_ids(calls))
    labels = {id: button.label for button, ids in calls.items() for id in ids}
    first = controls.medics_turn
    waiting = set(first.patients).difference(first.medics) if first else ()
    accepted = frozenset(id for id in waiting if rest.members[id].accepted)
    return replace(card, labels_to_press=labels, waiting_patients=accepted)
