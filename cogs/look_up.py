"""Commands that show something: the party, odds, the log, the rules, help and privacy."""

from discord import Interaction, app_commands

from bot.engine import actions
from bot.service.privacy import ShowPrivacy
from cogs.options import Cog, suggest


class LookUp(Cog):
    @app_commands.command(description="Everyone's state, and the game time")
    @app_commands.describe(
        live="GM: post the party board, which stays up to date",
        where="GM, 5e: say that the party is in the wild, or in a haven",
    )
    @suggest(where="place")
    async def party(
        self, interaction: Interaction, live: bool = False, where: str | None = None
    ) -> None:
        await self.handler.perform(interaction, actions.ShowParty(live, where))

    @app_commands.command(description="Exact chances for a character, shown only to you")
    @app_commands.describe(character="Whose. Your active character if left out")
    @suggest(character="anyone")
    async def odds(self, interaction: Interaction, character: str | None = None) -> None:
        await self.handler.perform(interaction, actions.Odds(character))

    @app_commands.command(description="Who did what, with the dice")
    @app_commands.describe(character="Only what concerns this character")
    @suggest(character="anyone")
    async def log(self, interaction: Interaction, character: str | None = None) -> None:
        await self.handler.perform(interaction, actions.ShowLog(character))

    @app_commands.command(description="This channel's rules, as they are set now")
    @app_commands.describe(topic="A topic, or a rule's number")
    @suggest(topic="topic")
    async def rules(self, interaction: Interaction, topic: str | None = None) -> None:
        await self.handler.perform(interaction, actions.ShowRules(topic))

    @app_commands.command(description="What to do next")
    async def help(self, interaction: Interaction) -> None:
        await self.handler.perform(interaction, actions.Help())

    @app_commands.command(description="See or erase what is stored about you")
    async def privacy(self, interaction: Interaction) -> None:
        app = interaction.client.application
        links = (app.privacy_policy_url, app.terms_of_service_url) if app else ()
        await self.handler.perform(interaction, ShowPrivacy(*links))
