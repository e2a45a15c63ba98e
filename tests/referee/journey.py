"""A scenario, read into all that is fixed before play."""

import math
from fractions import Fraction
from typing import NamedTuple

from referee.expressions import BONUSES, SCORES, Reader, names_in, nodes, span, thresholds
from referee.rules import DAY, Rule
from referee.units import without_units
from referee.usage import is_usage_die, usage_die
from survsim.notation.quantities import parse_distance, parse_pace, parse_volume, parse_weight
from survsim.notation.time import parse_duration

CHARACTER_TRACKS = ("exhaustion", "fatigue", "penalty", "d20_penalty", "slowed", "save_disadvantage")
PARTY_TRACKS = ("halted", "animals_lost")
USUAL_NEED = {"water": 8, "food": 1}


class Leg(NamedTuple):
    table: dict
    seconds: Fraction  # its duration, or the time that its distance takes at full pace
    by_distance: bool
    begins: int  # by the calendar; 0 over a distance
    miles: Fraction = 0


class Tactic(NamedTuple):
    name: str
    who: str
    when: tuple
    table: dict


def quantity(store, text, heads=1):
    """Pints of water or pounds of food."""
    if text == "endless":
        return math.inf
    found = parse_volume(text) if store == "water" else parse_weight(text)
    amount = found.amount * (heads if found.each else 1)
    return int(amount) if amount.denominator == 1 else amount


def field_value(value, default):
    """A field of the sheet or a condition: a word, a number, or the tree of a die or an amount."""
    if is_usage_die(default):
        return usage_die(default | {"value": value} if isinstance(default, dict) and value != default else value)
    if isinstance(default, list):
        return value[0] if isinstance(value, list) else value
    return Reader().expression(value) if isinstance(value, str) else value


