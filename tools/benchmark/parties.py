"""Seeded random parties, which differ as real tables do, so that they share few cached results."""

from tests.support.hosted import Party

NAMES = ("Bran", "Mira", "Kestrel", "Odo", "Wren", "Tamsin")
SIZES = (3, 4, 4, 4, 5, 5, 5, 6, 6, 7)
SCORES = ("rage", "precognition", "grace")
TRAITS = {
    **dict.fromkeys(("durable", "healer", "chef", "periapt", "halfling-luck", "trance"), "on"),
    "song-of-rest": "d6",
    "save-bonus": "+1",
}


def _fifth_edition_form(pick, level):
    die, con = pick.choice([6, 8, 8, 8, 10, 10, 12]), pick.choice([-1, 0, 1, 1, 2, 2, 2, 3, 3, 4])
    dice = [die] * level
    if level > 3 and pick.random() < 0.2:  # a second class
        dice[-2:] = [pick.choice([6, 8, 10])] * 2
    max_hp = die + con + sum(max(1, pick.randint(2, size) + con) for size in dice[1:])
    hit_dice = " + ".join(f"{dice.count(size)}d{size}" for size in dict.fromkeys(dice))
    medicine = pick.randint(-1, 4) + pick.choice([0, 0, 0, 2 + (level - 1) // 4])
    kits = pick.choice([0, 0, 0, pick.randint(1, 10), 10])
    return tuple(map(str, (max_hp, hit_dice, con, medicine, kits)))


def _xceptional_form(pick):
    scores = [pick.randint(2, 4) for _ in SCORES]
    return tuple(map(str, (*scores, pick.choice([0, 0, 1, 2, 3]), pick.randint(0, 3))))


def random_forms(pick, ruleset, names=None, level=None):
    """Return each character's answers to /character create. Most parties are of level 3 to 9."""
    names = names or (*NAMES, "Yorick")[: pick.choice(SIZES)]
    if ruleset == "xceptional":
        return {name: _xceptional_form(pick) for name in names}
    level = level or round(pick.triangular(1, 16, 4))
    return {name: _fifth_edition_form(pick, level) for name in names}


class RandomParty(Party):
    """A party with random sheets, which can be given new random wounds."""

    @classmethod
    async def create(cls, wire, channel, ruleset, pick, **options):
        """Gather the party. In fifth edition, one character in five has a trait."""
        forms = random_forms(pick, ruleset, **options)
        party = await cls.gather(wire, channel, ruleset, **forms)
        party.pick, party.forms, party.hurt = pick, forms, set()
        for name in forms:
            if ruleset != "xceptional" and pick.random() < 0.2:
                trait, value = pick.choice(list(TRAITS.items()))
                await party.do("character traits", character=name, trait=trait, value=value)
        return party

    def max_hp(self, name):
        return int(self.forms[name][0])

    async def adjust(self, name, field, value):
        await self.do("adjust", character=name, field=field, value=str(value))

    async def wound(self):
        """Give everyone new wounds that leave them standing. One in five is unhurt."""
        fields = SCORES if self.ruleset == "xceptional" else ("hp",)
        self.hurt = set()
        for name, form in self.forms.items():
            unhurt = self.pick.random() < 0.2
            for field, full in zip(fields, map(int, form), strict=False):
                value = full if unhurt else self.pick.randint(1, full)
                await self.adjust(name, field, value)
                if value < full:
                    self.hurt.add(name)

    def blow(self, names):
        """Return an amount of damage, as a number or dice, too small to kill any of them."""
        most = min(map(self.max_hp, names)) // 2
        dice = f"{self.pick.randint(1, most // 6)}d6" if most >= 6 else "1"
        return self.pick.choice([dice, str(self.pick.randint(1, most))])
