"""/character orders."""

from msgspec.structs import replace

from bot.engine import actions
from bot.engine.refusal import Refusal
from bot.engine.ruleset import Ruleset
from bot.engine.state import AnyCampaign, AnyCharacter
from bot.engine.text.cards import Button, Card, Menu, Option, Row
from bot.engine.text.parsing import read_choice
from bot.engine.turn import AnyTurn
from bot.play.characters import choose


def has_orders(ruleset: Ruleset, campaign: AnyCampaign, character: AnyCharacter) -> bool:
    """Return whether any of their orders differs from the default."""
    chosen = character.orders
    return any(order.value_in(chosen) != order.default for order in ruleset.orders_in(campaign))


def described(ruleset: Ruleset, campaign: AnyCampaign, character: AnyCharacter) -> list[str]:
    return [
        f"{o.about}: {o.values[o.value_in(character.orders)]}" for o in ruleset.orders_in(campaign)
    ]


def orders(ruleset: Ruleset, turn: AnyTurn, action: actions.Orders) -> Card:
    if not ruleset.orders:
        raise Refusal(f"{ruleset.title} has no standing orders. Play rests from their card.")
    character = choose.mine(turn, action.who, actions.Orders)
    for order in ruleset.orders_in(turn.campaign):
        if order.name == action.order and turn.move.answers:
            value = read_choice("an order", turn.move.answers[0], order.values)
            character = turn.put(replace(character, orders={**character.orders, order.name: value}))
            line = f"{order.about}: {order.values[value]}"
            turn.log(f"{character.name} has new standing orders", [line], character)
    menus = []
    for order in ruleset.orders_in(turn.campaign):
        now = order.value_in(character.orders)
        options = [Option(f"{order.about}: {t}", v, v == now) for v, t in order.values.items()]
        menus.append(Menu(order.about, actions.Orders(character.id, order.name), options))
    lines = [f"What {character.name} does if the GM finishes a rest before you have pressed Done."]
    title = f"{character.name}'s standing orders"
    controls: list[Row] = [*menus, [Button("Sheet", actions.OpenSheet(character.id))]]
    return Card(title, lines, (), controls, "Each choice is saved at once.", private=True)