class Journey:
    def __init__(self, scenario, every_count=True):
        """Without `every_count`, only counters that nothing reads are counts, and so fewer games differ."""
        self.scenario = scenario = without_units(scenario)
        weathers = [entry["name"].lower() for entry in scenario.get("weather", []) if "name" in entry]
        self.rules = [Rule(name, table, weathers, every_count) for name, table in scenario["rules"].items()]
        self.parts = [part for rule in self.rules for part in rule.parts]
        self._read_tactics(weathers)
        self._read_names()
        self._read_party()
        self._read_stores()
        self._read_legs()
        self.has_a_goal = self.by_distance or any(_can_arrive(rule) for rule in self.rules)
        self._read_events()
        self.default_conditions = {"temperature": "70 F", "activity": ["moderate"], "rest": False, "source": ["none"]}
        for rule in self.rules:
            self.default_conditions |= rule.conditions
        self._read_tracks()
        self.spared = {name for name in ("hp", *SCORES) if any(_spares(rule, name) for rule in self.rules)}
        self.resting = {part for part in self.parts if part.for_party and self._polls_the_standing(part)}

    def _read_tactics(self, weathers):
        self.tactics = []
        words = [word for rule in self.rules for word in rule.reader.words]
        for number, table in enumerate(self.scenario.get("tactics", []), 1):
            reader = Reader(self.scenario.get("knobs", {}) | table.get("knobs", {}), words=[*words, *weathers])
            when = reader.expression(table.get("when", True))
            self.tactics.append(
                Tactic(table.get("name", f"tactic {number}"), table.get("who", "party").lower(), when, table)
            )

    def _read_names(self):
        """What is read anywhere, so that games need not differ in anything else."""
        every_node = [node for rule in self.rules for node in rule.nodes]
        every_node += [node for tactic in self.tactics for node in nodes(tactic.when)]
        self.named = {node[1] for node in every_node if node[0] == "name"}
        turns = ("turn_back",) in every_node or any(tactic.table.get("turn_back") for tactic in self.tactics)
        self.minds_the_way = turns or bool(self.named & {"distance_gone", "distance_left"})
        marks = [mark for rule in self.rules for side in rule.sides() for mark in side.stages + side.endings]
        self.stage_names = {mark.name.lower() for mark in marks}
        self.judges_the_hour = any("hour" in names_in(each.when) for each in marks + self.parts)

    def _read_party(self):
        defaults = {"hp": 20} | dict.fromkeys(SCORES, 10)
        for rule in self.rules:
            defaults |= rule.sheet
        entries = [entry for entry in self.scenario.get("party", [{}]) for _ in range(entry.get("count", 1))]
        self.names = [entry.get("name", "Traveller") for entry in entries]
        self.sheets = [
            {key: field_value(entry.get(key, default), default) for key, default in defaults.items()}
            for entry in entries
        ]

    def _read_stores(self):
        """Water or food is in play only if some rule has to do with it."""
        named = {node[1] for rule in self.rules for node in rule.nodes if node[0] in ("name", "change", "fill")}
        named |= {store for rule in self.rules for store in rule.needs}
        named |= self.named
        if "need" in named:
            named.add("water")
        self.rationed = [store for store in ("food", "water") if named & {store, f"{store}_left", f"{store}_need"}]
        stores = self.scenario.get("stores", {})
        self.usage_dice = {name: usage_die(value) for name, value in stores.items() if not isinstance(value, int)}
        self.carried = {name: value for name, value in stores.items() if isinstance(value, int)}
        self.capacity = dict.fromkeys(self.carried, math.inf)
        self.full = dict(self.carried)
        heads = len(self.sheets)
        for store in self.rationed:
            table = self.scenario.get(store, {})
            self.carried[store] = quantity(store, table.get("carried", "endless"), heads)
            self.capacity[store] = quantity(store, table.get("capacity", "endless"), heads)
            usual = max(self.carried[store], USUAL_NEED[store] * heads)
            self.full[store] = self.capacity[store] if "capacity" in table else usual

    def _read_legs(self):
        scenario = self.scenario
        tables = scenario.get("legs", [])
        self.by_distance = any("distance" in table for table in [scenario, *tables])
        self.legs = []
        miles = elapsed = 0
        for table in tables:
            if "distance" in table:
                miles += parse_distance(table["distance"])
                seconds = parse_distance(table["distance"]) / parse_pace(table.get("pace") or scenario["pace"]) * DAY
            else:
                seconds = parse_duration(table["duration"])
            begins = 0 if self.by_distance else elapsed
            self.legs.append(Leg(table, seconds, "distance" in table, begins, parse_distance(table.get("distance", 0))))
            elapsed += seconds
        if (rest := parse_distance(scenario.get("distance", 0)) - miles) > 0:
            self.legs.append(Leg({}, rest / parse_pace(scenario["pace"]) * DAY, True, 0, rest))
        usual = sum(leg.seconds for leg in self.legs)
        if "duration" in scenario:
            self.end = int(parse_duration(scenario["duration"]))
        else:
            self.end = math.ceil(10 * usual / DAY) * DAY if self.by_distance else int(usual)
        if not self.by_distance and usual < self.end:
            self.legs.append(Leg({}, self.end - usual, False, usual))

    def _read_events(self):
        """`timed` holds the events that fall at each time, a leg's before the journey's."""
        self.timed = {}
        spans = [(leg.table, leg.begins, leg.begins + leg.seconds) for leg in self.legs]
        for table, begins, ends in [*spans, (self.scenario, 0, self.end)]:
            for event in filter(is_timed, table.get("events", [])):
                first = begins + parse_duration(event.get("at") or event["every"])
                step = parse_duration(event["every"]) if "every" in event else ends + 1
                for time in range(first, ends + 1, step):
                    self.timed.setdefault(time, []).append(event)

    def _read_tracks(self):
        own = {track for rule in self.rules for track in rule.tracks}
        by_party = {
            action.deed[1]
            for rule in self.rules
            for part in rule.parts + rule.rows
            for action in part.actions()
            if part.for_party and action.deed[0] == "change"
        }
        self.party_tracks = [*PARTY_TRACKS, *sorted(own & by_party)]
        self.character_tracks = [*CHARACTER_TRACKS, *sorted(own - by_party)]
        changed = {name for rule in self.rules for name in rule.changed}
        on_sheet = {name for rule in self.rules for name in rule.sheet} - set(CHARACTER_TRACKS)
        self.abilities = {*SCORES, *BONUSES} | (on_sheet - changed)

        # What does not stop at 0: tracks by name, and counters by rule and name.
        self.signed = {"hp"}
        for rule in self.rules:
            self.signed |= {name for name in [*rule.tracks, *rule.sheet] if _is_tested_below_zero(rule, name)}
            for side in rule.sides():
                for name, start in side.start.items():
                    if span(start)[0] < 0 or _is_tested_below_zero(rule, name):
                        self.signed.add((rule, name))
        self.signed -= set(CHARACTER_TRACKS)

        self.worse_when_high = set(CHARACTER_TRACKS)
        marks = [mark for rule in self.rules for mark in rule.characters.stages + rule.characters.endings]
        for name in own | (on_sheet & changed):
            if any(operator in (">", ">=") for mark in marks for operator, _ in thresholds(mark.when, name)):
                self.worse_when_high.add(name)

    def _polls_the_standing(self, part):
        polls = [node for tree in part.trees() for node in nodes(tree) if node[0] == "poll"]
        return any(how != "total" and name in self.abilities for _, how, name in polls)


def is_timed(event):
    return "at" in event or "every" in event


def _can_arrive(rule):
    return ("end", "arrived") in rule.nodes or any(ending.name == "arrived" for ending in rule.party.endings)


def _is_tested_below_zero(rule, name):
    for comparison in (node for node in rule.nodes if node[0] == "compare"):
        for operator, threshold in thresholds(comparison, name):
            highest = span(threshold)[1]
            if highest < 0 or (highest == 0 and operator in ("<", ">=")):
                return True
    return False


def _spares(rule, name):
    """Whether the rule says what becomes of one whose hit points or score are at or below 0."""
    conditions = [ending.when for ending in rule.characters.endings]
    conditions += [stage.when for stage in rule.characters.stages if stage.rung == "down"]
    for action in (action for part in rule.parts + rule.rows for action in part.actions()):
        if action.deed[0] in ("die", "end"):
            conditions.append(action.condition)
    for condition in conditions:
        for operator, threshold in thresholds(condition, name):
            highest = span(threshold)[1]
            if (operator in ("<=", "=") and highest < 1) or (operator == "<" and highest <= 1):
                return True
    return False
