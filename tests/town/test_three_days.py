"""Forty players, a town and two expeditions, for three days with the GM asleep in every rest."""

import pytest

from bot.engine.state import DAY, MAX_PRESENT
from bot.store import restoring
from tests.support.table import BRAN
from tests.support.town import move, thread_of, time_passes


def wounded(t, players):
    return [(name, player) for name, player in players.items() if t[name].hp < 44]


@pytest.mark.slow
@pytest.mark.real_bot
async def test_forty_players_rest_for_three_days_with_no_gm(world):
    world.dice.unload()
    town = await world.server.table("5e")
    gm, began = town.gm, town.state.clock
    await town.house(approval="none", finish_after="12h")
    players = {f"Hero {n:02}": world.server.member(f"player{n}") for n in range(40)}
    for name, player in players.items():
        await town.create(player, name, *BRAN)
    assert len(town.state.present) == MAX_PRESENT

    names, groups = list(players), {}
    for title, party in (("crypt", names[:8]), ("fen", names[8:16])):
        thread = await thread_of(town, title)
        await move(town, ", ".join(party), thread)
        groups[thread] = {name: players[name] for name in party}
        assert f"<#{thread.channel.id}>" in await town.do(players[party[0]], "help")
    for name in names[MAX_PRESENT:]:
        assert "is back" in await town.do(players[name], "character away")
    groups[town] = {name: players[name] for name in names[16:]}

    for _ in range(3):
        for t, party in groups.items():
            for name, player in list(party.items())[:4]:
                await t.do(player, "damage", character=name, amount=20)
            # In town one player rests alone. The expeditions rest together, but one is absent.
            (name, asker), *others = wounded(t, party)
            await t.do(asker, "rest", kind="short", **({"who": name} if t is town else {}))
            for _, player in [(name, asker), *others[1:]] if t is not town else ():
                await t.press(player, t.card, "Roll")
            assert t.state.in_rest and "It finishes <t:" in t.card_text
        await time_passes(world, 12 * 60)
        for t, party in groups.items():
            assert t.state.rest is None and wounded(t, party)
            await t.do(next(iter(party.values())), "rest", kind="long", hours=23)
            assert t.state.rest is None and not wounded(t, party)

    assert [t.state.clock for t in groups] == [began + 3 * DAY] * 3
    for thread in list(groups)[:2]:
        assert "On the bench" in await move(thread, "party", town)
    assert (len(town.state.characters), len(town.state.present)) == (40, MAX_PRESENT)
    assert not world.sql("SELECT 1 FROM journal WHERE rest AND actor = ?", gm.id)
    assert not any(gm.mention in m.content for t in groups for m in t.channel.history())
    assert restoring.verify(world.path, world.store.rulesets)
