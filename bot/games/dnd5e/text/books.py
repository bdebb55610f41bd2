"""The rulebooks of fifth edition and Healing Revisited, in our own words.

A name in braces, or a key of `when`, is a setting or a value worked out from the house rules.
"""

from collections.abc import Iterator

from bot.engine.rulebook import Rule, Rulebook, Topic, ruling
from bot.games.dnd5e.house_rules.value import EDITIONS
from bot.games.dnd5e.text import sheet_text

_SRD = "the System Reference Documents 5.1 and 5.2 by Wizards of the Coast LLC (CC BY 4.0)"
_2014, _2024 = {"edition": "2014"}, {"edition": "2024"}

_DYING = Topic("dying", "Damage and dying", (
    Rule("B1", "Temporary HP soak up damage before HP do. They do not stack: you keep the larger "
         "amount. They wake nobody, and end with a long rest that gives its benefits."),
    Rule("B2", "Falling to 0 HP leaves you dying. If the damage left over is {kills_outright} "
         "or more, you die on the spot."),
    ruling("Only a blow that would leave its target at 0 HP can be a knockout. The target is left "
           "at 0 HP and stable.", _2014),
    ruling("Only a blow that would leave its target at 0 HP can be a knockout. The target is left "
           "at 1 HP and unconscious, and wakes after any healing, a passed Medicine check, or an "
           "hour.", _2024),
    Rule("B3", "A death save is a d20 against {death_save_dc}. The {nth_success} success makes you "
         "stable and the {nth_failure} failure kills. A natural 1 counts as two failures, and a "
         "natural 20 puts you on 1 HP. Becoming stable or regaining HP wipes {wiped}."),
    Rule("B4", "Damage while at 0 HP is a failed save, or two from a critical hit, and you "
         "are no longer stable. If the damage is {kills_outright} or more, you die."),
    ruling("Damage that temporary HP soak up entirely is not a failed save."),
    Rule("B5", "Once stable, you come round with 1 HP after 1d4 hours."),
    Rule("B6", "Exhaustion gives disadvantage on checks from level 1, halves speed from 2, gives "
         "disadvantage on attacks and saves from 3, halves max HP from 4, leaves no speed at 5, "
         "and kills at {exhaustion_kills}.", _2014 | {"exhaustion_effects": "edition"}),
    Rule("B6", "Each level of exhaustion takes 2 from every d20 roll and 5 feet from speed, and "
         "level {exhaustion_kills} kills.", _2024 | {"exhaustion_effects": "edition"}),
    Rule("B6", "Each level of exhaustion takes 1 from every d20 roll, and level {exhaustion_kills} "
         "kills.", {"exhaustion_effects": "linear"}),
    Rule("B11", "A bonus to saving throws counts on death saves. With two dice, only the one that "
         "is kept can be a natural 1 or 20. Advantage and disadvantage cancel out."),
))  # fmt: skip

_SPELL_RULES = (
    Rule("B7", "Aid raises max and current HP by its amount for 8 hours, so it wakes the dying. "
         "A second Aid does not add to the first."),
    ruling("If several Aids overlap, the largest counts, and each ends at its own time. When one "
           "ends, you lose only the HP above your new maximum. Heroes' Feast works in the same way "
           "for 24 hours, and stacks with Aid."),
    Rule("B8", "Life drain is damage that also lowers max HP by the same amount, until a long rest "
         "that gives its benefits. You die if your max HP reaches 0."),
    ruling("Whether the blow kills outright is decided before max HP falls. Max HP then falls by "
           "all of the damage, even any that temporary HP soaked up."),
    ruling("Drained max HP comes back just before the long rest heals, and does not itself raise "
           "current HP. If exhaustion halves max HP, it does so after Aid and life drain."),
    Rule("B9", "Spare the Dying makes a dying character stable, with no kit and no roll."),
    Rule("B10", "A revival brings a dead character back with the amount of HP given. If a player "
         "casts it, a GM must approve."),
    ruling("A revival lifts one level of exhaustion only if the character is at the level that "
           "kills.", _2014),
    ruling("A revival lifts one level of exhaustion.", _2024),
    ruling("A character whose max HP was drained to 0 comes back with a max HP of 1."),
)  # fmt: skip

