"""Works out which columns each machine senses, and which of their changes must wake another."""

from collections.abc import Sequence
from typing import NamedTuple

from survsim.engine.outcomes import Layout
from survsim.errors import RuleError
from survsim.rule.base import PartyRule, Rule, Wiring
from survsim.rule.views import POLLS, behind
from survsim.scenario.journey import RATIONED, Journey

COUNTS = ("living", "alone", "standing", "today")
_TOPICS = {"living": ("death",), "alone": ("death",), "standing": ("death", "rung"), "wiped": (), "sheet": ()}


class Joined(NamedTuple):
    """One machine's place among the others."""

    rule: Rule
    wiring: Wiring
    layout: Layout
    wakes_on: frozenset[str]  # the changes after which it must look again
    can_fold: bool

    @property
    def in_turn(self) -> bool:
        """Whether members look at a store that they also change, so that each must see what the last one left."""
        return bool(self.layout.minded) and not isinstance(self.rule, PartyRule)


def join(journey: Journey, parts: Sequence[tuple[Rule, Rule]], size: int, logged: bool) -> list[Joined]:
    wirings = [part.wiring() for part, _ in parts]
    stores = {*journey.stores, *RATIONED}
    changers: dict[str, list[int]] = {}
    for index, wiring in enumerate(wirings):
        for name in dict.fromkeys(wiring.changes):
            if name not in stores:
                changers.setdefault(name, []).append(index)
    of_party = _party_tracks(journey, parts, changers)

    reads = [_reads(part, wiring, changers, of_party) for (part, _), wiring in zip(parts, wirings, strict=True)]
    sources = [
        _sources(
            journey, part, wirings[index], reads[index], {n for n, who in changers.items() if who != [index]}, of_party
        )
        for index, (part, _) in enumerate(parts)
    ]
    wakes_on = [
        frozenset(topic for source in party + members for topic in _topics(source, "rung" in read or "down" in read))
        if wiring.watchful and looks(wiring)
        else frozenset()
        for (party, members), wiring, read in zip(sources, wirings, reads, strict=True)
    ]
    watched = frozenset({"track:leg"}).union(*wakes_on)
    sensed = {topic for party, members in sources for source in party + members for topic in _topics(source, False)}
    sensed |= {"track:leg", "track:days_left", "track:animals_lost"}
    changing = {*changers, *COUNTS, "rung", "down", *RATIONED, *(f"{name}_need" for name in RATIONED)}
    changing |= {f"{name}_left" for name in stores}

    joined = []
    for index, (part, ruleset) in enumerate(parts):
        wiring, read = wirings[index], reads[index]
        tracks = tuple(name for name, who in changers.items() if index in who)
        tabled, in_columns = ((), tracks) if wiring.player else (tracks, ())
        exported = tuple(name for name in tracks if f"track:{name}" in sensed)
        changed = tuple(name for name in dict.fromkeys(wiring.changes) if name in stores)
        unchanging = (*sorted(name for name in {*read, "penalty"} - changing if " " not in name), *in_columns)
        unsensed = {f"track:{name}" for name in in_columns}
        party, members = (tuple(source for source in some if source not in unsensed) for some in sources[index])
        minded = tuple(name for name in changed if f"left:{name}" in party and journey.stores[name].carried is not None)
        layout = Layout(
            ruleset.label, size, party, members, tabled, exported, not read.isdisjoint(tabled), changed, unchanging,
            frozenset(changing - read), watched, logged, in_columns, minded,
        )  # fmt: skip
        touches = {*(f"track:{name}" for name in exported), *(f"store:{name}" for name in changed)}
        if not isinstance(part, PartyRule):
            touches |= {"death", "rung"} if "stage" in wiring.hooks else {"death"}
        # A table can tell which of its rows reach beyond the machine. Without one, any might.
        reaches_out = wiring.player and (changed or wiring.player.sends)
        can_fold = watched.isdisjoint(touches) and not (wiring.keeps or logged or reaches_out or minded)
        joined.append(Joined(part, wiring, layout, wakes_on[index], can_fold))
    return joined


def _party_tracks(journey: Journey, parts: Sequence[tuple[Rule, Rule]], changers: dict[str, list[int]]) -> set[str]:
    of_party = set()
    sheet = dict(journey.groups[0].sheet)
    for name, indices in changers.items():
        for_party = [isinstance(parts[index][0], PartyRule) for index in indices]
        label = parts[indices[-1]][0].label
        if any(for_party) and (not all(for_party) or name in sheet):
            raise RuleError(f'rule "{label}": "{name}" cannot belong both to the party and to each character')
        if not isinstance(sheet.get(name, 0), int):
            raise RuleError(f'rule "{label}": it cannot change "{name}", which is not a whole number')
        of_party |= {name} if any(for_party) else set()
    return of_party


def _reads(rule: Rule, wiring: Wiring, changers: dict[str, list[int]], of_party: set[str]) -> set[str]:
    if wiring.reads is None:
        read = {*of_party, "living", "standing"} if isinstance(rule, PartyRule) else {*changers, *RATIONED, "down"}
    else:
        read = set(map(behind, wiring.reads))
    for together in [{name, f"{name}_need"} for name in RATIONED] + [{"rung", "down"}]:
        read |= together if read & together else set()
    return read


def _sources(
    journey: Journey, rule: Rule, wiring: Wiring, read: set[str], changed_by_others: set[str], of_party: set[str]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The party's columns and the member's columns that one machine senses."""
    tracks = sorted(changed_by_others & {*read, *wiring.changes})
    party = ["scene", *(name for name in COUNTS if name in read)]
    party += [f"track:{name}" for name in tracks if name in of_party]
    party += [
        f"left:{name.removesuffix('_left')}"
        for name in sorted(read)
        if name.removesuffix("_left") in journey.stores and name.endswith("_left")
    ]
    party += [f"poll:{name}" for name in sorted(read) if name.split()[0] in POLLS and " " in name]
    if isinstance(rule, PartyRule):
        return (*party, *(() if "living" in party else ("wiped",))), ()
    members = ["sheet", *(f"track:{name}" for name in tracks if name not in of_party)]
    members += [f"portion:{name}" for name in RATIONED if name in read]
    # A machine with no clock and no stage is not told of a death, so it must see for itself.
    members += ["rung"] if "rung" in read or not is_told_of_death(wiring) else []
    return tuple(party), tuple(members)


def looks(wiring: Wiring) -> bool:
    """Whether a machine has any use for its reading between dawns and events."""
    return bool(wiring.clocks or wiring.hooks & {"wake", "stage"})


def is_told_of_death(wiring: Wiring) -> bool:
    return bool(wiring.clocks or wiring.keeps or "stage" in wiring.hooks)


def _topics(source: str, reads_rung: bool) -> tuple[str, ...]:
    kind, _, name = source.partition(":")
    if kind == "poll":
        return (f"track:{behind(name.split(maxsplit=1)[1])}", "death", *(() if name.startswith("total") else ("rung",)))
    if kind == "rung":
        return ("rung",) if reads_rung else ()
    return (f"store:{name}",) if kind == "left" else _TOPICS.get(source, (source,))
