"""Fifth edition's own rests and first aid, W1 to W6."""

from bot.engine.rulebook import Rule, Rulebook, Topic, ruling
from bot.games.dnd5e.text.rulebook.base import DYING, RESTING, SPELLS, SRD, TRAITS

CREDIT = f"These rules restate, in our own words, parts of {SRD}."
_2014, _2024, _W6 = {"edition": "2014"}, {"edition": "2024"}, {"W6": "on"}
_SHORT = "short.length short.hp short.dice short.needs short.die"

TOPICS = (
    DYING,
    Topic("first-aid", "First aid", (
        Rule("W1", "One kit use, or a Medicine check that reaches {medicine_dc}, makes a dying "
             "character stable."),
        ruling("Using both adds nothing.", {"kit_and_check": "stabilises"}),
        ruling("A healer must be conscious. A new kit has ten uses."),
    )),
    Topic("short-rest", "Short rest", (
        Rule("W2", "In a short rest of an hour or more, spend as many Hit Dice as you like, one at "
             "a time. Each heals its roll plus Con, and never less than 0.", _2014, _SHORT),
        Rule("W2", "In a short rest of an hour or more, spend as many Hit Dice as you like, one at "
             "a time. Each heals its roll plus Con, and at least 1.{needs_hp}",
             _2024, _SHORT),
    )),
    Topic("long-rest", "Long rest", (
        Rule("W3", "A long rest of 8 hours or more restores all HP.{needs_hp}",
             reads="long.length long.hp long.dice"),
        Rule("W4", "It returns half of your Hit Dice, rounded down, and at least one.", _2014,
             "long.dice_back long.dice_back_when"),
        ruling("The largest come back first.", _2014),
        Rule("W4", "It returns all of your Hit Dice.", _2024, "long.dice_back long.dice_back_when"),
        Rule("W5", "It lifts one level of exhaustion.", reads="long.exhaustion_lifted"),
        ruling("Going without rest costs {sleeplessness}.", {"exhaustion_clock": "off"}),
        Rule("W6", "Only one long rest in 24 hours does any good.", _2014 | _W6),
        ruling("The 24 hours run from the end of one to the end of the next.", _2014 | _W6),
        Rule("W6", "After a long rest, 16 hours must pass before the next begins.", _2024 | _W6),
    )),
    Topic("time", "How a rest runs, and time", (
        ruling("With no hours given, a long rest ends at the next 06:00, or as much later as it "
               "takes for everyone to have all of it: after W6's wait, and after the stable have "
               "woken.", _W6, "long.is_night"),
        ruling("With hours given, a long rest restores if all of it fits after any such wait. The "
               "card warns of anyone for whom it does not, and the GM may allow it in full."),
        ruling("Where a rest leaves nobody a choice, Approve finishes it."),
        ruling("Each interruption makes a long rest end an hour later.", _2024),
        ruling("Only an hour of fighting or other strain spoils a long rest.", _2014),
        *RESTING,
    )),
    SPELLS,
    TRAITS,
)  # fmt: skip

RULEBOOK = Rulebook(CREDIT, TOPICS)
