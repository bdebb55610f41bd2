"""Xceptional's rest, the night: its card, the patients' own Survival tests, and /time skip."""

from collections import Counter
from functools import cached_property

from msgspec.structs import replace

from bot.engine import actions, rests
from bot.engine.actions import Action, FightForLife, Skip
from bot.engine.cards import Button, Card, Line, Tone
from bot.engine.formatting import count, join_and, percent, signed
from bot.engine.outcome import PlacedCard, on_rest_card
from bot.engine.parsing import require_in_range
from bot.engine.prompts import confirm
from bot.engine.refusal import Refusal
from bot.engine.state import MAX_DAYS, Rest
from bot.games.xceptional import chances, medics, plans, rolling, rules, tending, wording
from bot.games.xceptional.plans import Plan, PlannedRoll
from bot.games.xceptional.rolling import Attempt, Guide, Recover, TurnX
from bot.games.xceptional.rules import CharacterX, Night, Sheet, chance
from bot.play.characters import choose
from bot.play.names import find
from bot.play.rests import finishing, requests

NIGHT = "Night's rest"

_ACCEPT = Button("Accept", actions.Accept(), "primary", "play your part of the plan")
_FIGHT = Button("Fight for Life", actions.FightForLife(), "danger", "roll to survive the night")
_SUGGEST = Button("Suggest", actions.Suggest(), about="the plan, with each target and chance")
_TREAT_ALL = Button("Treat everyone", actions.TreatAll(), about="every test left, by your medic")
_TREAT_ONE = Button("Treat one…", Guide(), about="Healing or Guided Recovery, for one patient")
_RECOVER = Button("Natural Recovery", Recover(), about="roll for yourself")
# The actions after which standing orders and accepted plans make their rolls.
_STEPS = (
    actions.Approve,
    actions.Accept,
    actions.Done,  # which can pass a medic's tests to another
    actions.TreatAll,
    Attempt,
    Guide,
    Recover,
    FightForLife,
)


