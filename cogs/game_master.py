"""The GM's commands."""

from discord import Interaction, app_commands

from bot.engine import actions
from bot.service.history.undo import Undo
from cogs.handing_over import perform
from cogs.options import offer

time = app_commands.Group(name="time", description="GM: move the game on")


@time.command(description="GM: let time pass, with nobody resting")
@app_commands.describe(duration="Such as 90m, 36h or 1d 12h, or until a time of day: 20:00, 8pm")
async def advance(interaction: Interaction, duration: str) -> None:
    await perform(interaction, actions.Advance(duration))


@time.command(description="GM: downtime, with a normal night each day")
@app_commands.describe(days="How many days")
async def skip(interaction: Interaction, days: int) -> None:
    await perform(interaction, actions.Skip(days))


@app_commands.command(description="GM: correct anything on a sheet, life and death included")
@app_commands.describe(
    character="Whose sheet",
    field="What to change",
    value="12 sets it, +3 and -3 change it, and =-1 sets a negative number",
)
@app_commands.autocomplete(character=offer("anyone"), field=offer("field"))
async def adjust(interaction: Interaction, character: str, field: str, value: str) -> None:
    await perform(interaction, actions.Adjust(character, field, value))


@app_commands.command(description="Take back your own last action, or (GM) anyone's")
@app_commands.describe(rest="GM: take back the whole of the last rest instead")
async def undo(interaction: Interaction, rest: bool = False) -> None:
    await perform(interaction, Undo(rest))


@app_commands.command(description="List the house rules, or (GM) change one")
@app_commands.describe(name="Which setting", value="Its new value")
@app_commands.autocomplete(name=offer("setting"), value=offer("value"))
async def houserules(
    interaction: Interaction, name: str | None = None, value: str | None = None
) -> None:
    await perform(interaction, actions.HouseRule(name, value))
