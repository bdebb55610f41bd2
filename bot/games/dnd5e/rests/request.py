"""A requested fifth-edition rest: its card's warnings, the GM's changes, and its approval."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from bot.engine.actions import Approve, AskRest, NextNight, Supplies
from bot.engine.amounts.amount import read_modifier
from bot.engine.cards import Button, Card, Field, Form, Menu, Option
from bot.engine.formatting import capitalised, join_and, join_or, join_some, quoted
from bot.engine.outcome import PlacedCard, on_rest_card
from bot.engine.parsing import read_number, require_in_range
from bot.engine.prompts import Ask
from bot.engine.refusal import Refusal
from bot.engine.rests import RequestDetails
from bot.engine.state import DAY, HOUR, MAX_AMOUNT, USUAL_TERMS, Terms
from bot.games.dnd5e.actions import RestDifferently, SetExtra
from bot.games.dnd5e.house_rules.kinds import RestKind, format_duration, format_rest_name
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rests import fights, hours
from bot.games.dnd5e.rests.open_rest import OpenRest, gm_bonus
from bot.games.dnd5e.rules import limits, rest_length, sleeplessness
from bot.games.dnd5e.rules.patient import Bonus
from bot.games.dnd5e.rules.rest_length import TRANCE_HOURS
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.rules.time import DAWN, minutes_until
from bot.games.dnd5e.state import Campaign5e, Character5e, Turn5e
from bot.games.dnd5e.text import action_text, rest_kinds, roll_text, supply_text
from bot.games.dnd5e.text.rest_kinds import Clock5e, describe_block
from bot.play import place
from bot.play.rests import requests


def _other_kind_lines(rest: OpenRest) -> list[str]:
    """Return a line for each kind of rest other than the party's, naming those who take it."""
    names = defaultdict(list)
    for character in rest.sleepers:
        if (kind := rest.kind_of(character)) is not rest.kind:
            names[kind.name].append(character.name)
    return [f"{join_and(who)}: {kind} instead." for kind, who in names.items()]


def rest_differently(turn: Turn5e, action: RestDifferently) -> PlacedCard:
    """Let a GM change an unapproved rest's kind for all or some, asking which kind and for whom."""
    turn.require_gm("change the kind of rest")
    if turn.rest.approved:
        raise Refusal("That rest has already been approved. /undo takes the approval back.")
    rest = OpenRest.of(turn)
    if action.kind not in turn.house.rests or action.kind in turn.game.rests_elsewhere():
        allowed = [kind for kind in rest.house.rests.values() if rest.house.allows_here(kind.where)]
        buttons = [Button(kind.name, RestDifferently(kind.key)) for kind in allowed]
        raise Ask("Which kind of rest?", ["You choose who takes it next."], buttons)
    kind = turn.house.rests[action.kind]
    chosen = [c for c in rest.sleepers if str(c.id) in (turn.move.answers or ())]
    if action.party:
        kept_hours = turn.rest.hours if kind is rest.kind else None
        turn.change_rest(kind=kind.key, kinds={}, hours=kept_hours)
        turn.log(f"The party's rest is now: {kind.name}")
    elif chosen:
        kinds = turn.rest.kinds | {c.id: kind.key for c in chosen}
        turn.change_rest(kinds={id: key for id, key in kinds.items() if key != rest.kind.key})
        turn.log(f"Some rest differently: {kind.name}", [c.name for c in chosen], *chosen)
    else:
        options = [Option(c.name, str(c.id)) for c in rest.sleepers]
        menu = Menu("Only these characters", RestDifferently(kind.key), options, many=True)
        everyone = [Button("The whole party", RestDifferently(kind.key, party=True), "primary")]
        about = rest_kinds.describe_rest_kind(kind, rest.house)
        lines = [about, "The clock moves by the party's kind."]
        raise Ask(f"Who takes it? {kind.name}", lines, everyone, *([menu] if options else []))
    return on_rest_card()


EXTRA_HEALING = Button("Extra healing…", SetExtra(), about="a bonus or a DC, for this rest only")
_MOST_DICE, _SIDES = 3, (4, 6, 8, 10, 12, 20)


