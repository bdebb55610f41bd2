"""/character."""

import discord
from discord import Interaction, app_commands

from bot.engine import actions
from bot.service.roster import moving
from bot.ui.front import upload
from cogs.handing_over import front_of, perform, refuse
from cogs.options import Place, offer

_WHO = "Which character. Your active one if left out"


character = app_commands.Group(name="character", description="Make and manage characters")


@character.command(description="Make a character")
@app_commands.describe(
    name="Their name", npc="GM: an NPC, with no player", player="GM: who will play them"
)
async def create(
    interaction: Interaction,
    name: str,
    npc: bool = False,
    player: discord.User | None = None,
) -> None:
    if player and player.bot:
        await refuse(interaction, "A bot cannot play. Name a person, or use npc.")
    else:
        action = actions.Create(name, npc, player.id if player else None)
        await perform(interaction, action)


@character.command(name="import", description="Bring a character from D&D Beyond or Foundry")
@app_commands.describe(file="The character's JSON file", name="A name to use instead of the file's")
async def bring(
    interaction: Interaction, file: discord.Attachment, name: str | None = None
) -> None:
    front = front_of(interaction)
    await front.answer(interaction, lambda caller: front.service.bring(caller, upload(file), name))


@character.command(description="Show a character's sheet")
@app_commands.describe(character=_WHO)
@app_commands.autocomplete(character=offer("anyone"))
async def sheet(interaction: Interaction, character: str | None = None) -> None:
    await perform(interaction, actions.ShowSheet(character))


@character.command(description="Change a sheet, keeping the damage taken")
@app_commands.describe(character=_WHO)
@app_commands.autocomplete(character=offer("mine"))
async def edit(interaction: Interaction, character: str | None = None) -> None:
    await perform(interaction, actions.Edit(character))


@character.command(description="5e: set feats and items that change healing, such as Durable")
@app_commands.describe(
    character=_WHO,
    trait="Which. Leave it out to see them all",
    value="on, off, a bonus, or a song's die",
)
@app_commands.autocomplete(
    character=offer("mine"), trait=offer("trait"), value=offer("trait value")
)
async def traits(
    interaction: Interaction,
    character: str | None = None,
    trait: str | None = None,
    value: str | None = None,
) -> None:
    await perform(interaction, actions.Traits(character, trait, value))


@character.command(description="Pick the character that your commands use")
@app_commands.describe(character="Which character")
@app_commands.autocomplete(character=offer("mine"))
async def use(interaction: Interaction, character: str | None = None) -> None:
    await perform(interaction, actions.Use(character))


@character.command(description="Bench a character, or bring one back")
@app_commands.describe(character=_WHO)
@app_commands.autocomplete(character=offer("mine"))
async def away(interaction: Interaction, character: str | None = None) -> None:
    await perform(interaction, actions.Away(character))


@character.command(description="Set what a character does in a rest when you are not around")
@app_commands.describe(character=_WHO)
@app_commands.autocomplete(character=offer("mine"))
async def orders(interaction: Interaction, character: str | None = None) -> None:
    await perform(interaction, actions.Orders(character))


@character.command(description="GM: move characters to another channel, or split off to a thread")
@app_commands.describe(character="Names with commas between, or party", to="A channel or thread")
@app_commands.autocomplete(character=offer("list of anyone"))
async def move(interaction: Interaction, character: str, to: Place) -> None:
    await perform(interaction, moving.MoveCharacters(character, *to))


@character.command(description="Delete a character")
@app_commands.describe(character=_WHO)
@app_commands.autocomplete(character=offer("mine"))
async def delete(interaction: Interaction, character: str | None = None) -> None:
    await perform(interaction, actions.Delete(character))
