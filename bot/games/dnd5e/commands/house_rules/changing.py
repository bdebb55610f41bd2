"""Applying a change to the house rules, from a page or a file. A change that kills asks first.

Here and in preview.py, `was` and `now` are the `HouseRules` before and after the change.
"""

from collections.abc import Callable, Mapping, Sequence

from msgspec.structs import replace

from bot.engine.actions import Deny
from bot.engine.cards import Button, Card
from bot.engine.formatting import join_and, titled
from bot.engine.prompts import Ask, confirm, warning_checksum
from bot.engine.refusal import AlreadySo
from bot.engine.state import HOUR
from bot.games.dnd5e.commands.forecast import trying
from bot.games.dnd5e.commands.house_rules import obstacles
from bot.games.dnd5e.commands.house_rules.preview import differences, summarise_change
from bot.games.dnd5e.house_rules.copies import has_exact_copy, without_copy
from bot.games.dnd5e.house_rules.kinds import format_rest_name
from bot.games.dnd5e.house_rules.layer import Layer, to_toml
from bot.games.dnd5e.house_rules.loading import READY_MADE, house_rules, preset_layer
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules import hit_points, supplies
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.state import Campaign5e, Rest5e, Turn5e, table_layer
from bot.games.dnd5e.text.house_rule_text import no_effect_warnings, rules_revealing_saves
from bot.play import house_rules as shared


class RulesEditor:
    """The house rules in one turn, with the table's own layer (`custom`), and ways to change it."""

    def __init__(self, turn: Turn5e) -> None:
        self.ruleset, self.house, self.turn = turn.ruleset, turn.house, turn
        self.preset, self.custom = self.house.preset.key, table_layer(turn.campaign)
        self.picked = "".join(turn.move.answers or ())  # the option chosen in a menu, if any

    def checked(self, layer: Layer) -> Layer:
        """Return the layer, or refuse a mistake in it. Old rules it breaks wait for `change`."""
        checked, in_the_way = obstacles.remove_obstacles(self.custom, self.house, layer)
        return layer if in_the_way else checked

    def change_and_show(self, layer: Layer, page: Callable[["RulesEditor"], Card]) -> Card:
        """Apply the layer, then leave `page` on the GM's screen, drawn under the new rules."""
        card = self.change(layer)
        return replace(card, menu=page(RulesEditor(self.turn)))

    def tick(self, layer: Layer) -> Card:
        """Apply the layer, asking to drop the table's copy of a newly ticked ready-made rule."""
        replaced = []
        for name in layer.use:
            left = without_copy(layer, name, self.preset)
            if name not in self.custom.use and left != layer:
                layer = left
                replaced.append(
                    f"⚠️ Your own rules already do what “{READY_MADE[name][0]}” does. "
                    "It would replace them, so that nothing happens twice."
                )
        return self.change(layer, replaced=replaced)

    def change(self, layer: Layer, preview: bool = False, replaced: Sequence[str] = ()) -> Card:
        """Store and log the layer as the table's rules, update every sheet, and return the card.

        Refuse a player, a mistake, or a layer that changes nothing. Ask first with `preview`, or if
        anything would be lost. `replaced` has a warning for each of the table's rules that a
        ready-made one replaces.
        """
        self.turn.require_gm("change a house rule")
        turn, was = self.turn, self.house
        new, in_the_way = obstacles.remove_obstacles(self.custom, was, layer)
        if in_the_way:
            these = "this" if len(in_the_way) == 1 else "these"
            lines = [f"That change needs {these} removed:", *(f"⚠️ {x}" for x in in_the_way)]
            confirm(turn.move, "Something is in the way", lines, f"Remove {these} too")
        text = to_toml(replace(new, settings={}))
        now = house_rules(was.preset.key, new.settings, text, was.haven)
        if not (lines := differences(self.custom, was, new, now, by_file=preview)):
            raise AlreadySo("Those are the rules already, so nothing changed.")
        _require_requested_kinds_remain(turn.campaign, was, now)
        characters = turn.campaign.characters
        sheets = {id: fit_sheet_to_rules(c.sheet, was, now) for id, c in characters.items()}
        losses = [*replaced, *_loss_warnings(turn.campaign, sheets)]
        losses += [
            f"⚠️ Your counter {titled(name)} would become a supply, used up at each dawn in the "
            "wild. Any rules of your own would still change it too."
            for name in now.supplies
            if name in self.custom.counters and name not in was.supplies
        ]
        warnings, known = _new_warnings(was, now), conflict_warnings(self.custom, was)
        warnings += [line for line in conflict_warnings(new, now) if line not in known]
        changed = self.ruleset.bind(replace(turn.campaign, settings=new.settings, house_rules=text))
        is_copied = isinstance(turn.move.action, shared.FollowRules)  # so already forecast
        forecast = [] if turn.quiet or is_copied else trying.forecast_change(turn.game, changed)
        if preview or losses:
            title = "Play by these rules?" if preview else "Change the house rules?"
            shown = [*losses, *warnings, *forecast, *lines]
            label = "Replace mine" if replaced else "Confirm"
            try_button = trying.button("proposed", new, warning_checksum(title, shown))
            confirm(turn.move, title, shown, label, try_button)
        turn.allow_deaths(sheets)
        summary = summarise_change(self.custom, was, new, now)
        lines += warnings
        card = shared.save_rules(turn, new.settings, text, lines, summary)
        logged = len(turn.events)
        _store_sheets(turn, sheets, was, now)
        refits = [event.headline for event in turn.events[logged:]]
        mark = trying.rules_checksum(turn.campaign)
        controls = [] if was == now else [[trying.button("former", self.custom, mark)]]
        return replace(card, lines=[*card.lines, *refits, *forecast], controls=controls)


