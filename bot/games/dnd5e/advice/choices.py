"""Every way that a patient may spend dice next, with what each is worth."""

from bot.engine.actions import Done
from bot.engine.text.cards import Button, Menu, Option, Row
from bot.games.dnd5e.actions import Refill, Spend, TakeHalf
from bot.games.dnd5e.advice import prospects
from bot.games.dnd5e.advice.habits import ROLLING, die_worth
from bot.games.dnd5e.rules import treatment
from bot.games.dnd5e.rules.hit_dice import Way
from bot.games.dnd5e.rules.patient import Patient
from bot.games.dnd5e.text import rolls

_VERBS = {Way.HALF: "Half", Way.MAXIMUM: "Spend", Way.AVERAGE: "Spend"}


def choices(id: int, patient: Patient) -> list[Row]:
    sheet, singles, bulk, menus = patient.sheet, [], [], []
    for way in patient.offer.ways:
        for size in (pool.size for pool in sheet.dice if pool.left):
            worth = rolls.average(die_worth(size, way, patient.healing, patient.missing))
            singles.append(
                Button(f"One {rolls.die(size, way)} · {worth}", Spend(id, way, size), "primary")
            )
        if patient.needs_maximum or len(patient.usable_dice) == 1 or patient.nearly_full:
            continue
        whole = prospects.from_dice(patient, ROLLING, way)
        label = f"{_VERBS.get(way, 'Roll')} until full · {whole}"
        bulk.append(Button(label, Refill(id, way)))
        options = [
            Option(f"{n} dice · {rolls.average(hp)}", str(n))
            for n, hp in enumerate(whole.by_number, 1)
        ]
        if len(options) > 1:
            menus.append(Menu(f"Several dice{rolls.HOW[way]}", Spend(id, way), options[1:]))
    if (half := treatment.half_hp(patient)) is not None:
        label = f"Half max HP, no dice · +{min(half, patient.missing)} HP"
        singles.append(Button(label, TakeHalf(id)))
    if not singles:
        return []
    return [singles, [*bulk, Button("Done", Done(id))], *menus]
