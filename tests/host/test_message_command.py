"""Read into Respite, against the real process."""

from tests.wire.model import WHEN


async def test_a_forwarded_message_is_read_like_the_one_that_it_forwards(wire, party):
    original = {
        "type": 0,
        "content": "Bran: 17/9999 (-8)",
        "embeds": [],
        "attachments": [],
        "timestamp": WHEN,
        "edited_timestamp": None,
    }
    preview = await wire.on_message(
        party.gm,
        party.channel,
        "Read into Respite",
        message_reference={"type": 1, "message_id": "1", "channel_id": str(party.channel.id)},
        message_snapshots=[{"message": original}],
    )
    await wire.click(party.gm, preview.message, "Save")
    assert party.sheet("Bran")["hp"] == 17
