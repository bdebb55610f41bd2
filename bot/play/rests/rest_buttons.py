"""Which buttons the rest card shows, and which are behind More…."""

from collections.abc import Sequence

from msgspec.structs import replace

from bot.engine import actions
from bot.engine.rests import Controls, Request
from bot.engine.ruleset import Ruleset
from bot.engine.state import AnyCampaign, AnyRest
from bot.engine.text.cards import Button, Card, Line, Menu, Option, Row, Strong
from bot.engine.turn import AnyTurn
from bot.play.rests import story
from bot.play.rests.calls import Calls, calls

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


def _emergency(ruleset: Ruleset, campaign: AnyCampaign) -> list[Button]:
    return ruleset.sheets.emergency(campaign, campaign.present)


def on_request(ruleset: Ruleset, campaign: AnyCampaign, request: Request) -> list[Button]:
    wanted = [_APPROVE, _DENY, *_emergency(ruleset, campaign), *request.urgent, UPDATE_HP]
    return [*_first(wanted, _MOST_ON_CARD - 1), _MORE]


def on_approved(
    ruleset: Ruleset, campaign: AnyCampaign, own: Controls, calls: Calls
) -> list[Button]:
    """Return the buttons that people are asked to press, and then the likeliest others."""
    patient = [*own.patient, _DONE] if calls else own.patient
    usual = [*own.healer[:2], *patient, *own.healer[2:]] if own.first else [*patient, *own.healer]
    asked = [b for label in calls for b in usual if b.label == label and b is not _DONE]
    others = [replace(button, style="plain") for button in usual if button not in asked]
    spare = [*others, UPDATE_HP, _NUDGE] if calls else [UPDATE_HP, _NUDGE, *others]
    wanted = [*_emergency(ruleset, campaign)[:2], *asked, *own.urgent, *spare]
    shown = _first(wanted, _MOST_ON_CARD - 2)
    return [*shown, _FINISH, _MORE] if calls else [_FINISH, *shown, _MORE]


def _leave_out(ruleset: Ruleset, campaign: AnyCampaign, rest: AnyRest) -> list[Menu]:
    options = [
        Option(c.name, str(c.id), c.id in rest.left_out)
        for c in campaign.in_camp
        if not ruleset.rests.must_rest(c.sheet)
    ]
    prompt = "GM: whom to leave out"
    return [Menu(prompt, actions.LeaveOut(), options, many=True)] if options else []


def more(ruleset: Ruleset, turn: AnyTurn, action: actions.More) -> Card:
    """Return whatever else this person can press, and what each button does."""
    campaign, rest, gm = turn.campaign, turn.rest, turn.actor.gm
    menus = []
    if rest.approved:
        own = ruleset.rests.controls(campaign)
        now = calls(story.standings(ruleset.rests, campaign), own)
        on_card = on_approved(ruleset, campaign, own, now)
        takes_part = any(map(turn.may_act_for, turn.members()))
        offered = [*own.patient, _DONE, *own.healer] if takes_part else []
        offered += own.gm if gm else ()
    else:
        request = ruleset.rests.request(campaign, rest)
        on_card = on_request(ruleset, campaign, request)
        offered = [_WITHDRAW] if gm or rest.asker == turn.actor.user else []
        if gm:
            offered = [_INTERRUPT, *offered, *request.urgent, *request.buttons]
            menus = _leave_out(ruleset, campaign, rest)
    details = Button("Details", actions.Details(rest.id), about="every roll and rule so far")
    offered = [*_emergency(ruleset, campaign), UPDATE_HP, _NUDGE, *offered, details]
    shown = {button.label for button in on_card}
    buttons = [replace(button, style="plain") for button in offered if button.label not in shown]
    lines: list[Line] = [(Strong(b.label), f": {b.about}") for b in buttons if b.about]
    if gm and rest.approved:
        lines.append(_FOR_THE_ABSENT)
    controls: list[Row] = [buttons, *menus]
    return Card(f"{ruleset.rests.name(campaign)}: more", lines, (), controls, private=True)
