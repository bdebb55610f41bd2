"""Removing an offer's buttons once they could only refuse.

An offer is a public card that waits for one answer: a request, an interrupted rest or an undo.
"""

from dataclasses import dataclass, replace
from functools import partial

from cachetools import TTLCache

from bot.engine.actions import Offered, Resume
from bot.engine.cards import Card
from bot.service import admission
from bot.service.caller import Stamp
from bot.service.replies import Reply
from bot.service.undo import Redo
from bot.ui.builder import MessageRef, buttons_of
from bot.ui.live import Delivery, keep_trying

_KEPT_SECONDS = 7 * 24 * 3600
_MAX_PER_CAMPAIGN = 20


@dataclass(frozen=True)
class _Offer:
    stamp: Stamp
    actions: list[Offered]
    card: Card | None = None  # unknown, if it was posted before a restart


def offered_actions(card: Card) -> list[Offered]:
    """Return the actions of the card's buttons that are removed once its offer is over."""
    return [button.move for button in buttons_of(card) if isinstance(button.move, Offered)]


class OpenOffers:
    """Watches the messages whose offers are unanswered, and closes each when it is over."""

    def __init__(self, delivery: Delivery) -> None:
        self._delivery = delivery
        self._by_campaign: TTLCache[int, dict[MessageRef, _Offer]] = TTLCache(2000, _KEPT_SECONDS)

    def _add_offer(self, at: MessageRef, offer: _Offer) -> None:
        """Watch an offer, and forget the campaign's oldest if it now has too many."""
        offers = {**self._by_campaign.get(offer.stamp.campaign, {}), at: offer}
        self._by_campaign[offer.stamp.campaign] = dict(list(offers.items())[-_MAX_PER_CAMPAIGN:])

    def watch(self, at: MessageRef | None, stamp: Stamp, card: Card) -> None:
        """Watch a posted card, if it makes an offer."""
        if at and (actions := offered_actions(card)):
            self._add_offer(at, _Offer(stamp, actions, card))

    def watch_pressed(self, at: MessageRef | None, reply: Reply) -> None:
        """Watch the offer that the reply's press was on, if it is unknown, as after a restart."""
        if at and reply.pressed_offer:
            stamp, action = reply.pressed_offer
            if at not in self._by_campaign.get(stamp.campaign, {}):
                self._add_offer(at, _Offer(stamp, [action]))

    def unwatch(self, campaign: int, at: MessageRef | None) -> None:
        """Stop watching a message's offer, without closing it."""
        if at:
            self._by_campaign.get(campaign, {}).pop(at, None)

    async def close_finished(self, reply: Reply) -> None:
        """Close the answered or lapsed offers of the campaigns that the reply concerns."""
        campaigns, answer = {record.id for record in reply.changed}, None
        if reply.pressed_offer:
            stamp, action = reply.pressed_offer
            campaigns.add(stamp.campaign)
            answer = action if reply.changed else None
        for campaign in campaigns:
            for at, offer in list(self._by_campaign.get(campaign, {}).items()):
                answered = campaign == reply.stamp.campaign and answer in offer.actions
                lapsed = answered or await admission.offer_has_lapsed(
                    self._delivery.store, offer.stamp, offer.actions[0], at.id
                )
                if lapsed and self._by_campaign.get(campaign, {}).get(at) is offer:
                    self.unwatch(campaign, at)
                    close = partial(self._close_offer, at, offer, answer if answered else None)
                    await keep_trying(close, "close an offer")

    async def _close_offer(self, at: MessageRef, offer: _Offer, answer: Offered | None) -> bool:
        """Replace the offer with a notice, or remove its buttons. Return whether that is done."""
        builder, card = self._delivery.builder, offer.card or Card("")
        others = [button for button in buttons_of(card) if not isinstance(button.move, Offered)]
        if isinstance(answer, Resume):
            how = "replaced by another kind of rest" if answer.instead else "resumed"
            text = f"This rest was {how}, on a new card."
            message = builder.build_notice(Card(card.title, [text]))
        elif offer.card and not (others or isinstance(offer.actions[0], Redo)):
            message = builder.build_notice(Card(card.title, ["No longer waiting for an answer."]))
        else:
            message = builder.build_single(Card("", controls=[others]), offer.stamp, None)
            message = replace(message, only_controls=True)
        return await self._delivery.channels.retire(at, message)
