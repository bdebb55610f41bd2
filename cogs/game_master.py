"""The GM's commands: time, corrections, house rules, and /campaign."""

from discord import Attachment, Interaction, Member, User, app_commands
from discord.ext.commands import GroupCog

from bot.engine import actions
from bot.service import blocking
from bot.ui.incoming import option_role_ids, to_upload
from cogs.options import Cog, suggest


class Time(Cog, GroupCog, name="time", description="GM: move the game on"):
    @app_commands.command(description="GM: let time pass, with nobody resting")
    @app_commands.describe(
        duration="Such as 90m, 36h or 1d 12h, or until a time of day: 20:00, 8pm"
    )
    async def advance(self, interaction: Interaction, duration: str) -> None:
        await self.handler.perform(interaction, actions.Advance(duration))

    @app_commands.command(description="GM: downtime, with a normal night each day")
    @app_commands.describe(
        days="How many days",
        kind="The kind of rest for its nights. Left out, a long rest if the place allows one",
        rules="False leaves out meals, and the house rules for each dawn and rest",
    )
    @suggest(kind="rest")
    async def skip(
        self, interaction: Interaction, days: int, kind: str | None = None, rules: bool = True
    ) -> None:
        await self.handler.perform(interaction, actions.Skip(days, kind, rules))


class GameMaster(Cog):
    """Corrections, undo and house rules."""

    @app_commands.command(description="GM: correct anything on a sheet, life and death included")
    @app_commands.describe(
        character="Whose sheet. A list of names, or party",
        field="What to change",
        value="12 sets it, +3 and -3 change it, and =-1 sets a negative number",
    )
    @suggest(character="list of anyone", field="field")
    async def adjust(
        self, interaction: Interaction, character: str, field: str, value: str
    ) -> None:
        await self.handler.perform(interaction, actions.Adjust(character, field, value))

    @app_commands.command(description="Take back your own last action, or (GM) anyone's")
    @app_commands.describe(
        rest="GM: take back the whole of the last rest instead",
        character="Take back the last action that involved them, and leave what came after",
    )
    @suggest(character="anyone")
    async def undo(
        self, interaction: Interaction, rest: bool = False, character: str | None = None
    ) -> None:
        await self.handler.perform(interaction, actions.Undo(rest, who=character))

    @app_commands.command(description="See the house rules, or (GM) tick, change or upload them")
    @app_commands.describe(
        name="A setting, a rest's field such as long.hp, or use or drop for a ready-made rule",
        value="Its new value",
        file="A TOML file of house rules, as Download gives",
    )
    @suggest(name="setting", value="value")
    async def houserules(
        self,
        interaction: Interaction,
        name: str | None = None,
        value: str | None = None,
        file: Attachment | None = None,
    ) -> None:
        if file is None:
            await self.handler.perform(interaction, actions.HouseRule(name, value))
            return
        load, alone = self.service.load_rules, name is None and value is None
        await self.handler.answer(interaction, lambda caller: load(caller, to_upload(file), alone))


class Campaign(Cog, GroupCog, name="campaign", description="Export, import, and block members"):
    @app_commands.command(description="GM: save the whole campaign as a file")
    async def export(self, interaction: Interaction) -> None:
        await self.handler.answer(interaction, self.service.export)

    @app_commands.command(name="import", description="Admin: load an exported campaign here")
    @app_commands.describe(file="The file from /campaign export")
    async def import_campaign(self, interaction: Interaction, file: Attachment) -> None:
        load = self.service.import_campaign
        await self.handler.answer(interaction, lambda caller: load(caller, to_upload(file)))

    @app_commands.command(description="GM: shut a member out, and bench their characters")
    @app_commands.describe(who="The member", remove="Lift the block instead")
    async def block(
        self, interaction: Interaction, who: Member | User, remove: bool = False
    ) -> None:
        if remove:
            await self.handler.perform(interaction, blocking.Unblock(who.id))
        else:
            roles = option_role_ids(interaction, who.id)
            await self.handler.perform(interaction, blocking.Block(who.id, roles))
