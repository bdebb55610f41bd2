"""A Healing test."""

from bot.engine.outcome import PlacedCard, on_rest_card
from bot.engine.refusal import Refusal
from bot.engine.state import Character
from bot.engine.text.cards import Card, Line
from bot.games.xceptional.commands import guards, rolling
from bot.games.xceptional.commands.actions import Attempt
from bot.games.xceptional.commands.rolling import XceptionalTurn
from bot.games.xceptional.rules import healing, night
from bot.games.xceptional.rules.sheet import Sheet
from bot.games.xceptional.text import rolls
from bot.play.names import find


def _why_no_attempt(sheet: Sheet) -> str:
    if sheet.woke_today:
        return "was woken by Healing today, and gets no more"
    if sheet.unconscious:
        return "has had today's one attempt while unconscious"
    return "has had both of today's attempts"


def _instead(turn: XceptionalTurn, patient: Character[Sheet]) -> str:
    member = turn.campaign.resting.get(patient.id)
    if member and night.can_be_guided(patient.sheet, member.progress):
        return "The method guided is still open."
    if turn.campaign.in_rest:
        return "The rest card shows what is left."
    return "The night can still help: use /rest."


def _what_is_left(sheet: Sheet) -> list[str]:
    if sheet.woke_today:
        return ["Awake! No more Healing today."]
    if not sheet.hits:
        return []
    if healing.attempts_left(sheet):
        return ["One more attempt today, a rank lower."]
    return ["No more attempts today."]


def attempt(turn: XceptionalTurn, action: Attempt) -> Card | PlacedCard:
    patient = find(turn.campaign, action.patient)
    guards.require_hurt(patient)
    left = healing.attempts_left(patient.sheet)
    if not left:
        raise Refusal(f"{patient.name} {_why_no_attempt(patient.sheet)}. {_instead(turn, patient)}")
    if left != action.had:
        raise Refusal(
            f"{patient.name}'s chances have changed since that was shown. Use /heal again."
        )

    def target(healer: Character[Sheet]) -> int:
        return healing.healing_target(healer.sheet, patient.sheet, action.shift)

    healer = guards.choose_healer(turn, action, patient, target)
    if left == 1:
        guards.warn_of_better(turn, action, healer, patient, target)
    result = rolling.heal(turn, healer, patient, action.shift)
    lines: list[Line] = [
        rolls.ATTEMPTS[result.which],
        rolls.rolled(result.trial, action.shift),
        turn.line(patient),
        *_what_is_left(result.sheet),
    ]
    card = Card(turn.events[-1].headline, lines, tone="good" if result.trial.passed else "warning")
    return on_rest_card(card) if patient.id in turn.campaign.resting else card
