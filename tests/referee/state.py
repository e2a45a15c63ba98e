"""All that can change in play."""

from typing import NamedTuple


class Clock(NamedTuple):
    """A part whose trigger does not hold has no clock."""

    status: str  # "waiting" for its onset, "acting", "running", due "at once", or "stopped"
    due: int | None = None
    rolls: int = 0


class AtStage(NamedTuple):
    name: str
    rung: str
    effects: tuple = ()  # pairs of a track and what the stage adds to it


class Actor:
    """A character, or the party."""

    def __init__(self, place, values):
        self.place = place  # in the order of the party; None for the party itself
        self.values = values  # hit points, scores, the sheet and tracks, by name
        self.counters = {}  # by rule and name
        self.stages = {}  # by rule
        self.ended = {}  # by rule, the name of the ending
        self.clocks = {}  # by part
        self.rations = {}  # by store
        self.needs = {}  # by store and rule; under the rule None, the largest
        self.cause = None  # of death

    @property
    def is_party(self):
        return self.place is None

    @property
    def alive(self):
        return self.cause is None

    @property
    def down(self):
        return any(stage.rung == "down" for stage in self.stages.values())

    def is_under(self, rule):
        return self.cause is None and rule not in self.ended

    def track(self, name):
        """Its own value, and what the stages add."""
        added = sum(size for stage in self.stages.values() for track, size in stage.effects if track == name)
        return self.values[name] + added if added else self.values[name]


class Game:
    """One party at one point of its journey."""

    def __init__(self, journey, until_an_ending=False):
        self.journey = journey
        self.until_an_ending = until_an_ending
        self.characters = [
            Actor(place, dict.fromkeys(journey.character_tracks, 0) | sheet)
            for place, sheet in enumerate(journey.sheets)
        ]
        self.party = Actor(None, dict.fromkeys(journey.party_tracks, 0))
        self.stores = dict(journey.carried)
        self.usage_dice = dict(journey.usage_dice)  # among the stores
        self.decks = {(rule, name): cards for rule in journey.rules for name, cards in rule.decks.items()}
        self.rained = False  # since the last ration
        self.tallies = {}  # by ("tactics" or "counts", name), how often a tactic was used or a row came up

        self.now = 0
        self.moments_with_rolls = 0  # kept only by `lasts`
        self.usual_day = {}  # the scenario's conditions, as rolled at dawn
        self.weather = {}  # what the journey's weather lays over them
        self.weather_entry = None  # its number, if it bears on tomorrow's
        self.weather_days = 1  # that it has left, today included
        self.leg_day = {}  # what the leg lays over the weather
        self.chosen = {}  # the conditions that today's tactics set
        self.plan = {}  # and their pace, rations and foraging
        self.changes = ()  # that rules have made to today's conditions
        self.changes_at_dawn = ()  # to the day that is about to begin
        self.day_is_ending = False  # during the rolls at dawn
        self.hour = 0  # as the judging sees it, which is after the rolls of the moment
        self.conditions = {}  # as they are, with `today`
        self.held_conditions = None  # as the judging still sees them, while a day or leg is beginning
        self.first_ration_issued = False
        self.in_onset = False

        self.leg = 0
        self.left = journey.legs[0].seconds  # of this leg
        self.delay = 0  # time lost, less time gained, that is not yet in `left`
        self.dawned_on_leg = False
        self.lost = 0  # the part of `left` that is lost time and no ground
        self.days_left = None  # at dawn
        self.turned_back = False
        self.outcome = None  # "arrived" or "turned back", once the party is safe

    def living(self):
        return [each for each in self.characters if each.cause is None]

    def standing(self):
        return [each for each in self.living() if not each.down]

    def actors(self, part):
        return [self.party] if part.for_party else [each for each in self.characters if part.is_for(self, each.place)]

    def called(self, who):
        """The party, or the living whom a word such as "everyone" or an entry's name stands for."""
        if who == "party":
            return [self.party]
        return [each for each in self.living() if who in ("each", "everyone", self.journey.names[each.place].lower())]

    def tally(self, kind, name):
        self.tallies[kind, name] = self.tallies.get((kind, name), 0) + 1

    def everybody(self):
        return [*self.characters, self.party]

    @property
    def over(self):
        if self.until_an_ending and any(each.ended for each in self.everybody()):
            return True
        return self.outcome is not None or not self.living()

    def copy(self):
        game = _copy(self)
        game.characters = [_copy(each) for each in self.characters]
        game.party = _copy(self.party)
        return game

    def key(self):
        """Equal for two games that stand alike in every way."""
        own = {name: value for name, value in vars(self).items() if name not in ("characters", "party")}
        return _frozen(own), *(_frozen(vars(each)) for each in self.everybody())


def _copy(thing):
    twin = object.__new__(type(thing))
    twin.__dict__ = {name: value.copy() if type(value) is dict else value for name, value in vars(thing).items()}
    return twin


def _frozen(fields):
    return tuple([frozenset(value.items()) if type(value) is dict else value for value in fields.values()])