class Nights(rests.RestRules[Sheet, Night]):
    """Xceptional's open night. `RestRules` has the contract of each method that it overrides."""

    finishes_itself = True
    sets_targets = True

    @cached_property
    def plan(self) -> Plan:
        return Plan(self.campaign)

    def name(self) -> str:
        return NIGHT

    def must_rest(self, sheet: Sheet) -> bool:
        return sheet.unconscious

    def request(self) -> rests.RequestDetails:
        has_medic = medics.able_medics(self.campaign)
        why = "has orders to help" if has_medic else "is conscious and resting"
        unaided = {}
        for c in self.campaign.in_camp:
            if c.sheet.unconscious and not medics.willing_medics(self.campaign, c):
                risk = chances.format_fight_risk(self.campaign, c)
                unaided[c.id] = f"no medic {why}, so they must Fight for Life: {risk} to die."
        return rests.RequestDetails(warnings=unaided)

    def begin(self, turn: TurnX, in_full: bool) -> None:
        """Add each sleeper to the night. `in_full` has no effect, as no limit blocks a night."""
        for character in self.sleepers:
            turn.join_rest(character, Night())

    def _starting_sheet(self, character: CharacterX) -> Sheet:
        """Return the character's sheet with the scores from before sleep, and any later edit."""
        before, sheet = self.rest.members[character.id].before, character.sheet
        for score, was in enumerate(before.scores):
            raised = sheet.full[score] - before.full[score]
            sheet = rules.with_score(sheet, score, was and max(1, was + raised))
        return sheet

    def start_of(self, character: CharacterX) -> rests.RestStart[Sheet] | None:
        member, now = self.rest.members[character.id], character.sheet
        if member.before.conscious and not now.conscious:
            return None
        untouched = member.progress == Night() and member.before.scores == now.scores
        return rests.RestStart(now if untouched else self._starting_sheet(character), untouched)

    def corrected(self, character: CharacterX, correction: rests.Correction[Sheet]) -> Sheet:
        """Return the corrected starting sheet, with the night's Hits and healing applied again."""
        was, now = self._starting_sheet(character), character.sheet
        gains = [new - old for old, new in zip(was.scores, now.scores, strict=True)]

        def apply_hits(sheet: Sheet) -> Sheet:
            for score, gain in enumerate(gains):
                sheet = rules.take_hits(sheet, score, max(0, -gain))
            return sheet

        def apply_healing(sheet: Sheet) -> Sheet:
            regained = sum(gain for gain in gains if gain > 0)
            return rules.regain_hits(sheet, regained, rules.favourite_score(character))

        # No order is stored. The Hits came first, unless that would have left other scores.
        if apply_healing(apply_hits(was)) == now:
            return apply_healing(apply_hits(correction.began))
        return apply_hits(apply_healing(correction.began))

    def correct(
        self, turn: TurnX, character: CharacterX, correction: rests.Correction[Sheet]
    ) -> list[str]:
        before = self.rest.members[character.id].before
        gain_in_story = sum(character.sheet.scores) - sum(before.scores)
        turn.change_member(character, before=correction.began)
        turn.set_final_sheet(character, self.corrected(character, correction))
        since = sum(turn.current(character).sheet.scores) - sum(correction.began.scores)
        if since != gain_in_story:  # scores stop at 0 and full
            turn.add_to_story(f"Updated {signed(since - gain_in_story)}", character)
        return [f"In the night {signed(since)}"] if since else []

    def _describe_next_step(self, character: CharacterX) -> str:
        """Return what the plan has next for the character as a patient, or what dawn brings."""
        plan, member = self.plan, self.rest.members[character.id]
        fight, natural = medics.survival_targets(self.campaign, character)
        if character in plan.fighting:
            return f"Fight for Life, {percent(1 - chance(fight))} to die"
        if character in plan.recovering:
            return f"Natural Recovery, {percent(chance(natural))} to pass"
        if not (rolls := plans.rolls_on(plan.rolls, character)):
            return wording.describe_dawn(character.sheet, member.progress)
        accepted = "accepted · " if member.accepted else ""
        if plan.deciding and plan.deciding.patient.id != character.id:
            return f"{accepted}waits for {plan.deciding.patient.name}"
        when = "" if plan.awaited(rolls) else " at Finish"
        counts = Counter(roll.test for roll in plan.next_rolls if roll in rolls)
        tests = [f"{test} twice" if times > 1 else test for test, times in counts.items()]
        return accepted + ", then ".join(tests) + when

    def member_status(self, character: CharacterX) -> rests.MemberStatus:
        step = self._describe_next_step(character)
        if self.plan.rolls_by(character) or character in self.plan.recovering:
            return rests.MemberStatus(step, True, actions.Accept)
        if character in self.plan.fighting:
            return rests.MemberStatus(step, True, FightForLife)
        # What a medic who is done leaves undone is played as the night ends.
        if self.plan.awaited(plans.rolls_on(self.plan.rolls, character)):
            return rests.MemberStatus(step, True)
        if self.must_roll(character):
            return rests.MemberStatus(step, True, by_orders=True)
        return rests.MemberStatus()

    def must_roll(self, character: CharacterX) -> bool:
        """Return whether the character must still Fight for Life. Natural Recovery is optional."""
        return rules.must_fight(character.sheet, self.rest.members[character.id].progress)

    def _medics_turn(self) -> rests.MedicsTurn | None:
        """Return who should press Accept and why, or None if Accept would roll for nobody."""
        plan = self.plan
        playing = [c for c, _ in medics.sleepers(self.campaign) if c.id not in plan.done]
        tending = [c.id for c in playing if plan.rolls_by(c)]
        alone = [c.id for c in plan.recovering if c.id not in (*plan.done, *tending)]
        waiting = [roll.patient.id for roll in plan.rolls]
        if alone:
            to = "" if tending else "roll Natural Recovery"
        elif (roll := plan.deciding) and roll.patient.id != roll.medic.id:
            deed = "wake" if roll.patient.sheet.unconscious else "heal"
            to = f"try to {deed} {roll.patient.name}, who could then treat better"
        elif all(roll.patient.id == roll.medic.id for roll in plan.next_rolls):
            to = "treat their own Hits" + (" first" if len(set(waiting)) > 1 else "")
        else:
            to = "tend the hurt"
        ready = [*tending, *alone]
        return rests.MedicsTurn(ready, waiting, to) if ready else None

    def controls(self) -> rests.Controls:
        plan, healer, patient = self.plan, [], []
        if plan.rolls:
            healer.append(_SUGGEST)
        if medics.able_medics(self.campaign) and medics.open_patients(self.campaign):
            healer += [_TREAT_ALL, _TREAT_ONE]
        if medics.due_to_recover(self.campaign):
            patient.append(_RECOVER)
        if medics.due_to_fight(self.campaign):
            patient.append(_FIGHT)
        lead = [_ACCEPT] if plan.rolls or plan.recovering else []
        parts = {
            c.id: part
            for c, _ in medics.sleepers(self.campaign)
            if c.id not in plan.done and (part := self._describe_next_step(c))
        }
        return rests.Controls(
            healer=healer,
            patient=patient,
            hint=self.summary_footer(),
            medics_turn=self._medics_turn(),
            plan_buttons=lead,
            parts=parts,
        )

    def _rolls_finish_skips(self) -> list[PlannedRoll]:
        due = {c.id: rules.due_tests(c.sheet, had) for c, had in medics.sleepers(self.campaign)}
        return [roll for roll in self.plan.rolls if roll.test not in due[roll.patient.id]]

    def lost_by_done(self, character: CharacterX) -> str | None:
        def is_as_good(other: CharacterX, roll: PlannedRoll) -> bool:
            counted = medics.is_counted_on(self.campaign, roll.test, other, roll.patient)
            theirs = plans.targets(self.campaign, replace(roll, medic=other))
            return counted and theirs == plans.targets(self.campaign, roll)

        others = [c for c in medics.able_medics(self.campaign) if c.id != character.id]
        own = [roll for roll in self._rolls_finish_skips() if roll.medic.id == character.id]
        lost = [roll for roll in own if not any(is_as_good(c, roll) for c in others)]
        whom = join_and([c.name_or_themself(character) for c in plans.patients_of(lost)])
        why = "and nobody else can do it as well. Accept tries it."
        return f"{character.name} could still try Healing on {whom}, {why}" if lost else None

    def lost_by_finish(self) -> list[str]:
        lines = medics.unused_medic_notes(self.campaign, medics.due_to_fight(self.campaign))
        if names := join_and([c.name for c in plans.patients_of(self._rolls_finish_skips())]):
            lines.append(f"{names} would lose today's unused Healing. Accept tries it.")
        return lines

    def death_risks(self) -> dict[int, str]:
        return chances.death_warnings(self.campaign, medics.due_to_fight(self.campaign), 1)

    def finish(self, turn: TurnX) -> list[str]:
        if turn.start.in_rest and len(turn.events) > 1:  # /undo names a step by its first event
            first = turn.events[0]
            turn.events[0] = replace(first, headline=f"{first.headline}, and the night ends")
        news = rolling.finish_night(turn)
        fought = [c for c in turn.members() if turn.rest.members[c.id].progress.fought]
        if won := [c.name for c in fought if not c.sheet.dead]:
            news.insert(0, f"💪 {join_and(won)} won the Fight for Life.")
        if lost := [c.name for c in fought if c.sheet.dead]:
            news.insert(0, f"💀 {join_and(lost)} fought for life, and died.")
        return news

    def summary_footer(self) -> str:
        return wording.LOWER_IS_BETTER if self.rest.events else ""