_TRAIT_RULINGS = {
    "save_bonus": ruling("The bonus may be from −10 to +20."),
    "relentless": ruling("The bot uses Relentless without asking, except on a 2024 knockout or "
                         "when HP is set to 0 by hand."),
    "periapt": ruling("Durable and the periapt also apply to a Hit Die that gives half or its "
                      "maximum with no roll."),
    "song_of_rest": ruling("The song's die may be a d6 to a d12. Only the best singer counts."),
    "chef": ruling("A singer or chef must be conscious and taking the rest. Any extra healing that "
                   "the GM gives the rest is added to theirs."),
    "trance": ruling("A long rest can take 4 to 7 hours only if everyone in it has this trait.",
                     rest_fields="long.is_night"),
}  # fmt: skip


def _trait_rules() -> Iterator[Rule]:
    """Yield each trait's rule for each edition, numbered with the trait's name, and its ruling."""
    for field in sheet_text.TRAIT_TITLES:
        for year, edition in EDITIONS.items():
            effect = sheet_text.trait_effects(edition)[field]
            yield Rule(sheet_text.trait_option_name(field), f"{effect}.", {"edition": year})
        if field in _TRAIT_RULINGS:
            yield _TRAIT_RULINGS[field]


_TRAITS = Topic("traits", "Traits", (
    ruling("A character's level is their number of Hit Dice."),
    ruling("Only a rest that gives its benefits recharges a trait. A Hit Die that a trait spends "
           "during a rest counts as spent in that rest."),
    *_trait_rules(),
))  # fmt: skip

_RUNNING_A_REST = (
    ruling("If house rules change during a rest, the rest keeps those that it was approved under."),
    ruling("A character who starts dying during a rest gets nothing more from it."),
    ruling("A rest that the GM interrupts takes no game time and does not count as a rest. The "
           "Resume button asks for it again."),
    ruling("In the 2024 rules, an hour or more of a long rest is worth a short rest, so the "
           "Interrupt button offers one.", _2024, "long.interrupted"),
    ruling("If you correct the HP with which you began a rest, the rest's own healing is worked "
           "out again with the same dice. Later healing is added, later damage is subtracted, and "
           "only the total is capped at max HP. Meals, saves and house rules are not played again, "
           "and no Hit Die is given back."),
)  # fmt: skip
_KIT_DEPENDENCY = ruling(
    "A character cannot spend Hit Dice in a rest until a kit use has been spent on them in it. "
    "The Healer feat's kit use counts.", {"kit_dependency": "on", "kits": "on"},
)  # fmt: skip
_PASSING_TIME = (
    ruling("Time cannot pass while any character in play is dying. A rest stops when a house rule "
           "leaves someone dying, and counts only for those who have had a whole rest by then."),
    ruling("/time skip plays as many long rests as fit, up to 365, and a short rest on each day "
           "left over. Nobody is treated, and no kit is needed. Hurt characters spend Hit Dice in "
           "every rest except a final long one, and the bot rolls them."),
    ruling("Any rest of 8 hours or more counts as sleep, even if it gives no benefits. Like a long "
           "rest, it resets the hours counted for going without rest.", {"other_sleep": "on"}),
)  # fmt: skip

_W6 = {"W6": "on"}
_W2_FIELDS = "short.length short.hp short.dice short.needs short.die"
_LONG_DICE_BACK = "long.dice_back long.dice_back_when"