def are_valid_terms(terms: Terms) -> bool:
    """Return whether the DC and the bonus that a GM has set for a rest are within their limits."""
    no_dice = terms.count == terms.sides == 0
    dice = no_dice or (1 <= terms.count <= _MOST_DICE and terms.sides in _SIDES)
    return dice and 0 <= terms.dc <= 30 and 0 <= terms.amount <= MAX_AMOUNT


def _describe_bonuses(bonuses: Sequence[Bonus]) -> str:
    return join_and([f"{roll_text.BONUSES[b.source]} {roll_text.format_bonus(b)}" for b in bonuses])


def extra_healing_lines(rest: OpenRest) -> list[str]:
    """Return any lines on the GM's DC for this rest, and the bonuses to the first Hit Die."""
    lines = [f"Checks are DC {dc} in this rest."] if (dc := rest.rest.terms.dc) else []
    if rest.kind.spends_dice and (bonuses := rest.bonuses(rest.kind)):
        lines.append(f"🎵 With the first Hit Die: {_describe_bonuses(bonuses)}")
    return lines


def _read_bonus(text: str) -> Terms:
    """Parse a bonus such as 2d8 + 1 into terms with no DC, or refuse it. Blank means no bonus."""
    if not text.strip():
        return Terms()
    if found := read_modifier(text).sum_of_dice():
        dice, amount = found
        sides, count = next(iter(dice.items()), (0, 0))
        terms = Terms(0, count, sides, amount)
        if len(dice) <= 1 and are_valid_terms(terms):
            return terms
    raise Refusal(
        f"Bonus: {quoted(text)} is not one that I can roll. Type an amount, up to "
        f"{_MOST_DICE} dice of one size, or both: 3, d6 or 2d8 + 1."
    )


def _read_terms(answers: Sequence[str]) -> Terms:
    """Parse the form's DC, if it has that box, and then its bonus. A blank DC is 0, the usual."""
    *dc, bonus = answers
    number = read_number("DC", dc[0], 1, 30) if dc and dc[0].strip() else 0
    terms = replace(_read_bonus(bonus), dc=number)
    return USUAL_TERMS if terms == USUAL_TERMS else terms


def set_extra(turn: Turn5e, action: SetExtra) -> PlacedCard:
    """Ask a GM for a DC and a bonus for this rest only, and log them. Refuse anyone else."""
    turn.require_gm("set a rest's DC or bonus")
    rest, opened = turn.rest, OpenRest.of(turn)
    own = [bonus for bonus in opened.bonuses(opened.kind) if bonus.source != "bonus"]
    label = "Bonus"
    if len(own) == 1:
        label += f" ({_describe_bonuses(own)} already counts)"
    elif own:
        label += " (a song and a meal already count)"
    fields = [Field(label, "For each who spends Hit Dice: d6, 3 or 1d8 + 2", required=False)]
    values = ["".join(map(roll_text.format_bonus, gm_bonus(rest)))]
    if opened.has_checks:
        fields.insert(0, Field("DC", "For this rest's checks. Blank for the usual", required=False))
        values.insert(0, str(rest.terms.dc or ""))
    form = Form("Extra healing in this rest", fields, values)
    turn.change_rest(terms=turn.ask_form(form, _read_terms))
    headline = "The GM sets the rest's terms"
    lines = extra_healing_lines(OpenRest.of(turn)) or ["As usual."]
    turn.log(headline, lines)
    return on_rest_card(Card(headline, lines))


def kind_for(
    house: HouseRules, campaign: Campaign5e, key: str | None, asked_hours: int | None
) -> str | None:
    """Return the kind `key`, or else one to suit any `asked_hours`. Refuse hours it cannot last."""
    if asked_hours is None:
        return key
    key = key or ("long" if asked_hours * HOUR >= house.rests["long"].length else "short")
    kind = house.rests[key]
    if not (allowed := rest_length.hours_allowed(kind, house)):
        length = format_duration(kind.length)
        raise Refusal(f"A {kind.name.lower()} here takes {length}. Leave out hours.")
    trance = kind.is_night and any(c.sheet.traits.trance for c in campaign.living)
    least = TRANCE_HOURS if trance else allowed.start
    require_in_range(f"The hours of a {kind.name.lower()}", asked_hours, least, allowed[-1])
    return key


