"""Small random scenarios and rules, the same for the same seed.

They are valid, and keep to what the format settles. Each rule works on a few meters, most of them shared, so that
parts and rules keep running into each other.
"""

import random
import re
from typing import NamedTuple

from referee.acts import Endless
from referee.odds import TooMuchWork, exact, lasts

BUDGET = 400  # steps that the referee may need for one scenario
HORIZON = "10 days"  # for `lasts`


class Meter(NamedTuple):
    """A counter, track or score. Harm raises one that starts at 0, and lowers any other."""

    name: str
    start: int = 0

    @property
    def signs(self):
        """Of harm, and of relief."""
        return ("-=", "+=") if self.start else ("+=", "-=")


SHARED = [Meter("fatigue"), Meter("fatigue"), Meter("exhaustion"), Meter("chill"), Meter("grit", 3), Meter("con", 10)]
COUNTERS = [Meter("wounds"), Meter("wounds"), Meter("nerve", 3), Meter("mood", 1)]
DOOM, OMENS = Meter("doom"), Meter("omens")

FIELDS = {
    "sheet": {"hardy": False, "lore": 1, "vigor": "d4", "grit": 3},
    "conditions": {"stormy": False, "terrain": ["plain", "swamp"]},
    "knobs": {"dc": 11, "sting": "1d2", "hot_from": {"value": "30 C", "about": "Where heat begins."}},
}
THEMES = {"weather": 0.3, "water": 0.3, "food": 0.15, "torches": 0.25, "events": 0.4, "party": 0.55, "legs": 0.3}
THEMES |= {"distance": 0.2}

# Corners that random rules seldom reach, with the themes that they need. Each adds a rule of its own to a random one.
FOCUSES = {
    "onsets": set(),
    "dawn": {"weather", "events"},
    "polls": set(),
    "sending": set(),
    "short legs": {"legs", "events"},
    "haste": {"distance", "legs", "events"},
}


def scenario(seed):
    """One that the referee answers quickly and, for nine seeds in ten, in which some live and some die."""
    return scenario_and_odds(seed)[0]


def scenario_and_odds(seed):
    rng = random.Random(f"scenario {seed}")
    size = rng.choice([1, 1, 2, 2, 2, 2, 3, 3])
    focus = rng.choice(list(FOCUSES)) if rng.random() < 0.4 else None
    themes = {theme for theme, chance in THEMES.items() if rng.random() < chance} | FOCUSES.get(focus, set())
    if focus in ("dawn", "short legs"):
        themes.discard("distance")
    if focus in ("polls", "sending"):
        size = max(size, 2)
    any_odds = rng.random() < 0.1
    while True:
        draft = Author(rng, size, themes, focus).scenario()
        try:
            odds = _odds_within_budget(draft)
        except (TooMuchWork, Endless):
            if size == 3 and rng.random() < 0.4:
                size = 2
            continue
        if any_odds or 0.01 < odds.at()["alive"] < 0.99:
            return draft, odds


def _odds_within_budget(draft):
    """Ends the journey early if it must, as long as its calendar legs and its events still fit."""
    try:
        return exact(draft, BUDGET, every_count=False)
    except TooMuchWork as error:
        hours = error.time // 3600 - 1
        legs = sum(int(leg.get("duration", "0").split()[0]) for leg in draft.get("legs", []))
        if hours <= max(27, legs):
            raise
        draft["duration"] = f"{hours} hours"
        return exact(draft, BUDGET, every_count=False)


def lone_rule(seed):
    """A rule's table for `lasts`. It has mostly ended by the `HORIZON`."""
    return lone_rule_and_odds(seed)[0]


def lone_rule_and_odds(seed):
    rng = random.Random(f"rule {seed}")
    has_parts = rng.random() < 0.6
    themes = {theme for theme in ("events", "party") if rng.random() < 0.25 and (has_parts or theme == "events")}
    while True:
        draft = Author(rng, 1, themes, lone=True).lone_rule()
        if ("parts" in draft) != has_parts:
            continue
        try:
            lasting = lasts(draft, HORIZON, BUDGET)
        except (TooMuchWork, Endless):
            continue
        if lasting.unfinished < 0.3 and len(lasting.lengths) > 1:
            return draft, lasting


def mentions(thing, pattern):
    return re.search(rf"\b(?:{pattern})\b", str(thing))


