"""Messages as Avrae posts them, and Read into Respite."""


def tracker(*combatants):
    """Return the initiative tracker. A combatant is written as `Bran <17/44 HP>`."""
    lines = [f"  {20 - turn}: {combatant} " for turn, combatant in enumerate(combatants)]
    return "\n".join(["```md", "Current initiative: 20 (round 3)", "=" * 32, *lines, "```"])


async def read(t, who, content="", **embed):
    """Have someone post a message, and use Read into Respite on it."""
    target = t.post(content, [embed] if embed else [])
    return await t._step(who.context_menu(t.channel, "Read into Respite", target), ())


async def read_and_save(t, who, *combatants):
    return await t.press(who, await read(t, who, tracker(*combatants)), "Save")
