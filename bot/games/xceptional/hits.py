"""/damage and /heal: Hits taken, and given back by a Healing test or a power."""

from collections.abc import Sequence

from msgspec.structs import replace

from bot.engine.actions import Damage, Heal
from bot.engine.amounts import words
from bot.engine.amounts.amount import Amount, Vocabulary
from bot.engine.cards import Button, Card, Line, names_line
from bot.engine.formatting import count, join_and
from bot.engine.outcome import PlacedCard, on_rest_card
from bot.engine.parsing import EVERYONE, name_key, read_choice, read_number
from bot.engine.prompts import Ask
from bot.engine.refusal import Refusal
from bot.games.xceptional import medics, plans, rolling, rules, tending, wording
from bot.games.xceptional.rolling import Attempt, Guide, TurnX
from bot.games.xceptional.rules import SCORES, CampaignX, CharacterX, MedicTest, Sheet
from bot.play import amounts
from bot.play.characters import choose
from bot.play.names import find

_POWER_WORDS = Vocabulary(
    words.HEALING | words.load_lists(__package__, "powers"), default_title="Hits back"
)
_WOUND_WORDS = words.DAMAGE | words.load_lists(__package__, "wounds")


def _describe_other_options(turn: TurnX, patient: CharacterX) -> str:
    """Return a sentence on what else could help a patient who has no Healing attempt left."""
    member = turn.campaign.resting.get(patient.id)
    if member and rules.can_be_guided(patient.sheet, member.progress):
        return "The method guided is still open."
    if turn.campaign.in_rest:
        return "The rest card shows what is left."
    return "The night can still help: use /rest."


def _attempts_left_lines(sheet: Sheet) -> list[str]:
    if sheet.woke_today:
        return ["Awake! No more Healing today."]
    if not sheet.hits:
        return []
    if rules.attempts_left(sheet):
        return ["One more attempt today, a rank lower."]
    return ["No more attempts today."]


def attempt_healing(turn: TurnX, action: Attempt) -> Card | PlacedCard:
    """Play one Healing test, asking who heals if need be.

    It asks before a patient's last attempt if there is a better medic. It refuses if the patient
    is unhurt or has no attempt left, or if `action.had` is out of date.
    """
    patient = find(turn.campaign, action.patient)
    rolling.require_hurt(patient)
    left = rules.attempts_left(patient.sheet)
    if not left:
        why = "has had both of today's attempts"
        if patient.sheet.woke_today:
            why = "was woken by Healing today, and gets no more"
        elif patient.sheet.unconscious:
            why = "has had today's one attempt while unconscious"
        raise Refusal(f"{patient.name} {why}. {_describe_other_options(turn, patient)}")
    if left != action.had:
        raise Refusal(
            f"{patient.name}'s chances have changed since that was shown. Use /heal again."
        )
    healer = rolling.choose_medic(turn, action, MedicTest.HEALING, patient, action.shift)
    if left == 1:
        roll = plans.PlannedRoll(MedicTest.HEALING, healer, patient)
        last = f"This is {patient.name}'s last attempt today."
        rolling.confirm_worse_medic(turn, action, [roll], action.shift, last)
    trial = rolling.roll_healing(turn, healer, patient, action.shift)
    lines: list[Line] = [
        wording.attempt_title(patient.sheet),
        wording.format_test(trial, action.shift),
        turn.line(patient),
        *_attempts_left_lines(turn.current(patient).sheet),
    ]
    card = Card(turn.events[-1].headline, lines, tone="good" if trial.passed else "warning")
    if not turn.campaign.in_rest and plans.open_rolls_for(turn.campaign, turn.campaign.living):
        card = replace(card, controls=[[Button("Treat everyone", Heal(EVERYONE))]])
    return on_rest_card(card) if patient.id in turn.campaign.resting else card


def _hurt_patients(patients: Sequence[CharacterX]) -> list[CharacterX]:
    """Return the patients who are hurt. Refuse if none is, or if one is dead, or hurt and away."""
    for patient in patients:
        if len(patients) == 1 or patient.sheet.hits or patient.sheet.dead:
            rolling.require_hurt(patient)
    if hurt := [c for c in patients if c.sheet.hits]:
        return hurt
    raise Refusal("None of them is hurt. /party shows who is.")


