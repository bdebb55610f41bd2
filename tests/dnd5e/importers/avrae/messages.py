"""Messages in Avrae's formats, about a party made up for these tests."""

from bot.engine.actions import Embed, Message

TRACKER = """```md
Current initiative: 14 (round 2)
================================
  19: Wren <12/27 HP> (AC 14)
# 14: Hedda Ironside <40/58 HP, 6 temp> (AC 18, Bless [9 rounds])
  11: Bandits
     - BA1 <Critical>\x20
     - Moth <3/1 HP> (AC 12)
   6: Tobin <Very Dead>\x20
   2: Cart <15 HP>\x20
  -1: Sable <-4/31 HP> (AC 13)
```"""

SHEET = """Rock Gnome Wizard 3/Blood Hunter 4
**Proficiency Bonus**: +3
**AC**: 15
**HP**: 20/49 (2 temp)
**Initiative**: +2
**STR**: 8 (-1) **DEX**: 14 (+2) **CON**: 13 (+1)
**INT**: 18 (+4) **WIS**: 9 (-1) **CHA**: 10 (+0)
**Save Proficiencies**: Constitution +4, Intelligence +7
**Skill Proficiencies**: Arcana +7 (Adv), Medicine +2 (Dis), Nature +7
**Senses**: passive Perception 9"""


def embed(**parts):
    return Message(embeds=(Embed(**parts),))


def sheet(description=SHEET):
    return embed(author="Wren", description=description)
