"""The slash commands, as one extension. Each cog turns its commands' options into actions."""

from bot.client import Respite
from cogs import play
from cogs.characters import Characters
from cogs.config import Config
from cogs.game_master import Campaign, GameMaster, Time
from cogs.look_up import LookUp


async def setup(bot: Respite) -> None:
    bot.tree.add_command(play.read_into_respite)
    for cog in (play.Play, Characters, LookUp, Time, GameMaster, Campaign, Config):
        await bot.add_cog(cog(bot))
