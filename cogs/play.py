"""The commands of play."""

from discord import Interaction, app_commands

from bot.engine import actions
from cogs.options import Cog, offer


class Play(Cog):
    @app_commands.command(description="Heal or treat someone")
    @app_commands.describe(
        patient="Who is healed",
        method="How. Leave it out to be asked, or to make the usual test",
        healer="Who heals. Your active character if left out",
        amount="How much, for magic, a power or temporary HP",
        modifier="A bonus to the check, or a rank shift",
    )
    @app_commands.autocomplete(
        patient=offer("anyone"), method=offer("method"), healer=offer("mine")
    )
    async def heal(
        self,
        interaction: Interaction,
        patient: str,
        method: str | None = None,
        healer: str | None = None,
        amount: int | None = None,
        modifier: int = 0,
    ) -> None:
        await self.front.perform(
            interaction, actions.Heal(patient, method, healer, amount, modifier)
        )

    @app_commands.command(description="Ask the GM for a rest, or show the open rest's card again")
    @app_commands.describe(kind="Short or long, where the rules have both", hours="How many hours")
    @app_commands.autocomplete(kind=offer("rest"))
    async def rest(
        self, interaction: Interaction, kind: str | None = None, hours: int | None = None
    ) -> None:
        await self.front.perform(interaction, actions.AskRest(kind, hours))

    @app_commands.command(description="Roll to stay alive: a death save, or Fight for Life")
    @app_commands.describe(character="Who rolls. Your character if left out")
    @app_commands.autocomplete(character=offer("mine"))
    async def fightforlife(self, interaction: Interaction, character: str | None = None) -> None:
        await self.front.perform(interaction, actions.FightForLife(character))

    @app_commands.command(description="Record damage")
    @app_commands.describe(
        character="Who is hurt", amount="How much", kind="Which score, or what sort of blow"
    )
    @app_commands.autocomplete(character=offer("mine"), kind=offer("damage"))
    async def damage(
        self, interaction: Interaction, character: str, amount: int, kind: str | None = None
    ) -> None:
        await self.front.perform(interaction, actions.Damage(character, amount, kind))

    @app_commands.command(description="Add, remove or hand over healer's kit uses")
    @app_commands.describe(
        amount="Uses to add or hand over, or a negative number to remove. A new kit has 10",
        character="Whose. Your active character if left out",
        give_to="Who gets them",
    )
    @app_commands.autocomplete(character=offer("mine"), give_to=offer("anyone"))
    async def kits(
        self,
        interaction: Interaction,
        amount: int,
        character: str | None = None,
        give_to: str | None = None,
    ) -> None:
        await self.front.perform(interaction, actions.Kits(amount, character, give_to))