def request_night(turn: TurnX, action: actions.AskRest) -> PlacedCard:
    """Ask for a night. One for only some characters is refused while anyone is unconscious."""
    card = requests.ask(turn, action)
    unconscious = [c.name for c in turn.campaign.living if c.sheet.unconscious]
    if unconscious and turn.rest.only and turn.start.rest is None:
        raise Refusal(
            f"The night passes for everyone, and could kill {join_and(unconscious)}. "
            "Leave out who, or wake the unconscious first with /heal."
        )
    return card


def follow_up(turn: TurnX) -> None:
    """Add newcomers and the newly unconscious to an open night, and make any automatic rolls.

    A night for only some characters widens to all if someone is unconscious and it has no medic.
    Automatic rolls follow only the actions in `_STEPS`, and a /heal with no amount.
    """
    if (rest := turn.campaign.rest) and rest.only is not None:
        fallen = [c.id for c in turn.campaign.living if c.sheet.unconscious]
        untended = fallen and not medics.able_medics(turn.campaign)  # then everyone is called in
        turn.change_rest(only=None if untended else tuple(dict.fromkeys([*rest.only, *fallen])))
    if not turn.campaign.in_rest:
        return
    for character in turn.game.rest.sleepers:
        if character.id not in turn.rest.members:
            turn.join_rest(character, Night())
    # A wound or a correction sets off no roll, so that a mistake in one can still be undone.
    action = turn.move.action
    if isinstance(action, _STEPS) or (isinstance(action, actions.Heal) and not action.amount):
        tending.play_automatic_rolls(turn)


