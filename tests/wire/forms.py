"""Filling in a form, as a person would."""

from collections.abc import Sequence

from tests.wire.model import Json


def filled(box: Json, answer: str | Sequence[str] | None) -> str | list[str]:
    """A text box's text, or a menu's picked values. With no answer, what it held when opened."""
    if "options" not in box:
        return box.get("value") or "" if answer is None else answer
    options = box["options"]
    if answer is None:
        return [option["value"] for option in options if option.get("default")]
    wanted = [answer] if isinstance(answer, str) else answer
    return [_value(options, name) for name in wanted if name]


def _value(options: list[Json], name: str) -> str:
    exact = [option for option in options if name in (option["value"], option["label"])]
    near = [option for option in options if name in option["label"]]
    if not near + exact:
        raise LookupError(f"no {name!r} among {[option['label'] for option in options]}")
    return (exact + near)[0]["value"]
