"""The night: its card, what a patient rolls for themself, and /time skip."""

from collections.abc import Sequence

from bot.engine import actions
from bot.engine.actions import Action, FightForLife, Skip
from bot.engine.cards import Button, Card, Line, Tone
from bot.engine.formatting import count, every, signed
from bot.engine.outcome import PlacedCard, on_rest_card
from bot.engine.parsing import within
from bot.engine.prompts import confirm
from bot.engine.refusal import Refusal
from bot.engine.rests import Beginning, Controls, MedicsTurn, Request, RestRules, Standing
from bot.engine.state import MAX_DAYS, Character, Rest
from bot.games.xceptional import chances, medics, rolling, wording
from bot.games.xceptional.medics import PlannedRoll
from bot.games.xceptional.rolling import Guide, Recover, XceptionalTurn
from bot.games.xceptional.rules import healing, night
from bot.games.xceptional.rules.settings import favourite
from bot.games.xceptional.rules.sheet import Night, Sheet
from bot.play.characters import choose
from bot.play.names import find
from bot.play.rests import finishing

NIGHT = "Night's rest"

_TREAT_ALL = Button("Treat everyone", actions.TreatAll(), "primary", "every test that is due")
_TREAT_ONE = Button("Treat one…", Guide(), about="Healing or Guided Recovery, for one patient")
_SUGGEST = Button("Suggest", actions.Suggest(), "primary", "who should tend whom")
_RECOVER = Button("Natural Recovery", Recover(), "primary", "roll for yourself")
_FIGHT = Button("Fight for Life", actions.FightForLife(), "danger", "roll to survive the night")


def _whose_turn(plan: Sequence[PlannedRoll]) -> MedicsTurn:
    best = list(dict.fromkeys(roll.medic.id for roll in plan))
    button = _TREAT_ALL if len(best) == 1 else _SUGGEST
    return MedicsTurn(best, button.label, [roll.patient.id for roll in plan])


class Nights(RestRules[Sheet, Night]):
    def name(self) -> str:
        return NIGHT

    def must_rest(self, sheet: Sheet) -> bool:
        return sheet.unconscious

    def request(self) -> Request:
        why = "has orders to help" if medics.able(self.campaign) else "is conscious and resting"
        unaided = {}
        for c in self.campaign.in_camp:
            if c.sheet.unconscious and not medics.willing(self.campaign, c):
                risk = chances.risk_of_fight(self.campaign, c)
                unaided[c.id] = f"no medic {why}, so they must Fight for Life: {risk} to die."
        return Request(warnings=unaided)

    def begin(self, turn: XceptionalTurn, in_full: bool) -> None:
        for character in self.sleepers:
            turn.join(character, Night())

    def beginning(self, character: Character[Sheet]) -> Beginning[Sheet]:
        """Return their sheet with the scores from before sleep, and any edit that it has had."""
        member, now = self.rest.members[character.id], character.sheet
        if member.progress == Night() and member.before.scores == now.scores:
            return Beginning(now, True)
        for score, was in enumerate(member.before.scores):
            raised = now.full[score] - member.before.full[score]
            now = healing.with_score(now, score, was and max(1, was + raised))
        return Beginning(now, False)

    def outcome(self, character: Character[Sheet], was: Sheet) -> Sheet:
        """The night's Hits are taken again, and each Hit that came back does so as in X5."""
        began, regained = self.beginning(character).sheet, 0
        for score, now in enumerate(character.sheet.scores):
            was = healing.take_hits(was, score, max(0, began.scores[score] - now))
            regained += max(0, now - began.scores[score])
        return healing.regain_hits(was, regained, favourite(character))

    def play_again(self, turn: XceptionalTurn, character: Character[Sheet], was: Sheet) -> None:
        after, member = self.outcome(character, was), self.rest.members[character.id]
        turn.change_member(character, before=was, done=False)
        turn.set_ruled(character, after)
        working = [f"Before the rest: {wording.status(was)}"]
        turn.log(f"{character.name} is brought up to date", working, character)
        told = sum(character.sheet.scores) - sum(member.before.scores)
        if difference := sum(after.scores) - sum(was.scores) - told:  # scores stop at 0 and full
            turn.note(f"Updated {signed(difference)}", character)

    def standing(self, character: Character[Sheet]) -> Standing:
        sheet, progress = character.sheet, self.rest.members[character.id].progress
        step = wording.next_step(sheet, progress, bool(medics.able(self.campaign)))
        if self.owes(character):
            return Standing(step, True, _FIGHT.label)
        return Standing(step, night.may_recover(sheet, progress), _RECOVER.label)

    def owes(self, character: Character[Sheet]) -> bool:
        return night.must_fight(character.sheet, self.rest.members[character.id].progress)

    def controls(self) -> Controls:
        healer, patient, hint = [], [], wording.LOWER_IS_BETTER
        able, plan = medics.able(self.campaign), medics.best_plan(self.campaign)
        if able and medics.awaiting_a_medic(self.campaign):
            healer.append(_TREAT_ALL)
        if plan:
            healer.append(_SUGGEST)
        if able and medics.treatable(self.campaign):
            healer.append(_TREAT_ONE)
        if medics.owing_a_fight(self.campaign):
            patient.append(_FIGHT)
        if medics.recovering(self.campaign):
            patient.append(_RECOVER)
        if plan:
            hint += " Finish has the best medic try first, then rolls what is left."
        elif patient:
            hint += " Finish rolls what is left."
        first, urgent = _whose_turn(plan) if plan else None, [_FIGHT] if _FIGHT in patient else []
        return Controls((), healer, patient, hint=hint, first=first, urgent=urgent)

    def risks(self) -> dict[int, str]:
        return chances.risks(self.campaign, medics.owing_a_fight(self.campaign), 1)

    def finish(self, turn: XceptionalTurn) -> list[str]:
        news = rolling.finish_night(turn)
        fought = [c for c in turn.members() if turn.rest.members[c.id].progress.fought]
        if won := [c.name for c in fought if not c.sheet.dead]:
            news.insert(0, f"💪 {every(won)} won the Fight for Life.")
        if lost := [c.name for c in fought if c.sheet.dead]:
            news.insert(0, f"💀 {every(lost)} fought for life, and died.")
        return news

    def reminder(self) -> str:
        return wording.LOWER_IS_BETTER if self.rest.events else ""


