"""Authority by role on the real process, in a server whose roles the gateway has never sent."""

from tests.host.conftest import STURDY
from tests.support.hosted import Party

GM_ROLE = 4242


async def gather(wire):
    party = await Party.gather(wire, wire.without_the_bot(), Bran=STURDY)
    await party.do("config gm", who=GM_ROLE)
    return party


async def set_hp(party, who, hp):
    await party.do("adjust", who, character="Bran", field="hp", value=str(hp))
    return party.sheet("Bran")["hp"]


async def test_only_a_holder_of_the_gm_role_can_command_and_press_as_a_gm(wire, bot):
    party, gm, other = await gather(wire), wire.user(GM_ROLE), wire.user(GM_ROLE + 1)
    assert await set_hp(party, gm, 12) == 12
    assert await set_hp(party, other, 13) == 12
    card = (await party.do("rest", party.players["Bran"], kind="long")).message
    assert (await wire.click(other, card, "Approve")).ephemeral
    assert "in progress" in (await wire.click(gm, card, "Approve")).message.embeds[0]["title"]


async def test_a_holder_of_the_gm_role_cannot_be_blocked(wire, bot):
    party, gm = await gather(wire), wire.user(GM_ROLE)
    refused = await party.do("campaign block", who=gm)
    assert "A GM cannot be blocked" in refused.text