def skip_nights(turn: TurnX, action: Skip) -> Card:
    """Play a GM's /time skip: end any approved night, then roll each night as Finish would.

    It first asks for confirmation if a night is open or someone could die.
    """
    turn.require_gm("skip days")
    nights = count(require_in_range("Days", action.days, 1, MAX_DAYS), "night")
    unconscious = [c for c in turn.campaign.present if c.sheet.unconscious]
    risks = chances.death_warnings(turn.campaign, unconscious, action.days + turn.campaign.in_rest)
    finishing.before_time_passes(turn, f"Skip {nights}?", risks)
    end = turn.campaign.clock + action.days
    span = f"{turn.ruleset.clock.time(turn.campaign.clock)} → {turn.ruleset.clock.time(end)}"
    turn.log(f"{nights} skipped", [span])
    hurt = [c for c in turn.campaign.living if c.sheet.hits]
    while turn.campaign.clock < end:  # each night is played as Finish would play it
        patients = [c for c in turn.campaign.living if c.sheet.hits]
        turn.change_campaign(rest=Rest(turn.serial, "night", turn.campaign.clock, approved=True))
        for character in patients:
            turn.join_rest(character, Night())
        rolling.finish_night(turn)
        turn.change_campaign(rest=None, clock=turn.campaign.clock if patients else end)
    footer = "/log has every roll." if hurt else ""
    return Card(f"🕰️ {nights} skipped", [span, *map(turn.line, hurt)], footer=footer, tone="rest")


def _confirm_survival_roll(turn: TurnX, character: CharacterX) -> None:
    """Ask once before a roll that forgoes a medic's test, or could kill another's character.

    The roll may then kill with no further question.
    """
    risks = []
    if rules.must_fight(character.sheet, turn.rest.members[character.id].progress):
        risk = chances.format_fight_risk(turn.campaign, character)
        risks.append(f"Fight for Life has a {risk} chance of killing {character.name}.")
    if lines := chances.untried_test_warnings(turn.campaign, character):
        lines.append("Waiting costs nothing: if the medic fails, this roll is still there.")
        gm_kills = risks and character.owner != turn.actor.user and turn.actor.gm
        label = "Confirm" if gm_kills else "Go ahead"
        confirm(turn.move, "Roll without waiting for a medic?", [*lines, *risks], label)
        turn.allow_deaths([character.id])
    elif risks:
        turn.confirm_roll_for(character, risks[0])


def _play_survival_roll(turn: TurnX, character: CharacterX, resolved: Action) -> PlacedCard:
    """Confirm and roll the Survival tests. `resolved` is the action with its character named."""
    turn.resolve_action(resolved)
    _confirm_survival_roll(turn, character)
    result = rolling.roll_survival(turn, character)
    lines: list[Line] = []
    for title, trial in wording.trials_by_title(result).items():
        lines += [title, wording.format_test(trial)]
    lines.append(turn.line(character))
    if not result.sheet.dead:
        has_medic = bool(medics.able_medics(turn.campaign))
        lines.append(wording.describe_next_step(result.sheet, result.night, has_medic))
    tone: Tone = "bad" if result.sheet.dead else "plain"
    return on_rest_card(Card(turn.events[-1].headline, lines, tone=tone))


def fight_for_life(turn: TurnX, action: FightForLife) -> PlacedCard:
    """Roll Fight for Life for the actor's character, and Natural Recovery if they live.

    Refuse unless it is due tonight, and ask first if a medic could still help.
    """
    if action.modifier or action.roll:
        raise Refusal("Fight for Life is never shifted. Leave out modifier and roll.")
    owing = medics.due_to_fight(turn.campaign)
    fighter = choose.pressers_character(turn, owing, FightForLife) if action.who is None else None
    fighter = fighter or choose.own_character(turn, action.who, FightForLife)
    if not fighter.sheet.unconscious:
        raise Refusal(
            f"{fighter.name} is {fighter.sheet.condition}. "
            "Only the unconscious Fight for Life; /party shows how everyone stands."
        )
    rolling.require_night(turn, "Fight for Life")
    rolling.require_in_night(turn, fighter)
    if fighter not in owing:
        safe = turn.rest.members[fighter.id].progress.guided
        why = "is safe tonight, thanks to Guided Recovery" if safe else "has already fought tonight"
        raise Refusal(f"{fighter.name} {why}. The card shows what is left.")
    return _play_survival_roll(turn, fighter, FightForLife(fighter.id))


def natural_recovery(turn: TurnX, action: Recover) -> PlacedCard:
    """Roll a character's Natural Recovery, or refuse. Ask first if a medic could still help."""
    rolling.require_night(turn, "Natural Recovery")
    able = medics.due_to_recover(turn.campaign)
    if action.who is not None:
        character = choose.require_control(turn, find(turn.campaign, action.who))
    elif found := choose.pressers_character(turn, able, Recover):
        character = found
    else:
        raise Refusal("You have nobody who can roll Natural Recovery. The card shows what is left.")
    if character not in able:
        raise Refusal(f"{character.name} cannot roll Natural Recovery now. The card shows why.")
    return _play_survival_roll(turn, character, Recover(character.id))