class Author:
    """Writes one draft."""

    def __init__(self, rng, size, themes, focus=None, lone=False):
        self.rng, self.size, self.themes, self.focus, self.lone = rng, size, themes, focus, lone
        self.shared = list(dict.fromkeys(rng.sample(SHARED, rng.choice([1, 1, 2]))))
        self.hours = rng.choice([48, 48, 54, 60, 72])
        self.kinds = ["ambush", "bite"][: rng.choice([1, 1, 2])] if "events" in themes else []
        self.events_on_legs = bool(self.kinds and themes & {"legs", "distance"}) and self.maybe(0.6)
        if focus in ("dawn", "short legs", "haste"):
            self.events_on_legs = focus != "dawn"

    def maybe(self, chance):
        return self.rng.random() < chance

    def one(self, *options):
        return self.rng.choice(options)

    def themed(self, **options):
        return [option for theme, some in options.items() if theme in self.themes for option in some]

    # Conditions

    def bad(self, meter, grave=False):
        name = meter.name
        if name == "con":
            return f"con <= {self.one(7, 8) if grave else 9}"
        if name == "mood":
            return self.one("mood < 0", "mood <= -2") if grave else self.one("mood <= 0", "mood < 0")
        if meter.start:
            return self.one(f"{name} <= 0", f"{name} < 2") if grave else f"{name} at most {self.one(1, 2)}"
        level = self.one(2, 3) if grave else self.one(1, 1, 2)
        return self.one(f"{name} >= {level}", f"{name} >= {level}", f"{name} above {level - 1}")

    def poll(self, of_the_standing):
        meter = self.one(*self.shared)
        polls = [f"{self.one('worst', 'best', 'lowest', 'highest')} hp <= {self.one(2, 3, 4)}"]
        polls += [f"total hp < {4 * self.size}", "worst penalty >= 1"]
        if meter.name != "con":
            level = f"<= {meter.start - 1}" if meter.start else ">= 1"
            polls += [f"{self.one('worst', 'best', 'highest', 'total')} {meter.name} {level}"] * 3
        if of_the_standing:
            polls += [f"{self.one('best', 'worst', 'lowest')} con >= 10", "best lore >= 2"]
        return self.one(*polls)

    def world(self, of_the_standing=False):
        """A condition that a party's part can read."""
        options = [self.poll(of_the_standing), self.one("living < party_size", "standing < living", "standing >= 1")]
        options += self.themed(
            weather=["temperature >= hot_from", "temperature < 80 F", "stormy", "not stormy"],
            legs=["terrain is swamp", "activity is not heavy", "terrain is plain"],
            water=[f"water_left < {self.one(1, 2)} gallons", "water_left > 0"],
            food=["food_left < 2 lb"],
            torches=["torches = 0", "torches >= 1", "no torches"],
            party=["doom >= 1", "doom = 0", "doom >= 2"],
        )
        if not self.lone and not (self.events_on_legs and "distance" in self.themes):
            options += [self.one("today >= 2", "today = 1")]
        return self.one(*options)

    def own(self):
        meter = self.one(*self.meters)
        options = [
            self.bad(meter),
            self.bad(meter),
            f"not {self.bad(meter)}",
            "hp < starting_hp",
            "hp > half starting_hp",
        ]
        options += [self.one("down", "not down", "not down", "penalty >= 1", "hardy", "not hardy", "pressed")]
        options += self.themed(
            water=["water < need", "water < half need", "water >= water_need", "water < 3 quarts"],
            food=["food < need", "no food", "food >= half need"],
        )
        return self.one(*options)

    def condition(self, party, of_the_standing=False):
        def simple():
            if not party and self.maybe(0.65):
                return self.own()
            return self.bad(OMENS) if party and self.maybe(0.2) else self.world(of_the_standing)

        return f"{simple()} {self.one('and', 'or', 'or')} {simple()}" if self.maybe(0.15) else simple()

    def save(self):
        return self.one(
            *("d20 + con_bonus < dc", "d6 + lore <= 4", "d20 > con", "vigor < 3"),
            *("12 > d20 + wis_bonus", "d20 + con_bonus >= 12", "d20 <= 10", "d4 >= 3 + dex_bonus"),
        )

    # Actions

    def amount(self, party):
        options = ["1", "1", "1", "1", "2", "1d2", "sting"]
        if self.maybe(0.3):
            options = ["(d4 > 2)", "2d4>=3", "count 1 in 2d3", "1d3 / 2", "2d2kl1", "min(rolls, 1) + 1", "d(living)"]
            options += [f"if {self.condition(party)} then 2 else 1", "living", "abs(1dF)"]
            options += [f"1 + min({meter.name}, 1)" for meter in self.shared] if not party else ["1 + min(omens, 1)"]
        return self.one(*options)

    def harm(self, meter, party=False):
        if self.maybe(0.15):
            return f"{'lose' if meter.start else 'gain'} {self.one(1, 2)} {meter.name}"
        return f"{meter.name} {meter.signs[0]} {self.amount(party)}"

    def relief(self, meter):
        return self.one(*[f"{meter.name} {meter.signs[1]} 1"] * 2, f"{meter.name} = {min(meter.start, 8)}")

    def wound(self, party=False):
        if self.lone:
            return self.one("lose 7 hp", "hp -= 5 * 1d2", "take 10 damage")
        options = ["hp -= 2", "lose 1d2 hp", "take 3 damage", "hp -= 1", f"hp -= {self.amount(party)}"]
        if not party or self.maybe(0.3):
            options += [f"hp -= 1 + {meter.name}" for meter in self.meters if not meter.start]
        if party:
            options += ["hp -= 1 + doom", "hp -= 1 + omens", "hp -= 2 * (d20 + con_bonus < 11)", "hp -= worst hp / 2"]
        return self.one(*options)

    def character_harm(self, party=False):
        if self.maybe(0.45):
            return self.wound(party)
        if self.maybe(0.12):
            return self.one("die", "die of fright", "end fled", "penalty += 1", "d20_penalty += 2")
        return self.harm(self.one(*self.meters), party)

    def action(self, party, harmful, place):
        """`place` says what may stand here: "stop", "delay" and "gain"."""
        send = self.one("everyone", "someone")
        if party and harmful:
            options = [f"{send}: {self.character_harm(True)}"] * 4 + [self.harm(DOOM, True), self.harm(OMENS, True)]
            options += ["end routed"] * self.maybe(0.3) + self.themed(distance=["halted = 1"] * self.maybe(0.5))
        elif party:
            options = [self.relief(DOOM), f"{send}: {self.relief(self.one(*self.meters))}", f"{send}: hp += 1"]
            options += self.themed(distance=["halted = 0"])
        elif harmful:
            options = [self.character_harm()] * 6 + [f"{send}: {self.character_harm()}"]
        else:
            options = [self.relief(self.one(*self.meters))] * 2 + ["hp += 7" if self.lone else "hp += 2"]
            options += [f"{send}: hp += 1"] * (not self.lone and self.maybe(0.4))
        if harmful:
            options += self.themed(water=["water -= 2 quarts", "lose 1 gallon"], food=["food -= 1 lb"])
            options += self.themed(torches=["torches -= 1"] * 2, distance=["lose 6 hours"] * ("delay" in place))
        else:
            options += self.themed(water=["water += 1d2 gallons", "fill water"], food=["food += 2 lb"])
            options += self.themed(torches=["torches += 1"], distance=["gain 12 hours"] * 2 * ("gain" in place))
            options += ["stop"] * ("stop" in place)
        if not self.lone and self.maybe(0.3):
            options += ["alarms += 1" if party else "stumbles += 1"] * 2

        action = self.one(*options)
        if self.maybe(0.6 if mentions(action, "die|end") else 0.25):
            chance = self.one("1 in 3", "50%") if party or self.maybe(0.3) else self.save()
            action += f" if {chance if self.maybe(0.4) else self.condition(party, 'rests' in place)}"
        return action

    def actions(self, party, harmful, place):
        """Relief comes before harm, so that no floor or limit hides an ending."""
        kinds = [harmful] if self.maybe(0.65) else sorted([harmful, harmful and self.maybe(0.7)])
        actions = [self.action(party, kind, place) for kind in kinds]
        actions.sort(key=lambda action: bool(re.fullmatch(r"(die|end)\b((?! if ).)*", action)))
        return actions if len(actions) > 1 and self.maybe(0.3) else "; ".join(actions)

    # Parts

    def timing(self, party, may_rest):
        part = {}
        if self.kinds and self.maybe(0.45):
            part["event"] = self.one(*self.kinds)
        if self.maybe(0.25 if part else 0.5):
            part["when"] = self.condition(party, may_rest)
        if self.maybe(0.25):
            part["after"] = self.one("6 hours", "12 hours", "1 day", "(6 * 1d2) hours", "half a day")
        if self.maybe(0.5):
            varying = "(24 - 12 * min(omens, 1)) hours" if party else "if hp < starting_hp then 12 hours else 1 day"
            part["every"] = self.one("12 hours", "12 hours", "18 hours", "day", "1 day", "(12 * 1d2) hours", varying)
        return part

    def roll(self, party, place):
        def actions(harmful):
            return self.actions(party, harmful, place)

        if self.maybe(0.18):
            if self.maybe(0.2):
                return {"roll": "d%", "on": {"01-30": actions(False), "71-00": actions(True)}}
            part = {"roll": self.one("d4", "2d2", "d3 + 1", "2d4kh1")}
            part["on"] = {self.one("2", "1-2", "2 or less"): actions(True), self.one("4", "3, 4"): actions(False)}
            if self.maybe(0.3):
                part["do"] = f"{'someone: ' * party}hp -= result - 2 if result >= 3"
            return part

        checks = ["d6 >= 4", "d20 >= dc", "d4 <= 2", "d4 + d2 > 3", "2d3 >= 4"]
        if not party:
            checks += [
                "d20 + con_bonus >= dc",
                "d20 <= con",
                "d6 + lore >= 4 + min(rolls, 2)",
                "vigor >= 3",
                "con > d20",
            ]
        elif "rests" in place:
            checks += ["d20 + best wis_bonus >= 11", "d6 + worst lore >= 5"] * 3
        if self.maybe(0.12):
            return {"roll": self.one("2 in 6", "50%", "d3 = 1"), "success": actions(True)}
        part = {"roll": self.one(*checks), "failure": actions(True)}
        if self.maybe(0.4):
            part["success"] = actions(False)
        if self.maybe(0.12):
            part["on"] = {"1-2": actions(True)}
        if self.maybe(0.12):
            part["margin"] = {self.one("-2 or less", "-2 to -1"): actions(True), "1 or more": "nothing"}
        if self.maybe(0.08):
            part["do"] = f"{'everyone: ' * party}hp -= 1 if {self.one('margin <= -1', 'natural = 2', 'result < 3')}"
        if "d2 " not in part["roll"]:
            for key in ("advantage", "disadvantage"):
                if self.maybe(0.1):
                    part[key] = self.one(True, self.condition(party), "doom >= 1" if party else "save_disadvantage")
        if not party and self.maybe(0.1):
            part["penalties"] = False
        return part

    def part(self, party):
        has_recovery = self.maybe(0.3)
        may_rest = not (party and has_recovery)
        part = self.timing(party, may_rest)
        place = {"rests"} if may_rest else set()
        if not (self.events_on_legs and "event" in part):
            place.add("delay")
        if "event" not in part:
            place.add("gain")
        if "every" in part:
            place.add("stop")
        if self.maybe(0.6):
            part |= self.roll(party, place)
        if "roll" not in part or ("do" not in part and self.maybe(0.15)):
            part["do"] = self.actions(party, "roll" in part or self.maybe(0.85), place)
        if self.maybe(0.45 if {"when", "event"} & set(part) else 0.08):
            part["onset"] = self.actions(party, self.maybe(0.85), set() if self.events_on_legs else {"delay"})
        if part.get("event") == "bite" and not party and not self.has_dose and self.maybe(0.7):
            self.has_dose = True
            part["start"] = {"dose": 1}
            self.append(part, "do", "hp -= 5 * dose" if self.lone else self.one("hp -= dose", "hp -= (dose)d2"))
        if "when" in part and has_recovery:
            relief = self.actions(party, False, set())
            part["recovery"] = self.one(
                relief,
                {"every": "12 hours", "do": relief},
                {"after": "6 hours", "every": "18 hours", "roll": "d4 >= 3", "success": relief},
            )
        return part

    def append(self, part, key, action):
        """Puts harm at the end of a list, but before a `die` or `end`."""
        actions = part.get(key, [])
        actions = actions.split("; ") if isinstance(actions, str) else actions
        final = [each for each in actions if re.match(r"(die|end)\b", each)]
        part[key] = "; ".join([*(each for each in actions if each not in final), action, *final])

    # Rules

    def stage(self, when):
        stage = {"when": when}
        for key, chance, values in (
            ("rung", 0.4, ["down", "down", "down", "fine"]),
            ("penalty", 0.45, [1, -2, 2]),
            ("d20_penalty", 0.15, [4, -3]),
            ("save_disadvantage", 0.1, [True]),
            ("slowed", 0.6 * ("distance" in self.themes), [True]),
        ):
            if self.maybe(chance):
                stage[key] = self.one(*values)
        return stage if len(stage) > 1 else when

    def mark(self, meter, grave=False):
        self.marked.add(meter)
        return self.bad(meter, grave)

    def marks(self, rule):
        """Stages and endings for the characters."""
        stages, ends = {}, {}
        if self.maybe(0.55):
            stages["Worn"] = self.stage(self.mark(self.one(*self.meters)))
        if self.maybe(0.3):
            others = self.themed(water=["water < need"], weather=["temperature >= hot_from"], party=["doom >= 1"])
            stages["Shaken"] = self.stage(self.one("hp <= starting_hp / 2", "living < party_size", *others))
        if self.maybe(0.1):
            stages["Helpless"] = self.one("down", "penalty >= 2")
        if self.maybe(0.1):
            stages["Dying"] = {"when": "hp <= 0", "rung": "down"}
        if self.maybe(0.45):
            also = self.world()
            also = f" and {also}" if self.maybe(0.25) and not mentions(also, "hp") else ""
            ends[self.one("dead", "dead", "dead of cold")] = self.mark(self.one(*self.meters), grave=True) + also
        if "dead" not in ends and self.maybe(0.6 if "Dying" in stages else 0.15):
            ends["dead"] = self.one("hp <= -2", "hp <= 0", "hp < 0", "hp <= 1", "down and hp < starting_hp")
        if self.maybe(0.4 if self.lone else 0.2):
            ends[self.one("spent", "Worn" if "Worn" in stages else "spent")] = self.mark(self.one(*self.meters), True)
        rule |= {key: table for key, table in (("stages", stages), ("ends", ends)) if table}

    def ladder(self, rule, tables):
        fits = [table for table in tables if "failure" in table or ("do" in table and "roll" not in table)]
        fits = [table for table in fits if "stages" not in table]
        if not fits:
            return
        table = self.one(*fits)
        if table["who"] == "party":
            table["stages"] = ["Uneasy", "Lost"]
            return
        table["stages"] = [
            self.one("Numb", "Numb (-2)", "Numb (+2)", "Numb (1)"),
            self.one("Stiff (down, -1)", "Stiff"),
        ]
        if "ends" not in rule and self.maybe(0.6):
            table["stages"][self.one(1, 2) :] = [self.one("dead", "dead of frost")]
        if "when" in table and "recovery" not in table:
            table["recovery"] = "stage -= 1"
        elif "failure" in table and self.maybe(0.2):
            self.append(table, "failure", "stage += 1d2")

    def rule(self, part_count, party_count):
        self.meters = [*self.shared, *[self.one(*COUNTERS)] * self.maybe(0.5)]
        self.marked = set()  # the meters that its stages and endings read
        self.has_dose = False
        tables = [{"who": "each"} | self.part(False) for _ in range(part_count)]
        tables += [{"who": "party"} | self.part(True) for _ in range(party_count)]
        self.rng.shuffle(tables)
        for table in tables:
            if self.maybe(0.15):
                table["cause"] = self.one("exposure", "beasts")

        rule = tables[0] if tables[0]["who"] == "each" and self.maybe(0.6) else {}
        if not rule and self.maybe(0.3):
            rule["cause"] = "hardship"
        parts = [table for table in tables if table is not rule]
        if parts:
            rule["parts"] = dict(
                zip(self.rng.sample(["dusk", "march", "camp", "watch"], len(parts)), parts, strict=True)
            )
        has_ladder = self.maybe(0.3)
        if not has_ladder or self.maybe(0.3):
            self.marks(rule)
        for table in tables:
            if table["who"] == "party" and self.maybe(0.15):
                table["ends"] = {"routed": self.one("omens >= 2", "doom >= 2")}
                break
        if mentions(rule, "pressed"):
            rule["terms"] = {"pressed": f"{self.bad(self.one(*self.meters))} or hp < starting_hp"}
        self.bring_to_life(rule, tables)
        if has_ladder:
            self.ladder(rule, tables)
        for table in tables:
            if table["who"] == "each":
                del table["who"]
        return rule

    def bring_to_life(self, rule, tables):
        """Sees that each meter that the rule names is both harmed and read by it."""
        tables_of = {who: [table for table in tables if table["who"] == who] for who in ("each", "party")}

        def drive(action, who):
            table = self.one(*tables_of[who] or tables)
            sent = "everyone: " if who == "each" and table["who"] == "party" else ""
            self.append(table, "failure" if "failure" in table else "do", sent + action)

        def is_harmed(meter):
            verb = "lose" if meter.start else "gain"
            return re.search(rf"\b{meter.name} {re.escape(meter.signs[0])}|{verb} \d {meter.name}", str(rule))

        is_wounding = re.search(r"hp -=|damage|lose [^;']* hp", str(rule))
        if not is_wounding and ("hp +=" in str(rule) or not self.driven):
            drive(self.wound(), "each")
        self.driven.add("hp")
        for meter in self.meters:
            if not mentions(rule, meter.name):
                continue
            is_its_own = meter not in self.shared or meter.name == "grit"
            if not is_harmed(meter) and (is_its_own or meter.name not in self.driven):
                drive(f"{meter.name} {meter.signs[0]} 1", "each")
            needs_direction = is_its_own or meter.name == "chill"
            if meter not in self.marked and (needs_direction or meter.name not in self.driven):
                rule["stages"] = {f"Marked by {meter.name}": self.stage(self.mark(meter))} | rule.get("stages", {})
            self.driven.add(meter.name)
        for meter in (DOOM, OMENS):
            if mentions(rule, meter.name) and tables_of["party"] and not is_harmed(meter):
                drive(f"{meter.name} += 1", "party")
        if mentions(rule, "omens"):
            tables_of["party"][0].setdefault("start", {})["omens"] = self.one(0, 0, 1)
            if not re.search(r"omens(?! [-+]?= )(?!':)", re.sub(r"gain \d omens", "", str(rule))):
                drive("everyone: hp -= 1 if omens >= 2", "party")
        if mentions(rule, "alarms"):
            tables_of["party"][0].setdefault("start", {})["alarms"] = 0

    def declare(self, rule):
        """Declares just the names that the rule uses."""
        text = str(rule)
        starts = {
            "wounds": self.one(0, 0, "1d2 - 1"),
            "nerve": self.one(3, 3, "1d2 + 1"),
            "mood": self.one(1, "con_bonus"),
            "stumbles": 0,
        }
        for key, fields in (FIELDS | {"start": starts}).items():
            if used := {name: value for name, value in fields.items() if mentions(text, name)}:
                rule[key] = rule.get(key, {}) | used
        for key, names in (("tracks", ["chill", "doom"]), ("stores", ["torches"])):
            if used := [name for name in names if mentions(text, name)]:
                rule[key] = used

        limits = {"fatigue": 3, "exhaustion": 4, "chill": 3, "wounds": 3, "nerve": 3, "grit": 4, "mood": 2}
        limits |= {"doom": 2, "omens": 3, "penalty": 2, "d20_penalty": 4}
        limits |= {} if self.lone else {"hp": "starting_hp + 1"}
        raised = [name for name in limits if re.search(rf"\b{name} \+=|gain \d {name}", text)]
        if used := {name: limits[name] for name in raised if self.lone or self.maybe(0.3)}:
            for name in {"doom", "omens"} & set(used):
                party = next(part for part in rule["parts"].values() if part.get("who"))
                party["limits"] = dict(sorted((party.get("limits", {}) | {name: used.pop(name)}).items()))
            rule |= {"limits": used} if used else {}

    def focus_rule(self):
        one = self.one
        ambushed = {"event": "ambush", "roll": "d4 >= 3", "failure": one("hp -= 2", "take 3 damage")}
        match self.focus:
            case "onsets":
                alarm = one("everyone: fatigue += 1; hp -= fatigue", "someone: fatigue += 1; hp += 1 if fatigue = 1")
                panic = one("fatigue += 1", "fatigue = 0; hp -= 1", "everyone: hp -= 1", "hp += 1; fatigue += 1")
                parts = [
                    {"when": "hp < starting_hp", "onset": alarm, "do": "hp -= 1 if fatigue >= 2"},
                    {"when": "fatigue = 1", "onset": panic, "after": one("0 hours", "6 hours"), "do": "hp -= 1"},
                    {"do": "hp -= 1 if 50%"},
                ]
                stages = {}
            case "dawn":
                stormy = one("stormy", "not stormy")
                lingering = {"event": "ambush", "when": stormy, "every": "18 hours", "do": "hp -= 1"}
                parts = [ambushed, one(lingering, {"when": f"{stormy} and hp < starting_hp", "onset": "hp -= 1"})]
                stages = {"Soaked": {"when": stormy, "penalty": one(1, 2)}}
            case "polls":
                how = one("best", "worst", "highest", "lowest", "total")
                poll = one(f"{how} hp <= 2", f"{how} fatigue >= 1", f"{how} lore >= 1", f"{how} con >= 10")
                parts = [
                    {"do": "fatigue += 1 if 50%; hp -= fatigue"},
                    {"who": "party", "do": f"everyone: hp -= 1 if {poll}"},
                ]
                stages = {"Felled": {"when": "fatigue >= 1", "rung": "down"}}
            case "sending":
                sent = f"{one('everyone', 'someone')}: hp -= {one('fatigue', 'living - 1', 'hp / 2', 'worst fatigue')}"
                parts = [{"do": "fatigue += 1 if d20 + con_bonus < 11"}, {"do": f"{sent}; hp -= 1 if fatigue >= 1"}]
                stages = {"Weary": {"when": "hp < starting_hp", "penalty": 2}}
            case "short legs":
                parts, stages = [ambushed], {}
            case "haste":
                haste = {"every": "12 hours", "roll": "d4 >= 3", "success": f"gain {one(9, 18)} hours"}
                parts, stages = [ambushed, {"who": "party"} | haste], {}
        self.rng.shuffle(parts)
        rule = {"parts": dict(zip(["dusk", "march", "camp"], parts, strict=False))}
        return rule | {"stages": stages} if stages else rule

    def rules(self, names):
        self.driven = set()  # what the rules so far harm
        rules = {}
        for name in names:
            party_count = self.one(0, 1, 1) if rules else self.one(1, 1, 2) if len(names) == 1 else 1
            party_count *= "party" in self.themes
            most = {1: 3, 2: 2, 3: 1}[len(names) + bool(self.focus)]
            rules[name] = self.rule(max(self.rng.randint(1, most) - party_count, not party_count), party_count)
        if mentions(rules, "doom"):
            parts = [part for rule in rules.values() for part in rule.get("parts", {}).values() if part.get("who")]
            if not parts:
                return self.rules(names)
            if not re.search(r"doom \+=|gain \d doom", str(rules)):
                self.append(parts[0], "do", "doom += 1")
            if not re.search(r"doom (>|above)|\+ doom|doom = 0 (and|or|then)|(if|when':) '?doom", str(rules)):
                self.append(parts[-1], "do", "someone: hp -= 2 if doom >= 2")
        if self.focus:
            rules["peril"] = self.focus_rule()
        for rule in rules.values():
            self.declare(rule)
        return dict(self.rng.sample(list(rules.items()), len(rules)))

    def lone_rule(self):
        while True:
            rule = self.rules(["rule"])["rule"]
            # `lasts` needs bounds: on a counter that goes below 0, and on hit points that do.
            endings = str(rule.get("ends", {}).get("dead"))
            is_spared = mentions(rule, "Dying") and not re.fullmatch(r"hp <=? -?\d", endings)
            if not is_spared and not mentions(rule, "mood"):
                return rule

    # The journey

    def scenario(self):
        rules = self.rules(self.rng.sample(["cold", "hunt", "toil"], 1 if self.focus else self.one(1, 2, 2, 3)))
        scenario = {"duration": f"{self.hours} hours", "rules": rules, "party": self.party(rules)}
        self.stores(scenario)
        self.weather(scenario)
        self.legs(scenario)
        self.events(scenario)
        return scenario

    def party(self, rules):
        counts = {1: [[1]], 2: [[2], [1, 1], [1, 1]], 3: [[3], [2, 1], [1, 1, 1]]}[self.size]
        fields = {"con": [8, 10, 14], "wis": [6, 14], "dex": [9, 12], "hardy": [True, False], "lore": [0, 2]}
        fields |= {"vigor": ["d4", "d6"], "grit": [2, 3]}
        entries = []
        for name, count in zip(["Ash", "Bo", "Cy"], self.one(*counts), strict=False):
            entry = {"name": name, "count": count, "hp": self.rng.randint(2, 6)}
            used = [field for field in fields if mentions(rules, f"{field}|{field}_bonus")]
            entries.append(entry | {field: self.one(*fields[field]) for field in used})
        return entries

    def stores(self, scenario):
        rules = scenario["rules"]
        if mentions(rules, "torches"):
            scenario["stores"] = {"torches": self.rng.randint(0, 3)}
        for store, unit, pattern in (("water", "gallons", "water|gallon"), ("food", "lb", "food")):
            users = [rule for rule in rules.values() if mentions(rule, f"{pattern}|{store}_left")]
            if not users:
                continue
            carried = self.rng.randint(self.size, 3 * self.size)
            scenario[store] = table = {"carried": self.one(f"{carried} {unit}", f"{carried} {unit}", f"1 {unit} each")}
            if self.maybe(0.3):
                table["capacity"] = f"{carried + 1} {unit}"
            if self.maybe(0.5):
                table["ration"] = self.one("half", "half", "none", f"3/4 {unit}", ["full", "half"])
            for rule in users:
                if store == "water" and self.maybe(0.35):
                    varying = [name for name in ("hardy", "stormy") if mentions(rule, name)]
                    needs = [f"if {name} then 2 quarts else 1 gallon" for name in varying]
                    rule["needs"] = {"water": self.one("3 quarts", "5 quarts", *needs, *needs)}

    def day(self, rules):
        """Some conditions that the rules read."""
        options = {"temperature": ["95 F", "20 C"], "stormy": [True], "terrain": ["swamp"], "activity": ["heavy"]}
        return {
            name: self.one(*values) for name, values in options.items() if mentions(rules, name) and self.maybe(0.7)
        }

    def weather(self, scenario):
        if "weather" not in self.themes or (self.events_on_legs and "distance" in self.themes):
            return
        if mentions(scenario["rules"], "temperature") and self.maybe(0.3):
            scenario["conditions"] = {"temperature": self.one("70 + 10 * 1d2 F", "84 + 1d2 F")}
        days = [self.day(scenario["rules"]) for _ in range(self.one(1, 1, 2))]
        if self.focus == "dawn":
            days[0]["stormy"] = True
        if any(days):
            scenario["weather"] = [{"chance": self.one("1 in 3", "40%")} | day for day in days if day]

    def legs(self, scenario):
        legs = []
        if "distance" in self.themes:
            scenario["pace"] = "24 miles a day"
            if self.maybe(0.5):
                scenario["halt_when"] = self.one("any down", "never", "all down")
            if not self.events_on_legs and "legs" not in self.themes and self.maybe(0.6):
                scenario["distance"] = f"{self.one(24, 36, 42, 48)} miles"
                return
            legs = [{"distance": f"{self.one(6, 12, 18, 24)} miles"} for _ in range(self.one(2, 3))]
            if self.maybe(0.25):
                self.one(*legs)["pace"] = "36 miles a day"
            if self.maybe(0.25):
                legs.insert(1, {"duration": "12 hours"})
        elif "legs" in self.themes:
            lengths = self.one([24, 24], [12, 6, 24], [30, 12], [18], [24, 6])
            lengths = [12, 6, 24] if self.focus == "short legs" else lengths
            legs = [{"duration": f"{hours} hours"} for hours in lengths]
            if lengths == [24, 24] and (day := self.day(scenario["rules"])) and self.maybe(0.5):
                legs[1]["weather"] = [{"chance": "50%"} | day]
        for leg in legs:
            has_dawn = leg is legs[0] or leg.get("duration") not in ("6 hours", "12 hours")
            if "weather" not in leg and self.maybe(0.6):
                leg |= self.day(scenario["rules"])
            if "water" in scenario and self.maybe(0.5):
                leg |= {"water": {"ration": "half"}} if has_dawn and self.maybe(0.35) else {"source": "river"}
        if legs:
            scenario["legs"] = legs

    def events(self, scenario):
        rules, events = scenario["rules"], []
        for kind in (kind for kind in self.kinds if mentions(rules, kind)):
            event = {"kind": kind}
            if kind == "bite" and mentions(rules, "dose") and self.maybe(0.7):
                event["dose"] = 2
            if self.maybe(0.4):
                event["who"] = self.one(1, min(2, self.size), "Ash", [scenario["party"][-1]["name"]])
            chance = {"chance": self.one("50%", "1 in 3")} | ({"each": True} if self.maybe(0.35) else {})
            if isinstance(event.get("who"), int):
                chance.pop("each", None)
            key = "distance" if "distance" in self.themes else "duration"
            legs = [leg for leg in scenario.get("legs", []) if key in leg]
            if self.focus == "dawn":
                events.append(event | self.one(chance, {"every": "1 day"}, {"at": "1 day"}))
                continue
            if self.focus in ("short legs", "haste") and self.maybe(0.7):
                legs[1].setdefault("events", []).append(event | chance)
                continue
            if self.events_on_legs and legs:
                timed = [{"at": "3 hours"}] if key == "duration" else []
                self.one(*legs).setdefault("events", []).append(event | self.one({}, chance, chance, *timed))
                continue
            times = [{"at": self.one("0 hours", "6 hours", "1 day")}, {"every": self.one("18 hours", "1 day")}]
            times += [{"at": "12 hours", "every": "1 day"}]
            events.append(event | self.one(chance, self.one(*times), self.one(*times) | chance))
        if "water" in scenario and self.maybe(0.4):
            rains = [
                {"chance": "1 in 3"},
                {"at": "15 hours"},
                {"at": "27 hours", "chance": "50%", "amount": "1 gallon"},
            ]
            events.append({"kind": "rain"} | self.one(*rains))
        if "stores" in scenario and self.maybe(0.2):
            events.append({"kind": "resupply", "at": "21 hours", "stores": {"torches": 1}})
        if events:
            scenario["events"] = events
