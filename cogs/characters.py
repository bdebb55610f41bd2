"""The /character commands."""

import discord
from discord import Interaction, app_commands
from discord.ext.commands import GroupCog

from bot.engine import actions
from bot.service import moving
from bot.ui.incoming import to_upload
from cogs.options import ChannelOption, Cog, suggest

_WHO = "Which character. Your active one if left out"


class Characters(Cog, GroupCog, name="character", description="Make and manage characters"):
    @app_commands.command(description="Make a character")
    @app_commands.describe(
        name="Their name", npc="GM: an NPC, with no player", player="GM: who will play them"
    )
    async def create(
        self,
        interaction: Interaction,
        name: str,
        npc: bool = False,
        player: discord.User | None = None,
    ) -> None:
        if player and player.bot:
            await self.handler.refuse(interaction, "A bot cannot play. Name a person, or use npc.")
        else:
            action = actions.Create(name, npc, player.id if player else None)
            await self.handler.perform(interaction, action)

    @app_commands.command(name="import", description="Bring a character from D&D Beyond or Foundry")
    @app_commands.describe(
        file="The character's JSON file. Leave it out to see how to get one",
        name="A name to use instead of the file's",
    )
    async def import_character(
        self,
        interaction: Interaction,
        file: discord.Attachment | None = None,
        name: str | None = None,
    ) -> None:
        if file is None:
            await self.handler.perform(interaction, actions.ImportHelp())
            return
        preview, upload = self.service.preview_character, to_upload(file)
        await self.handler.answer(interaction, lambda caller: preview(caller, upload, name))

    @app_commands.command(description="Show a character's sheet")
    @app_commands.describe(character=_WHO)
    @suggest(character="anyone")
    async def sheet(self, interaction: Interaction, character: str | None = None) -> None:
        await self.handler.perform(interaction, actions.ShowSheet(character))

    @app_commands.command(description="Change a sheet, keeping the damage taken")
    @app_commands.describe(character=_WHO, name="A new name, to change only that")
    @suggest(character="mine")
    async def edit(
        self, interaction: Interaction, character: str | None = None, name: str | None = None
    ) -> None:
        action = actions.Edit(character) if name is None else actions.Rename(character, name)
        await self.handler.perform(interaction, action)

    @app_commands.command(
        description="5e: set feats and items that change healing, such as Durable"
    )
    @app_commands.describe(
        character=_WHO,
        trait="Which. Leave it out to see them all",
        value="on, off, a bonus, or a song's die",
    )
    @suggest(character="mine", trait="trait", value="trait value")
    async def traits(
        self,
        interaction: Interaction,
        character: str | None = None,
        trait: str | None = None,
        value: str | None = None,
    ) -> None:
        await self.handler.perform(interaction, actions.Traits(character, trait, value))

    @app_commands.command(description="Pick the character that your commands use")
    @app_commands.describe(character="Which character")
    @suggest(character="mine")
    async def use(self, interaction: Interaction, character: str | None = None) -> None:
        await self.handler.perform(interaction, actions.Use(character))

    @app_commands.command(description="Bench characters, or bring them back")
    @app_commands.describe(character="One, or several with commas between. Yours if left out")
    @suggest(character="list of mine")
    async def away(self, interaction: Interaction, character: str | None = None) -> None:
        await self.handler.perform(interaction, actions.Away(character))

    @app_commands.command(description="Set what a character does in a rest when you are not around")
    @app_commands.describe(character=_WHO)
    @suggest(character="mine")
    async def orders(self, interaction: Interaction, character: str | None = None) -> None:
        await self.handler.perform(interaction, actions.Orders(character))

    @app_commands.command(
        description="GM: move characters to another channel, or split off to a thread"
    )
    @app_commands.describe(
        character="Names with commas between, or party", to="A channel or thread"
    )
    @suggest(character="list of anyone")
    async def move(self, interaction: Interaction, character: str, to: ChannelOption) -> None:
        parent = to.parent_id if isinstance(to, app_commands.AppCommandThread) else None
        await self.handler.perform(interaction, moving.MoveCharacters(character, to.id, parent))

    @app_commands.command(description="Delete a character")
    @app_commands.describe(character=_WHO)
    @suggest(character="mine")
    async def delete(self, interaction: Interaction, character: str | None = None) -> None:
        await self.handler.perform(interaction, actions.Delete(character))
