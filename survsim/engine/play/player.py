"""What the engine asks of a rule in play, whether it is a rule file or a rule in Python."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from survsim.engine.core.arrays import Array
from survsim.engine.core.state import Slot
from survsim.rule.events import Event


class Footprint(NamedTuple):
    """What one piece of a rule may look at and change."""

    reads: frozenset[Slot] = frozenset()  # of the same character
    shares: frozenset[Slot] = frozenset()  # what it reads of the party, or of all its members
    writes: frozenset[Slot] = frozenset()
    reaches_others: bool = False  # it changes what is the party's, or another member's

    @property
    def watches(self) -> frozenset[Slot]:
        return self.reads | self.shares

    def __or__(self, other: "Footprint") -> "Footprint":
        return Footprint(*(mine | theirs for mine, theirs in zip(self, other, strict=True)))  # type: ignore[operator]


class Player(ABC):
    """Plays one rule for a crowd. All that it keeps outside the state is what it has yet to do at this moment."""

    label: str
    events: tuple[type[Event], ...]  # that it hears

    @abstractmethod
    def changed(self, topics: Collection[Slot], member: int | None) -> None:
        """Told of each change. `member` is the only one that it concerns, if there is such."""

    @abstractmethod
    def judge(self) -> bool:
        """Bring its stages and endings up to date. True if that may have changed anything."""

    def watch(self) -> bool:
        """Start and stop its clocks as their triggers now stand. True if a stage could hang on that."""
        return False

    def play_onset(self) -> bool:
        """Play the first that is waiting, if any is."""
        return False

    @abstractmethod
    def tick(self) -> None:
        """Act on each clock that is due, in each party at its own time."""

    @abstractmethod
    def hear(self, events: Sequence[Event], parties: Slot, members: Slot) -> None:
        """An event, as each rule reads it, befalls the parties and the members that two columns mark."""

    def start(self) -> None:  # noqa: B027
        """Hour 0."""

    def see_day(self, topics: Collection[Slot], is_settled: bool) -> None:  # noqa: B027
        """The weather, the leg or the ration has changed. It is settled once they all have."""

    def see_arrival(self) -> None:  # noqa: B027
        """Some parties are there."""

    def changed_by_file(self, topics: Collection[Slot]) -> None:  # noqa: B027
        """Told, besides, of what a rule file changes while the day is not settled."""

    def restage(self) -> None:  # noqa: B027
        """Take its stage by the day as it stands, though that is not settled."""

    def may_act_on_judging(self) -> bool:
        """Whether it has judging to do that could change what another rule looks at."""
        return False

    def own_track(self, name: str) -> Array | None:
        """A track that no other rule senses, and that it keeps in a form of its own."""
        return None

    def dawn(self) -> None:  # noqa: B027
        """Before the ration is set."""

    @abstractmethod
    def soonest(self) -> int:
        """When its next clock acts in any party."""

    @abstractmethod
    def dues(self) -> Array:
        """When its next clock acts in each party."""

    def quick_clocks(self) -> Iterator[Array]:
        """When each is next due in each party, of the clocks that act many times a day."""
        return iter(())

    def regrouped(self) -> None:  # noqa: B027
        """Parties have been set aside, or brought back."""

    @abstractmethod
    def rungs(self, flat: Array | None) -> Array | None:
        """The rung that it gives these characters, or all. None where that is fine for everyone."""

    @abstractmethod
    def bury(self, flat: Array, times: Array) -> None:
        """Another rule has killed these characters."""

    @abstractmethod
    def set_back(self, seconds: Array) -> None:
        """Make its clocks read as they would if each party's time were so much earlier."""

    @abstractmethod
    def endings(self) -> Iterator[tuple[str | None, bool, Array]]:
        """Each of its endings, whether it is the party's, and whom it has ended so. None is a death by any cause."""

    @abstractmethod
    def at_stage(self, name: str) -> Iterator[Array]:
        """Who is at its stage of this name, if it has one."""