def _who_needs_more_hours(rest: OpenRest) -> list[Character5e]:
    minutes = rest.asked.least_length
    return [c for c in rest.sleepers if minutes < rest_length.minutes_needed(c.sheet, rest.kind)]


def _length_lines(rest: OpenRest) -> list[str]:
    asked, length = rest.asked, rest.length
    end = Clock5e().time(asked.now + length)
    delay = rest_length.interruption_minutes(asked, rest.house)
    to_dawn = minutes_until(asked.now, DAWN)
    if asked.hours or not (rest.kind.is_long or rest.kind.runs_to_dawn):
        lines = [f"It lasts {format_duration(length)}, until {end}."]
    elif length == to_dawn:
        lines = [f"It lasts until morning: {end}."]
    else:
        lines = [f"It lasts until {end}."]
    has_own_days = rest.campaign.house_rules or not rest.kind.is_long
    if rest.kind.is_sleep and length < to_dawn and has_own_days:
        lines.append("It ends before dawn, so it is still the same day.")
    if rest.kind.is_night and length - delay < rest.kind.length:
        lines.append(f"With Trance, {TRANCE_HOURS} hours are enough.")
    if delay:
        lines.append(f"Being interrupted has added {format_duration(delay)}.")
    return lines


def _kit_or_limit_warning(rest: OpenRest, sheet: Sheet, kind: RestKind) -> str | None:
    """Return any warning about missing kits, or a third rest that would spoil the night's."""
    house, now = rest.house, rest.asked.now
    has_kits = any(c.sheet.kits for c in rest.sleepers)
    if kind.needs_kit and sheet.status(house).missing and not has_kits:
        return "Hit Dice need a kit use, and nobody in the rest has one. /kits adds some."
    if kind.is_long or (kind.is_sleep and rest.length >= minutes_until(now, DAWN)):
        return None
    afterwards = limits.count_rest(sheet, now, kind, True, house)
    spoiled = [
        format_rest_name(night)
        for night in house.rests.values()
        if night.is_sleep and house.allows_here(night.where)
        if limits.three_a_day_block(afterwards, now, night, house)
        and not limits.three_a_day_block(sheet, now, night, house)
    ]
    if spoiled:
        return f"a third rest today, so {join_or(spoiled)} before 06:00 would restore nothing."
    return None


def _place_warning(rest: OpenRest, character: Character5e) -> str | None:
    """Return a warning if a character's kind of rest is not allowed where the party is."""
    kind = rest.kind_of(character)
    if rest.house.allows_here(kind.where):
        return None
    return f"{format_rest_name(kind)} can be had only {place.PLACES[kind.where]}."


def _exhaustion_warning_if_left_out(rest: OpenRest, sheet: Sheet) -> str | None:
    tired = sleeplessness.stay_awake(sheet, rest.length, rest.asked.least_length, rest.house).sheet
    if tired.exhaustion <= sheet.exhaustion:
        return None
    death = ", and death" if tired.dead else ""
    return f"staying awake means Exhaustion {tired.exhaustion}{death}."


SUPPLIES = Button("Supplies…", Supplies(), "primary", "add to what the party carries")


