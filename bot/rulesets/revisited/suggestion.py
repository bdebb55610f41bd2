"""Suggest and Accept, on the rest card."""

import zlib
from collections.abc import Collection, Sequence
from fractions import Fraction

from msgspec.structs import replace

from bot.engine.actions import Accept, Suggest
from bot.engine.refusal import Refusal
from bot.engine.text.cards import Button, Card, Section
from bot.engine.text.formatting import count, listed
from bot.rulesets.revisited import care, orders, spending, treating, triage, wording
from bot.rulesets.revisited.odds import ALMOST_NOTHING, THRIFTY
from bot.rulesets.revisited.sheet import Party, Play


def best_plan(party: Party) -> list[triage.Step]:
    able = care.awake(party)
    return triage.plan(party, [c for c, _ in spending.unfinished(party)], able, able)


def _kits_asked(turn: Play, steps: Sequence[triage.Step]) -> int:
    """A checksum of the kits that accepting would cost the actor."""
    gifts = [(s.giver.id, s.patient.id) for s in steps if s.giver and turn.may_act_for(s.giver)]
    return zlib.crc32(repr(gifts).encode()) if gifts else 0


def _describe(step: triage.Step) -> Section:
    parts = [f"Kit from {step.giver.name}"] if step.giver else []
    parts += [f"{'check' if parts else 'Check'} by {step.checker.name}"] if step.checker else []
    prospect = step.prospect
    lines = [
        ", then ".join(parts) or "No more treatment",
        f"{wording.average(prospect.hp)} on average, for {float(prospect.dice):.1f} dice",
    ]
    lines += [f"The kit is worth {wording.average(step.kit_adds)} of that"] if step.giver else []
    return Section(step.patient.name, lines)


def suggest(turn: Play, action: Suggest) -> Card:
    turn.require_approved()
    steps = best_plan(turn.campaign)
    if not steps:
        raise Refusal(f"No kit or die would add more than {ALMOST_NOTHING} HP now. Press Done.")
    total = wording.average(sum((step.prospect.hp for step in steps), Fraction(0)))
    kits = count(sum(step.giver is not None for step in steps), "kit use")
    reason = f"The most HP for the party, {total} on average, for {kits}."
    footer = (
        f"A kit or die is spent only if it adds more than {ALMOST_NOTHING} HP on average. "
        "Accept plays the part of your characters; a GM's plays everyone's."
    )
    accept = [[Button("Accept", Accept(_kits_asked(turn, steps)), "good")]]
    return Card("Suggested plan", [reason], [*map(_describe, steps)], accept, footer, private=True)


def _give_care(turn: Play, step: triage.Step, checkers: Collection[int]) -> bool:
    """As much of a step as has been agreed to. A kit is only ever given by its holder's press."""
    if step.giver and not turn.may_act_for(step.giver):
        return False
    checker = step.checker if step.checker and step.checker.id in checkers else None
    treating.give_care(turn, step.patient, step.giver, checker)
    return checker is step.checker


def accept(turn: Play, action: Accept) -> Card:
    turn.require_approved()
    party, steps = turn.campaign, best_plan(turn.campaign)
    involved = [*care.awake(party), *(c for c, _ in spending.unfinished(party))]
    mine = list({c.id: c for c in involved if turn.may_act_for(c)}.values())
    if not mine:
        raise Refusal("The plan has no step for your characters. Their players or a GM can accept.")
    if _kits_asked(turn, steps) not in (0, action.cost):
        return replace(suggest(turn, Suggest()), title="The plan has changed, and nothing is spent")
    turn.tell("Suggested plan accepted", [f"For {listed([c.name for c in mine])}"], *mine)
    for character in mine:
        if character.id in party.resting:
            turn.change_member(character, following=True)
    agreed = orders.following(turn.campaign) | {c.id for c in mine}
    waiting = {step.patient.id for step in steps if not _give_care(turn, step, agreed)}
    for patient, _ in spending.unfinished(turn.campaign):
        if patient.id in agreed - waiting:
            orders.heal_up(turn, patient, THRIFTY)
            turn.change_member(patient, done=True)
    turn.on_card = True
    card = turn.report()
    return replace(card, footer="The rest happens as the others accept.") if waiting else card
