"""Exact chances for the nights ahead, and the sentences that warn of a risk of death."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

from msgspec.structs import replace

from bot.engine import budget
from bot.engine.dice.probability import outcomes
from bot.engine.dice.rolls import Dice
from bot.engine.formatting import percent
from bot.engine.state import Condition, Member, Rest
from bot.games.xceptional import medics, plans, rules
from bot.games.xceptional.plans import PlannedRoll
from bot.games.xceptional.rules import CampaignX, CharacterX, MedicTest, Night, Sheet
from bot.play.characters.choose import is_outside_rest

# Each sheet that a patient could have at dawn, with its chance.
Spread = dict[Sheet, Fraction]
RollsIn = Callable[[CampaignX], Sequence[PlannedRoll]]
# Each test that a patient is to have, in order, with the sheet that sets its target.
_Care = tuple[tuple[MedicTest, Sheet], ...]
_DEPTH = 4  # rolls, which is both attempts on each of two medics
_MOST_NIGHTS = 14  # by then nearly everyone has woken or died


@budget.cached(1024)
def _night_outcomes(
    sheet: Sheet, progress: Night, care: _Care, targets: tuple[int, int], favourite: int
) -> Spread:
    """Return the chance of each sheet at dawn, after the medics' tests in `care`."""

    def play(dice: Dice) -> Sheet:
        now, so_far = sheet, progress
        for test, medic in care:
            if test is MedicTest.HEALING and rules.can_be_healed(now):
                now, _ = rules.heal(medic, now, 0, favourite, dice)
            elif test is MedicTest.GUIDED and rules.can_be_guided(now, so_far):
                so_far, _ = rules.guided_recovery(rules.guided_target(medic, now), dice)
        result = rules.recover(now, so_far, targets, dice)
        return rules.apply_dawn(result.sheet, result.night, favourite)

    return outcomes(play)


def dawn_chances(
    campaign: CampaignX, patient: CharacterX, rolls: Sequence[PlannedRoll] = ()
) -> Spread:
    """Return the chance of each sheet at dawn, after any of `rolls` that are on the patient."""
    care: _Care = ()
    for roll in plans.rolls_on(rolls, patient):
        is_healing = roll.test is MedicTest.HEALING
        medic = roll.medic.sheet if is_healing else medics.sheet_before_sleep(campaign, roll.medic)
        care += ((roll.test, medic),)
    progress = medics.progress_of(campaign, patient)
    targets = medics.survival_targets(campaign, patient)
    return _night_outcomes(patient.sheet, progress, care, targets, rules.favourite_score(patient))


def with_night_begun(campaign: CampaignX) -> CampaignX:
    """Return the campaign as it would be with a night approved, unless one is under way."""
    if campaign.in_rest:
        return campaign
    members = {}
    for c in campaign.in_camp:
        if c.sheet.unconscious or not is_outside_rest(campaign, c):
            members[c.id] = Member(c.sheet, Night())
    rest = campaign.rest or Rest(0, "night", campaign.clock)
    return replace(campaign, rest=replace(rest, approved=True, members=members))


def waking_roll(campaign: CampaignX) -> PlannedRoll | None:
    """Return the Healing with which Finish would first try to wake a better medic, if any."""
    roll = plans.deciding_roll(campaign, plans.finish_rolls(campaign))
    return roll if roll and medics.treats_others(roll.patient) else None


def _after_deciding_rolls(
    campaign: CampaignX, rolls_in: RollsIn, chance: Fraction, depth: int
) -> Iterator[tuple[CampaignX, Fraction]]:
    """Yield each campaign that the Healing on would-be medics could leave, with its chance.

    Each roll can double the outcomes, so past `depth` rolls only those that wake a medic count.
    """
    roll = plans.deciding_roll(campaign, rolls_in(campaign)) if depth > 0 else waking_roll(campaign)
    if roll is None:
        yield campaign, chance
        return
    medic, patient, favourite = roll.medic, roll.patient, rules.favourite_score(roll.patient)
    ends = outcomes(lambda dice: rules.heal(medic.sheet, patient.sheet, 0, favourite, dice)[0])
    for sheet, share in ends.items():
        characters = {**campaign.characters, patient.id: replace(patient, sheet=sheet)}
        later = replace(campaign, characters=characters)
        yield from _after_deciding_rolls(later, rolls_in, chance * share, depth - 1)


def dawn_chances_by_id(
    campaign: CampaignX, patients: Sequence[CharacterX], rolls_in: RollsIn
) -> dict[int, Spread]:
    """Return each patient's chances at dawn, by id. `rolls_in` lists the medics' planned rolls."""
    spreads: dict[int, Spread] = {c.id: defaultdict(Fraction) for c in patients}
    campaign = with_night_begun(campaign)
    for later, chance in _after_deciding_rolls(campaign, rolls_in, Fraction(1), _DEPTH):
        rolls = rolls_in(later)
        for id, spread in spreads.items():
            for sheet, share in dawn_chances(later, later.characters[id], rolls).items():
                spread[sheet] += chance * share
    return spreads


