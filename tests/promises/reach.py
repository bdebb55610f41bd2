"""What random play has really done, read from the steps that counted."""

from tests.promises.reading import is_fifth, pairs, state_word
from tests.support.monkey.cast import NEXT_DOOR, THREAD

EVERYWHERE = {
    *("Damage", "Heal", "BoardDamage", "BoardHeal", "BoardRest", "UpdateHP", "Adjust", "Edit"),
    *("Approve", "Deny", "Interrupt", "Resume", "LeaveOut", "Done", "Finish", "Skip"),
    *("Orders", "Use", "Away", "Undo", "Redo", "a player's undo", "undoing a whole rest"),
    *("a list", "a share", "dice in an amount", "real dice", "a death", "a waking"),
    *("a move to a thread", "a move to another campaign", "play away from home"),
    *("an old card", "an old prompt", "an old form", "an old board", "a stale press refused"),
    *("the party changes in a rest", "orders change in a rest", "a house rule changes in a rest"),
}
PLANS = {"Accept", "TreatAll", "an old plan"}
FIFTH = {
    *("SetHP", "Traits", "Exhaust", "Advance", "Kits", "DeathSave", "GiveFirstAid", "Refill"),
    *("Spend", "AllowRevival", "aid", "drained", "temp", "the Healer feat", "Spare the Dying"),
}
FIFTH_2024 = {"AcceptFeat", "Durable's die"}

WANTED = {
    "xceptional": EVERYWHERE | PLANS | {"Attempt", "Guide", "Recover", "FightForLife"},
    "revisited-2014": EVERYWHERE | FIFTH | PLANS | {"Treat"},
    "revisited-2024": EVERYWHERE | FIFTH | PLANS | FIFTH_2024 | {"Treat"},
    "5e-2014": EVERYWHERE | FIFTH,
    "5e-2024": EVERYWHERE | FIFTH | FIFTH_2024,
}


def _stale_things(step):
    source = step.on.step if step.on else step.form_of
    if source is None or source.are.get(step.campaign) == step.were[step.campaign]:
        return {}
    kind = step.on.kind if step.on else "form"
    return {
        "an old card": kind == "rest" and step.counted,
        "an old board": kind == "board" and bool(step.reply.form),
        "an old form": kind == "form" and step.counted,
        "an old prompt": kind == "answer" and step.on.card.private and step.counted,
        "an old plan": step.label == "Accept" and step.on.card.private,
        "a stale press refused": step.reply.refused,
    }


def _deeds(step):
    told = "\n".join(line for event in step.events for line in (event.headline, *event.lines))
    rolls, resting = [roll for event in step.events for roll in event.rolls], step.before.in_rest
    words = [(state_word(was.sheet), state_word(now.sheet)) for was, now in pairs(step)]
    found = {
        type(step.action).__name__: True,
        "BoardRest": any(type(s.action).__name__ == "BoardRest" for s in step.trail()),
        "a player's undo": step.does("Undo") and not step.by_gm,
        "undoing a whole rest": step.does("Undo") and step.action.whole_rest,
        "a list": step.does("Damage") and sum(was != now for was, now in pairs(step)) > 1,
        "a share": step.does("Damage") and step.action.half,
        "dice in an amount": step.does("Damage") and "d" in step.action.amount and rolls,
        "real dice": any(roll.entered for roll in rolls),
        "a death": any(was != now == "dead" for was, now in words),
        "a waking": any(was != now == "awake" for was, now in words),
        "a move to a thread": step.does("MoveCharacters") and step.action.channel == THREAD,
        "a move to another campaign": step.does("MoveCharacters")
        and step.action.channel == NEXT_DOOR,
        "play away from home": step.campaign != min(step.were) and not step.does("MoveCharacters"),
        "the party changes in a rest": resting and step.does("Away", "Create", "Delete"),
        "orders change in a rest": resting and step.does("Orders"),
        "a house rule changes in a rest": resting and step.does("HouseRule"),
        "the Healer feat": told.startswith("Healer feat:"),
        "Durable's die": told.startswith("Durable:"),
        "Spare the Dying": "Spare the Dying" in told,
    }
    for was, now in pairs(step) if step.does("Damage", "Heal") else ():
        for field in ("aid", "drained", "temp") if is_fifth(was.sheet) else ():
            if getattr(now.sheet, field) > getattr(was.sheet, field):
                found[field] = True
    return found


def reached(step):
    found = _stale_things(step) | (_deeds(step) if step.counted else {})
    return {name for name, happened in found.items() if happened}
