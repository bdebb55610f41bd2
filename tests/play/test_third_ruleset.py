"""A ruleset that the cogs and the interface have never heard of."""

from typing import ClassVar

from bot.catalogue import RULESETS
from bot.engine import actions
from bot.engine.dice.rolls import Throw
from bot.engine.ruleset import Controls, Ruleset
from bot.engine.state import Campaign, Condition, Stored
from bot.engine.text.cards import Button, Field
from bot.engine.text.parsing import read_number
from tests.support.table import World


class Candle(Stored, frozen=True):
    wax: int
    tall: int
    dead: bool = False


class Dip(actions.Action, frozen=True):
    who: actions.Who = None


def burn(turn, action):
    candle = turn.mine(action.who, Dip)
    turn.set_sheet(candle, Candle(candle.sheet.wax - action.amount, candle.sheet.tall))
    turn.tell(f"{candle.name} burns down", [], candle)
    return turn.report(candle)


def dip(turn, action):
    candle = turn.mine(action.who, Dip)
    (wax,) = turn.dice(candle).roll(Throw(1, 4, "Dip"))
    turn.set_sheet(candle, Candle(candle.sheet.wax + wax, candle.sheet.tall))
    turn.change_member(candle, progress=True)
    turn.note(f"{candle.name} is dipped", [f"{wax} more wax"], candle)
    return turn.report(candle)


class Candles(Ruleset[Candle, bool]):
    key, title, campaign_type, finishes_itself = "candles", "Candles", Campaign[Candle, bool], True
    form = (Field("Height"),)
    rest_kinds: ClassVar = {"vigil": "Vigil"}
    handlers: ClassVar = {actions.Damage: burn, Dip: dip}

    def read_form(self, answers):
        return Candle(*[read_number("Height", answers[0], 1, 9)] * 2)

    def form_values(self, sheet):
        return [str(sheet.tall)]

    def revise(self, turn, old, new):
        return Candle(old.wax, new.tall)

    def condition(self, campaign, sheet):
        return Condition.HURT if sheet.wax < sheet.tall else Condition.HEALTHY

    def status(self, campaign, sheet):
        return f"Wax {sheet.wax}/{sheet.tall}"

    def values(self, campaign, sheet):
        return {"Wax": str(sheet.wax)}

    def begin(self, turn, sleepers, in_full):
        for sleeper in sleepers:
            turn.join(sleeper, False)

    def next_step(self, campaign, character):
        return None if campaign.resting[character.id].progress else "Dip"

    def rest_controls(self, campaign):
        return Controls(patient=[Button("Dip", Dip())])

    def finish(self, turn):
        turn.change(clock=turn.campaign.clock + 1)


async def test_it_is_played_through_the_real_cogs(tmp_path):
    async with World(tmp_path / "respite.db", (*RULESETS, Candles())) as world:
        t = await world.server.table("candles")
        await t.create(t.ann, "Tallow", "6")
        assert "Wax 2/6" in await t.do(t.ann, "damage", character="tallow", amount=4)
        await t.refused(t.do(t.ann, "heal", patient="Tallow"), "Candles")
        assert "Waiting for Tallow" in await t.rest()
        await world.restart()
        assert "Wax 2 → 5" in await t.press(t.ann, t.card, "Dip", [3])
        await t.do(t.gm, "undo")
        await t.house(dice="table")
        assert "Wax 2 → 3" in await t.submit(t.ann, await t.press(t.ann, t.card, "Dip"), "1")
        assert "3 more wax" in await t.do(t.ann, "log")
