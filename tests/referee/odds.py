"""The referee's answers: exact odds, odds from play at random, and how long a rule lasts."""

import math
from collections import defaultdict
from functools import partial

from referee.dice import EveryWay, RandomDice
from referee.journey import Journey
from referee.moments import advance, is_any_roll_due, steps
from referee.state import Game

SHARES = ("alive", "standing", "all_alive", "any_alive", "arrived")


class TooMuchWork(Exception):
    """The budget of steps ran out at this `time` of the journey."""

    def __init__(self, time):
        super().__init__(time)
        self.time = time


class Odds:
    """Times are in seconds, water in pints and food in pounds. All but `at` are of the journey's end."""

    negligible = 0

    def __init__(self, journey):
        self.journey = journey
        self.changes = defaultdict(lambda: dict.fromkeys(SHARES, 0.0))  # by time
        self.causes = defaultdict(float)  # the share of characters that each kills
        self.stages = defaultdict(float)  # by rule and stage or ending, the share of characters alive and there
        self.party_stages = defaultdict(float)  # the same for parties, of those with anyone alive
        self.stores = defaultdict(float)  # the mean left in each that is not endless
        self.counts = defaultdict(float)  # the mean for one party
        self.tactics = defaultdict(float)  # the mean number of days on which each is used
        self.outcomes = defaultdict(float)  # the share of parties
        self.endings = defaultdict(float)  # by name, the share of characters, or of parties, alive and there
        self.seen = defaultdict(set)  # by ("stores", "counts" or "tactics", name), the values that some party ends with

    def at(self, time=math.inf):
        """The `SHARES` after all that happens at or before this time."""
        return {name: sum(change[name] for when, change in self.changes.items() if when <= time) for name in SHARES}

    def resume(self, game, chance):
        """Counts a game out, as its next moment begins."""
        if game.now:
            self.note(game, -chance)

    def note(self, game, chance):
        """Counts a game in, as it stands after this moment."""
        size, living = len(game.characters), len(game.living())
        arrived = living > 0 and game.outcome == "arrived"
        shares = (living / size, len(game.standing()) / size, living == size, living > 0, arrived)
        for name, share in zip(SHARES, shares, strict=True):
            self.changes[game.now][name] += chance * share

    def finish(self, game, chance):
        for each in game.characters:
            if not each.alive:
                self.causes[each.cause] += chance / len(game.characters)
            for rule, stage in each.stages.items():
                self.stages[rule.name, stage.name] += chance / len(game.characters)
        if game.living():
            for rule, stage in game.party.stages.items():
                self.party_stages[rule.name, stage.name] += chance

        self.outcomes[(game.outcome or "still out") if game.living() else "wiped out"] += chance
        for each in game.living():
            for name in each.ended.values():
                self.endings[name] += chance / len(game.characters)
        for name in game.party.ended.values() if game.living() else ():
            self.endings[name] += chance

        rows = [row.name for rule in self.journey.rules for row in rule.rows if row.name]
        counts = defaultdict(int, {name: game.tallies.get(("counts", name), 0) for name in rows})
        tactics = {tactic.name: game.tallies.get(("tactics", tactic.name), 0) for tactic in self.journey.tactics}
        for each in game.everybody():
            for (rule, name), value in each.counters.items():
                if name in rule.counts:
                    counts[name] += value
        stores = {name: left for name, left in game.stores.items() if left < math.inf}
        stores |= {name: die.uses_left for name, die in game.usage_dice.items()}
        for kind, values in (("stores", stores), ("counts", counts), ("tactics", tactics)):
            for name, value in values.items():
                getattr(self, kind)[name] += chance * value
                self.seen[kind, name].add(value)


class Lasting:
    """`lengths` are in seconds for a rule with parts, and else in moments at which it rolls, the last included."""

    negligible = 1e-14  # a game this unlikely is left unfinished

    def __init__(self, in_seconds):
        self.in_seconds = in_seconds
        self.endings = defaultdict(float)  # every death is "dead"
        self.lengths = defaultdict(float)
        self.unfinished = 0.0  # the chance that it is still going on at the horizon
        self.known_up_to = math.inf  # no length up to this one has more chance still to come

    @property
    def mean(self):
        """Short by whatever is `unfinished`."""
        return sum(length * chance for length, chance in self.lengths.items())

    def resume(self, game, chance):
        if not self.in_seconds:
            game.moments_with_rolls += is_any_roll_due(game)

    def note(self, game, chance):
        pass

    def finish(self, game, chance):
        (character,) = game.characters
        length = game.now if self.in_seconds else game.moments_with_rolls
        if game.over:
            endings = [*character.ended.values(), *game.party.ended.values()]
            self.endings[endings[0] if character.alive else "dead"] += chance
            self.lengths[length] += chance
        else:
            self.unfinished += chance
            clocks = [clock for each in game.everybody() for clock in each.clocks.values()]
            if chance >= self.negligible and any(clock.status == "running" for clock in clocks):
                self.known_up_to = min(self.known_up_to, length)


def exact(scenario, budget=math.inf, every_count=True):
    odds = Odds(Journey(scenario, every_count))
    _play(Game(odds.journey), 1.0, EveryWay(), odds, budget)
    return odds


def sampled(scenario, parties, seed=0, budget=math.inf):
    odds, dice = Odds(Journey(scenario)), RandomDice(seed)
    for _ in range(parties):
        _play(Game(odds.journey), 1 / parties, dice, odds, budget)
    return odds


def lasts(rule, horizon, budget=math.inf):
    """One default character under one rule's table, with no water or food, for a time such as "30 days"."""
    kinds = dict.fromkeys(table["event"] for table in [rule, *rule.get("parts", {}).values()] if "event" in table)
    scenario = {
        "duration": horizon,
        "rules": {"rule": rule},
        "water": {"carried": 0, "ration": "none"},
        "food": {"carried": 0, "ration": "none"},
        "stores": dict.fromkeys(rule.get("stores", []), 0),
        "events": [{"kind": kind, "at": "0 hours"} for kind in kinds],
    }
    lasting = Lasting(in_seconds=bool(rule.get("parts")))
    _play(Game(Journey(scenario, every_count=False), until_an_ending=True), 1.0, EveryWay(), lasting, budget)
    return lasting


def _play(first, chance, dice, answer, budget):
    """Plays each step on every game that is at this moment, and merges the games that then stand alike."""
    journey = first.journey
    coming = {0: [(first, chance)]}
    while coming:
        now = min(coming)
        games = {}
        for game, chance in coming.pop(now):
            answer.resume(game, chance)
            _merge(games, game, chance)

        for applies, step in steps(journey, now):
            keys = [key for key, (game, _) in games.items() if not game.over and applies(game)]
            for game, chance in [games.pop(key) for key in keys]:
                for after, odds in dice.ways(partial(_played, game, step)):
                    _merge(games, after, chance * odds)
                    budget -= 1
                    if budget < 0:
                        raise TooMuchWork(now)

        for game, chance in games.values():
            answer.note(game, chance)
            if game.over or now == journey.end or chance < answer.negligible:
                answer.finish(game, chance)
            else:
                advance(game)
                coming.setdefault(game.now, []).append((game, chance))


def _merge(games, game, chance):
    games.setdefault(game.key(), [game, 0.0])[1] += chance


def _played(game, step, dice):
    game = game.copy()
    step(game, dice)
    return game
