"""The party board's buttons. Each gathers what a slash command would, and then plays it."""

from collections.abc import Sequence

from msgspec.structs import replace

from bot.engine import actions
from bot.engine.outcome import Shown
from bot.engine.refusal import Refusal
from bot.engine.ruleset import Ruleset
from bot.engine.state import AnyCharacter
from bot.engine.text.cards import Card, Field, Form, Option
from bot.engine.turn import AnyTurn
from bot.play import amounts
from bot.play.characters import choose
from bot.play.rests import requests


def _options(characters: Sequence[AnyCharacter]) -> tuple[Option, ...]:
    return tuple(Option(c.name, str(c.id), chosen=len(characters) == 1) for c in characters)


def _ids(answer: str) -> tuple[int, ...] | None:
    return tuple(int(id) for id in answer.split(",") if id.isdecimal()) or None


def _play(ruleset: Ruleset, turn: AnyTurn, action: actions.Action) -> Card | Shown:
    if type(action) not in ruleset.commands:
        raise Refusal(f"{ruleset.title} has no use for that. /help shows what applies here.")
    turn.move = replace(turn.move, action=action, answers=None)
    return ruleset.commands[type(action)](turn, action)


def damage(ruleset: Ruleset, turn: AnyTurn, action: actions.BoardDamage) -> Card | Shown:
    theirs = [c for c in turn.campaign.living if turn.may_act_for(c)]
    if not theirs:
        raise Refusal("You have nobody alive and in play here. Use /character create.")
    kinds = [Option(f"{k}: {about}", k) for k, about in ruleset.choices.get("damage", {}).items()]
    halves = tuple(Option(c.name, str(c.id)) for c in theirs)
    fields = [
        Field("Who is hurt", options=_options(theirs), many=True),
        Field("Amount", "7, or 8d6 fireball"),
        Field("Kind", required=False, options=tuple(kinds)),
        Field("Who takes half", required=False, options=halves, many=True),
    ]

    def read(answers: Sequence[str]) -> actions.Damage:
        who, amount, kind, half = answers
        amounts.read(amount)
        return actions.Damage(_ids(who), amount, kind or None, _ids(half))

    return _play(ruleset, turn, turn.fill(Form("Damage", fields), read))


def heal(ruleset: Ruleset, turn: AnyTurn, action: actions.BoardHeal) -> Card | Shown:
    if not turn.actor.gm:
        choose.mine(turn, None, lambda id: action)
    if not turn.campaign.living:
        raise Refusal("Nobody is alive and in play. /party shows who is here.")
    potions = "magic" in ruleset.choices.get("method", ())
    fields = [
        Field("Who is healed", options=_options(turn.campaign.living), many=True),
        Field("Amount", "7, 2d4+3 healing word, or potion" if potions else "How many, such as 2"),
    ]

    def read(answers: Sequence[str]) -> actions.Heal:
        who, amount = answers
        amounts.read(amount, potions)
        if not (patients := _ids(who)):
            raise Refusal("Nobody is picked. Say who is healed.")
        return actions.Heal(patients, amount=amount)

    return _play(ruleset, turn, turn.fill(Form("Heal", fields), read))


def rest(ruleset: Ruleset, turn: AnyTurn, action: actions.BoardRest) -> Card | Shown:
    return requests.ask(ruleset, turn, actions.AskRest())