def request(rest: OpenRest) -> RequestDetails:
    """Return the lines, each character's warning and the buttons for a requested rest's card."""
    too_short, warnings, buttons, urgent = _who_needs_more_hours(rest), {}, [], []
    for c in rest.campaign.in_camp:
        warning: str | None
        if c.sheet.dying:
            warning = "dying, so the rest cannot begin."
        elif c in too_short:
            warning = "too few hours for them. Leave them out under More…, or ask for longer."
        elif c not in rest.sleepers:
            warning = _exhaustion_warning_if_left_out(rest, c.sheet)
        elif elsewhere := _place_warning(rest, c):
            warning = elsewhere
        elif block := rest.why_no_benefit(c):
            why = describe_block(block, rest.kind_of(c))
            warning = f"this rest would restore nothing, because {why}."
            urgent = [Button("Allow in full", Approve(in_full=True))]
        else:
            warning = _kit_or_limit_warning(rest, c.sheet, rest.kind_of(c))
        if warning:
            warnings[c.id] = warning
    without, dying = hours.hour_warnings(rest)
    hunger = {id: supply_text.describe_missed(meals) for id, meals in without.items()}
    harms = [(id, f"would go without {missed}.") for id, missed in hunger.items()]
    harms += [(id, "could start dying, which can stop the rest early.") for id in sorted(dying)]
    for id, harm in harms:
        warnings[id] = f"{harm} Also, {warnings[id]}" if id in warnings else harm
    if without:
        missed = {name for meals in without.values() for meal in meals for name in meal.without}
        urgent += [*action_text.foraging_buttons(rest.campaign, rest.house, missed), SUPPLIES]
    if rest.house.place_matters:
        urgent.append(place.travel_button(rest.house.haven))
    if rest.kind.spends_dice:
        buttons.append(EXTRA_HEALING)
    if rest.campaign.house_rules:
        about = "another kind of rest, for all or some"
        buttons.append(Button("Rest differently…", RestDifferently(), about=about))
    lines = [place.format_place(rest.campaign)] if rest.house.place_matters else []
    lines += _length_lines(rest) + hours.rest_supply_lines(rest)
    lines += _other_kind_lines(rest) + extra_healing_lines(rest)
    lines += fights.stale_hp_warning(rest, rest.sleepers)
    return RequestDetails(lines, warnings, buttons, urgent)


def begin(turn: Turn5e, in_full: bool) -> None:
    """Pass an approved rest's hours and move the clock. `in_full` waives the limits on resting.

    Refuse if anyone is dying, needs more hours, or cannot have their kind of rest in this place.
    """
    hours.require_nobody_dying(turn)
    rest = OpenRest(turn.house, replace(turn.campaign, rest=replace(turn.rest, approved=False)))
    if elsewhere := next(filter(None, (_place_warning(rest, c) for c in rest.sleepers)), None):
        raise Refusal(f"{capitalised(elsewhere)} Say where the party is, or press Deny.")
    if too_short := _who_needs_more_hours(rest):
        names = join_some([c.name for c in too_short])
        raise Refusal(
            f"That is too few hours for {names}. Leave them out, or press Deny and ask for longer."
        )
    hours.pass_rest_hours(rest, turn, in_full)


def next_night_buttons(house: HouseRules, campaign: Campaign5e) -> list[Button]:
    """Return the Next night button for a sleep's summary, at a table with supplies or havens."""
    rest, night = campaign.rest or campaign.finished, house.night_rest
    last = rest and house.rests.get(rest.kind)
    if not (night and last and last.is_sleep and house.place_matters):
        return []
    label = "Next night" + f" ({format_duration(night.length)})" * (night.length > DAY)
    return [Button(label, NextNight(campaign.clock, max(DAY, night.length)), "good")]


def next_night(turn: Turn5e, action: NextNight) -> PlacedCard:
    """Let a GM request the night's rest allowed here. Approve it unless its card has warnings.

    It also stays unapproved if longer than the button said. Refuse if a rest is open, or if the
    clock has moved since the button was made.
    """
    turn.require_gm("start the next night")
    if not action.applies_to(turn.campaign):
        raise Refusal("The clock has moved since that night. Use the newest summary, or /rest.")
    if turn.campaign.rest:
        raise Refusal("A rest is already open. /rest shows its card.")
    if (night := turn.house.night_rest) is None:
        where = place.PLACES[turn.campaign.place]
        raise Refusal(f"No night's sleep can be had {where}. Use /rest.")
    asked = requests.ask(turn, AskRest(night.key))
    # The place or the rules may have changed since the label was written.
    if night.length <= action.longest and not turn.game.rest.request().warnings:
        requests.approve(turn, Approve())
    return asked
