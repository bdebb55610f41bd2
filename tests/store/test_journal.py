"""Before-images as edits, and what a save refuses."""

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from bot.engine.actions import Approve, AskRest, Damage
from bot.store import history, journal
from tests.support.monkey import GM, playing


class Node(msgspec.Struct, frozen=True, omit_defaults=True):
    number: int | None = 7
    items: tuple[int, ...] = (1,)
    named: dict[str, int | None] = {}
    children: "dict[int, Node]" = {}
    only: "Node | None" = None


SMALL = st.integers(0, 3)
NODES = st.recursive(
    st.just(Node()),
    lambda nodes: st.builds(
        Node,
        st.none() | SMALL,
        st.lists(SMALL, max_size=3).map(tuple),
        st.dictionaries(st.sampled_from("abcd"), st.none() | SMALL),
        st.dictionaries(SMALL, nodes),
        st.none() | nodes,
    ),
    max_leaves=8,
)


def through(start, text):
    edits = msgspec.json.decode(text, type=list[history.Edit])
    return msgspec.json.decode(msgspec.json.encode(history.with_edits(start, edits)), type=Node)


@given(NODES, NODES)
def test_the_edits_between_two_values_turn_one_into_the_other_in_the_same_order(start, end):
    text = msgspec.json.encode(history.edits_between(start, end))
    assert through(start, text) == end
    assert start.named == end.named or list(through(start, text).named) == list(end.named)


@pytest.mark.parametrize(
    "edits",
    [
        '[{"at": ["__class__"], "to": 1}]',
        '[{"at": ["number"]}]',
        '[{"at": ["number", 0], "to": 1}]',
        '[{"at": ["items", 2]}]',
        '[{"at": ["items", 0], "to": 1}]',
        '[{"at": ["children", 5, "number"], "to": 1}]',
        '[{"at": ["named"], "to": {}}, {"at": ["named", "a"], "to": 1}]',
        '[{"at": ["number"], "to": "one"}]',
    ],
)
def test_an_edit_that_does_not_fit_is_a_decoding_error(edits):
    with pytest.raises(msgspec.DecodeError):
        through(Node(), edits)


def spoilings(state):
    id, character = next(iter(state.characters.items()))
    sheet = replace(character.sheet, hp=-1)
    yield replace(state, clock=-1)
    yield replace(state, characters=state.characters | {id: replace(character, sheet=sheet)})
    members = state.resting | {id: replace(state.resting[id], before=sheet)}
    yield replace(state, rest=replace(state.rest, members=members))


async def test_a_state_that_would_not_load_again_is_never_stored(tmp_path):
    async with playing(tmp_path / "respite.db", "revisited", 1) as monkey:
        await monkey.do(GM, Damage("Quill", "20"))
        await monkey.insist(GM, AskRest("long"))
        await monkey.insist(GM, Approve())
        old = await monkey.record()
        for state in spoilings(old.state):
            with pytest.raises(msgspec.ValidationError):
                async with monkey.store.session() as db:
                    await journal.save(
                        db, old, replace(old, state=state), [], journal.Author(GM), True
                    )
        assert await monkey.record() == old