def _removed_kinds(rest: Rest5e, now: HouseRules) -> set[str]:
    """Return the keys of the kinds of rest that this rest uses, and that the new rules lack."""
    return {rest.kind, *rest.kinds.values()} - now.rests.keys()


def _require_requested_kinds_remain(campaign: Campaign5e, was: HouseRules, now: HouseRules) -> None:
    """Stop the change if a rest that awaits approval needs a kind that it removes."""
    rest = campaign.rest
    if rest and not rest.approved and (gone := _removed_kinds(rest, now)):
        name = was.rests[gone.pop()].name
        why = f"The rest that has been asked for needs the kind {name}. Approve or Deny it first."
        raise Ask("Something is in the way", [why], [Button("Deny that rest", Deny(), "danger")])


def fit_sheet_to_rules(sheet: Sheet, was: HouseRules, now: HouseRules) -> Sheet:
    """Return the sheet under the new rules, which may kill. Counters keep their values."""
    values, switched = sheet.counter_values(was), set(was.supplies) ^ set(now.supplies)
    changed = [n for n in values if n in switched or now.counters.get(n) != was.counters[n]]
    if kept := {name: values[name] for name in changed}:
        sheet = sheet.with_counters(kept)
    # An injury that lasts until a removed kind of rest lasts until a short or a long one instead.
    gone = {k: "long" if r.is_long else "short" for k, r in was.rests.items() if k not in now.rests}
    injuries = tuple(replace(i, until=gone.get(i.until, i.until)) for i in sheet.injuries)
    sheet = supplies.clear_needless_hunger(replace(sheet, injuries=injuries), now)
    if sheet.dead:
        return sheet
    if was.keeps_failures and not (now.keeps_failures or sheet.dying):
        sheet = replace(sheet, failures=0)
    if sheet.failures >= now.saves_to_die:
        return hit_points.die(sheet)
    # Successes stop one short, since stabilising the character would reveal a hidden tally.
    sheet = replace(sheet, successes=min(sheet.successes, now.saves_to_live - 1))
    return hit_points.with_exhaustion(sheet, sheet.exhaustion, now)


