"""Works out which columns each machine senses, and which of their changes must wake it."""

from collections.abc import Collection
from typing import NamedTuple

from survsim.engine.core.setting import Setting
from survsim.engine.core.state import DEATH, RUNG, SCENE, TODAY, Slot
from survsim.engine.play.player import Footprint
from survsim.rule.base import PartyRule, Rule, Wiring
from survsim.rule.views import POLLS, behind
from survsim.scenario.journey import RATIONED

COUNTS = ("living", "alone", "standing", "today")
_TOPICS = {"living": [DEATH], "alone": [DEATH], "standing": [DEATH, RUNG], "today": [TODAY], "scene": [SCENE]}
_FIELDS = {"track": "tracks", "staged": "tracks", "left": "stores", "portion": "portions"}


class Source(NamedTuple):
    """A column that a machine senses."""

    kind: str  # one of COUNTS, or "scene", "wiped", "left", "poll", "sheet", "rung", "portion", "track" or "staged"
    name: str = ""


class Layout(NamedTuple):
    """How a machine is joined to the rest of one scenario. Scenarios that agree on it share the table."""

    ruleset: str
    size: int
    party_sources: tuple[Source, ...]
    member_sources: tuple[Source, ...]
    tracks: tuple[str, ...]  # that it changes and keeps in its positions
    senses_own_tracks: bool
    stores: tuple[str, ...]  # that it changes
    sensed_stores: tuple[str, ...]  # those of them that can run out, and that it senses
    unchanging: tuple[str, ...]  # tracks that it reads and nothing changes
    hidden: frozenset[str]  # what changes in play and is not among its `reads`
    signed: frozenset[str]  # tracks that may go below 0
    logged: bool
    exported: tuple[str, ...] = ()  # the tracks that it changes and another rule reads or changes
    watched: frozenset[Slot] = frozenset()  # those of its changes that would be answered at once


class Joined(NamedTuple):
    """One machine's place among the other rules."""

    rule: Rule
    wiring: Wiring
    layout: Layout
    senses: frozenset[Slot]
    footprint: Footprint  # when it looks again

    @property
    def in_turn(self) -> bool:
        """Whether members look at a store that they also change, so that each must see what the last one left."""
        return bool(self.layout.sensed_stores) and not isinstance(self.rule, PartyRule)

    @property
    def can_fold(self) -> bool:
        layout = self.layout
        return not (layout.watched or self.wiring.keeps or layout.logged or layout.sensed_stores)

    def among(self, sensed: Collection[Slot], watched: Collection[Slot]) -> "Joined":
        """Given all that the rules in play look at, and what of that they answer at once."""
        exported = tuple(name for name in self.layout.tracks if Slot("tracks", name) in sensed)
        layout = self.layout._replace(exported=exported, watched=self.footprint.writes.intersection(watched))
        return self._replace(layout=layout)


def join(setting: Setting, rule: Rule, ruleset: Rule) -> Joined:
    links, wiring, of_party = setting.links, rule.wiring(), isinstance(rule, PartyRule)
    stores, read = {*setting.journey.stores, *RATIONED}, _reads(setting, rule)
    party, members = _sources(setting, rule, read)
    changing = {
        *links.changers,
        *links.staged,
        *COUNTS,
        "rung",
        "down",
        *RATIONED,
        *(f"{name}_need" for name in RATIONED),
    }
    changing |= {f"{name}_left" for name in stores}
    tracks = tuple(name for name in dict.fromkeys(wiring.changes) if name not in stores)
    changed = tuple(name for name in dict.fromkeys(wiring.changes) if name in stores)
    layout = Layout(
        ruleset=ruleset.label,
        size=setting.party_size,
        party_sources=party,
        member_sources=members,
        tracks=tracks,
        senses_own_tracks=not read.isdisjoint(tracks),
        stores=changed,
        sensed_stores=tuple(name for name in changed if Source("left", name) in party and name in setting.stores),
        unchanging=tuple(sorted(name for name in {*read, "penalty"} - changing if " " not in name)),
        hidden=frozenset(changing - read),
        signed=frozenset(links.signed),
        logged=setting.logged,
    )
    own, shared = (
        frozenset(topic for one in some for topic in _topics(one, "rung" in read)) for some in (members, party)
    )
    writes = {
        *(Slot("tracks", name) for name in tracks),
        *(Slot("stores", name) for name in (*changed, wiring.keeps) if name),
    }
    if not of_party:
        writes |= {DEATH, RUNG} if "stage" in wiring.hooks else {DEATH}
    wakes = wiring.watchful and looks(wiring)
    footprint = Footprint(
        own if wakes else frozenset(), shared if wakes else frozenset(), frozenset(writes), of_party or bool(changed)
    )
    return Joined(rule, wiring, layout, own | shared, footprint)


def _reads(setting: Setting, rule: Rule) -> set[str]:
    links, reads = setting.links, rule.wiring().reads
    if reads is not None:
        read = set(map(behind, reads))
    elif isinstance(rule, PartyRule):
        read = {*links.of_party.intersection(links.changers), "living", "standing"}
    else:
        read = {*links.changers, *links.staged, *RATIONED, "down"}
    for together in [{name, f"{name}_need"} for name in RATIONED] + [{"rung", "down"}]:
        read |= together if read & together else set()
    return read


def _sources(setting: Setting, rule: Rule, read: set[str]) -> tuple[tuple[Source, ...], tuple[Source, ...]]:
    """The party's columns and the member's columns that one machine senses."""
    links, wiring = setting.links, rule.wiring()
    by_others = {name for name, changers in links.changers.items() if any(label != rule.label for label, _ in changers)}
    tracks = sorted(by_others & {*read, *wiring.changes})
    party = [Source("scene"), *(Source(name) for name in COUNTS if name in read)]
    party += [Source("track", name) for name in tracks if name in links.of_party]
    party += [Source("left", name) for name in sorted(setting.journey.stores) if f"{name}_left" in read]
    party += [Source("poll", name) for name in sorted(read) if name.split()[0] in POLLS and " " in name]
    if isinstance(rule, PartyRule):
        return (*party, *(() if "living" in read else [Source("wiped")])), ()
    members = [Source("sheet"), *(Source("track", name) for name in tracks if name not in links.of_party)]
    members += [Source("staged", name) for name in links.staged if name in read]
    members += [Source("portion", name) for name in RATIONED if name in read]
    # A machine with no clock and no stage is not told of a death, so it must see for itself.
    members += [Source("rung")] if "rung" in read or not is_told_of_death(wiring) else []
    return tuple(party), tuple(members)


def looks(wiring: Wiring) -> bool:
    """Whether a machine has any use for its reading between dawns and events."""
    return bool(wiring.clocks or wiring.hooks & {"wake", "stage"})


def is_told_of_death(wiring: Wiring) -> bool:
    return bool(wiring.clocks or wiring.keeps or "stage" in wiring.hooks)


def _topics(source: Source, reads_rung: bool) -> list[Slot]:
    kind, name = source
    if kind == "poll":
        how, polled = name.split(maxsplit=1)
        return [Slot("tracks", behind(polled)), DEATH, *[RUNG] * (how != "total")]
    if kind == "rung":
        return [RUNG] * reads_rung
    return [Slot(_FIELDS[kind], name)] if kind in _FIELDS else _TOPICS.get(kind, [])
