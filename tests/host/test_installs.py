"""Servers that added only the commands, hidden channels and selects, on the real process."""

from tests.host.conftest import STURDY
from tests.support.hosted import Party, until
from tests.wire.model import APP_ID, Channel


def invites(message):
    return f"oauth2/authorize?client_id={APP_ID}&scope=bot" in str(message.embeds)


async def test_with_only_the_commands_it_plays_and_gives_the_invite_link_where_needed(wire, bot):
    channel = wire.without_the_bot()
    party = await Party.gather(wire, channel, Bran=STURDY)
    (ready, joined) = wire.history(channel)
    hit = await party.do("damage", character="Bran", amount=5000)
    board = (await party.do("party", live=True)).message
    card = await party.rest(kind="long")
    assert all(map(invites, (ready, board, card))) and not any(map(invites, (joined, hit.message)))
    await party.do("adjust", character="Bran", field="hp", value="1234")
    await until(lambda: "1234" in board.text and "1234" in card.text)
    assert not wire.api.violations

    elsewhere = Channel(channel.id + 1, channel.guild_id)
    listed = await wire.slash(party.gm, elsewhere, "config show")
    assert "I cannot see" in listed.text and invites(listed.message)


async def test_a_member_gives_no_invite_link(wire, party):
    await party.do("party", live=True)
    assert not any(map(invites, wire.history(party.channel)))


async def test_config_says_that_it_cannot_see_an_obfuscated_channel(wire, party):
    lobby = wire.guilds[0].channels[1]
    await wire.hide(party.channel)
    listed = await wire.slash(party.gm, lobby, "config show")
    assert "I cannot see" in listed.text and "None yet" not in listed.text
    refused = await wire.slash(party.gm, lobby, "config delete", campaign=1)
    assert "I cannot see" in refused.text and "no campaign" not in refused.text
    abroad = wire.guilds[1].channels[0]
    assert "None yet" in (await wire.slash(party.gm, abroad, "config show")).text
    assert "no campaign" in (await wire.slash(party.gm, abroad, "config delete", campaign=1)).text


async def test_a_select_is_cleared_when_a_pick_opens_a_modal(wire, party):
    menu = (await party.do("character traits", character="Bran")).message
    shown = menu.text, menu.components
    assert (await wire.click(party.gm, menu, values=["save-bonus"])).kind == 9
    await until(lambda: menu.edits)
    assert (menu.text, menu.components) == shown


async def test_and_when_a_pick_is_refused(wire, party):
    card = (await party.do("houserules")).message
    await wire.click(party.gm, card, "More rules to tick…")
    await until(lambda: "Blind death saves" in str(card.components))
    select = next(control for control in card.components if "Blind death saves" in str(control))
    rivals = [option["value"] for option in select["options"] if "death saves" in option["label"]]
    shown = card.text, card.components
    reply = await wire.click(party.gm, card, custom_id=select["custom_id"], values=rivals)
    await until(lambda: "only one" in reply.message.text)
    assert reply.ephemeral and card.edits and (card.text, card.components) == shown
