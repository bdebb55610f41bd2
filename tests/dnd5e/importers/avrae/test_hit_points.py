"""Reading HP from each of Avrae's messages, as it is sent and as it is pasted."""

import pytest

from bot.engine.actions import Message
from bot.engine.refusal import Refusal
from bot.games.dnd5e.importers.avrae_text import Combatant, HitPoints, HPReport, read_hit_points
from tests.dnd5e.importers.avrae.messages import SHEET, TRACKER, embed, sheet

NO_SAVES = "F 〇〇〇 | 〇〇〇 S"


def hp_by_name(message):
    return {c.name: c.hit_points for c in read_hit_points(message).combatants}


@pytest.mark.parametrize(
    "text",
    [
        TRACKER,
        TRACKER + "\n```-----COMBAT ENDED-----```",
        TRACKER.replace("```md\n", "").replace("```", ""),
        TRACKER.replace("\n", "\r\n"),
        TRACKER.replace(" ", "\u00a0"),
        TRACKER.replace("-", "−"),
        "\ufeff" + "\n\n".join(line.strip() for line in TRACKER.splitlines()),
    ],
    ids=["sent", "ended", "no fences", "CRLF", "hard spaces", "true minus", "respaced"],
)
def test_the_tracker(text):
    assert read_hit_points(Message(text)) == HPReport(
        (
            Combatant("Wren", HitPoints(12, 27)),
            Combatant("Hedda Ironside", HitPoints(40, 58, 6)),
            Combatant("BA1", None),
            Combatant("Moth", HitPoints(3, 1)),
            Combatant("Tobin", None),
            Combatant("Cart", HitPoints(15, None)),
            Combatant("Sable", HitPoints(-4, 31)),
        ),
        is_tracker=True,
    )


@pytest.mark.parametrize("word", ["Healthy", "Injured", "Bloodied", "Critical", "Dead"])
def test_hidden_hp_is_named_and_has_no_number(word):
    (found,) = read_hit_points(embed(footer=f"Tobin: <{word}>")).combatants
    assert found == Combatant("Tobin", None)


@pytest.mark.parametrize(
    ("line", "hit_points"),
    [
        ("Wren: <9/27 HP> (-3)", HitPoints(9, 27)),
        ("Wren: <9/27 HP, 2 temp> (+5)", HitPoints(9, 27, 2)),
        ("Wren: <9/27 HP> (-2 temp, -3 HP)", HitPoints(9, 27)),
        ("Wren: <9/0 HP>", HitPoints(9, None)),
        ("Wren: 9/27", HitPoints(9, 27)),
        ("Wren: 9/27 (-3)", HitPoints(9, 27)),
        ("Wren: 0/27 (2 temp) (-30)", HitPoints(0, 27, 2)),
    ],
)
def test_an_attacks_footer_and_the_hp_command(line, hit_points):
    expected = HPReport((Combatant("Wren", hit_points),))
    assert read_hit_points(embed(footer=line)) == read_hit_points(Message(line)) == expected


@pytest.mark.parametrize(
    "message",
    [
        embed(author="Wren", fields=(("Hit Points", "20/49 (2 temp)"), ("Ki", "1/3"))),
        embed(author="Wren", fields=(("Hit Points", "20/49 (2 temp) (+7)"),)),
        Message("Wren\nHit Points\n20/49 (2 temp)\nKi\n1/3"),
        sheet(),
        Message("Wren\n" + SHEET.replace("**", "")),
    ],
    ids=["status", "rest", "pasted status", "sheet", "pasted sheet"],
)
def test_a_characters_own_embeds(message):
    assert read_hit_points(message).combatants == (Combatant("Wren", HitPoints(20, 49, 2)),)


@pytest.mark.parametrize("name", ["Wren (owl)", "Unit 7", "9", "Ser: Wren", "D'Arcy-Lo", "Åsa 🐺"])
def test_a_name_is_read_whole(name):
    for line in (f"# 3: {name} <5/8 HP>", f" - {name} <5/8 HP>", f"{name}: <5/8 HP> (-1)"):
        assert hp_by_name(Message(line)) == {name: HitPoints(5, 8)}


def test_notes_and_descriptions_are_never_taken_for_hp():
    tracker = (
        "9: Wren <5/8 HP> (3 temp) (was <8/8 HP>, Sable: <1/2 HP>)\n4: Trap (at Sable <1/2 HP>)"
    )
    assert hp_by_name(Message(tracker)) == {"Wren": HitPoints(5, 8)}
    attack = embed(description="Sable: 1/2", fields=(("Effect", "Sable: 1/2"),), footer="Wren: 5/8")
    assert hp_by_name(attack) == {"Wren": HitPoints(5, 8)}


def test_of_several_hits_on_one_target_the_last_counts():
    footer = "Wren: <9/27 HP> (-3)\nBA1: <Dead>\nWren: <5/27 HP> (-4)"
    assert hp_by_name(embed(footer=footer)) == {"Wren": HitPoints(5, 27), "BA1": None}


@pytest.mark.parametrize(
    "text",
    [
        "9: Wren <5/27 HP>\n4: Wren <6/27 HP>",
        "9: Wren <5/27 HP>\n4: Wren <Bloodied>",
        "wren: <5/27 HP> (-1)\nWren: <5/9 HP> (-1)",
    ],
)
def test_a_name_that_could_be_two_combatants_gets_no_hp(text):
    found = read_hit_points(Message(f"{text}\n1: Sable <2/3 HP>"))
    assert found == HPReport(
        (Combatant("Sable", HitPoints(2, 3)),), unclear=("Wren",), is_tracker=True
    )


@pytest.mark.parametrize(
    "message",
    [
        Message(),
        Message("Next game: 12/10 at eight"),
        Message("Wren: 9/27/2027"),
        Message(f"Wren: <{'9' * 5000}/27 HP>"),
        Message(SHEET),
        embed(fields=(("Hit Points", "20/49"),)),
        embed(author="Wren", title="Wren reset Death Saves!", fields=(("Death Saves", NO_SAVES),)),
    ],
    ids=[
        "empty",
        "chat",
        "a date",
        "an endless number",
        "nameless sheet",
        "nameless status",
        "reset",
    ],
)
def test_a_message_with_nothing_to_read_says_what_was_looked_for(message):
    with pytest.raises(Refusal, match="tracker"):
        read_hit_points(message)


def test_the_largest_message_is_read_and_a_larger_is_refused():
    embeds = embed(description="x" * 4000, footer="Wren: 5/8".ljust(2000)).embeds
    assert hp_by_name(Message("x" * 4000, embeds)) == {"Wren": HitPoints(5, 8)}
    with pytest.raises(Refusal, match="10,001 characters"):
        read_hit_points(Message("x" * 4001, embeds))
