"""d20 rolls (checks and saves): building one from a character's status, rolling it, its odds."""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from bot.engine import budget
from bot.engine.dice.evaluation import RollResult
from bot.engine.dice.expressions import Expression
from bot.engine.dice.probability import outcomes
from bot.engine.dice.rolls import Dice, Faces, Throw
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules.formulas import Scene
from bot.games.dnd5e.rules.sheet import Edge, Modifier, Sheet

_TAKE_TEN = 10


class Situation(Struct, frozen=True):
    """The modifier, and the advantage or disadvantage, that a player gives for one roll."""

    modifier: Expression | None = None
    edge: Edge = None


NO_SITUATION = Situation()


class D20(Struct, frozen=True):
    """A d20 roll that has yet to be made. A die below `least` counts as `least`.

    `modifiers` come from the roller's status, including any that cancel out. `edge` is the net
    advantage or disadvantage. `modifier` is what the player typed.
    """

    dc: int
    bonus: int = 0
    modifiers: tuple[Modifier, ...] = ()
    modifier: Expression | None = None
    edge: Edge = None
    lucky: bool = False
    least: int = 1
    kind: Literal["check", "death-save", "con-save"] = "check"

    @property
    def added(self) -> int:
        """Return the fixed amount added to the die, leaving out any modifier that was typed."""
        return self.bonus + sum(each.amount for each in self.modifiers)


class D20Result(Struct, frozen=True):
    """A d20 roll's result. `kept` is the face used, and `counted` is that raised to `least`."""

    d20: D20
    faces: Faces
    rerolled: int | None
    kept: int
    counted: int
    modifier: RollResult | None

    @property
    def total(self) -> int:
        return self.counted + self.d20.added + (self.modifier.total if self.modifier else 0)

    @property
    def passed(self) -> bool:
        return self.total >= self.d20.dc


def _net_edge(modifiers: Sequence[Modifier], *others: Edge) -> Edge:
    """B6: return advantage, disadvantage or None. They cancel, whatever their number."""
    edges = {*others, *(each.edge for each in modifiers)} - {None}
    return edges.pop() if len(edges) == 1 else None


def medicine_check(
    healer: Sheet, house: HouseRules, situation: Situation = NO_SITUATION, awkward: bool = False
) -> D20:
    """Return the healer's Medicine check. An `awkward` one is at disadvantage."""
    dc, modifiers = house.medicine_dc, healer.status(house).modifiers("Medicine check")
    edge = _net_edge(modifiers, situation.edge, "disadvantage" if awkward else None)
    lucky, least = healer.traits.halfling_luck, _TAKE_TEN if healer.traits.reliable_talent else 1
    return D20(dc, healer.medicine, modifiers, situation.modifier, edge, lucky, least)


def action_check(sheet: Sheet, skill: str, dc: int, house: HouseRules, situation: Situation) -> D20:
    """Return the check for a table's own action. With no skill, it is a bare d20."""
    if not skill:
        return D20(dc, modifier=situation.modifier, edge=situation.edge)
    if skill == "Medicine":
        return replace(medicine_check(sheet, house, situation), dc=dc)
    modifiers = sheet.status(house).modifiers("check")
    edge, lucky = _net_edge(modifiers, situation.edge), sheet.traits.halfling_luck
    return D20(dc, sheet.skill(skill) or 0, modifiers, situation.modifier, edge, lucky)


def death_save(sheet: Sheet, scene: Scene, situation: Situation = NO_SITUATION) -> D20:
    """Return the character's death save. B11: a bonus to saving throws counts."""
    house, traits = scene.house, sheet.traits
    bonus, modifiers = traits.save_bonus, sheet.status(house).modifiers("death save")
    dc = scene.evaluate(house.death_save_dc, sheet, "The death save's DC")
    edge, lucky = _net_edge(modifiers, situation.edge), traits.halfling_luck
    least = _TAKE_TEN if traits.periapt and house.edition.periapt == "raises low saves" else 1
    return D20(dc, bonus, modifiers, situation.modifier, edge, lucky, least, "death-save")


def constitution_save(sheet: Sheet, dc: int, house: HouseRules) -> D20:
    """Return the save that a house rule calls for. A natural 1 or 20 means nothing special."""
    traits, modifiers = sheet.traits, sheet.status(house).modifiers("Constitution save")
    bonus = sheet.con + traits.save_bonus + (sheet.proficiency if traits.con_save else 0)
    return D20(dc, bonus, modifiers, edge=_net_edge(modifiers), kind="con-save")


def _kept_face(d20: D20, faces: Sequence[int]) -> int:
    return min(faces) if d20.edge == "disadvantage" else max(faces)


class _D20Judge(Struct, frozen=True):
    """Reduces a d20's faces to those that matter, so that the odds try fewer cases."""

    d20: D20

    def __call__(self, faces: Faces) -> Faces:
        if self.d20.lucky and 1 in faces:
            return tuple(sorted(faces))
        return (_kept_face(self.d20, faces),)

    def verdict(self, faces: Faces) -> str:
        """Describe the total and whether it passes, or return "" if further dice decide that."""
        d20, kept = self.d20, _kept_face(self.d20, faces)
        if d20.modifier or (d20.lucky and 1 in faces):
            return ""
        rolled = D20Result(d20, faces, None, kept, max(kept, d20.least), None)
        return f"{rolled.total} against DC {d20.dc}, {'passed' if rolled.passed else 'failed'}"


def roll(d20: D20, why: str, dice: Dice) -> D20Result:
    """Roll the d20 and any typed modifier. A halfling rolls one natural 1 again."""
    # Real dice are asked for again if the note changes, so it lists all that affects the result.
    added = d20.added
    note = ", ".join(filter(None, [d20.edge, f"DC {d20.dc}", f"{added:+}" if added else ""]))
    throw = Throw(2 if d20.edge else 1, 20, why, note, source=d20.kind)
    faces = dice.roll(throw, _D20Judge(d20))
    final, again = list(faces), None
    if d20.lucky and 1 in faces:
        (again,) = dice.roll(Throw(1, 20, "Halfling luck"))
        final[final.index(1)] = again
    kept = _kept_face(d20, final)
    modifier = d20.modifier.roll("Modifier", dice) if d20.modifier else None
    return D20Result(d20, faces, again, kept, max(kept, d20.least), modifier)


@budget.cached(8)
def _kept_chances(edge: Edge, lucky: bool) -> dict[int, Fraction]:
    return outcomes(lambda dice: roll(D20(0, edge=edge, lucky=lucky), "", dice).kept)


def outcome_chances(d20: D20) -> dict[tuple[int, bool], Fraction]:
    """Return the chance of each outcome: the number that the die counts as, and if it passes."""
    modifiers = d20.modifier.chances() if d20.modifier else {0: Fraction(1)}
    budget.spend(80 * len(modifiers))
    fixed = d20.added
    found: dict[tuple[int, bool], Fraction] = defaultdict(Fraction)
    for kept, chance in _kept_chances(d20.edge, d20.lucky).items():
        counted = max(kept, d20.least)
        for added, share in modifiers.items():
            found[counted, counted + fixed + added >= d20.dc] += chance * share
    return found


@budget.cached(256)  # a rest card compares every healer each time it is drawn
def pass_chance(d20: D20) -> Fraction:
    passing = (share for (_, passes), share in outcome_chances(d20).items() if passes)
    return sum(passing, Fraction(0))
