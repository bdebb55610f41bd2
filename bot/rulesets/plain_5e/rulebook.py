"""The rules in our own words, for /rules and the manual."""

from bot.engine.rulebook import Rule, Rulebook, Topic, ruling
from bot.games.dnd5e.rulebook import DYING, SPELLS, SRD, TRAITS

CREDIT = f"These rules restate, in our own words, parts of {SRD}."
_2014, _2024 = ("edition", "2014"), ("edition", "2024")

TOPICS = (
    DYING,
    Topic("first-aid", "First aid", (
        Rule("W1", "One kit use, or a Medicine check that reaches 10, makes a dying character "
             "stable. Using both adds nothing."),
        ruling("A healer must be conscious. A new kit has ten uses."),
    )),
    Topic("short-rest", "Short rest", (
        Rule("W2", "In a short rest of an hour or more, spend as many Hit Dice as you like, one at "
             "a time. Each heals its roll plus Con, and never less than 0. Take as many short "
             "rests as you like.", _2014),
        Rule("W2", "In a short rest of an hour or more, spend as many Hit Dice as you like, one at "
             "a time. Each heals its roll plus Con, and at least 1. Take as many short rests as "
             "you like, but you need 1 HP to begin one.", _2024),
        ruling("A knockout leaves 0 HP and stable here too, but that character may rest.", _2024),
        ruling("Nobody spends Hit Dice in a rest until a kit use has been spent on them in it. The "
               "Healer feat's kit use counts. /time skip spends none.", ("kit_dependency", "on")),
    )),
    Topic("long-rest", "Long rest", (
        Rule("W3", "A long rest of 8 hours or more restores all HP. You need 1 HP to begin one."),
        ruling("It restores no HP by itself. Hit Dice come back first, and may then be spent as "
               "in a short rest.", ("long_rest_heals", "dice")),
        Rule("W4", "It returns half of your Hit Dice, rounded down, and at least one.", _2014),
        ruling("The largest come back first.", _2014),
        Rule("W4", "It returns all of your Hit Dice.", _2024),
        Rule("W5", "It lifts one level of exhaustion."),
        ruling("Food and drink are assumed, and going without rest costs nothing by itself."),
        Rule("W6", "Only one long rest in 24 hours does any good.", _2014),
        ruling("The 24 hours run from the end of one to the end of the next.", _2014),
        Rule("W6", "After a long rest, 16 hours must pass before the next begins.", _2024),
    )),
    Topic("time", "How a rest runs, and time", (
        ruling("With no hours given, a long rest ends at the next 06:00, or as much later as it "
               "takes for everyone to have all of it: after W6's wait, and after the stable have "
               "woken.", ("rest_length", "normal")),
        ruling("A short rest takes 8 hours and a long rest 7 days. W6 and the wait for morning do "
               "not apply.", ("rest_length", "gritty")),
        ruling("A short rest takes 5 minutes and a long rest an hour. W6 and the wait for morning "
               "do not apply.", ("rest_length", "epic")),
        ruling("With hours given, a long rest restores if all of it fits after any such wait. The "
               "card warns of anyone for whom it does not, and the GM may allow it in full."),
        ruling("Where a rest leaves nobody a choice, Approve finishes it."),
        ruling("An interrupted rest takes no time and does not count. Resume asks for it again."),
        ruling("Each interruption makes a long rest end an hour later. For the short rest that "
               "the part already slept is worth, ask for one.", _2024),
        ruling("Time cannot pass while anyone in play is dying, and whoever starts dying in a rest "
               "loses what is left of it."),
        ruling("/time skip plays as many long rests as fit, up to 365. Where they heal only by Hit "
               "Dice, the bot rolls those on every night but the last."),
    )),
    SPELLS,
    TRAITS,
)  # fmt: skip

RULEBOOK = Rulebook(CREDIT, TOPICS)
