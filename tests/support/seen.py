"""What people see of the bot's messages in SimCord."""

import re

from bot.ui import builder
from bot.ui.markup import Links, Markdown
from tests.wire.model import as_read


def embeds_json(card):
    """Return the card's embeds as Discord would receive them."""
    pages = builder.build_pages(card, Markdown(Links(), None))
    return [embed.to_dict() for page in pages for embed in page]


def text_of(message):
    parts = [message.content]
    for embed in message.embeds:
        parts += [embed.title, embed.description]
        parts += [part for field in embed.fields for part in (field.name, field.value)]
        parts.append(embed.footer.text)
    return as_read("\n".join(part for part in parts if part))


def controls_of(message):
    rows = [row if isinstance(row, dict) else row.to_dict() for row in message.components]
    return [control for row in rows for control in row["components"]]


def labels_of(message):
    return [control["label"] for control in controls_of(message) if "label" in control]


def _held(box):
    if "options" in box:
        return ",".join(o["label"] for o in box["options"] if o.get("default")) or None
    return box.get("value")


class Seen:
    """What one interaction put on the screen. The last message is the one that matters."""

    def __init__(self, result, posted=()):
        """`posted` are the messages that the bot sent to the channel itself."""
        assert result.acknowledged, "the bot stayed silent"
        self.result, self.form = result, result.modal
        answers = [m for m in (result.response, *result.followups) if m]
        everything = sorted({m.id: m for m in (*posted, *answers)}.values(), key=lambda m: m.id)
        self._pings = [m.content for m in everything if m.content.startswith("<@")]
        self.messages = [m for m in everything if m.embeds or m.content not in self._pings]
        self.text = "\n".join(map(text_of, self.messages))
        self.lines = self.text.splitlines()
        self.private = bool(self.messages) and all(m.ephemeral for m in self.messages)
        self.controls = [c for m in self.messages for c in controls_of(m)]
        self.buttons = [c["label"] for c in self.controls if "label" in c]

    @property
    def pings(self):
        return self._pings

    @property
    def message(self):
        return next((m for m in self.messages if m.components), self.messages[-1])

    @property
    def in_bold(self):
        """The text that is in bold, as the name is on each character's line."""
        return re.findall(r"\*\*(.+?)\*\*", self.text)

    @property
    def fields(self):
        """What each field of the form holds: its text, or the labels picked, with commas."""
        return {row["label"]: _held(row["component"]) for row in self.form["components"]}

    @property
    def captions(self):
        """Each field's label, with the line under it in brackets."""
        return [
            f"{row['label']} ({row['description']})" if row.get("description") else row["label"]
            for row in self.form["components"]
        ]

    def options(self, field):
        row = next(row for row in self.form["components"] if field in row["label"])
        return [option["label"] for option in row["component"]["options"]]

    def __contains__(self, text):
        return text in self.text

    def __repr__(self):
        return f"{self.text}\n{self.buttons}"
