"""Measuring single requests, and following the buttons, menus and forms on their answers."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from tests.support.hosted import LABELS
from tools.benchmark.load import is_refusal
from tools.benchmark.parties import random_forms
from tools.benchmark.rig import processor_ms_when_idle

DEPTH = 4  # controls followed from one command
ENOUGH_MS = 1000  # a control that has taken this much in all is not used again
_MODAL, _BUTTON, _FILE_BOX = 9, 2, 19
_ACTION = re.compile(r'\["(\w+)"')


class Cost(NamedTuple):
    ms: float
    requests: int


class Meter:
    """The costs in one ruleset, by the name of the command or control. Refusals are left out."""

    def __init__(self, wire, process):
        self.wire, self.process = wire, process
        self.costs, self.tries, self.seen = defaultdict(list), Counter(), set()

    async def measure(self, name, request):
        """Return the request's reply. Its cost includes what follows the answer, such as pings."""
        api = self.wire.api
        began, sent = await processor_ms_when_idle(self.process), api.requests
        reply = await request
        cost = Cost(await processor_ms_when_idle(self.process) - began, api.requests - sent)
        assert reply.acked and "went wrong" not in reply.text, name
        self.tries[name] += 1
        self.seen.add(name)
        if not is_refusal(reply):
            self.costs[name].append(cost)
        return reply


class Explorer:
    """Sends one party's requests through a meter, and uses the controls that come back."""

    def __init__(self, meter, party):
        self.meter, self.party, self.wire, self.pick = meter, party, party.wire, party.pick
        self.source = ""  # the latest command or named control
        self.during = ""  # added to the names of requests, such as ", long rest"

    async def measure(self, name, request):
        self.source = name.partition(" → ")[0]
        return await self.meter.measure(name, request)

    async def command(self, command, user=None, label="", depth=DEPTH, **options):
        """Run a command, as the GM by default, and follow the controls on its answer."""
        name = f"/{command} {label}".strip() + self.during
        reply = await self.measure(name, self.party.do(command, user, **options))
        await self.follow(reply, user or self.party.gm, depth)
        return reply

    def name_of(self, custom_id, kind):
        """Name a control by its action or, if its id is too long to hold that, by its source."""
        action = _ACTION.search(custom_id)
        return f"{action[1]} {kind}{self.during}" if action else f"{self.source} → {kind}"

    def control_name(self, message, control):
        kind = "button" if control["type"] == _BUTTON else "menu"
        return self.name_of(control["custom_id"], "private " * message.ephemeral + kind)

    async def use(self, user, message, control):
        options = control.get("options")
        values = [self.pick.choice(options)["value"]] if options else []
        click = self.wire.click(user, message, custom_id=control["custom_id"], values=values)
        return await self.measure(self.control_name(message, control), click)

    async def press(self, user, message, label):
        """Press the button with this label, if the message has one, and go past any warning."""
        for control in message.components:
            if control.get("label") == label:
                reply = await self.use(user, message, control)
                if reply.messages and reply.ephemeral:
                    await self.press(user, reply.message, "Go ahead")
                return

    def answer(self, label, box):
        if "options" in box:
            wanted = box.get("required", True) and not any(o.get("default") for o in box["options"])
            return self.pick.choice(box["options"])["value"] if wanted else None
        if "name" in label.lower():
            return self.pick.choice(["Grit", "Vigil", "Hope", "Omen", "Favour"])
        if text := box.get("value"):
            return re.sub(r"\d+(?=/)", "1", text, count=1)  # a wound, in Update HP's box
        return "2" if box.get("required", True) else None

    async def submit(self, user, opened):
        name = self.name_of(opened.data["custom_id"], "form")
        boxes = {r["label"]: r["component"] for r in opened.data["components"]}
        if any(box["type"] == _FILE_BOX for box in boxes.values()):
            self.meter.seen.add(name)  # the loopback Discord cannot fill in a file box
            return None
        answers = {label: self.answer(label, box) for label, box in boxes.items()}
        if tuple(boxes) == LABELS[self.party.ruleset]:
            (sheet,) = random_forms(self.pick, self.party.ruleset, ["Guard"]).values()
            answers = dict(zip(boxes, sheet, strict=True))
        return await self.measure(name, self.wire.submit(user, opened, answers))

    async def explore(self, message, user, depth=DEPTH):
        """Use the message's least tried control, and follow where it leads."""
        meter = self.meter
        usable = (c for c in message.components if "custom_id" in c and not c.get("disabled"))
        controls = [(self.control_name(message, control), control) for control in usable]
        meter.seen.update(name for name, _ in controls)
        controls = [
            (name, control)
            for name, control in controls
            if sum(cost.ms for cost in meter.costs.get(name, ())) < ENOUGH_MS
        ]
        if controls and not message.deleted:
            self.pick.shuffle(controls)
            _, control = min(controls, key=lambda pair: meter.tries[pair[0]])
            reply = await self.use(user, message, control)
            if reply.kind == _MODAL or (reply.messages and reply.ephemeral):
                await self.follow(reply, user, depth - 1)

    async def follow(self, reply, user, depth):
        if depth and reply.kind == _MODAL:
            reply = await self.submit(user, reply)
        if depth and reply and reply.messages:
            await self.explore(reply.message, user, depth)
