"""The entry point to the rules: `apply` runs a move's command, and all that follows from it.

It asks before anyone dies, and sees that the card shows every death, fall and waking.
"""

from collections import defaultdict
from collections.abc import Mapping
from enum import Enum

from msgspec.structs import replace

from bot.engine import actions
from bot.engine.actions import Action, Move
from bot.engine.cards import Card, Line, Menu, Strong
from bot.engine.dice.rolls import Dice
from bot.engine.formatting import join_some
from bot.engine.outcome import Outcome, PlacedCard, Placement
from bot.engine.refusal import Refusal
from bot.engine.ruleset import Command, Ruleset
from bot.engine.state import Actor, Campaign, Condition
from bot.engine.turn import REAL_DICE_NOTE, Turn, start_turn
from bot.play import house_rules, party
from bot.play.characters import editing, roster, sheet_card, update_form
from bot.play.rests import finishing, requests, rest_card, story


class Fate(Enum):
    """A change that a card must never hide. Each value is its verb for one and for several."""

    DIES = "dies", "die"
    REVIVES = "lives again", "live again"
    WAKES = "wakes", "wake"
    FALLS = "falls", "fall"
    STARTS_DYING = "is dying", "are dying"  # from stable, so without a fall


Fates = Mapping[int, Fate]  # by the character's id
_BAD_FATES = {Fate.DIES, Fate.FALLS, Fate.STARTS_DYING}


def _fate_between(before: Condition, after: Condition) -> Fate | None:
    if before is not after and Condition.DEAD in (before, after):
        return Fate.DIES if after is Condition.DEAD else Fate.REVIVES
    if before.down != after.down:
        return Fate.FALLS if after.down else Fate.WAKES
    return Fate.STARTS_DYING if after is Condition.DYING and before is not after else None


def _find_fates(turn: Turn) -> Fates:
    """Return who has died, been revived, fallen, started dying or woken in this turn."""
    fates, sheets_at_start = {}, turn.ruleset.bind(turn.start).sheets
    for id, was in turn.start.characters.items():
        now = turn.campaign.characters.get(id)
        if now and now.sheet is not was.sheet:
            before = sheets_at_start.condition(was.sheet)
            if fate := _fate_between(before, turn.condition(now)):
                fates[id] = fate
    return fates


def _announcement(turn: Turn, card: Card | None, fates: Fates) -> Card:
    """Return the card made public and titled with the fates, which a rest card could hide.

    Remarks that the rest card's stories will tell are marked as shown.
    """
    names = defaultdict(list)
    for id, fate in fates.items():
        names[fate].append(turn.campaign.characters[id].name)
    title = "; ".join(f"{join_some(who)} {fate.value[len(who) > 1]}" for fate, who in names.items())
    for remark in turn.remarks:  # the rest card has the stories of everyone else
        remark.is_on_card |= remark.story_part is not None and remark.character.id not in turn.shown
    return replace(card or Card(""), title=title, tone="good", private=False)


def _with_fates(turn: Turn, card: Card, fates: Fates) -> Card:
    """Add a line for each fate that the card lacks, and buttons for anyone on it in danger."""
    lines, controls = list(card.lines), card.controls
    for id in fates:
        if id not in turn.shown:
            lines += turn.story_lines(turn.campaign.characters[id])
    shown = [c for c in turn.campaign.present if c.id in turn.shown]
    if buttons := turn.sheets.emergency_buttons(shown):
        others = [row for row in controls if isinstance(row, Menu) or not set(row) <= set(buttons)]
        controls = [buttons, *others]
    tone = "bad" if _BAD_FATES.intersection(fates.values()) else card.tone
    return replace(card, lines=lines, controls=controls, tone=tone)


# The commands of every ruleset, unless it has its own.
_COMMANDS: Mapping[type[Action], Command] = {
    actions.Create: editing.create,
    actions.Edit: editing.edit,
    actions.Rename: editing.rename,
    actions.Adjust: editing.adjust,
    actions.Use: roster.set_active,
    actions.Delete: roster.delete,
    actions.CarryOn: finishing.carry_on,
    actions.SetHP: update_form.set_hp,
    actions.UpdateHP: update_form.update_hp,
    actions.Away: roster.bench_or_return,
    actions.Orders: sheet_card.edit_orders,
    actions.HouseRule: house_rules.show_or_set_rule,
    house_rules.FollowRules: house_rules.follow_rules,
    actions.ShowRules: house_rules.show_rules,
    actions.ShowParty: party.show_party,
    actions.ShowSheet: sheet_card.show_sheet,
    actions.OpenSheet: sheet_card.open_sheet,
    actions.BoardDamage: party.damage_form,
    actions.BoardHeal: party.heal_form,
    actions.BoardRest: party.ask_rest_from_board,
    actions.AskRest: requests.ask,
    actions.Resume: requests.resume,
    actions.LeaveOut: requests.leave_out,
    actions.Approve: requests.approve,
    actions.Deny: requests.deny,
    actions.Interrupt: requests.interrupt,
    actions.Withdraw: requests.withdraw,
    actions.More: rest_card.show_more,
    actions.Done: finishing.done,
    actions.Finish: finishing.finish,
}


def actions_of(ruleset: Ruleset) -> list[type[Action]]:
    """Return everything that can be asked of a campaign of this ruleset."""
    return list({**_COMMANDS, **ruleset.commands})