_5E_TOPICS = (
    _DYING,
    Topic("first-aid", "First aid", (
        Rule("W1", "One use of a healer's kit, or a Medicine check that reaches {medicine_dc}, "
             "makes a dying character stable."),
        ruling("A kit and a check together do no more than that.", {"kit_and_check": "stabilises"}),
        ruling("A healer must be conscious. A new kit has ten uses."),
    )),
    Topic("short-rest", "Short rest", (
        Rule("W2", "In a short rest of an hour or more, spend as many Hit Dice as you like, one at "
             "a time. Each heals its roll plus Con, and never less than 0.", _2014, _W2_FIELDS),
        Rule("W2", "In a short rest of an hour or more, spend as many Hit Dice as you like, one at "
             "a time. Each heals its roll plus Con, and at least 1.{needs_hp}", _2024, _W2_FIELDS),
    )),
    Topic("long-rest", "Long rest", (
        Rule("W3", "A long rest of 8 hours or more restores all HP.{needs_hp}",
             rest_fields="long.length long.hp long.dice"),
        Rule("W4", "A long rest returns half of your Hit Dice, rounded down, and at least one.",
             _2014, _LONG_DICE_BACK),
        ruling("The largest Hit Dice come back first.", _2014),
        Rule("W4", "A long rest returns all of your Hit Dice.", _2024, _LONG_DICE_BACK),
        Rule("W5", "A long rest lifts one level of exhaustion.",
             rest_fields="long.exhaustion_lifted"),
        ruling("Going without rest costs {sleeplessness}.", {"exhaustion_clock": "off"}),
        Rule("W6", "Only one long rest in 24 hours gives its benefits.", _2014 | _W6),
        ruling("The 24 hours run from the end of one long rest to the end of the next.",
               _2014 | _W6),
        Rule("W6", "After a long rest, 16 hours must pass before the next begins.", _2024 | _W6),
    )),
    Topic("rests", "How a rest runs", (
        ruling("If a rest leaves nobody a choice to make, the GM's Approve also finishes it."),
        _KIT_DEPENDENCY,
        *_RUNNING_A_REST,
        ruling("In the 2024 rules, each interruption makes a long rest end an hour later.", _2024),
        ruling("Only an hour of fighting or other strenuous activity spoils a long rest.", _2014),
    )),
    Topic("time", "Game time", (
        ruling("If /rest is given no hours, a long rest ends at the next 06:00. It ends later if "
               "anyone needs that to get a whole rest, because their last long rest was too recent "
               "or they must first wake from 0 HP.", _W6, "long.is_night long.ends"),
        ruling("If /rest is given hours, the long rest waits for nobody. A character who must "
               "first wake from 0 HP, or wait after their last long rest, benefits only if a whole "
               "rest still fits. The card warns if not, and the GM may press Allow in full."),
        ruling("In the 2024 rules, any other rest of 8 hours or more is also lengthened so that "
               "stable characters can wake first.", _2024),
        *_PASSING_TIME,
    )),
    Topic("spells", "Spells and life drain", _SPELL_RULES),
    _TRAITS,
)  # fmt: skip

_R4, _R9, _CLOCK_ON = {"R4": "on"}, {"R9": "on"}, {"exhaustion_clock": "on"}
_SHORT_TREATMENT, _LONG_TREATMENT = {"R8 R10": "on"}, {"R12 R13 R14 R15": "on"}

