"""What a change of house rules does, in sentences and in a few words."""

from collections import Counter
from collections.abc import Iterator, Mapping

from bot.engine.settings import Setting
from bot.engine.text.formatting import titled
from bot.games.dnd5e.house_rules.files import READY_MADE
from bot.games.dnd5e.house_rules.layer import Layer
from bot.games.dnd5e.house_rules.settings import settings_of
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.text import event_rules, rest_kinds
from bot.games.dnd5e.text.own_rules import of_setting, of_use_and_events, own_rules


def _of_rests(was: HouseRules, now: HouseRules) -> Iterator[str]:
    """Yield what has changed in each kind, whether by its own fields, a dial, a tick or `like`."""
    for key in _differing(was.rests, now.rests):
        before, after = was.rests.get(key), now.rests.get(key)
        if before and after:
            yield rest_kinds.sentence(after, rest_kinds.differing(before, after), now)
        elif after:
            yield rest_kinds.whole(after, now)
        elif before:
            yield f"No longer a kind of rest: {before.name}."


def _changed_settings(
    old: Layer, new: Layer, now: HouseRules
) -> Iterator[tuple[Setting, str, str]]:
    """Yield each setting that has changed, with its value before and after."""
    for setting in settings_of(now.preset.key):
        before, after = setting.value_in(old.settings), setting.value_in(new.settings)
        if before != after:
            yield setting, before, after


def differences(old: Layer, was: HouseRules, new: Layer, now: HouseRules) -> list[str]:
    """Return what a change does, or nothing if it does nothing."""
    lines = [
        f"{of_setting(setting, new, now)} ({setting.name} {before} → {after})"
        for setting, before, after in _changed_settings(old, new, now)
    ]
    earlier, later = Counter(of_use_and_events(old, was)), Counter(of_use_and_events(new, now))
    lines += (later - earlier).elements()
    kept = tuple(READY_MADE[name][1] for name in new.use)
    lines += [
        f"No longer: {line}" for line in (earlier - later).elements() if not line.startswith(kept)
    ]
    lines += _of_rests(was, now)
    if not lines and was.rules != now.rules:
        lines.append("The same rules run in a new order.")
    return lines


def _differing(old: Mapping[str, object], new: Mapping[str, object]) -> list[str]:
    return [key for key in {**old, **new} if old.get(key) != new.get(key)]


def changed_names(old: Layer, was: HouseRules, new: Layer, now: HouseRules) -> str:
    """Return a few words for each rule that a change touches."""
    names = [
        f"{setting.name} {before} → {after}"
        for setting, before, after in _changed_settings(old, new, now)
    ]
    names += [f"{READY_MADE[name][0]} (on)" for name in new.use if name not in old.use]
    names += [f"{READY_MADE[name][0]} (off)" for name in old.use if name not in new.use]
    for key in _differing(old.rests, new.rests):
        if key in was.rests and key in now.rests:
            fields = _differing(old.rests.get(key, {}), new.rests.get(key, {}))
            names.append(f"{now.rests[key].name} ({', '.join(fields)})")
        elif key in now.rests:
            names.append(f"{now.rests[key].name} (added)")
        else:
            names.append(f"{was.rests[key].name} (removed)")
    names += [
        f"{now.rests[key].name} (follows)"
        for key in _differing(was.rests, now.rests)
        if key in was.rests and key in now.rests and key not in ("short", "long")
        if old.rests.get(key) == new.rests.get(key)
    ]
    names += map(titled, _differing(old.counters, new.counters))
    earlier, later = (
        Counter(event_rules.sentence(rule, house).rstrip(".") for rule in own_rules(own, house))
        for own, house in ((old, was), (new, now))
    )
    names += [f"{rule} (added)" for rule in later - earlier]
    names += [f"{rule} (removed)" for rule in earlier - later]
    names += [f"the table {titled(key)}" for key in _differing(old.tables, new.tables)]
    return "; ".join(names) or "their order"
