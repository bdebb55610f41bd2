"""Any party is read back as it was written, and any text is read or refused."""

from contextlib import suppress

import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.catalogue import RULESETS
from bot.engine.actions import Embed, Message, Move, ReadMessage
from bot.engine.dice.rolls import FairDice
from bot.engine.prompts import Ask
from bot.engine.refusal import Refusal
from bot.engine.state import Actor, Campaign, Character
from bot.games.dnd5e.importers.avrae_text import HitPoints, read_hit_points, read_sheet
from bot.play import moves
from tests.dnd5e.importers.avrae.messages import SHEET, TRACKER, embed
from tests.support.fifth_edition import bran

WORDS = st.text("abzÉ龍'.07", min_size=1, max_size=8)
NAMES = st.lists(WORDS, min_size=1, max_size=3).map(" ".join)
HIT_POINTS = st.builds(HitPoints, st.integers(-99, 999), st.integers(1, 999), st.integers(0, 30))
PARTIES = st.lists(st.tuples(NAMES, HIT_POINTS), min_size=1, unique_by=lambda c: c[0].casefold())
PLACES = st.sampled_from(["  20: ", "# 7: ", "#-2: ", "     - "])
NOTES = st.text("ab 1/:<>()HP,", max_size=20) | st.just("Wren: <1/2 HP>")


def in_a_fight(hp):
    temp = f", {hp.temporary} temp" if hp.temporary else ""
    return f"<{hp.current}/{hp.maximum} HP{temp}>"


def out_of_a_fight(hp):
    return f"{hp.current}/{hp.maximum}" + (f" ({hp.temporary} temp)" if hp.temporary else "")


def read_back(message):
    return [(c.name, c.hit_points) for c in read_hit_points(message).combatants]


@given(PARTIES, PLACES, NOTES)
def test_any_tracker_is_read_back_whatever_its_notes(party, place, note):
    lines = [f"{place}{name} {in_a_fight(hp)} ({note})" for name, hp in party]
    assert read_back(Message("\n".join(["```md", *lines, "```"]))) == party


@given(PARTIES, st.sampled_from([in_a_fight, out_of_a_fight]), st.integers(-99, 99))
def test_any_footer_is_read_back(party, written, change):
    lines = [f"{name}: {written(hp)} ({change:+})" for name, hp in party]
    assert read_back(embed(footer="\n".join(lines))) == party


@st.composite
def damaged(draw):
    """Draw a true message with a few stretches of it replaced by anything."""
    status = "Wren\nHit Points\n0/27 (1 temp)\nDeath Saves\nF 〇◉◉ | ◉◉◉ S"
    text = draw(st.sampled_from([TRACKER, f"Wren\n{SHEET}", status]))
    for _ in range(draw(st.integers(0, 4))):
        start = draw(st.integers(0, len(text)))
        patch = draw(st.text(max_size=5) | st.text("0123456789٣²/<>():-+ \n*`", max_size=5))
        text = text[:start] + patch + text[start + draw(st.integers(0, 10)) :]
    return text


TEXTS = damaged() | st.text()
FIELDS = st.lists(st.tuples(st.just("Hit Points") | st.text(), TEXTS), max_size=2).map(tuple)
EMBEDS = st.lists(st.builds(Embed, st.text(), TEXTS, FIELDS, TEXTS), max_size=2).map(tuple)


@settings(max_examples=300)
@given(st.builds(Message, TEXTS, EMBEDS))
def test_anything_is_refused_or_gives_sound_findings(message):
    with suppress(Refusal):
        found = read_hit_points(message)
        names = [name.casefold() for name in (*(c.name for c in found.combatants), *found.unclear)]
        assert names and all(names) and len(set(names)) == len(names)
        for hp in filter(None, (c.hit_points for c in found.combatants)):
            assert (hp.temporary or 0) >= 0 and (hp.maximum is None or hp.maximum > 0)
    with suppress(Refusal):
        if numbers := read_sheet(message):
            assert all(each.name and each.levels > 0 for each in numbers.classes)


FIFTH = next(ruleset for ruleset in RULESETS if ruleset.key == "5e")
WREN = Campaign(0, {1: Character(1, "Wren", bran(max_hp=27, hp=27), owner=7)})


def play(move):
    """Make the move, and every one that it offers. Yield each campaign that would be saved."""
    try:
        outcome = moves.apply(FIFTH, WREN, Actor(7), move, FairDice(min), 2)
        card = outcome.card
    except Ask as ask:
        outcome, card = None, ask.card
    except Refusal:
        return
    if outcome and outcome.events:
        yield outcome.campaign
        return
    for button in (button for row in card.controls for button in row):
        if button.label.startswith(("Save", "Yes", "Take", "d8")):
            yield from play(Move(button.move))


@settings(max_examples=200, deadline=None)
@given(damaged())
def test_whatever_can_be_saved_is_a_sound_campaign(text):
    for campaign in play(Move(ReadMessage(Message(text)))):
        assert (
            msgspec.json.decode(msgspec.json.encode(campaign), type=FIFTH.campaign_type) == campaign
        )
        assert not FIFTH.bind(campaign).sheets.faults()


def test_undamaged_messages_do_get_as_far_as_being_saved():
    for text, hp in ((TRACKER, {12}), (f"Wren\n{SHEET}", {49, 20})):
        saved = play(Move(ReadMessage(Message(text))))
        assert {campaign.characters[1].sheet.hp for campaign in saved} == hp