_REVISITED_TOPICS = (
    _DYING,
    Topic("first-aid", "First aid", (
        ruling("In these rules, a check is a Medicine check: a d20 plus the healer's bonus against "
               "DC {medicine_dc}, with no special natural 1 or 20. A kit is one use of the "
               "healer's kit, which has ten when new. A healer must be conscious."),
        ruling("Outside a rest, kits and checks do nothing for anyone above 0 HP."),
        Rule("R1", "Either a kit, with no roll, or a passed check, which takes an action, makes "
             "a dying character stable."),
        Rule("R2", "A kit together with a passed check also gives 1 HP. The patient is left "
             "prone, and needs a full round to get up. If the check fails, the kit still "
             "stabilises.", {"kit_and_check": "wakes"}),
        ruling("The source says both that a kit and a check together add nothing, and that they "
               "give 1 HP. We take the first to be only about becoming stable. They also give the "
               "1 HP to someone already stable, and during a rest they then count as that "
               "patient's treatment.", {"kit_and_check": "wakes"}),
        Rule("R2", "A kit together with a check stabilises, and does nothing more.",
             {"kit_and_check": "stabilises"}),
    )),
    Topic("rest-limits", "Length and number of rests", (
        Rule("R3", "A short rest needs an hour or more, and a long rest eight.",
             rest_fields="short.length long.length"),
        ruling("A short rest lasts 1 hour. A long rest lasts 8 hours or until the next 06:00, "
               "whichever is later. /rest can ask for a short rest of up to 7 hours, or a long "
               "one of 8 to 24.", rest_fields="short.length long.length"),
        Rule("R4", "No more than three rests in a day give their benefits.", _R4),
        ruling("The long rest is one of the day's three rests.", {"long_rest_counts": "yes"} | _R4),
        ruling("The long rest is not one of the day's three rests.",
               {"long_rest_counts": "no"} | _R4),
        ruling("Rests are counted for each character, on the day when they start, and only one "
               "long rest a day gives its benefits. A rest beyond these limits passes time and "
               "still counts as rest for R6 and R7, but heals nothing unless the GM presses Allow "
               "in full.", _R4),
    )),
    Topic("rests", "How a rest runs", (
        ruling("The GM's Approve means that the rest went undisturbed: the clock moves, exhaustion "
               "lifts, and any natural healing is given. Next the players give treatment (kits and "
               "checks) and spend Hit Dice. Hit Dice come back when the rest finishes."),
        ruling("A rest finishes by itself once everyone has pressed Done or has no choice left."),
        ruling("The GM's Finish first heals each character whose player has pressed Accept, or "
               "whose standing orders say to. It uses only the kits that standing orders offer, "
               "and each check is made by the best healer who may treat that patient."),
        ruling("A character who is stable at 0 HP may rest."),
        ruling("A character whom the GM leaves out of a rest is elsewhere. They count as awake for "
               "the hours given to /rest, or else for the rest's minimum length. Keeping watch is "
               "part of resting."),
        *_RUNNING_A_REST,
    )),
    Topic("hit-dice", "Hit Dice in any rest", (
        ruling("A Hit Die never heals less than 0, or past max HP.", _2014),
        ruling("A Hit Die never heals less than 1, or past max HP.", _2024),
        _KIT_DEPENDENCY,
        ruling("The last 1 HP is not worth a Hit Die. Roll until full, a rest's plan and standing "
               "orders all stop 1 HP short, and a rest does not wait for anyone who lacks only 1."),
        ruling("Extra healing that the GM gives a rest is added to a character's first Hit Die."),
    )),
    Topic("short-rest", "Short rest", (
        Rule("R8", "With a kit or a passed check, the patient may spend one Hit Die for its roll "
             "plus Con. With both, the die has advantage; with a kit and a failed check it is a "
             "normal roll. A check on yourself has disadvantage, unless you add a kit: then a pass "
             "gives a normal die, and a failure a die with disadvantage.", _SHORT_TREATMENT),
        Rule("R9", "Each patient gets one kit and one check in a rest, the kit first.", _R9),
        ruling("One healer may treat everyone, and the kit and the check may come from different "
               "healers. You are treating yourself if the check is yours, whoever gives the kit.",
               _R9),
        Rule("R10", "If the Hit Die shows its highest face you may spend another, and so on for as "
             "long as that happens. Con is added to each.", _SHORT_TREATMENT),
        ruling("The player chooses whether to spend another. With advantage or disadvantage, only "
               "the die that is kept counts. Further Hit Dice are normal rolls.", _SHORT_TREATMENT),
        Rule("R11", "If you spend no Hit Die, you get one back.",
             rest_fields="short.dice_back short.dice_back_when"),
        ruling("You get back the largest that you are missing, even after a failed check.",
               rest_fields="short.dice_back short.dice_back_when"),
    )),
    Topic("long-rest", "Long rest", (
        ruling("Each patient gets one kit and one check (R9), before their first Hit Die. A check "
               "on yourself has disadvantage unless you add a kit. Hit Dice can be spent singly or "
               "together, and R10 does not apply.", _LONG_TREATMENT),
        Rule("R12", "With no treatment, anyone who is not dying may roll as many Hit Dice as they "
             "have, each plus Con.", _LONG_TREATMENT),
        Rule("R13", "A kit or a passed check lets you choose between rolling your Hit Dice with "
             "advantage and taking half.", _LONG_TREATMENT),
        ruling("Taking half gives half the die's size plus Con for each die spent: 5 plus Con for "
               "a d10. You may choose die by die.", {"half": "dice"} | _LONG_TREATMENT),
        ruling("Taking half gives half of max HP, rounded down, plus Con. You take it once, "
               "instead of spending any Hit Dice.", {"half": "max-hp"} | _LONG_TREATMENT),
        Rule("R14", "A kit and a passed check make every die spent give its maximum plus Con.",
             _LONG_TREATMENT),
        Rule("R15", "After a failed check, you may still roll your Hit Dice as if untreated.",
             _LONG_TREATMENT),
        ruling("A kit with a failed check still gives the choice in R13.", _LONG_TREATMENT),
        Rule("R16", "Everyone who is not dying heals 1 plus Con naturally, whatever else is tried.",
             rest_fields="long.hp"),
        ruling("Natural healing is never less than 1.", rest_fields="long.hp"),
        Rule("R17", "If you spend no Hit Dice, all of them come back.",
             rest_fields="long.dice_back"),
        Rule("R18", "If you spend some, all come back except those spent in this rest.",
             rest_fields=_LONG_DICE_BACK),
    )),
    Topic("exhaustion", "Exhaustion", (
        ruling("With R6 and R7 turned off, going without rest costs {sleeplessness}.",
               {"exhaustion_clock": "off"}),
        Rule("R5", "A short rest lifts one level of exhaustion. A long rest lifts them all.",
             rest_fields="short.exhaustion_lifted long.exhaustion_lifted"),
        Rule("R6", "With no rest of any kind, you gain a level at 36, 48, 60 and 72 hours.",
             _CLOCK_ON),
        Rule("R7", "Past 72 hours with no long rest, you gain a level every hour until you rest.",
             _CLOCK_ON),
        ruling("Once R7 applies, R6 adds no more levels. The hours for both start from zero for a "
               "new or revived character, and stop while they rest or are benched.", _CLOCK_ON),
        ruling("A short rest after the 72 hours are up starts another 72. An earlier one does not.",
               {"sleep_debt": "restart"} | _CLOCK_ON),
        ruling("After 72 hours with no long rest, a short rest puts off the next level of "
               "exhaustion by only an hour.", {"sleep_debt": "resume"} | _CLOCK_ON),
    )),
    Topic("time", "Game time", (
        ruling("Only the GM and approved rests move the clock, and the GM must confirm any move "
               "that would kill. A campaign begins at 08:00 on day 1. The date changes at "
               "midnight, but a day's rests are counted from 06:00 to 06:00."),
        *_PASSING_TIME,
    )),
    Topic("spells", "Spells and life drain", (
        Rule("R19", "Spells and other resources work as they always do, so magic heals and wakes "
             "the dying as usual."),
        *_SPELL_RULES,
    )),
    _TRAITS,
)  # fmt: skip

_REVISITED_CREDIT = (
    "R1 to R19 restate Healing Revisited, a set of house rules for D&D 5e whose text names no "
    f"author. B1 to B11 restate what they build on, from {_SRD}."
)

AS_WRITTEN_BOOK = Rulebook(f"These rules restate, in our own words, parts of {_SRD}.", _5E_TOPICS)
REVISITED_BOOK = Rulebook(_REVISITED_CREDIT, _REVISITED_TOPICS)
