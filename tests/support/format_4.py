"""Campaigns that version 0.4.0 played, in one database and as an export each.

Ann plays Bran (44 HP, 5d10, Con +2), Bob Mira, Cy Kestrel and Dee Odo.

| Name | Ruleset | How it was left |
|---|---|---|
| mid-plan | revisited | Ticks rations. A short rest, after a long one. Bran has updated his HP from 10 to 8, and has 3 dice. He and Mira (12 HP) have accepted, and wait for Odo's 10 kits. Mira has promised Bran a check. Kestrel chose Without kits, spent 2 dice, and took 2 damage. Odo's Accept, which ended the rest, is undone |
| every-order | revisited | Between them, six characters have every standing order. Pip and Sam, who had orders too, are deleted. Damage to Odo is undone from under Sam's deletion |
| plain | 5e | `kit_dependency` is on, in a short rest. Bran (14 HP) has accepted, and waits for Mira's 10 kits. He came from Healing Revisited with both orders at `suggested` |
| mid-night | xceptional | A night. Bran, on Rage 1/3, has accepted and waits for Mira. Kestrel's Accept is undone |

`MID_ERASURE` is the same database, stopped once it had begun to erase Cy's data.

`NOTES` has the ids, and each state that the same version passed through when undoing everything:
at once (`undone`), and after a Redo of the entry `undo` (`redone`).
"""  # noqa: E501

import json
from functools import partial

from bot.games.dnd5e.rules.rest import Progress
from bot.store import campaigns
from tests.support.old_campaigns import FIXTURES, OldCampaign, read_export, read_notes

DATABASE = FIXTURES / "database-4.db"
MID_ERASURE = FIXTURES / "database-4-mid-erasure.db.gz"
NOTES = read_notes(4)
NAMES = list(NOTES["campaigns"])
SERVER, GM, ANN, BOB, CY, DEE = (NOTES[key] for key in ("server", "gm", "ann", "bob", "cy", "dee"))
export_of, old_campaign = partial(read_export, 4), partial(OldCampaign, 4)


def decoded(ruleset, old):
    """Return an older format's state with all that it should keep, apart from its orders."""
    state = json.loads(json.dumps(old))
    for character in state.get("characters", {}).values():
        character.pop("orders", None)
    for member in state.get("rest", {}).get("members", {}).values():
        if ruleset.key == "xceptional":
            member["accepted"] = member.pop("following", False)
            continue
        member.pop("following", None)
        member.pop("no_kits", None)
        kept = member["progress"].keys() & Progress.__struct_fields__
        member["progress"] = {name: member["progress"][name] for name in kept}
    return campaigns.state_decoder(ruleset).decode(json.dumps(state))
