"""`respite demo`: the real bot, in SimCord's simulated Discord, on a throwaway database."""

import asyncio
import tempfile
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import discord
import simcord

from bot.catalogue import RULESETS
from bot.client import Respite
from bot.engine import actions
from bot.engine.cards import Mention
from bot.engine.dice.rolls import Dice
from bot.host import start_rest_timer, watch_stop_signals
from bot.service.caller import Caller
from bot.service.config import SetRuleset
from bot.service.replies import Reply
from bot.store.opening import open_store

_CHANNEL = "the-camp"
_EDITS = (
    discord.InteractionResponseType.message_update,
    discord.InteractionResponseType.deferred_message_update,
)
_WELCOME = """\
The party is hurt, Kestrel is down, and the fight has one round to go. Switch between the GM \
and the players with **Viewing as**, at the top. This page does not always scroll to an answer: \
if you see none, press **View response**, at the top too.

1. As the GM, press **Damage** on the board below. {blow}
2. As Mira, press **Heal**. Pick Bran, and type `2`. The board keeps up, and the fight is won.
3. Press **Rest** on the board{kind}. As the GM, press **Approve**.
4. As Mira, press **{step}**. Play each character that the card is waiting for. The GM can \
**Finish** at any time.

`/odds` gives anyone's exact chances: try it on Kestrel. `/heal`, `/damage`, `/undo` and \
`/help` all work too, and options are suggested once you type a letter. Nothing here is kept."""
_FLAMES = "Pick Bran and Mira, and type `2d4 flames`."
_SCRIPTS = {
    "revisited": {"blow": _FLAMES, "kind": ", then **Long rest**", "step": "Accept"},
    "5e": {"blow": _FLAMES, "kind": ", then **Short rest**", "step": "Roll until full"},
    "xceptional": {"blow": "Pick Mira, type `1`, and pick Rage.", "kind": "", "step": "Accept"},
}
# A ready-made rule that the script's rest sets off, and what it does.
_HOUSE_RULES = {
    "revisited": (
        "rations",
        "the party eats at each dawn in the wild, and the board says how long its food will "
        "last. Try **Supplies…** and **Reach a haven**",
    ),
    "5e": ("exhaustion-on-waking", "coming round brings exhaustion, as Kestrel will find"),
}


class _Hero(NamedTuple):
    name: str
    form: tuple[str, ...]  # the answers to /character create
    wounds: tuple[tuple[int, str | None], ...]  # the amount and kind of each


_ADVENTURERS = (
    _Hero("Bran", ("44", "5d10", "+2", "0", ""), ((30, None),)),
    _Hero("Mira", ("33", "5d8", "+1", "+7", "2"), ((9, None),)),
    _Hero("Kestrel", ("32", "3d8 + 2d6", "+1", "+1", ""), ((32, "knockout"),)),
    _Hero("Odo", ("27", "5d6", "+1", "+2", ""), ((12, None),)),
)
_PARTIES = {
    "revisited": _ADVENTURERS,
    "5e": _ADVENTURERS,
    "xceptional": (
        _Hero("Bran", ("4", "2", "3", "0", "2"), ((2, "rage"),)),
        _Hero("Mira", ("2", "4", "3", "3", "1"), ((1, "grace"),)),
        _Hero("Kestrel", ("3", "3", "2", "0", "2"), ((2, "grace"),)),
        _Hero("Odo", ("2", "3", "4", "1", "0"), ((1, "rage"), (2, "grace"))),
    ),
}


class _DemoBot(Respite):
    """Moves a private card with menus to a new message whenever it is edited.

    SimCord's page keeps what was picked by message and position, whatever the menu now shows.
    """

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        await super().on_interaction(interaction)
        if interaction.response.type not in _EDITS:
            return
        with suppress(discord.NotFound):  # it was a question, and is gone
            shown = await interaction.original_response()
            view = discord.ui.View.from_message(shown)
            view.stop()
            has_menu = any(isinstance(item, discord.ui.Select) for item in view.children)
            if has_menu and shown.flags.ephemeral:
                send = interaction.followup.send
                await send(shown.content, embeds=shown.embeds, view=view, ephemeral=True)
                # Not deleted, or the page would lose its place.
                await shown.edit(content="Continued below.", embeds=[], view=None)


