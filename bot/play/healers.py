"""Who does the healing. In every ruleset it must be someone here and conscious."""

from collections.abc import Callable

from msgspec.structs import replace

from bot.engine.actions import Heal, TreatAll
from bot.engine.refusal import Refusal
from bot.engine.state import Character, Condition, P, S
from bot.engine.turn import Turn

_CONSCIOUS = (Condition.HEALTHY, Condition.HURT)


def _able(turn: Turn[S, P]) -> list[Character[S]]:
    return [c for c in turn.campaign.present if turn.condition(c) in _CONSCIOUS]


def _fit(turn: Turn[S, P], healer: Character[S]) -> Character[S]:
    if healer.away:
        raise Refusal(f"{healer.name} is away. Bring them back with /character away first.")
    if (state := turn.condition(healer)) not in _CONSCIOUS:
        raise Refusal(f"{healer.name} is {state} and cannot heal. Someone conscious must do it.")
    return healer


def choose_healer(
    turn: Turn[S, P], action: Heal, worth: Callable[[Character[S]], str] | None = None
) -> Character[S]:
    """The one named, or the active character if they can, or else ask."""

    def again(id: int) -> Heal:
        return replace(action, healer=id)

    if action.healer is None:
        able = [c for c in _able(turn) if turn.may_act_for(c)]
        if able and turn.active() not in able:
            turn.ask_who("Who is the healer?", able, again, worth)
    return _fit(turn, turn.mine(action.healer, again))


def magic_healer(turn: Turn[S, P], action: Heal) -> Character[S] | None:
    """A GM's potion or power needs nobody to give it."""
    return None if turn.actor.gm and action.healer is None else choose_healer(turn, action)


def healer_of_all(turn: Turn[S, P], action: TreatAll) -> Character[S]:
    nobody = "You have no conscious character to do that. Another player or a GM can."
    return _fit(turn, turn.one_of(action.healer, _able(turn), TreatAll, nobody))
