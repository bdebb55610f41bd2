"""Promise 4: a correction changes what was meant, and no more."""

from msgspec.structs import asdict, replace

from tests.promises.past import history, taken_back
from tests.promises.reading import (
    called,
    ends_the_rest,
    full_hp,
    is_fifth,
    pairs,
    text_of,
    warnings_accepted,
)

_NOT_THE_REST = ("Damage", "Adjust", "Edit", "Create", "Delete", "Kits", "Traits", "HouseRule")
_STATE = {"hp", "dead", "successes", "failures", "wakes_in", "knocked_out"}
_DAY = {"rest_day", "short_rests", "long_rested", "short_rests_beyond", "long_rests_beyond"}
# What else may change with a field, short of a death or a revival.
_FOLLOWS = {
    **dict.fromkeys(("hp", "state", "successes", "failures"), _STATE),
    **dict.fromkeys(("max_hp", "drained", "exhaustion"), frozenset({"hp"})),
    **dict.fromkeys(("hit_dice", "d6", "d8", "d10", "d12"), frozenset({"dice"})),
    **dict.fromkeys(("short_rests", "long_rested"), _DAY),
    **dict.fromkeys(("rage", "precognition", "grace"), frozenset({"scores"})),
    **dict.fromkeys(("max_rage", "max_precognition", "max_grace"), frozenset({"scores", "full"})),
    "aid": {"hp", "aid_ends_in"},
}


def adjust_changes_its_own_field(step):
    following = any(member.following for member in step.before.resting.values())
    if not step.does("Adjust") or following or ends_the_rest(step):
        return
    field, meant = step.action.field, step.events[0].about[0]
    for was, now in pairs(step):
        old, new = was.sheet, now.sheet
        assert was.id == meant or was == now
        if old.dead != new.dead:
            continue
        changed = {name for name, value in asdict(old).items() if value != getattr(new, name)}
        assert changed <= {field, *_FOLLOWS.get(field, ())}
        if field in ("max_hp", "aid", "drained", "exhaustion"):
            assert new.hp == min(old.hp, full_hp(step.ruleset, step.after, new))
        elif field.startswith("max_"):
            assert new.scores == tuple(map(min, old.scores, new.full))


def _public(state):
    """Without standing orders and /character use."""
    plain = {id: replace(character, orders={}) for id, character in state.characters.items()}
    return replace(state, active={}, characters=plain)


def undo_and_redo_restore_exactly_what_was(step):
    if step.does("Undo"):
        gone = taken_back(history(step)[0], step)
        assert _public(step.after) == _public(gone[0].before)
    elif step.does("Redo"):
        assert _public(step.after) == _public(history(step)[1][-1][-1].after)
        assert step.on.step.before.characters.keys() == step.after.characters.keys()


def private_choices_outlast_undo(step):
    if step.does("Undo", "Redo"):
        assert all(was.orders == now.orders for was, now in pairs(step))
        for user, id in step.before.active.items():
            assert id not in step.after.characters or step.after.active.get(user) == id


def a_player_undoes_only_their_own_last_slip(step):
    if step.does("Undo") and not step.by_gm:
        (gone,) = taken_back(history(step)[0], step)
        assert gone.user == step.user and not any(event.rolls for event in gone.events)
        assert step.before.in_rest == step.after.in_rest


def undoing_a_rest_says_what_goes_with_it(step):
    if not (step.does("Undo") and step.action.whole_rest):
        return
    gone = taken_back(history(step)[0], step)
    assert ("whole rest" in step.reply.card.title) == any(s.does("Approve") for s in gone)
    asked = "".join(text_of(message.card) for _, message in warnings_accepted(step))
    for other in (s for s in gone if s.does(*_NOT_THE_REST)):
        assert other.events[0].headline in asked or " more" in asked


def _carried(character):
    """What a move must leave as it is. Times are told by the new campaign's clock."""
    sheet = asdict(character.sheet)
    if is_fifth(character.sheet):
        kept = ("max_hp", "temp", "dice", "kits", "exhaustion", "traits", "aid", "aid_ends_in")
        sheet = {name: sheet[name] for name in (*kept, "drained", "dead", "wakes_in", "failures")}
    return character.name, character.owner, character.away, sheet


def a_move_takes_characters_as_they_are_to_one_place(step):
    if not step.does("MoveCharacters"):
        return
    were, are = (
        sorted(
            (_carried(c) for r in records.values() for c in r.state.characters.values()), key=str
        )
        for records in (step.were, step.are)
    )
    assert were == are
    (target,) = [r for id, r in step.are.items() if id != step.campaign and r != step.were.get(id)]
    for name in step.action.who.split(", "):
        left, arrived = called(step.before, name), called(target.state, name)
        assert left.id not in step.after.characters
        if is_fifth(left.sheet):
            most = full_hp(target.ruleset, target.state, arrived.sheet)
            assert arrived.sheet.hp == min(left.sheet.hp, most)


CHECKS = [
    adjust_changes_its_own_field,
    undo_and_redo_restore_exactly_what_was,
    private_choices_outlast_undo,
    a_player_undoes_only_their_own_last_slip,
    undoing_a_rest_says_what_goes_with_it,
    a_move_takes_characters_as_they_are_to_one_place,
]
