"""Play between asking for an erasure and its being carried out."""

import pytest

from bot.service import erasing
from bot.store import erasure, restoring
from bot.store.database import StoreError
from tests.support.table import BRAN, text_of


def owners(t):
    return {character.name: character.owner for character in t.state.characters.values()}


async def ask_to_erase(t, who):
    return await t.press(who, await t.do(who, "privacy"), "Erase")


@pytest.fixture
async def t(revisited):
    yield revisited
    assert restoring.verify(revisited.world.path, revisited.world.store.rulesets)


@pytest.fixture
def interrupt(t, monkeypatch):
    """Confirm an erasure, which then fails before it has done anything."""

    async def disk_full(store, campaign):
        raise StoreError("the disk is full", "free some space")

    async def confirm(who):
        with monkeypatch.context() as patch:
            patch.setattr(erasure, "finish", disk_full)
            assert "being erased" in await t.press(who, await ask_to_erase(t, who), "Confirm")

    return confirm


async def test_it_takes_what_was_theirs_when_they_asked_and_nothing_newer(t, interrupt):
    await interrupt(t.ann)
    assert not any("Someone has left" in text_of(message) for message in t.channel.history())
    await t.create(t.ann, "Odo", *BRAN)
    await t.do(t.ann, "character use", character="Odo")
    await t.do(t.ann, "damage", character="Odo", amount=4)
    await t.adjust("Mira", player=t.ann.mention)
    await t.adjust("Bran", player=t.cy.mention)
    with t.world.forgetting("Bran"):
        await erasure.finish(t.world.store, 1)

    assert owners(t) == {"Mira": t.ann.id, "Odo": t.ann.id} and t.ann.id in t.state.active
    shown = await t.do(t.ann, "privacy")
    assert "Character: Odo" in shown and "3 actions" in shown
    await t.do(t.gm, "undo")
    await t.do(t.gm, "undo")
    assert owners(t) == {"Mira": t.bob.id, "Odo": t.ann.id} and t["Odo"].hp == 44


async def test_a_gm_goes_at_once_and_stays_if_named_again(t, interrupt):
    await interrupt(t.gm)
    await t.refused(t.do(t.gm, "time advance", duration="1h"), "Only a GM")
    await t.refused(t.do(t.gm, "privacy"), "still under way")
    await t.do(t.admin, "config gm", who=t.gm)
    await erasure.finish(t.world.store, 1)
    assert not (await t.do(t.gm, "time advance", duration="1h")).private


async def test_asking_again_takes_the_newer_character_too(t, interrupt):
    await interrupt(t.ann)
    await t.create(t.ann, "Odo", *BRAN)
    with t.world.forgetting("Bran", "Odo", t.ann.id):
        await t.press(t.ann, await ask_to_erase(t, t.ann), "Confirm")
    assert "Someone has left" in text_of(t.channel.history()[-1])


async def test_nobody_moves_out_meanwhile_and_a_newcomer_of_theirs_stays(t, interrupt):
    other = await t.server.table("revisited")
    await interrupt(t.ann)
    leaving = t.do(t.gm, "character move", character="Bran", to=other.channel)
    await t.refused(leaving, "being erased")
    await other.create(t.ann, "Odo", *BRAN)
    await other.do(t.gm, "character move", character="Odo", to=t.channel)
    await erasure.finish(t.world.store, 1)
    assert owners(t) == {"Mira": t.bob.id, "Odo": t.ann.id}


async def test_an_old_confirm_does_not_take_a_character_made_since(t):
    asked = await ask_to_erase(t, t.ann)
    await t.create(t.ann, "Odo", *BRAN)
    await t.refused(t.press(t.ann, asked, "Confirm"), "Bran and Odo")


async def test_a_notice_that_fails_is_tried_again_and_is_posted_once(t, interrupt):
    await interrupt(t.ann)
    attempts = []

    async def tell(reply):
        attempts.append(reply)
        if len(attempts) == 1:
            raise OSError("Discord is down")

    await erasing.finish_interrupted(t.world.store)
    with pytest.raises(OSError, match="Discord is down"):
        await erasing.announce_finished(t.world.store, tell)
    for _ in range(2):
        await erasing.announce_finished(t.world.store, tell)
    (notice,) = attempts[-1].notices
    assert len(attempts) == 2 and notice.channel == t.channel.id
    assert "1 character left the campaign with them." in notice.card.lines
    assert owners(t) == {"Mira": t.bob.id}
