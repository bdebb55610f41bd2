"""Asking for the bot's token on a terminal, checking it with Discord, and saving it."""

import asyncio
import getpass
import os
import re
import sys

import discord

from bot import environment, host
from bot.environment import CannotRun

_FIRST_RUN_HELP = """\
Respite needs a bot's token, and finds none in {folder}.
If you have run it before, your games are elsewhere: press Ctrl-C, and start it as you did then.

  1. Open https://discord.com/developers/applications and sign in.
  2. Press New Application, and give it a name.
  3. Open its Bot page. Leave the privileged intents off.
  4. Press Reset Token, and then Copy.
"""
_REVOKED_HELP = """\
Discord no longer accepts the saved token. Your games are unharmed.

  1. Open https://discord.com/developers/applications and choose the same application.
  2. On its Bot page, press Reset Token, and then Copy.
"""
_SAVED = """
That is the token of {name}. It is saved in {file}, which is yours to keep secret.

Open the invite link below, and pick your server. Then type /config ruleset in your game's channel,
which needs Manage Server. The bot plays until you close this window or press Ctrl-C.
Next time, start it the same way. For a container, use `docker compose up -d` from now on.
"""
# The portal's other values that have a Copy button.
_LOOKALIKES = {
    r"[0-9]{17,20}": "the Application ID",
    r"[0-9a-f]{64}": "the Public Key",
    r"[\w-]{32}": "the Client Secret",
}


async def _fetch_bot_name(token: str) -> str | None:
    """Return the token's bot's name, or None if Discord rejects it. Refuse if it is unreachable."""
    intents = discord.Intents(guilds=True)
    async with discord.Client(intents=intents, connector=host.make_connector()) as client:
        try:
            await client.login(token)
        except discord.LoginFailure:
            return None
        except host.CONNECTION_ERRORS as error:
            raise CannotRun(host.explain_connection_error(error, None)) from None
        return str(client.user)


def _verify_token(token: str) -> str:
    """Ask Discord for the name of the token's bot, or refuse. A refusal never quotes the token."""
    if not token:
        raise CannotRun("That is not a token. If Ctrl-V does not paste here, try a right-click.")
    for pattern, what in _LOOKALIKES.items():
        if re.fullmatch(pattern, token):
            raise CannotRun(f"That looks like {what}. The token is on the Bot page.")
    if name := asyncio.run(_fetch_bot_name(token)):
        return name
    raise CannotRun("Discord rejected that token. Press Reset Token, and copy all of the new one.")


def _ask_until_valid() -> None:
    """Prompt for a token until Discord accepts one, and save that one in .env."""
    while True:
        pasted = getpass.getpass("Paste the token and press Enter (nothing will show): ")
        token = environment.extract_token(pasted)
        try:
            name = _verify_token(token)
        except CannotRun as problem:
            print(problem)
        else:
            print(_SAVED.format(name=name, file=environment.save_token(token)))
            return


def ask_for_token_if_needed() -> None:
    """On a terminal, prompt until .env has a working token, unless the environment gives one."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        return
    in_file = environment.read_saved_token()
    if os.environ.get("DISCORD_TOKEN", "") != in_file:  # so one in .env would go unused
        return
    try:
        saved = environment.extract_token(in_file)
        if saved and asyncio.run(_fetch_bot_name(saved)):
            return
        folder = environment.settings_folder()
        print(_REVOKED_HELP if saved else _FIRST_RUN_HELP.format(folder=folder))
        _ask_until_valid()
    except (KeyboardInterrupt, EOFError):
        raise CannotRun("\nStopped, and nothing was saved.") from None