def _format_welcome(ruleset: str) -> str:
    text = _WELCOME.format_map(_SCRIPTS[ruleset])
    if ruleset not in _HOUSE_RULES:
        return text
    _, effect = _HOUSE_RULES[ruleset]
    return f"{text}\n\nThis table has a house rule: {effect}. `/houserules` has more to tick."


async def _create_party(bot: Respite, ruleset: str, gm: Caller, *players: Caller) -> None:
    """Make the party through the service, so that the channel does not show the set-up."""
    service, ids = bot.service, iter(range(1, 1000))

    def as_admin(caller: Caller) -> Caller:
        return Caller(next(ids), caller.user, caller.guild, caller.channel, admin=True)

    await service.perform(as_admin(gm), SetRuleset(ruleset, gm=Mention("user", gm.user)))
    if ruleset in _HOUSE_RULES:
        name, _ = _HOUSE_RULES[ruleset]
        await service.perform(as_admin(gm), actions.HouseRule("use", name))
    for hero, caller in zip(_PARTIES[ruleset], players, strict=True):
        form = await service.perform(as_admin(caller), actions.Create(hero.name))
        await service.press(as_admin(caller), form.ticket or "", None, hero.form)
        for amount, kind in hero.wounds:
            await service.perform(as_admin(caller), actions.Damage(hero.name, str(amount), kind))


async def _post_and_redraw(bot: Respite, page: Any, reply: Reply, guild: int, channel: int) -> None:
    await bot.presenter.post(reply, guild, channel)
    with suppress(simcord.SetupError):  # a press is under way, and will redraw the page
        await page.refresh()


@asynccontextmanager
async def open_preview(
    ruleset: str, port: int | None = None, dice: Dice | None = None
) -> AsyncIterator[Any]:
    """Yield SimCord's preview of a wounded party, served on loopback."""
    with tempfile.TemporaryDirectory(prefix="respite-demo-") as folder:
        async with open_store(Path(folder) / "demo.db", RULESETS) as store:
            names: dict[int, str] = {}
            bot = _DemoBot(store, dice, shard_count=1, names=names)
            # SimCord's usual wait for an answer is less than a forecast may take.
            async with simcord.run(bot, settle_timeout=60) as env:
                guild = env.create_guild("Respite demo")
                channel = guild.create_text_channel(_CHANNEL)
                manages_server = discord.Permissions(manage_guild=True)
                role = guild.create_role("Admin", permissions=manages_server)
                gm = guild.add_member(env.create_user("GM"), roles=[role])
                players = [guild.add_member(env.create_user(h.name)) for h in _PARTIES[ruleset]]
                await env.settle()
                env.backend.bot_user.name = "Respite"
                callers = [Caller(0, person.id, guild.id, channel.id) for person in (gm, *players)]
                await _create_party(bot, ruleset, *callers)
                names |= {person.id: person.name for person in (gm, *players)}
                names[channel.id] = _CHANNEL
                welcome = await gm.send(channel, _format_welcome(ruleset))
                await gm.slash(channel, "party", live=True)
                preview = env.preview(channel, viewers=[*players, gm], layout="channel", port=port)
                async with preview as page:
                    await page.show(welcome)  # or a phone would open below it
                    timer = start_rest_timer(bot, partial(_post_and_redraw, bot, page))
                    try:
                        yield page
                    finally:
                        timer.cancel()
                        await asyncio.wait([timer])


async def serve(ruleset: str, port: int | None, browse: bool) -> None:
    """Run the demo until it is stopped. With `browse`, open its page in a web browser."""
    stop = watch_stop_signals()
    async with open_preview(ruleset, port) as preview:
        print(f"The demo is at {preview.url}\nPress Ctrl-C to stop.", flush=True)
        if browse:
            await asyncio.to_thread(webbrowser.open, preview.url)
        ends = [asyncio.create_task(end) for end in (stop.wait(), preview.wait_closed())]
        await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