def _loss_warnings(campaign: Campaign5e, sheets: Mapping[int, Sheet]) -> list[str]:
    """Warn of who would die, or lose their failed saves, if given these new sheets."""
    pairs = [(c, sheets[c.id]) for c in campaign.characters.values() if not c.sheet.dead]
    dead = [c.name for c, sheet in pairs if sheet.dead]
    cleared = [c.name for c, sheet in pairs if sheet.failures < c.sheet.failures and not sheet.dead]
    lines = [f"⚠️ {join_and(dead)} would die."] if dead else []
    return [*lines, f"⚠️ The failed saves of {join_and(cleared)} would clear."] if cleared else lines


def conflict_warnings(custom: Layer, house: HouseRules) -> list[str]:
    """Return a warning for each ticked ready-made rule that conflicts with the other rules."""
    short, heals = house.rests["short"], custom.settings.get("long_rest_heals")
    usual = preset_layer(house.preset.key).settings["long_rest_heals"]
    conflicts = {
        "half-healing": heals not in (None, usual)
        and "hp" not in custom.rests.get("long", {})
        and f"a long rest that heals {'all HP' if heals == 'all' else 'only by Hit Dice'}. "
        "It heals half of max HP",
        "sleepless-nights": house.exhaustion_clock
        and "the exhaustion clock, which counts sleeplessness already. It does nothing while "
        "exhaustion_clock is on",
        "two-short-rests": short.length >= 8 * HOUR
        and "short rests that take a night. There is one a day, unless hours are given",
        "breathers": "breather" in house.rests
        and short.length <= house.rests["breather"].length
        and "short rests that are as quick as a breather",
    }
    lines = [
        f"⚠️ “{READY_MADE[name][0]}” does not go with {conflicts[name]}."
        for name in custom.use
        if conflicts.get(name)
    ]
    lines += [
        f"⚠️ A rule of your own repeats “{READY_MADE[name][0]}”. To replace yours, untick that "
        "and tick it again."
        for name in custom.use
        if has_exact_copy(custom, name, house.preset.key)
    ]
    if "foraging" in custom.use and "rations" not in house.supplies:
        daily = READY_MADE["rations"][0]
        lines.append(f"⚠️ Foraging finds rations, but no dawn uses them up. Tick “{daily}” too.")
    return lines


def _new_warnings(was: HouseRules, now: HouseRules) -> list[str]:
    """Warn of rules that the change leaves with no effect, or that reveal hidden saves."""
    lines = [f"⚠️ {line}" for line in no_effect_warnings(now) if line not in no_effect_warnings(was)]
    revealing = rules_revealing_saves(now)
    if revealing and revealing != rules_revealing_saves(was):
        names = join_and(revealing)
        lines += [f"⚠️ A rule's effects are public, so this can give a hidden save away: {names}."]
    return lines


def _store_sheets(turn: Turn5e, sheets: dict[int, Sheet], was: HouseRules, now: HouseRules) -> None:
    """Store the new sheets and log what changed. Drop an interrupted rest whose kind has gone."""
    rest = turn.campaign.interrupted
    if rest and _removed_kinds(rest, now):
        turn.change_campaign(interrupted=None)
    for character in turn.campaign.characters.values():
        before, sheet = character.sheet, sheets[character.id]
        if sheet != before:
            turn.set_sheet(character, sheet)
        if sheet.dead and not before.dead:
            turn.log(f"{character.name} dies under the new rules", [], character)
        elif not sheet.dead and (most := before.status(was).max_hp) != sheet.status(now).max_hp:
            how = "halved" if sheet.status(now).max_hp < most else "no longer halved"
            change = f"HP {before.hp}/{most} → {sheet.hp}/{sheet.status(now).max_hp}"
            headline = f"{character.name}'s max HP is {how}: {change}"
            turn.log(headline, [], character, rules=["B6"])
        for old, new in zip(before.injuries, sheet.injuries, strict=True):
            if old != new:
                lasts = format_rest_name(now.rests[new.until])
                turn.log(f"{character.name}'s “{new.text}” now lasts until {lasts}", [], character)