def _heal_by_power(turn: TurnX, action: Heal, chosen: Sequence[CharacterX]) -> Card:
    """Give Hits back with no test, and log it. Ask how many if the action has no amount."""
    patients = _hurt_patients(chosen)
    healer = choose.magic_healer(turn, action.healer, lambda id: replace(action, healer=id))
    if action.amount is None:
        most = max(c.sheet.hits for c in patients)
        buttons = [
            Button(count(n, "Hit"), replace(action, amount=str(n))) for n in range(1, most + 1)
        ]
        names = join_and([c.name for c in patients])
        raise Ask("How many Hits come back?", [f"For {names}"], buttons)
    amount = amounts.read_healing(turn, action.amount, _POWER_WORDS, patients, healer)
    rolled = amounts.roll(turn, amount, "Hits back")
    amounts.remember_for_autocomplete(turn, healer, amount)
    title = rolled.source or "A power"
    if healer:
        title += f" from {healer.name}"
    for patient in patients:
        after = rules.regain_hits(patient.sheet, rolled.total, rules.favourite_score(patient))
        regained = patient.sheet.hits - after.hits
        working = rolled.working if len(patients) == 1 else ()
        healed = turn.set_sheet(patient, after)
        if patient.id in turn.campaign.resting and regained:
            turn.add_to_story(f"Power +{regained}", patient, hp=regained)
        headline = f"{patient.name} regains {count(regained, 'Hit')}: {title}"
        turn.log(headline, working, healed, healer, rules=["X5"])
    turn.title_if_several(f"{title}: {rolled.total}", rolled.working)
    return Card(f"✨ {title}", [*rolled.working, *map(turn.line, patients)], tone="good")


METHODS = {
    "healing": "a Healing test by day",
    "guided": "Guided Recovery, during the night",
    "power": "an amount of Hits back, with no test",
}
_TEST_OF_METHOD = {"healing": MedicTest.HEALING, "guided": MedicTest.GUIDED}


def _heal_several(
    turn: TurnX, action: Heal, chosen: Sequence[CharacterX], shift: int
) -> Card | PlacedCard:
    """Make the patients' open tests. A GM who names no healer gets the best medic for each."""
    campaign, patients = turn.campaign, _hurt_patients(chosen)
    tests = [_TEST_OF_METHOD[action.method]] if action.method else list(MedicTest)
    if action.method == "guided":
        rolling.require_night(turn, "Guided Recovery")
    if not (left := plans.tests_left(campaign, patients, tests)):
        instead = _describe_other_options(turn, patients[0])
        raise Refusal(f"None of them has such a test left today. {instead}")
    # A test in the night is shown first, as only those in the night can make it.
    test, first = min(left, key=lambda pair: pair[1].id not in campaign.resting)
    in_rest, medic = any(c.id in campaign.resting for c in patients), None
    if action.healer is not None or not turn.actor.gm:
        medic = rolling.choose_medic(turn, action, test, first, shift)
    title = f"{medic.name} tends the hurt" if medic else "The best medics tend the hurt"
    rolled, left_over = tending.tend(turn, action, medic, patients, tests, shift)
    turn.title_if_several(title)
    if not rolled:
        raise Refusal("Nobody who is conscious has orders to treat them. Name a healer.")
    lines: list[Line] = []
    for patient in patients:
        rolls = [part for id, part in rolled if id == patient.id]
        why = [] if medic or rolls else medics.unused_medic_notes(turn.campaign, [patient])
        if not plans.tests_left(campaign, [patient], tests):
            why = ["They have no such test left today."]
        lines += [turn.line(patient), " · ".join(rolls) or " ".join(["No test was made.", *why])]
    woken = [c.name for c in patients if c.sheet.unconscious and turn.current(c).sheet.conscious]
    if woken:
        lines.append(names_line("☀️ ", woken, " woke."))
    card = Card(title, [*lines, *left_over], footer=wording.LOWER_IS_BETTER)
    return on_rest_card(card) if in_rest else card


def open_methods(campaign: CampaignX, patients: Sequence[CharacterX]) -> list[str]:
    """Return the methods of /heal that would help these patients, the commonest first."""
    here = [c for c in patients if not c.away]
    left = {test for test, _ in plans.tests_left(campaign, here)}
    methods = [method for method, test in _TEST_OF_METHOD.items() if test in left]
    if any(c.sheet.hits and not c.sheet.dead for c in here):
        methods.append("power")
    return methods


