"""Campaigns that version 0.3.0 played, in one database and as an export each.

Ann plays Bran (44 HP, 5d10, Con +2), and Bob plays Mira (33 HP, 5d8, 10 kit uses).

| Name | Ruleset | How it was left |
|---|---|---|
| ready-made | 5e | Ticks only: rations, safe-havens, sleepless-nights and lingering-injuries. Bran has 9 HP, 9 rations and a wrenched knee for 4 days, and Mira 3 rations |
| own-rule-on-rations | 5e | Ticks rations. Its short rest heals `min(3, rations)`, and its own rule then eats one. Bran has 23 HP and 2 rations, and Mira 9 rations |
| own-counters | 5e | Its own `water` (4, less 1 each dawn) and `haven` (0). A long rest heals `max_hp * haven`. Each has 3 water. Bran has haven 1, and Mira 10 HP |
| mid-camp | 5e | An approved `camp` of safe-havens. Bran has spent a die, from 14 HP to 22. Mira has 23 |
| split-tavern | revisited | Ticks rations. Mira has 30 HP |
| split-crypt | revisited | Its split, in a thread. Bran has 25 HP and 6 rations |
| mid-treatment | revisited | A long rest. Bran slept from 14 HP to 17, had a kit, and spent a die to reach 25. Cy's Odo (27 HP, 5d6) slept from 7 to 8 and is untreated |
| mid-rolled-rest | 5e | A short rest with `hp = "1d20"`. Bran rolled 7, from 14 HP, and Mira 12, from 13 |
| mid-night | xceptional | A night. Bran, on Rage 1/3, has passed Guided Recovery. Mira, on Grace 1/2, has had nothing |

`NOTES` has the ids, and each state that the same version passed through when undoing everything.
"""  # noqa: E501

from functools import partial

from tests.support.old_campaigns import FIXTURES, OldCampaign, read_export, read_notes

DATABASE = FIXTURES / "database-3.db"
NOTES = read_notes(3)
NAMES = list(NOTES["campaigns"])
SERVER, GM, ANN, BOB = (NOTES[key] for key in ("server", "gm", "ann", "bob"))
export_of, old_campaign = partial(read_export, 3), partial(OldCampaign, 3)
