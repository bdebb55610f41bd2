"""What someone might put in a form, or pick from a menu."""

import re

from tests.support.monkey.cast import SHEETS
from tests.support.monkey.commands import BLOWS, CURES, HITS


def is_dice_form(form):
    return form.title.startswith("Roll, ")


def picked(pick, options, many, required=True):
    most = min(2, len(options)) if many else 1
    return [option.value for option in pick.sample(options, pick.randint(int(required), most))]


def _faces(pick, field):
    count, sides = map(int, re.match(r"(\d+)d(\d+)", field.label).groups())
    return " ".join(str(pick.randint(1, sides)) for _ in range(count))


def _updated(pick, text):
    """Update HP's box, with some of its numbers changed."""

    def another(found):
        if pick.random() < 0.7:
            return found[0]
        return f" {pick.randint(0, int(found[2] or 6))}{found[1] or ''}"

    return re.sub(r" \d+(/(\d+))?", another, text)


def _answer(pick, ruleset, form, field):
    if field.options:
        return ",".join(picked(pick, field.options, field.many, field.required))
    if field.label != "Amount":
        return pick.choice(["", "3", "12", "d6"])
    if ruleset.key == "xceptional":
        return pick.choice(HITS)
    return pick.choice(BLOWS if form.title == "Damage" else CURES)


def filled(pick, ruleset, form):
    if pick.random() < 0.04:
        return [picked(pick, f.options, False)[0] if f.options else "oops" for f in form.fields]
    if is_dice_form(form):
        return [_faces(pick, field) for field in form.fields]
    if form.title == "Update HP":
        return [_updated(pick, form.values[0])]
    if form.fields == ruleset.sheets.form:
        return list(pick.choice(SHEETS[ruleset.key]))
    return [_answer(pick, ruleset, form, field) for field in form.fields]
