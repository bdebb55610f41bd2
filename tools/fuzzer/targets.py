"""Every place that takes text, found from the command tree and the buttons that it leads to."""

from discord import ComponentType
from msgspec import Struct
from msgspec.structs import replace

from tools.fuzzer import scenes
from tools.fuzzer.finds import Step
from tools.fuzzer.stage import Unplayable

_LONGEST_OPTION, _LONGEST_FIELD = 6000, 4000
_MOST_BUTTONS = 12


class Target(Struct, frozen=True):
    """One text: an option's name or a form's field, in a step that reaches it.

    `others` has values for the command's options, which decide how far the text gets.
    """

    name: str
    step: Step
    place: str | int
    longest: int
    others: dict[str, list[str]] = {}

    def holding(self, step, text):
        if isinstance(self.place, str):
            return replace(step, options={**step.options, self.place: text})
        answers = list(step.answers)
        answers[self.place] = text
        return replace(step, answers=tuple(answers))

    def text_in(self, step):
        return (step.options if isinstance(self.place, str) else step.answers)[self.place]


def _is_text(parameter):
    return parameter.type.name == "string" and not parameter.choices


async def _values(stage, command, parameter):
    """Return values for an option: what autocomplete offers, with the scene's cast for names."""
    if parameter.choices:
        return [choice.value for choice in parameter.choices]
    if not parameter.autocomplete:
        return ["1"]
    name = parameter.display_name
    offers = await stage.play(Step(command.qualified_name, {name: ""}, typing=name))
    values = [offer["value"] for offer in offers]
    if set(values) & set(scenes.names(200)):
        return [scenes.HURT, scenes.DYING, scenes.HEALER]
    return values or ["1"]


def _stand_in(stage, parameter):
    """Return a value for a required option that is not text."""
    by_type = {
        "integer": 1,
        "boolean": True,
        "channel": stage.table.channel,
        "attachment": ("file.json", b"{}"),
    }
    return by_type.get(parameter.type.name, stage.table.outsider)


async def discover(stage):
    """Return a target for each text option, each autocomplete, and each form's text fields."""
    targets, forms = [], {}
    for command in list(stage.world.env.bot.tree.walk_commands()):
        if not hasattr(command, "parameters"):
            continue
        texts = [p for p in command.parameters if p.type.name == "string"]
        others = {p.display_name: await _values(stage, command, p) for p in texts}
        required = {
            p.display_name: others[p.display_name][0]
            if p.display_name in others
            else _stand_in(stage, p)
            for p in command.parameters
            if p.required
        }
        step = Step(command.qualified_name, required)
        for parameter in filter(_is_text, texts):
            option, longest = parameter.display_name, parameter.max_value or _LONGEST_OPTION
            name = f"/{step.command} {option}"
            targets.append(Target(name, step, option, longest, others))
            if parameter.autocomplete:
                typing = Step(step.command, typing=option)
                targets.append(Target(f"{name}, autocomplete", typing, option, longest, others))
        if step.command.partition(" ")[0] not in ("config", "campaign", "privacy"):
            switches = [p.display_name for p in command.parameters if p.type.name == "boolean"]
            for options in (required, *({**required, switch: True} for switch in switches)):
                await _find_forms(stage, replace(step, options=options), forms)
    return targets + list(forms.values())


async def _find_forms(stage, step, forms):
    """Add the fields of the form that a step opens, or that a button or two lead to from it."""
    try:
        seen = await stage.play(step)
    except Unplayable:
        return
    finally:
        await stage.put_back()
    if seen.form:
        rows = seen.form["components"]
        boxes = [row["component"] for row in rows]
        answers = tuple(map(_usual_answer, boxes))
        for place, (row, box) in enumerate(zip(rows, boxes, strict=True)):
            if box["type"] == ComponentType.text_input.value:
                name = f"{' > '.join([f'/{step.command}', *step.presses])}: {row['label'][:30]}"
                longest = box.get("max_length", _LONGEST_FIELD)
                target = Target(name, replace(step, answers=answers), place, longest)
                forms.setdefault((tuple(seen.fields), place), target)
    elif step.presses in ((), ("More…",)):
        for label in list(dict.fromkeys(seen.buttons))[:_MOST_BUTTONS]:
            await _find_forms(stage, replace(step, presses=(*step.presses, label)), forms)


def _usual_answer(box):
    if "options" in box:
        return [box["options"][-1]["label"]] if box.get("required", True) else []
    return None if box.get("value") else "1"
