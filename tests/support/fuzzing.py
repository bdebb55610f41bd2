"""Good JSON with a few of its values replaced by arbitrary ones."""

import copy

from hypothesis import strategies as st

JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.integers(-3, 30)
    | st.floats()
    | st.text(max_size=6)
    | st.sampled_from(["max", "d8", "class", "13", "\ud83d", "9" * 300]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3)
    ),
    max_leaves=5,
)


def places(node):
    if isinstance(node, list | dict):
        for key in range(len(node)) if isinstance(node, list) else node:
            yield node, key
            yield from places(node[key])


def mutate(good, data):
    document = [copy.deepcopy(good)]
    for _ in range(data.draw(st.integers(1, 3))):
        spots = list(places(document))
        node, key = spots[data.draw(st.integers(0, len(spots) - 1))]
        node[key] = data.draw(JSON)
    return document[0]