def follow_up(turn: XceptionalTurn) -> None:
    """Add to the night whoever arrives during it, and anyone left out who falls."""
    if not turn.campaign.in_rest:
        return
    for character in turn.campaign.in_camp:
        wanted = character.sheet.unconscious or character.id not in turn.rest.left_out
        if wanted and character.id not in turn.rest.members:
            turn.join(character, Night())


def _play_nights(turn: XceptionalTurn, end: int) -> None:
    while turn.campaign.clock < end:
        hurt = [c for c in turn.campaign.living if c.sheet.hits]
        turn.change(rest=Rest(turn.serial, "night", turn.campaign.clock, approved=True))
        for character in hurt:
            turn.join(character, Night())
        rolling.finish_night(turn)
        turn.change(rest=None, clock=turn.campaign.clock if hurt else end)


def skip(turn: XceptionalTurn, action: Skip) -> Card:
    turn.require_gm("skip days")
    nights = count(within("Days", action.days, 1, MAX_DAYS), "night")
    unconscious = [c for c in turn.campaign.present if c.sheet.unconscious]
    risks = chances.risks(turn.campaign, unconscious, action.days + turn.campaign.in_rest)
    finishing.before_time_passes(turn, f"Skip {nights}?", risks)
    end = turn.campaign.clock + action.days
    span = f"{turn.ruleset.clock.time(turn.campaign.clock)} → {turn.ruleset.clock.time(end)}"
    turn.log(f"{nights} skipped", [span])
    hurt = [c for c in turn.campaign.living if c.sheet.hits]
    _play_nights(turn, end)
    footer = "/log has every roll." if hurt else ""
    return Card(f"🕰️ {nights} skipped", [span, *map(turn.line, hurt)], footer=footer, tone="rest")


def _warn(turn: XceptionalTurn, character: Character[Sheet]) -> None:
    """Ask once about both a medic's chance given up, and a GM's roll that could kill."""
    risks = []
    if night.must_fight(character.sheet, turn.rest.members[character.id].progress):
        risk = chances.risk_of_fight(turn.campaign, character)
        risks.append(f"Fight for Life has a {risk} chance of killing {character.name}.")
    if lines := chances.chances_left(turn.campaign, character):
        lines.append("Waiting costs nothing: if the medic fails, this roll is still there.")
        gm_kills = risks and character.owner != turn.actor.user and turn.actor.gm
        label = "Confirm" if gm_kills else "Go ahead"
        confirm(turn.move, "Roll without waiting for a medic?", [*lines, *risks], label)
        turn.allow_deaths([character.id])
    elif risks:
        turn.confirm_roll_for(character, risks[0])


def _roll_alone(turn: XceptionalTurn, character: Character[Sheet], again: Action) -> PlacedCard:
    turn.means(again)
    _warn(turn, character)
    result = rolling.roll_alone(turn, character)
    lines: list[Line] = []
    for title, trial in wording.titled(result).items():
        lines += [title, wording.rolled(trial)]
    lines.append(turn.line(character))
    if not result.sheet.dead:
        has_medic = bool(medics.able(turn.campaign))
        lines.append(wording.next_step(result.sheet, result.night, has_medic))
    tone: Tone = "bad" if result.sheet.dead else "plain"
    return on_rest_card(Card(turn.events[-1].headline, lines, tone=tone))


def fight_for_life(turn: XceptionalTurn, action: FightForLife) -> PlacedCard:
    if action.modifier or action.roll:
        raise Refusal("Fight for Life is never shifted. Leave out modifier and roll.")
    owing = medics.owing_a_fight(turn.campaign)
    fighter = choose.one_of(turn, owing, FightForLife) if action.who is None else None
    fighter = fighter or choose.mine(turn, action.who, FightForLife)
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
        raise Refusal(f"{fighter.name} {why}. Wait for the GM to press Finish.")
    return _roll_alone(turn, fighter, FightForLife(fighter.id))


def recover(turn: XceptionalTurn, action: Recover) -> PlacedCard:
    rolling.require_night(turn, "Natural Recovery")
    able = medics.recovering(turn.campaign)
    if action.who is not None:
        character = choose.authorised(turn, find(turn.campaign, action.who))
    elif found := choose.one_of(turn, able, Recover):
        character = found
    else:
        raise Refusal("You have nobody who can roll Natural Recovery. The card shows what is left.")
    if character not in able:
        raise Refusal(f"{character.name} cannot roll Natural Recovery now. The card shows why.")
    return _roll_alone(turn, character, Recover(character.id))
