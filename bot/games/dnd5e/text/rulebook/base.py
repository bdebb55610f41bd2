"""The base rules in our own words, for /rules and the manual."""

from bot.engine.rulebook import Rule, Topic, ruling
from bot.games.dnd5e.house_rules.editions import EDITIONS
from bot.games.dnd5e.text import traits

SRD = "the System Reference Documents 5.1 and 5.2 by Wizards of the Coast LLC (CC BY 4.0)"

DYING = Topic("dying", "Damage and dying", (
    Rule("B1", "Temporary HP soak up damage before HP do. A second grant does not stack: you "
         "keep the larger. They rouse nobody, and a long rest that restores ends them."),
    Rule("B2", "Falling to 0 HP leaves you dying. If the damage left over is {kills_outright} "
         "or more, you die on the spot."),
    Rule("B3", "A death save is a d20 against {death_save_dc}. The {nth_success} success makes you "
         "stable and the {nth_failure} failure kills. A natural 1 counts as two failures, and a "
         "natural 20 puts you on 1 HP. Becoming stable or regaining HP wipes {wiped}."),
    Rule("B4", "Damage while at 0 HP is a failed save, or two from a critical hit, and you "
         "are no longer stable. If it is {kills_outright} or more, you die."),
    ruling("Damage that temporary HP soak up entirely is not a failed save."),
    ruling("A knockout needs a blow that would leave 0 HP. It leaves them at 0 HP and stable.",
           {"edition": "2014"}),
    ruling("A knockout needs a blow that would leave 0 HP. It leaves them on 1 HP and unconscious, "
           "until any healing, a passed Medicine check, or an hour has passed.",
           {"edition": "2024"}),
    Rule("B5", "Once stable, you come round with 1 HP after 1d4 hours."),
    Rule("B6", "Exhaustion gives disadvantage on checks from level 1, halves speed from 2, gives "
         "disadvantage on attacks and saves from 3, halves max HP from 4, leaves no speed at 5, "
         "and kills at {exhaustion_kills}.",
         {"edition": "2014", "exhaustion_effects": "edition"}),
    Rule("B6", "Each level of exhaustion takes 2 from every d20 roll and 5 feet from speed, and "
         "level {exhaustion_kills} kills.",
         {"edition": "2024", "exhaustion_effects": "edition"}),
    Rule("B6", "Each level of exhaustion takes 1 from every d20 roll, and level {exhaustion_kills} "
         "kills.", {"exhaustion_effects": "linear"}),
    Rule("B11", "A bonus to saving throws counts on death saves. A natural 1 or 20 goes by the "
         "die that is kept. Advantage and disadvantage cancel out."),
))  # fmt: skip

SPELLS = Topic("spells", "Spells and life drain", (
    Rule("B7", "Aid raises max and current HP by its amount for 8 hours, so it wakes the dying. "
         "A second Aid does not add to the first."),
    ruling("The largest that is running counts, and each ends at its own time. When one ends, "
           "current HP is only capped. Heroes' Feast is the same for 24 hours, and adds to Aid."),
    Rule("B8", "Life drain also lowers max HP by the damage, until a long rest that restores. A "
         "max HP of 0 is death."),
    ruling("The blow is judged against the old maximum, which then falls by the whole amount, "
           "whatever temporary HP soaked up. It returns before the rest heals, and brings no HP "
           "with it. Exhaustion halves what Aid and drain leave."),
    Rule("B9", "Spare the Dying makes a dying character stable, with no kit and no roll."),
    Rule("B10", "A revival brings back the dead with its amount in HP. A player's waits for a "
         "GM to approve it."),
    ruling("It lifts exhaustion only from the level that kills, by one.", {"edition": "2014"}),
    ruling("It lifts one level of exhaustion.", {"edition": "2024"}),
    ruling("A drained maximum is left at 1 or more."),
))  # fmt: skip


def _trait_rules() -> list[Rule]:
    effects = {year: traits.effects(edition) for year, edition in EDITIONS.items()}
    rules = []
    for field in traits.TITLES:
        by_year = {year: f"{effects[year][field]}." for year in effects}
        if len(set(by_year.values())) == 1:
            rules.append(Rule(traits.typed(field), by_year["2014"]))
        else:
            rules += [
                Rule(traits.typed(field), text, {"edition": year}) for year, text in by_year.items()
            ]
    return rules


TRAITS = Topic("traits", "Traits", (
    *_trait_rules(),
    ruling("Relentless is used unasked, but not on a 2024 knockout or when HP is set to 0. Only "
           "a rest that restores recharges a trait."),
    ruling("A singer or chef must be conscious and in the rest. The best singer counts, and the "
           "GM's own bonus comes on top."),
    ruling("Durable and the periapt also apply to a die taken at half or at its maximum. A die "
           "spent by a trait during a rest counts as spent in it."),
    ruling("A save bonus is from −10 to +20, and a song's die from d6 to d12."),
    ruling("A character's level is their number of Hit Dice."),
    ruling("A long rest of 4 to 7 hours needs everyone in it to have a trance.",
           reads="long.is_night"),
))  # fmt: skip

RESTING = (
    ruling("A rest keeps the rules that it was approved under."),
    ruling("Until someone is treated or spends a die, Update HP gives their HP before the rest."),
    ruling("Time cannot pass while anyone in play is dying, and whoever starts dying in a rest "
           "loses what is left of it."),
    ruling("An interrupted rest takes no time and does not count. Resume asks for it again."),
    ruling("An hour or more of a long rest is worth a short one, so Interrupt offers that.",
           {"edition": "2024"}, "long.interrupted"),
    ruling("Nobody spends Hit Dice in a rest until a kit use has been spent on them in it. The "
           "Healer feat's kit use counts.", {"kit_dependency": "on", "kits": "on"}),
    ruling("/time skip plays as many untreated long rests as fit, up to 365, and short ones on the "
           "days left over. It needs no kits. The hurt spend Hit Dice in each but a last long "
           "rest, and the bot rolls them."),
)  # fmt: skip
