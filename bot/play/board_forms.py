"""The party board's buttons. Each gathers what a slash command would, and then plays it."""

from collections.abc import Sequence

from msgspec.structs import replace

from bot.engine import actions
from bot.engine.outcome import PlacedCard
from bot.engine.refusal import Refusal
from bot.engine.ruleset import Ruleset
from bot.engine.state import AnyCharacter
from bot.engine.text.cards import Card, Field, Form, Option
from bot.engine.turn import AnyTurn
from bot.play import amounts
from bot.play.autocomplete import described
from bot.play.characters import choose, healers
from bot.play.rests import requests


def _options(characters: Sequence[AnyCharacter]) -> tuple[Option, ...]:
    return tuple(Option(c.name, str(c.id), chosen=len(characters) == 1) for c in characters)


def _ids(answer: str) -> tuple[int, ...] | None:
    return tuple(int(id) for id in answer.split(",") if id.isdecimal()) or None


def _play(ruleset: Ruleset, turn: AnyTurn, action: actions.Action) -> Card | PlacedCard:
    if type(action) not in ruleset.commands:
        raise Refusal(f"{ruleset.title} has no use for that. /help shows what applies here.")
    turn.move = replace(turn.move, action=action, answers=None)
    return ruleset.commands[type(action)](turn, action)


def damage(ruleset: Ruleset, turn: AnyTurn, action: actions.BoardDamage) -> Card | PlacedCard:
    theirs = choose.in_play(turn)
    halves = tuple(Option(c.name, str(c.id)) for c in theirs)
    fields = [
        Field("Who is hurt", options=_options(theirs), many=True),
        Field("Amount", "7, or 8d6 fireball"),
        Field("Who takes half", required=False, options=halves, many=True),
    ]
    if kinds := described(ruleset.choices.get("damage", {})):
        options = tuple(Option(label, kind) for kind, label in kinds.items())
        fields.append(Field("Kind", required=False, options=options))

    def read(answers: Sequence[str]) -> actions.Damage:
        who, amount, half = answers[:3]
        amounts.check(amount)
        kind = answers[3] if kinds else ""
        return actions.Damage(_ids(who) or (), amount, kind or None, _ids(half))

    return _play(ruleset, turn, turn.fill(Form("Damage", fields), read))


def heal(ruleset: Ruleset, turn: AnyTurn, action: actions.BoardHeal) -> Card | PlacedCard:
    theirs = choose.in_play(turn)
    if not turn.actor.gm and not any(turn.condition(c).conscious for c in theirs):
        healers.require_fit(turn, theirs[0])  # before they fill in a form for nothing
    potions = amounts.has_potions(ruleset)
    fields = [
        Field("Who is healed", options=_options(turn.campaign.living), many=True),
        Field("Amount", "7, 2d4+3 healing word, or potion" if potions else "How many, such as 2"),
    ]

    def read(answers: Sequence[str]) -> actions.Heal:
        who, amount = answers
        amounts.check(amount, potions)
        if not (patients := _ids(who)):
            raise Refusal("Nobody is picked. Say who is healed.")
        return actions.Heal(patients, amount=amount)

    return _play(ruleset, turn, turn.fill(Form("Heal", fields), read))


def rest(ruleset: Ruleset, turn: AnyTurn, action: actions.BoardRest) -> Card | PlacedCard:
    return requests.ask(ruleset, turn, actions.AskRest())
