"""What every fifth-edition ruleset starts from."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

import msgspec
from msgspec.structs import replace

from bot.engine import actions
from bot.engine.actions import Action
from bot.engine.ruleset import Command, Ruleset
from bot.engine.state import AnyCampaign
from bot.games.dnd5e import actions as own
from bot.games.dnd5e.commands import hit_dice, importing, kits, odds, time, traits
from bot.games.dnd5e.commands.wounds import (
    damage,
    death_saves,
    feats,
    first_aid,
    heal,
    magic,
    situations,
)
from bot.games.dnd5e.rests import extra_healing
from bot.games.dnd5e.rests.rests import Rests5e
from bot.games.dnd5e.rules.hit_points import capped
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.text.methods import METHODS
from bot.games.dnd5e.text.times import Clock5e


def commands(rests: Rests5e) -> dict[type[Action], Command]:
    variant = rests.variant
    return {
        actions.Damage: partial(damage.damage, variant),
        actions.Exhaust: partial(damage.exhaust, variant),
        actions.FightForLife: partial(death_saves.fight_for_life, variant),
        own.DeathSave: partial(death_saves.death_save, variant),
        actions.Heal: partial(heal.heal, rests),
        own.GiveFirstAid: partial(first_aid.first_aid, variant),
        own.AllowRevival: partial(magic.answer_revival, variant),
        own.AcceptFeat: partial(feats.answer_feat, variant),
        own.Treat: rests.treat,
        own.Spend: partial(hit_dice.spend, rests),
        own.Refill: partial(hit_dice.refill, rests),
        own.SetExtra: partial(extra_healing.set_extra, variant),
        actions.Advance: partial(time.advance, rests),
        actions.Skip: partial(time.skip, rests),
        actions.Odds: partial(odds.show, rests),
        actions.Kits: kits.kits,
        actions.Traits: partial(traits.traits, variant),
        importing.Import: partial(importing.bring, variant),
    }


class Ruleset5e(Ruleset):
    game = "dnd5e"
    rests: ClassVar[Rests5e]
    clock = Clock5e()
    choices: ClassVar = {
        "method": METHODS,
        "damage": damage.KINDS,
        "roll": situations.ROLLS,
        "trait": traits.NAMES,
        "trait value": traits.VALUES,
    }
    tips: ClassVar = {
        "/damage": "record a wound, such as 7 or 8d6 fireball, for one or for several",
        "/heal": "a spell, a potion, or first aid at 0 HP",
        "/hp": "say what you are on, after a fight played elsewhere",
        "/fightforlife": "a death save",
        "/rest": "ask the GM for a short or long rest, then use the card's buttons",
        "/kits": "buy or hand over healer's kit uses",
        "/exhaustion": "add a level, as for a forced march",
    }

    def file_reader(self) -> Callable[[bytes, str | None], Action]:
        def read(data: bytes, name: str | None) -> Action:
            from bot.games.dnd5e.importers import files  # large, and seldom wanted

            reading = files.read(data)
            return importing.Import(replace(reading, name=name or reading.name))

        return read

    def carry(self, sheet: Sheet, old: AnyCampaign, new: AnyCampaign) -> Any:
        """No time passes for them, whatever the two clocks say."""
        variant = self.rests.variant
        fields = msgspec.structs.asdict(sheet)
        for moment in ("rest_ended", "long_rest_ended"):
            if fields[moment] is not None:
                fields[moment] += new.clock - old.clock
        known = {
            name: fields[name] for name in variant.sheet_type.__struct_fields__ if name in fields
        }
        return capped(variant.sheet_type(**known), variant.edition(new))
