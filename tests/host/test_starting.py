"""What a host is told at start-up, by the real process."""

import ssl

import pytest
from aiohttp import web

from tests.support.hosted import RUN, respite, until
from tests.wire.model import HOST
from tests.wire.process import Process


def scopes(*names):
    return {"scopes": list(names), "permissions": "0"}


async def test_an_interactions_endpoint_stops_it(wire):
    wire.api.application = {"interactions_endpoint_url": "https://example.com/interactions"}
    status, output = await respite(wire, "run")
    assert status == 1 and "clear Interactions Endpoint URL" in output.splitlines()[-1]
    assert not wire.gateway.identify


@pytest.mark.parametrize(
    ("settings", "fix"),
    [
        ({"bot_require_code_grant": True}, "turn off Requires OAuth2 Code Grant"),
        ({"install_params": scopes("applications.commands")}, "add the bot scope"),
        (
            {"integration_types_config": {"0": {"oauth2_install_params": scopes("identify")}}},
            "add the bot scope",
        ),
    ],
)
async def test_a_setting_that_spoils_invitations_is_named_with_its_fix(wire, settings, fix):
    wire.api.application = settings
    assert fix in (await wire.start_bot(RUN)).log


async def test_sound_settings_get_no_warning(wire):
    wire.api.application = {"install_params": scopes("applications.commands", "bot")}
    assert "WARNING" not in (await wire.start_bot(RUN)).log


async def test_a_certificate_that_cannot_be_verified_is_named(wire, tmp_path):
    pem = tmp_path / "self-signed.pem"
    request = ["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", f"/CN={HOST}"]
    made = await wire.launch([*request, "-keyout", str(pem), "-out", str(pem)])
    assert await made.wait() == 0
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(pem)
    server = web.AppRunner(web.Application())
    await server.setup()
    await web.TCPSite(server, HOST, 0, ssl_context=tls).start()
    bot = await Process.start(RUN, {"WIRE_SCHEME": "https"}, tmp_path, server.addresses[0][1])
    status = await bot.wait()
    await server.cleanup()
    assert status == 1 and "could not verify Discord's certificate" in bot.log.splitlines()[-1]


async def test_it_waits_while_few_connections_remain(wire):
    wire.api.connections |= {"remaining": 40, "reset_after": 100}
    bot = await wire.launch(RUN)
    await until(lambda: bot.log.count("Only 40 of the day's 1000 gateway connections") == 2, 60)
    assert not wire.gateway.identify
    wire.api.connections["remaining"] = 1000
    await until(lambda: wire.gateway.synced)


async def test_it_can_be_stopped_while_it_waits(wire):
    wire.api.connections |= {"remaining": 0, "reset_after": 3_600_000}
    bot = await wire.launch(RUN)
    await until(lambda: "will wait 61 min" in bot.log, 60)
    assert await bot.stop() == 0
