"""What Discord refuses, as its documentation gives it."""

from collections.abc import Iterable, Iterator

from tests.wire.model import Json, Message, embed_texts


class Refusal(Exception):
    """(HTTP status, Discord error code, message)"""


def message_problems(m: Message) -> Iterator[str]:
    texts = [pair for embed in m.embeds for pair in embed_texts(embed)]
    ids = [c["custom_id"] for c in m.components if "custom_id" in c]
    sizes = [("embed text", len(text), limit) for text, limit in texts]
    sizes += [("custom_id", len(i), 100) for i in ids]
    sizes += [("label", len(c.get("label") or ""), 80) for c in m.components]
    sizes += [("select options", len(c.get("options", [])), 25) for c in m.components]
    rows = m.body.get("components") or []
    sizes += [("rows", len(rows), 5), *(("row", len(row["components"]), 5) for row in rows)]
    sizes += [("embed fields", len(e.get("fields", [])), 25) for e in m.embeds]
    sizes += [("content", len(m.body.get("content") or ""), 2000), ("embeds", len(m.embeds), 10)]
    sizes += [("embed total", sum(len(text) for text, _ in texts), 6000)]
    yield from (f"{what}: {size} > {limit}" for what, size, limit in sizes if size > limit)
    if len(ids) != len(set(ids)):
        yield "duplicate custom_id"
    if not (m.text or m.embeds or m.components or m.attachments):
        yield "empty message"
    yield from select_problems(m.components)


def select_problems(controls: Iterable[Json]) -> Iterator[str]:
    for control in controls:
        if control.get("min_values") == 0 and control.get("required", True):
            yield "a required select with min_values 0"


def modal_problems(modal: Json) -> Iterator[str]:
    rows = modal["components"]
    sizes = [("title", len(modal["title"]), 45), ("custom_id", len(modal["custom_id"]), 100)]
    sizes += [("rows", len(rows), 5), *(("label", len(row["label"]), 45) for row in rows)]
    yield from (f"{what}: {size} > {limit}" for what, size, limit in sizes if size > limit)
    yield from select_problems(row["component"] for row in rows)


def schema_problems(node: Json) -> Iterator[str]:
    options = node.get("options", [])
    if len(options) > 25 or len(node.get("choices", [])) > 25:
        yield f"{node['name']}: more than 25 options or choices"
    if len(node["name"]) > 32 or len(node.get("description", "")) > 100:
        yield f"{node['name']}: name or description too long"
    for option in options:
        yield from schema_problems(option)
