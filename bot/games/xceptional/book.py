"""Xceptional's rulebook, in our own words, for /rules and the manual."""

from bot.engine.rulebook import Rule, Rulebook, Topic, ruling

_CREDIT = (
    "Xceptional is Jeff Moore's game. X5 to X16 restate his rules for healing and recovery, "
    "X1 to X3 his post “Xceptional quick look at system” (Dreams and Dragons, January 2010), "
    "and X4 a published summary of the game."
)

RULEBOOK = Rulebook(_CREDIT, (
    Topic("tests", "Characters and tests", (
        Rule("X1", "Everyone has three scores: Rage, Precognition and Grace, each 1 to 4 when "
             "unhurt. The Healing skill uses Precognition, and the Survival skill uses Rage. A "
             "skill is unskilled or has a rank of 1 to 4."),
        Rule("X2", "A test's target is the current score times the skill's rank. A shift moves the "
             "rank one step up or down, to 5 at most. Unskilled, the target is the score less 1, "
             "and one shift below that it is the score less 2."),
        ruling("Shifts add together, and stop at the highest or lowest step. No target is below "
               "−1."),
        Rule("X3", "Roll two d6 and multiply them, counting a 6 as 0. The test passes on the "
             "target or less. Against a target of −1, roll one die, on which one face passes."),
        ruling("The face that passes is the 6, which counts as 0."),
        Rule("X4", "Each Hit takes 1 from a score. With any score at 0 you are unconscious."),
        ruling("No score goes below 0, so damage by itself cannot kill. The GM may declare a "
               "death, or a revival, with /adjust."),
    )),
    Topic("healing", "Healing by day", (
        Rule("X5", "Passing a Healing test gives 1 back to the lowest of the patient's damaged "
             "scores."),
        ruling("In a tie, Rage comes first, then Precognition, then Grace, unless the patient's "
               "standing orders put another first."),
        ruling("Any conscious character can be the medic, even unskilled, and even for themself. "
               "Trying to heal the unhurt or the dead is refused, and costs no attempt."),
        ruling("A healing power gives back Hits in the same order, with no test. It uses no "
               "attempt, and a patient whom it wakes can still have Healing that day."),
        Rule("X6", "While conscious, a patient can have two Healing attempts in a day, whatever "
             "their result. The second is shifted down."),
        Rule("X7", "While unconscious, a patient can have one attempt in a day, shifted down."),
        ruling("Attempts are counted for the patient, whoever the medic is. Those made while "
               "conscious (X6) and while unconscious (X7) are counted separately."),
        Rule("X8", "Healing that leaves no score at 0 wakes the patient there and then, and is "
             "their last Healing that day."),
        ruling("It is still their last, even if they are knocked out again that day."),
        Rule("X9", "A patient with no attempts left can still recover in the night."),
    )),
    Topic("night", "The night", (
        ruling("Guided Recovery and Survival tests use the scores as they were when the GM "
               "approved the night. Healing tests use current scores. Overnight recovery gives "
               "back one Hit at most, at dawn."),
        Rule("X10", "Before sleep each patient can have one Guided Recovery: a Healing test that "
             "is not one of the day's attempts."),
        ruling("Rolling Natural Recovery (X13) or Fight for Life (X14) gives up a Guided Recovery "
               "that has not been tried. So the bot warns you first if any medic could still try, "
               "even one whose standing orders are to treat nobody else."),
        Rule("X11", "For an unconscious patient, Guided Recovery is shifted down."),
        Rule("X12", "A passed Guided Recovery gives 1 back to the lowest damaged score "
             "overnight, and the patient has nothing more to roll."),
        Rule("X13", "With no passed Guided Recovery, a conscious patient tries Natural Recovery: "
             "a Survival test, shifted down, to get one Hit back overnight."),
        ruling("Survival uses Rage as damaged, even at 0.", {"survival_score": "current"}),
        ruling("Survival uses Rage as damaged, but at least 1.", {"survival_score": "at-least-1"}),
        ruling("Survival uses full Rage, whatever its Hits.", {"survival_score": "full"}),
        Rule("X14", "With no passed Guided Recovery, an unconscious patient must Fight for Life: "
             "a Survival test with no shift. Failing it is death."),
        ruling("The patient must fight once every night. A passed Guided Recovery spares them, "
               "even if they stay unconscious. A Healing test spares them only if it wakes them."),
        Rule("X15", "A patient who passes Fight for Life rolls Natural Recovery straight away. "
             "Failing that roll leaves them alive, but still unconscious."),
        Rule("X16", "Anyone left with no score at 0 after recovery wakes."),
    )),
    Topic("running", "How a night runs", (
        ruling("The bot's plan for a night is every Healing attempt left today, and then Guided "
               "Recovery, each by the best medic for that test. Anyone who would be a better medic "
               "once healed is healed first. Patients make their own rolls last."),
        ruling("Accept on the night's card makes your characters' rolls in that plan, but never a "
               "Fight for Life. Accept on the Suggest card makes only the rolls shown there, at "
               "the targets shown."),
        ruling("Treat everyone has one medic make every test. If that wakes someone who is better "
               "at a remaining test, the test is left for them."),
        ruling("Characters who are benched or left out roll nothing, and treat nobody in the "
               "night. An unconscious character cannot be left out, even one who falls during the "
               "night, and only a GM can bench them then."),
        ruling("A night for only some characters is refused while anyone is unconscious. If "
               "someone falls during one, and nobody in it is awake to treat them, all join it."),
        ruling("If you correct the scores with which you began the night, the night's damage and "
               "passed tests are applied to the new scores. No test is rolled twice."),
        ruling("Interrupt cancels a night that has been asked for, and Resume asks for it again."),
    )),
    Topic("time", "Finishing a night, and time", (
        ruling("A night ends by itself once nothing is left to roll, or when the GM presses "
               "Finish. A new day then begins, and everyone's Healing attempts are renewed."),
        ruling("Finish first treats each patient who has not rolled for themself: any unused "
               "Healing attempt if they are unconscious, and then Guided Recovery. Each test goes "
               "to the best medic who is conscious at that moment, and anyone who would wake as a "
               "better medic is healed first."),
        ruling("Finish then rolls every remaining Natural Recovery and Fight for Life. The GM must "
               "confirm first if a roll could kill. Any other unused Healing attempts are lost."),
        ruling("A medic whose player has pressed Done still makes the tests that Finish makes. "
               "Their other Healing tests go to the next best medic."),
        ruling("Time passes only in nights. /time skip plays each night as Finish would, and asks "
               "first if a roll could kill. There is no /time advance."),
    )),
))  # fmt: skip