def _expected_value(spread: Spread, value: Callable[[Sheet], Fraction | bool]) -> Fraction:
    return sum((chance * value(sheet) for sheet, chance in spread.items()), Fraction(0))


def death_chance(spread: Spread) -> Fraction:
    return _expected_value(spread, lambda sheet: sheet.dead)


def hit_back_chance(spread: Spread, before: Sheet) -> Fraction:
    """Return the chance of having fewer Hits at dawn than on the sheet `before`."""
    return _expected_value(spread, lambda sheet: sheet.hits < before.hits)


def format_key_chance(campaign: CampaignX, patient: CharacterX, spread: Spread) -> str:
    """Return in percent the chance of death if the patient must fight, or else of a Hit back."""
    fights = rules.must_fight(patient.sheet, medics.progress_of(campaign, patient))
    return percent(death_chance(spread) if fights else hit_back_chance(spread, patient.sheet))


def later_medic(campaign: CampaignX, patient: CharacterX) -> CharacterX | None:
    """Return the best medic for the nights after this one, when those left out are back."""
    return medics.best_medic(replace(campaign, rest=None), MedicTest.GUIDED, patient)


def _next_dawn_chances(
    campaign: CampaignX, patient: CharacterX, medic: CharacterX | None, sheet: Sheet
) -> Spread:
    """Return the patient's chances a day after a dawn that left them with `sheet`."""
    care: _Care = ()
    if medic and (medic.id != patient.id or sheet.conscious):
        carer = sheet if medic.id == patient.id else medic.sheet
        care = (MedicTest.HEALING, carer), (MedicTest.HEALING, carer), (MedicTest.GUIDED, carer)
    survival_score = rules.SURVIVAL_SCORE.value_in(campaign.settings_of_rest)
    targets = rules.survival_targets(sheet, survival_score)
    return _night_outcomes(sheet, Night(), care, targets, rules.favourite_score(patient))


def death_before_waking(campaign: CampaignX, patient: CharacterX) -> Fraction:
    """Return the chance that the patient, if never tended, dies before waking."""

    def risk(sheet: Sheet) -> Fraction:
        if not sheet.unconscious:
            return Fraction(sheet.dead)
        # A night that changes nothing is simply played again.
        spread = _next_dawn_chances(campaign, patient, None, sheet)
        ends = {end: chance for end, chance in spread.items() if end != sheet}
        return _expected_value(ends, risk) / sum(ends.values())

    return _expected_value(dawn_chances(campaign, patient), risk)


def forecast(
    campaign: CampaignX,
    patient: CharacterX,
    first_dawn: Spread,
    medic: CharacterX | None,
    nights: int = 7,
) -> list[dict[Condition, Fraction]]:
    """Return the chance of each condition at each dawn, if `medic` tends after the first night.

    The medic keeps the scores that they have now.
    """
    spread, dawns = first_dawn, []
    for _ in range(nights):
        states: dict[Condition, Fraction] = defaultdict(Fraction)
        following: Spread = defaultdict(Fraction)
        for sheet, chance in spread.items():
            states[sheet.condition] += chance
            for end, share in _next_dawn_chances(campaign, patient, medic, sheet).items():
                following[end] += chance * share
        dawns.append(states)
        spread = following
    return dawns


def format_fight_risk(campaign: CampaignX, character: CharacterX) -> str:
    """Return the chance of failing tonight's Fight for Life, as a percentage."""
    fight, _ = medics.survival_targets(campaign, character)
    return percent(1 - rules.chance(fight))


def untried_test_warnings(campaign: CampaignX, patient: CharacterX) -> list[str]:
    """Return a sentence for each test due at Finish that a medic could still try on the patient.

    A medic with orders to treat nobody else is named only if no medic is willing. Any
    `unused_medic_notes` follow the sentences.
    """
    lines, team = [], medics.willing_medics(campaign, patient) or medics.able_medics(campaign)
    for test in rules.due_tests(patient.sheet, medics.progress_of(campaign, patient)):
        for medic in medics.rank_medics(campaign, test, team, patient)[:1]:
            passes = percent(medics.pass_chance(campaign, test, medic, patient.sheet))
            whom = patient.name_or_themself(medic)
            lines.append(f"{medic.name} could still try {test} on {whom}: {passes} to pass.")
    return lines and [*lines, *medics.unused_medic_notes(campaign, [patient])]


def death_warnings(
    campaign: CampaignX, unconscious: Sequence[CharacterX], nights: int
) -> dict[int, str]:
    """Return a warning for each of the `unconscious` who could die in that many nights, by id."""
    nights, when = min(nights, _MOST_NIGHTS), "tonight"
    if nights > 1:
        when = f"in the next {nights} nights, if the medics stay as they are"
    first_dawns, sentences = dawn_chances_by_id(campaign, unconscious, plans.finish_rolls), {}
    for c in unconscious:
        medic = later_medic(campaign, c)
        last_dawn = forecast(campaign, c, first_dawns[c.id], medic, nights)[-1]
        if risk := last_dawn.get(Condition.DEAD):
            sentences[c.id] = f"{c.name} may have to Fight for Life: {percent(risk)} to die {when}."
    return sentences