def _run_command(turn: Turn, action: Action) -> PlacedCard:
    """Run the function that plays this action, or refuse if the ruleset has none."""
    ruleset, kind = turn.ruleset, type(action)
    if command := ruleset.commands.get(kind) or _COMMANDS.get(kind):
        result = command(turn, action)
        return PlacedCard(Placement.MESSAGE, result) if isinstance(result, Card) else result
    instead = ruleset.alternatives.get(kind, "/help shows what applies here.")
    raise Refusal(f"This channel plays {ruleset.title}, which has no use for that. {instead}")


def _apply_consequences(
    turn: Turn, card: Card | None, rest_step: bool
) -> tuple[Card | None, list[Line]]:
    """Run house rules and the game's `after_action`. Return the card, and lines to add to it.

    A character on the card who changes gets another line. For a `rest_step` (a move that is part
    of playing the rest), the card's lines are written afresh instead.
    """
    events_before, as_drawn = len(turn.events), turn.campaign.characters
    for id in turn.campaign.characters:
        turn.run_house_rules(id)
    turn.update_story_totals()
    turn.game.after_action(turn)
    turn.update_story_totals()
    added: list[Line] = [event.headline for event in turn.events[events_before:]]
    shown = [c for c in turn.campaign.characters.values() if c.id in turn.shown]
    changed = [c for c in shown if c.sheet is not as_drawn[c.id].sheet]
    whole = turn.sheets.all_values
    outdated = [c for c in changed if whole(c.sheet) != whole(as_drawn[c.id].sheet)]
    if card and outdated and rest_step:
        for remark in turn.remarks:
            remark.is_on_card = False
        lines = [line for character in shown for line in turn.story_lines(character)]
        return replace(card, lines=lines, controls=()), added
    return card, added + [turn.sheets.line(c, as_drawn[c.id].sheet) for c in outdated]


def _missing_remarks(turn: Turn) -> list[Line]:
    """Return a line for each effect of a house rule that the card does not show yet."""
    one_character = len(turn.shown | {remark.character.id for remark in turn.remarks}) == 1
    return [
        remark.text if one_character else (Strong(remark.character.name), f" {remark.text}")
        for remark in turn.remarks
        if not remark.is_on_card
    ]


def _rest_card_shows_update(turn: Turn, card: Card | None) -> bool:
    """Return whether the move is an Update HP whose whole result is on the open rest's card."""
    if not (isinstance(turn.move.action, actions.UpdateHP) and turn.campaign.rest and card):
        return False
    on_card = turn.campaign.resting or {c.id for c in turn.campaign.in_camp}
    says_more = card.controls or card.sections or turn.remarks
    return not says_more and all(id in on_card for id in turn.shown)


def _complete_card(
    turn: Turn, card: Card, added: list[Line], fates: Fates, ends_rest: bool
) -> Card:
    """Return the card with the `added` lines, fates and remarks. `ends_rest` drops its buttons."""
    if ends_rest:
        card = replace(card, controls=())
    if not card.private:
        card = _with_fates(turn, card, fates)
    lines = [*card.lines, *added, *_missing_remarks(turn)]
    if any(roll.entered for event in turn.all_events() for roll in event.rolls):
        lines.append(REAL_DICE_NOTE)
    if ends_rest:
        lines.append("🌅 The rest is over. Its card has the summary.")
    return replace(card, lines=lines)


def apply(
    ruleset: Ruleset,
    campaign: Campaign,
    actor: Actor,
    move: Move,
    dice: Dice,
    serial: int,
    quiet: bool = False,
) -> Outcome:
    """Play a move, or raise `Refusal`, `Ask` or `ShowForm`. A `quiet` move makes no card.

    Nothing is stored: the outcome has the new campaign, and the events for the caller to save.
    """
    turn = start_turn(ruleset.bind(campaign), actor, move, dice, serial, quiet)
    result = _run_command(turn, move.action)
    place, card = result.place, None if quiet else result.card
    if not turn.events:
        view = rest_card.rest_view(turn.game) if place is Placement.NEW_REST_CARD else None
        return Outcome(campaign, (), card, place, rest_view=view)
    rest_step, command_ended_rest = place is not Placement.MESSAGE, turn.rest_ending is not None
    added: list[Line] = []
    statuses = None
    if move.action.undoable:  # a private choice changes nothing else
        card, added = _apply_consequences(turn, card, rest_step)
        statuses = story.member_statuses(turn.game)
        finishing.finish_if_nobody_is_awaited(turn, statuses)
    fates = _find_fates(turn)
    turn.confirm_deaths([turn.campaign.characters[id] for id in fates if fates[id] is Fate.DIES])
    if quiet:
        return Outcome(turn.campaign, turn.all_events(), None)
    is_grave = any(fate is not Fate.WAKES for fate in fates.values())
    if rest_step and is_grave:
        card = _announcement(turn, card, fates)
        place = place if place is Placement.NEW_REST_CARD else Placement.MESSAGE
    elif place is Placement.REST_CARD and turn.rest_ending:
        place = Placement.SUMMARY
    elif not is_grave and _rest_card_shows_update(turn, card):
        place = Placement.REST_CARD
    if card:
        is_last_card = command_ended_rest and place is Placement.SUMMARY
        card = _complete_card(turn, card, added, fates, bool(turn.rest_ending) and not is_last_card)
    events, view = turn.all_events(), rest_card.rest_view(turn.game, statuses)
    return Outcome(turn.campaign, events, card, place, rest_step, turn.rest_ending, view)
