"""Reading a Foundry actor."""

from bot.games.dnd5e.importers import arithmetic, reading
from bot.games.dnd5e.importers.foundry import effects, max_hp, medicine, traits
from bot.games.dnd5e.importers.foundry.actor import Actor
from bot.games.dnd5e.importers.json_values import Node
from bot.games.dnd5e.importers.reading import Reading, Wear


def read(root: Node) -> Reading:
    actor = Actor(root, effects.changes_by_path(root))
    con, maximum = actor.modifier("con"), max_hp.read(actor)
    wear = _wear(actor, maximum.total)
    skill, skill_working = medicine.bonus(actor)
    form = reading.form(maximum.total, actor.classes, con, skill, medicine.kit_uses(actor))
    found = traits.read(actor)
    return Reading(
        source="Foundry VTT",
        name=root["name"].text,
        form=form,
        wear=wear,
        max_hp_working=maximum.working,
        medicine_working=skill_working,
        notes=tuple(dict.fromkeys(actor.notes)),
        other_max_hp=maximum.alternatives,
        traits={name: gift.value for name, gift in found.items()},
        trait_origins={name: gift.origin for name, gift in found.items()},
    )


def _wear(actor: Actor, maximum: int) -> Wear:
    today = Actor(actor.root, actor.all_changes, today=True)
    # Like Aid, `tempmax` is temporary whatever sets it.
    shifts = [int(today.value("attributes.hp.tempmax", "Max HP"))]
    actor.notes += today.notes
    shifts.append(max_hp.read(today).total - maximum)
    raised, lowered = reading.raised_and_lowered(maximum, shifts, actor.notes)
    attributes = actor.system["attributes"]
    return Wear(
        hp=attributes["hp.value"].number() if attributes["hp.value"].given else None,
        temp=attributes["hp.temp"].number(),
        spent=arithmetic.spent_dice(actor.classes),
        exhaustion=attributes["exhaustion"].number(),
        successes=attributes["death.success"].number(),
        failures=attributes["death.failure"].number(),
        raised=raised,
        lowered=lowered,
    )