def heal(turn: TurnX, action: Heal) -> Card | PlacedCard:
    """Play /heal by its method. With none, an amount means a power, and no amount a test."""
    action = amounts.ask_for_blank_amount(turn, action)
    if action.roll:
        raise Refusal("Xceptional has no advantage. Give a rank shift as the modifier instead.")
    method = read_choice("a method", action.method, METHODS) if action.method else None
    widest = rules.BEST - rules.WEAK
    shift = read_number("A rank shift", action.modifier or "0", -widest, widest)
    if action.patient is None:
        return tending.guide(turn, Guide(healer=action.healer))
    patients = choose.named_characters(turn, action.patient)
    if method == "power" or (method is None and action.amount is not None):
        if shift:
            raise Refusal("A power rolls no test, so it takes no modifier. Leave that out.")
        ids = tuple(c.id for c in patients)
        return _heal_by_power(turn, replace(action, patient=ids, method="power"), patients)
    if action.amount is not None:
        raise Refusal("A test heals one Hit. Leave out amount, or choose the method power.")
    if len(patients) > 1 or name_key(str(action.patient)) == EVERYONE:
        return _heal_several(turn, replace(action, method=method), patients, shift)
    (patient,) = patients
    rolling.require_hurt(patient)
    if method is None:  # which means the patient's next test
        rolling.confirm_without_waking(turn, plans.open_rolls_for(turn.campaign, patients))
        if patient.id in turn.campaign.resting and not rules.can_be_healed(patient.sheet):
            method = "guided"
    if method == "guided":
        return tending.guide(turn, Guide(patient.id, action.healer, shift))
    left = rules.attempts_left(patient.sheet)
    return attempt_healing(turn, Attempt(patient.id, left, action.healer, shift))


KINDS = {score.lower(): f"Hits to {score}" for score in SCORES}
_TITLES = {score.lower(): score for score in SCORES}


def _score_question(
    turn: TurnX, action: Damage, victims: Sequence[CharacterX], amount: Amount
) -> Ask:
    """Return the question of which score is hit. A lone victim's buttons show their scores."""
    values, buttons = turn.sheets.values(victims[0].sheet), []
    for score in SCORES:
        label = f"{score} {values[score]}" if len(victims) == 1 else score
        buttons.append(Button(label, replace(action, kind=score.lower())))
    names = join_and([c.name for c in victims])
    return Ask("Hits to which score?", [f"{names}: {amount.expression}"], buttons)


def _read_wound(
    turn: TurnX, action: Damage
) -> tuple[amounts.Victims[Sheet], list[tuple[int, Amount]]]:
    """Return the victims, and each score that is hit (an index of `SCORES`) with its amount.

    Ask which score if none is given, and refuse or ask as `amounts.read_damage` does.
    """
    chosen = read_choice("a kind of damage", action.kind, KINDS) if action.kind else None
    action = amounts.ask_for_blank_amount(turn, action)
    vocabulary = Vocabulary(
        _WOUND_WORDS, _TITLES, "Hits", chosen, is_damage=True, splits_meanings=True
    )
    victims, amount = amounts.read_damage(turn, action, vocabulary)
    blows = []
    for part in (amount, *amount.other_parts):
        if not part.meanings:
            raise _score_question(turn, action, [c for c, _ in victims], part)
        (kind,) = part.meanings
        blows.append((SCORES.index(kind.title()), part))
    return victims, blows


def damage(turn: TurnX, action: Damage) -> Card:
    """Play /damage: roll the Hits, take them off the victims' scores, and log them."""
    victims, blows = _read_wound(turn, action)
    wound = [(score, amounts.roll(turn, amount, "Hits")) for score, amount in blows]
    working = [line for _, rolled in wound for line in rolled.working]
    source = join_and(list(dict.fromkeys(rolled.source for _, rolled in wound if rolled.source)))
    totals = [f"{count(rolled.total, 'Hit')} to {SCORES[score]}" for score, rolled in wound]
    title = f"{source}: {join_and(totals)}" if source else join_and(totals)
    lines: list[Line] = list(working)
    for victim, share in victims:
        after = victim.sheet
        for score, rolled in wound:
            after = rules.take_hits(after, score, share.of(rolled.total))
        hits = sum(share.of(rolled.total) for _, rolled in wound)
        headline = f"{victim.name} takes {count(hits, 'Hit')}"
        if source:
            headline += f" from {source}"
        turn.set_sheet(victim, after)
        cited = ["X4"] if after.unconscious else []
        turn.log(headline, working if len(victims) == 1 else (), victim, rules=cited)
        lines.append(turn.line(victim, str(share)))
    turn.title_if_several(title, working)
    if any(c.sheet.conscious and turn.current(c).sheet.unconscious for c, _ in victims):
        lines.append(
            "Try /heal. Anyone still unconscious and untended tonight must Fight for Life."
        )
    return Card(f"💥 {title}", lines, tone="bad")
