"""/time skip: night after night, each as Finish would play it."""

from bot.engine.actions import Skip
from bot.engine.rests import AnyRests
from bot.engine.state import MAX_DAYS, Rest
from bot.engine.text.cards import Card
from bot.engine.text.formatting import count
from bot.engine.text.parsing import within
from bot.games.xceptional.advice import warnings
from bot.games.xceptional.commands import rolling
from bot.games.xceptional.commands.rolling import XceptionalTurn
from bot.games.xceptional.rules.sheet import Night
from bot.play.rests import finishing


def _play_nights(turn: XceptionalTurn, end: int) -> None:
    while turn.campaign.clock < end:
        hurt = [c for c in turn.campaign.living if c.sheet.hits]
        turn.change(rest=Rest(turn.serial, "night", turn.campaign.clock, approved=True))
        for character in hurt:
            turn.join(character, Night())
        rolling.finish_night(turn)
        turn.change(rest=None, clock=turn.campaign.clock if hurt else end)


def skip(rests: AnyRests, turn: XceptionalTurn, action: Skip) -> Card:
    turn.require_gm("skip days")
    nights = count(within("Days", action.days, 1, MAX_DAYS), "night")
    unconscious = [c for c in turn.campaign.present if c.sheet.unconscious]
    risks = warnings.risks(turn.campaign, unconscious, action.days + turn.campaign.in_rest)
    finishing.before_time_passes(rests, turn, f"Skip {nights}?", risks)
    end = turn.campaign.clock + action.days
    span = f"{turn.clock.time(turn.campaign.clock)} → {turn.clock.time(end)}"
    turn.log(f"{nights} skipped", [span])
    hurt = [c for c in turn.campaign.living if c.sheet.hits]
    _play_nights(turn, end)
    footer = "/log has every roll." if hurt else ""
    return Card(f"🕰️ {nights} skipped", [span, *map(turn.line, hurt)], footer=footer, tone="rest")
