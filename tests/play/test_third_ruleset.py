"""A ruleset that the cogs and the interface have never heard of."""

from typing import ClassVar

import msgspec

from bot.catalogue import RULESETS
from bot.engine import actions
from bot.engine.cards import Button, Card, Field
from bot.engine.dice.rolls import Throw
from bot.engine.outcome import on_rest_card
from bot.engine.parsing import read_number
from bot.engine.rests import Controls, MemberStatus, RestRules
from bot.engine.ruleset import Game, Ruleset
from bot.engine.sheets import Sheets
from bot.engine.state import Campaign, Condition, Stored
from bot.play import amounts
from bot.play.characters import choose
from tests.support.table import World


class Candle(Stored, frozen=True):
    wax: int
    tall: int
    dead: bool = False


class CandleSheets(Sheets[Candle]):
    form = (Field("Height"),)

    def read_form(self, answers):
        height = read_number("Height", answers[0], 1, 9)
        return Candle(height, height)

    def form_values(self, sheet):
        return [str(sheet.tall)]

    def revise(self, old, new, by_gm):
        return Candle(old.wax, new.tall)

    def condition(self, sheet):
        return Condition.HURT if sheet.wax < sheet.tall else Condition.HEALTHY

    def hit_points(self, sheet):
        return sheet.wax

    def values(self, sheet):
        return {"Wax": str(sheet.wax)}


class Dip(actions.Action, frozen=True):
    who: actions.Who = None


class Vigils(RestRules[Candle, bool]):
    finishes_itself = True

    def name(self):
        return "Vigil"

    def begin(self, turn, in_full):
        for sleeper in self.sleepers:
            turn.join_rest(sleeper, False)

    def member_status(self, character):
        dipped = self.rest.members[character.id].progress
        return MemberStatus() if dipped else MemberStatus("Can be dipped", awaited=True)

    def controls(self):
        return Controls(patient=[Button("Dip", Dip())])

    def finish(self, turn):
        turn.change_campaign(clock=turn.campaign.clock + 1)
        return []


def burn(turn, action):
    victims, amount = amounts.read_damage(turn, action)
    heat = amounts.roll(turn, amount, "Heat")
    for candle, share in victims:
        turn.set_sheet(candle, Candle(candle.sheet.wax - share.of(heat.total), candle.sheet.tall))
        turn.log(f"{candle.name} burns down", heat.working, candle)
    return Card("Burning", [turn.line(candle) for candle, _ in victims])


def dip(turn, action):
    candle = choose.own_character(turn, action.who, Dip)
    (wax,) = turn.dice(candle).roll(Throw(1, 4, "Dip"))
    turn.set_sheet(candle, Candle(candle.sheet.wax + wax, candle.sheet.tall))
    turn.change_member(candle, progress=True)
    turn.add_to_story(f"Dipped +{wax}", candle, hp=wax)
    turn.log(f"{candle.name} is dipped", [f"{wax} more wax"], candle)
    return on_rest_card()


class Chandlery(Game):
    sheets = property(lambda self: CandleSheets(self.campaign))
    rest = property(lambda self: Vigils(self.campaign))


class Candles(Ruleset):
    key, title, campaign_type = "candles", "Candles", Campaign[Candle, bool]
    game_type = Chandlery
    kinds_of_rest: ClassVar = {"vigil": "Vigil"}
    commands: ClassVar = {actions.Damage: burn, Dip: dip}


async def test_it_is_played_through_the_real_cogs(tmp_path):
    async with World(tmp_path / "respite.db", (*RULESETS, Candles())) as world:
        t = await world.server.table("candles")
        await t.create(t.ann, "Tallow", "6")
        assert "Wax 6 → 3" in await t.do(t.ann, "damage", character="tallow", amount=3)
        form = await t.press(t.ann, await t.do(t.gm, "party", live=True), "Damage")
        assert "Wax 3 → 2" in await t.submit(t.ann, form, None, "1")
        await t.refused(t.do(t.ann, "heal", patient="Tallow"), "Candles")
        await t.refused(t.do(t.ann, "hp", value=2), "nothing to update")
        assert "Tallow: press Dip" in await t.rest()
        await world.restart()
        assert "Wax 2 → 5\nDipped +3" in await t.press(t.ann, t.card, "Dip", [3])
        await t.do(t.gm, "undo")
        await t.house(dice="table")
        assert "Wax 2 → 3" in await t.submit(t.ann, await t.press(t.ann, t.card, "Dip"), "1")
        assert "3 more wax" in await t.do(t.ann, "log")


async def test_two_rulesets_with_an_action_of_one_name_keep_their_own_buttons(tmp_path):
    other_dip = msgspec.defstruct("Dip", [], bases=(actions.Action,), frozen=True)

    class Watches(Vigils):
        def controls(self):
            return Controls(patient=[Button("Dip", other_dip())])

    class LampRoom(Chandlery):
        rest = property(lambda self: Watches(self.campaign))

    class Lamps(Candles):
        key, game_type = "lamps", LampRoom
        commands: ClassVar = {other_dip: lambda turn, action: Card("A lamp takes oil")}

    async with World(tmp_path / "respite.db", (Candles(), Lamps())) as world:
        candles, lamps = await world.server.table("candles"), await world.server.table("lamps")
        for t in (candles, lamps):
            await t.create(t.ann, "Wick", "6")
            await t.rest()
        await world.restart()
        assert "takes oil" in await lamps.press(lamps.ann, lamps.card, "Dip")
        assert "Dipped +2" in await candles.press(candles.ann, candles.card, "Dip", [2])
