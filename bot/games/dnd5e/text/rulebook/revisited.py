"""Healing Revisited, R1 to R19."""

from bot.engine.rulebook import Rule, Rulebook, Topic, ruling
from bot.games.dnd5e.text.rulebook.base import DYING, RESTING, SPELLS, SRD, TRAITS

CREDIT = (
    "R1 to R19 restate Healing Revisited, a set of house rules for D&D 5e whose text names no "
    f"author. B1 to B11 restate what they build on, from {SRD}."
)

_R4, _R9 = {"R4": "on"}, {"R9": "on"}
_SHORT, _LONG = {"R8 R10": "on"}, {"R12 R13 R14 R15": "on"}

TOPICS = (
    DYING,
    Topic("first-aid", "First aid", (
        ruling("A check is a d20 plus the healer's Medicine against DC {medicine_dc}, with no "
               "special natural 1 or 20. A kit means one of the healer's uses, ten to a new kit. "
               "Healers must be conscious."),
        Rule("R1", "Either a kit, with no roll, or a passed check, which takes an action, makes "
             "a dying character stable."),
        Rule("R2", "A kit together with a passed check also gives 1 HP. The patient is left "
             "prone, and needs a full round to get up. If the check fails, the kit still "
             "stabilises.", {"kit_and_check": "wakes"}),
        ruling("The source says that using both adds nothing, and then that it gives 1 HP. We "
               "take the first to be about stabilising. Both may also be tried on someone "
               "already stable. In a rest it gives that 1 HP too, and is the rest's treatment.",
               {"kit_and_check": "wakes"}),
        Rule("R2", "A kit together with a check stabilises, and does nothing more.",
             {"kit_and_check": "stabilises"}),
        ruling("Outside a rest, kits and checks do nothing for anyone above 0 HP."),
    )),
    Topic("rests", "How a rest runs", (
        Rule("R3", "A short rest needs an hour or more, and a long rest eight.",
             reads="short.length long.length"),
        ruling("A short rest is 1 hour, or up to 7 if asked. A long rest runs 8 hours or to the "
               "next 06:00, whichever is later, or 8 to 24 hours if asked.",
             reads="short.length long.length"),
        Rule("R4", "No more than three rests in a day do any good.", _R4),
        ruling("The long rest is one of the three.", {"long_rest_counts": "yes"} | _R4),
        ruling("The long rest is not one of the three.", {"long_rest_counts": "no"} | _R4),
        ruling("Rests are counted for each character, on the day they start, and one long rest a "
               "day restores. Any further rest passes time and counts for R6 and R7, but heals "
               "nothing, unless the GM allows it in full.", _R4),
        ruling("Approve means the rest went undisturbed: the clock moves, exhaustion lifts, and "
               "natural healing is given. Treatment and Hit Dice come next, and Finish returns "
               "Hit Dice."),
        ruling("A rest finishes by itself once everyone has pressed Done or has no choice left."),
        ruling("The stable may rest."),
        *RESTING,
        ruling("A Hit Die never heals less than 0, or past max HP.", {"edition": "2014"}),
        ruling("A Hit Die never heals less than 1, or past max HP.", {"edition": "2024"}),
        ruling("Roll until full, plans and standing orders stop 1 HP short, and a rest waits for "
               "nobody over 1 HP."),
        ruling("At Finish, a check in a plan that its patient accepted is made by the planned "
               "healer, unless that healer's orders forbid it. A plan that still needs a kit "
               "falls through."),
        ruling("At Finish, the best healer checks whoever will spend dice by standing orders, "
               "unless that healer's own orders forbid it.", _R9),
        ruling("A bonus that the GM sets for a rest comes once, with a character's first Hit Die."),
        Rule("R19", "Spells and other resources work as they always do, so magic heals and wakes "
             "the dying as usual."),
    )),
    Topic("short-rest", "Short rest", (
        Rule("R8", "With a kit or a passed check, the patient may spend one Hit Die for its roll "
             "plus Con. With both, it has advantage; with a kit and a failed check it is a plain "
             "roll. Your own check on yourself has disadvantage. Add a kit and that check is "
             "plain, but a pass gives a plain die and a failure gives disadvantage.", _SHORT),
        Rule("R9", "Each patient gets one kit and one check in a rest, the kit first.", _R9),
        ruling("One healer may treat everyone, and the kit and the check may come from different "
               "healers. Whoever makes the check decides whether it counts as your own.", _R9),
        Rule("R10", "If the die shows its highest face you may spend another, and again as long as "
             "that goes on. Each gets Con added.", _SHORT),
        ruling("Going on is the player's choice. The kept die is the one that counts, and later "
               "dice are plain.", _SHORT),
        Rule("R11", "If you spend no Hit Die, you get one back.",
             reads="short.dice_back short.dice_back_when"),
        ruling("It is the largest that you are missing, and a failed check does not forfeit it.",
             reads="short.dice_back short.dice_back_when"),
    )),
    Topic("long-rest", "Long rest", (
        Rule("R12", "With no treatment, anyone stable may roll as many Hit Dice as they have, "
             "each plus Con.", _LONG),
        Rule("R13", "A kit or a passed check lets you choose between advantage and taking half.",
             _LONG),
        ruling("Half is half the die's size plus Con, for each die spent. You may choose die by "
               "die.", {"half": "dice"} | _LONG),
        ruling("Half is half max HP, rounded down, plus Con, once. It spends no dice, and is taken "
               "instead of them.", {"half": "max-hp"} | _LONG),
        Rule("R14", "A kit and a passed check make every die spent give its maximum plus Con.",
             _LONG),
        Rule("R15", "After a failed check, you may still roll your Hit Dice as if untreated.",
             _LONG),
        ruling("A kit with a failed check still gives R13. R9 applies, and treatment must come "
               "before the first die. A check on yourself has disadvantage unless there is a kit. "
               "Dice can be spent singly or together, and R10 does not apply.", _LONG),
        Rule("R16", "Everyone stable heals 1 plus Con naturally, whatever else is tried.",
             reads="long.hp"),
        ruling("That is never less than 1.", reads="long.hp"),
        Rule("R17", "Spend no Hit Dice, and all of them come back.", reads="long.dice_back"),
        Rule("R18", "Spend some, and all come back except those spent in this rest.",
             reads="long.dice_back long.dice_back_when"),
    )),
    Topic("exhaustion", "Time and exhaustion", (
        Rule("R5", "A short rest lifts one level of exhaustion. A long rest lifts them all.",
             reads="short.exhaustion_lifted long.exhaustion_lifted"),
        Rule("R6", "With no rest of any kind, you gain a level at 36, 48, 60 and 72 hours.",
             {"exhaustion_clock": "on"}),
        Rule("R7", "Past 72 hours with no long rest, you gain a level every hour until you rest.",
             {"exhaustion_clock": "on"}),
        ruling("Once R7 has begun, R6 adds nothing. Both counts start from zero for a new or "
               "revived character, and pause while resting or away.", {"exhaustion_clock": "on"}),
        ruling("R6 and R7 are not in use: going without rest costs {sleeplessness}.",
               {"exhaustion_clock": "off"}),
        ruling("A short rest after R7's 72 hours starts them again; an earlier one does not.",
               {"sleep_debt": "restart", "exhaustion_clock": "on"}),
        ruling("After R7's 72 hours, a short rest puts off the next level by only an hour.",
               {"sleep_debt": "resume", "exhaustion_clock": "on"}),
        ruling("Only the GM and approved rests move the clock. A campaign begins at 08:00 on day "
               "1. Rests are counted from 06:00 to 06:00, though the date turns at midnight. The "
               "GM confirms any move that would kill."),
        ruling("Someone left out of a rest is elsewhere, and awake for its stated hours, or else "
               "its minimum. Keeping watch is part of resting."),
    )),
    SPELLS,
    TRAITS,
)  # fmt: skip

RULEBOOK = Rulebook(CREDIT, TOPICS)
