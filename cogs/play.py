"""The commands of play: wounds, healing, rests and staying alive."""

from discord import Interaction, Message, app_commands

from bot.client import Respite
from bot.engine import actions
from bot.ui.incoming import read_message_text
from cogs.options import Cog, suggest

_MODIFIER = "5e: a number or dice added to the roll, such as 1d4"
_ROLL = "5e: advantage or disadvantage"


class Play(Cog):
    @app_commands.command(description="Heal or treat someone")
    @app_commands.describe(
        patient="Who is healed. With an amount: several names, or party",
        method="How. Leave it out to be asked, or to heal by the amount",
        healer="Who heals. Your active character if left out",
        amount="A number or dice, then its source: 7, 2d4+3 healing word, potion",
        modifier="5e: a number or dice added to the check. Xceptional: a rank shift",
        roll=_ROLL,
    )
    @suggest(patient="list of anyone", method="method", healer="mine", amount="amount", roll="roll")
    async def heal(
        self,
        interaction: Interaction,
        patient: str,
        method: str | None = None,
        healer: str | None = None,
        amount: str | None = None,
        modifier: str | None = None,
        roll: str | None = None,
    ) -> None:
        action = actions.Heal(patient, method, healer, amount, modifier, roll)
        await self.handler.perform(interaction, action)

    @app_commands.command(description="Ask for a rest, or show the open rest's card again")
    @app_commands.describe(
        kind="Short or long, where the rules have both",
        hours="How many hours",
        who="Only these rest, with commas between. Everyone if left out",
    )
    @suggest(kind="rest", who="list of mine")
    async def rest(
        self,
        interaction: Interaction,
        kind: str | None = None,
        hours: int | None = None,
        who: str | None = None,
    ) -> None:
        await self.handler.perform(interaction, actions.AskRest(kind, hours, who))

    @app_commands.command(description="Roll to stay alive: a death save, or Fight for Life")
    @app_commands.describe(
        character="Who rolls. Your character if left out", modifier=_MODIFIER, roll=_ROLL
    )
    @suggest(character="mine", roll="roll")
    async def fightforlife(
        self,
        interaction: Interaction,
        character: str | None = None,
        modifier: str | None = None,
        roll: str | None = None,
    ) -> None:
        await self.handler.perform(interaction, actions.FightForLife(character, modifier, roll))

    @app_commands.command(description="Record damage")
    @app_commands.describe(
        character="Who is hurt: names with commas between, or party",
        amount="A number or dice, then its source: 7, 8d6 fireball",
        kind="Which score, or what sort of blow",
        half="Who takes half",
        quarter="Who takes a quarter",
    )
    @suggest(character="list of mine", kind="damage", half="list of mine", quarter="list of mine")
    async def damage(
        self,
        interaction: Interaction,
        character: str,
        amount: str,
        kind: str | None = None,
        half: str | None = None,
        quarter: str | None = None,
    ) -> None:
        action = actions.Damage(character, amount, kind, half, quarter)
        await self.handler.perform(interaction, action)

    @app_commands.command(description="Say what HP you are on, after a fight played elsewhere")
    @app_commands.describe(
        value="Current HP, such as 17. Leave it out for a form",
        character="Whose. Your active character if left out",
    )
    @suggest(character="mine")
    async def hp(
        self, interaction: Interaction, value: str | None = None, character: str | None = None
    ) -> None:
        await self.handler.perform(interaction, actions.SetHP(value, character))

    @app_commands.command(description="5e: add levels of exhaustion, or (GM) remove them")
    @app_commands.describe(
        levels="1 adds a level, and -1 removes one",
        character="Names with commas between, or party. Yours if left out",
    )
    @suggest(character="list of mine")
    async def exhaustion(
        self, interaction: Interaction, levels: int, character: str | None = None
    ) -> None:
        await self.handler.perform(interaction, actions.Exhaust(levels, character))

    @app_commands.command(description="Add, remove or hand over healer's kit uses")
    @app_commands.describe(
        amount="Uses to add or hand over, or a negative number to remove. A new kit has 10",
        character="Whose. Your active character if left out",
        give_to="Who gets them",
    )
    @suggest(character="mine", give_to="anyone")
    async def kits(
        self,
        interaction: Interaction,
        amount: int,
        character: str | None = None,
        give_to: str | None = None,
    ) -> None:
        await self.handler.perform(interaction, actions.Kits(amount, character, give_to))

    @app_commands.command(description="5e: add, remove or hand over rations and other supplies")
    @app_commands.describe(
        amount="Such as +12 rations, or -3 water",
        character="Whose: names with commas between, or party, for that many each",
        give_to="Who gets them",
    )
    @suggest(character="list of mine", give_to="anyone")
    async def supplies(
        self,
        interaction: Interaction,
        amount: str,
        character: str | None = None,
        give_to: str | None = None,
    ) -> None:
        await self.handler.perform(interaction, actions.Supplies(amount, character, give_to))

    @app_commands.command(description="5e: take one of your table's own actions, such as foraging")
    @app_commands.describe(
        action="What to do",
        character="Who does it. Your active character if left out",
        patient="Whom it is done on, if it can be done on someone else",
        dc="GM: the DC for this one try",
        modifier=_MODIFIER,
        roll=_ROLL,
    )
    @suggest(action="action", character="mine", patient="anyone", roll="roll")
    async def do(
        self,
        interaction: Interaction,
        action: str,
        character: str | None = None,
        patient: str | None = None,
        modifier: str | None = None,
        roll: str | None = None,
        dc: int | None = None,
    ) -> None:
        do = actions.Do(action, character, modifier, roll, patient=patient, dc=dc)
        await self.handler.perform(interaction, do)


@app_commands.context_menu(name="Read into Respite")
async def read_into_respite(interaction: Interaction[Respite], message: Message) -> None:
    action = actions.ReadMessage(read_message_text(message))
    await interaction.client.handler.perform(interaction, action)
