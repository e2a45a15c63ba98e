"""Small random expeditions, the same for the same seed: tactics, weather, usage dice, roles, tables and decks.

Each has a few themes. A theme offers conditions and actions, and the parts and tactics are drawn from all on offer, so
that the themes keep running into each other.
"""

import random

from referee.acts import Endless
from referee.generator import mentions
from referee.odds import TooMuchWork, exact, lasts

BUDGET = 600  # steps that the referee may need for one expedition
THEMES = ("way", "rations", "weather", "day", "usage", "roles", "words", "rows", "dice", "deck", "hours", "endings")
LONE_THEMES = ("words", "rows", "dice", "deck", "quiver")

MARKED_DICE = ("1d4ro1", "1d4r1", "1d4ro<=2", "1d4min2", "1d6max4", "2d3r1kh1", "3d4cs>=3", "3d4t3", "2d2ro1")
READINGS = ("doubles", "count 3 in roll >= 1", "highest of roll = 2", "lowest of roll = 1", "count 2+ in roll = 2")
SKIES = ["clear", "rain", "hail"]
CHAIN = "d6 on 1-3, d4 on 1-2, d4 on 1-3"


def scenario(seed):
    return scenario_and_odds(seed)[0]


def scenario_and_odds(seed):
    """One that the referee answers quickly, and in which some live and some die."""
    rng = random.Random(f"expedition {seed}")
    themes = {THEMES[seed % len(THEMES)], *rng.sample(THEMES, rng.choice([0, 1, 1, 2]))}
    themes |= {theme for theme in ("way", "rations") if rng.random() < 0.15}
    if themes & {"weather", "day"} and rng.random() < 0.4:
        themes.add("way")
    while True:
        draft = Planner(rng, themes).scenario()
        try:
            odds = exact(draft, BUDGET)
        except (TooMuchWork, Endless):
            continue
        if 0.01 < odds.at()["alive"] < 0.99:
            return draft, odds


def lone_rule(seed):
    return lone_rule_and_odds(seed)[0]


def lone_rule_and_odds(seed):
    """A rule's table for `lasts`."""
    rng = random.Random(f"lone expedition {seed}")
    themes = {LONE_THEMES[seed % len(LONE_THEMES)], rng.choice(LONE_THEMES)}
    while True:
        draft = Planner(rng, themes).lone_rule()
        try:
            lasting = lasts(draft, "8 days", BUDGET)
        except (TooMuchWork, Endless):
            continue
        if lasting.unfinished < 0.5 and len(lasting.lengths) > 1:
            return draft, lasting


class Planner:
    """Writes one draft."""

    def __init__(self, rng, themes):
        self.rng, self.themes = rng, themes
        self.lone = False
        self.shares_sky = self.maybe(0.6)  # whether the counter `sky` is the party's
        self.counts = self.one([1, 1], [1, 1], [2, 1]) if "roles" in themes else self.one([1], [1], [2], [1, 1])
        self.names = ["Ash", "Bo"][: len(self.counts)]
        self.row_names = iter(["Rockfall", "Wolf", "Mire", "Quiet", "Ford", "Thorns", "Fog", "Adder", "Scree"])

    def maybe(self, chance):
        return self.rng.random() < chance

    def one(self, *options):
        return self.rng.choice(options)

    def themed(self, **options):
        return [option for theme, some in options.items() if theme in self.themes for option in some]

    # Conditions

    def gauges(self):
        """What rules and tactics both see."""
        miles = self.one(6, 12, 20, 24, 30)
        return self.themed(
            way=[f"distance_left > {miles} miles", f"distance_gone >= {miles} miles", "turned_back", "days_left <= 2"],
            rations=["water_left < 2 gallons", "days_left >= 2"],
            weather=["weather is storm", "weather is heat wave", "weather is not storm", "temperature >= 90 F"],
            usage=["no torches", "torches <= Ud4", "torches > 2"],
        )

    def steady(self, party):
        """What may stand in `when`."""
        options = [gauge for gauge in self.gauges() if not gauge.startswith("distance")]
        options += self.themed(
            way=["rest", "not rest"],
            rations=["forage_water", "activity is heavy"],
            day=["temperature >= 80 F", "rest", "stormy", "not stormy", "activity is inactive"],
            words=["sky is rain", "sky is not clear"] if self.shares_sky or not party else [],
            deck=["omens <= 2"],
            hours=["hour >= 12", "hour < 8", "hour >= 6 and hour < 18"],
        )
        if not party:
            options += self.themed(rations=["water < need"] * 3, usage=["no arrows"], quiver=["no arrows"])
        return options or (["worst hp <= 2", "living = 1"] if party else ["hp <= 2", "fatigue >= 1"])

    def condition(self, party):
        return self.one(*self.steady(party), *self.gauges(), *self.themed(hours=["hour = 24"]))

    # Actions

    def harm(self, party):
        harm = self.one("hp -= 1", "hp -= 1", "hp -= 1d2", "hp -= 2", "hp -= 1" if self.lone else "fatigue += 1")
        roles = self.themed(roles=["weakest", "weakest", *self.names])
        if party or (roles and self.maybe(0.3)):
            return f"{self.one('everyone', 'someone', *roles)}: {harm}"
        return harm

    def deeds(self, party):
        options = self.themed(
            way=["turn back", "lose 6 hours", "gain 6 hours", "lose 1 day", "rest = true"],
            rations=["water += 2 quarts", "someone: water -= 1 quart"],
            weather=["weather = storm"],
            day=["temperature += 10 F", "temperature += 10 F", "rest = true", "stormy = true"],
            usage=["use torches"] * 3 + ["use 2 torches", "step torches down", "step torches up", "fill torches"],
            words=["sky = rain", "sky = clear", "sky = hail"] if self.shares_sky or not party else [],
            deck=["shuffle omens"],
        )
        options += self.themed(usage=["someone: use torches", "everyone: use arrows"])
        if party:
            return options + self.themed(endings=["progress += 1", "progress += 1d2"])
        options += self.themed(usage=["use arrows", "step arrows down"], quiver=["use arrows", "use arrows"])
        return options + self.themed(endings=["scars += 1", "scars += 1 if scars < 2", "scars -= 1"])

    def action(self, party):
        deeds = self.deeds(party)
        if "rows" in self.themes and not party and self.maybe(0.15):
            action, chance_of_an_if = "roll shock", 0.2
        elif deeds and self.maybe(0.5):
            action, chance_of_an_if = self.one(*deeds), 0.2
        else:
            action, chance_of_an_if = self.harm(party), 0.6
        return (
            f"{action} if {self.condition(party)}" if " if " not in action and self.maybe(chance_of_an_if) else action
        )

    def actions(self, party):
        return "; ".join(self.action(party) for _ in range(self.one(1, 1, 2)))

    # Parts

    def row(self, party):
        if "rows" not in self.themes or self.maybe(0.2):
            return self.actions(party)
        row = {"name": next(self.row_names)} if self.maybe(0.8) else {}
        if self.maybe(0.6) and not self.lone:
            row["who"] = self.one("everyone", "someone", "weakest", "party", *self.names)
            party = row["who"] == "party"
        if self.maybe(0.6):
            row["roll"] = "1 in 3" if party else self.one("d4 + dex_bonus >= 3", "d20 + dex_bonus >= 12")
            return row | {self.one("failure", "failure", "success"): self.actions(party)}
        return row | {"do": self.actions(party)}

    def roll(self, party):
        match self.one("check", "plain", *self.themed(rows=["table"] * 3, dice=["marks", "faces"], deck=["draw"] * 3)):
            case "check":
                return {"roll": self.one("1 in 2", "d4 >= 2", "d6 >= 5"), "failure": self.row(party)}
            case "table":
                return {"roll": "d3", "on": {faces: self.row(party) for faces in self.one(["1"], ["1", "2-3"])}}
            case "marks":
                dice = self.one(*MARKED_DICE)
                if self.maybe(0.5) or "cs" in dice:
                    return {"roll": dice, "on": {"2": self.row(party), "3 or more": self.actions(party)}}
                return {"roll": f"{dice} >= 3", "failure": self.actions(party)}
            case "faces":
                roll = self.one("2d3", "3d3", "d3 + d4", "2d3 + 1")
                return {"roll": roll, "do": f"{self.harm(party)} if {self.one(*READINGS)}"}
            case "draw":
                return {"roll": "draw omens", "on": {self.cards[0]: self.row(party), self.cards[1]: self.row(party)}}
        return {"do": self.actions(party)}

    def part(self):
        party = not self.lone and self.maybe(0.45)
        part = {"who": "party"} if party else {}
        if not party and "roles" in self.themes and self.maybe(0.5):
            part["who"] = self.one(*self.names)
        if self.maybe(0.3) and not self.lone:
            part["when"] = self.one(*self.steady(party))
        if self.maybe(0.8 if "hours" in self.themes else 0.4):
            part["every"] = self.one("12 hours", "18 hours", *self.themed(hours=["watch", "2 watches", "1d2 watches"]))
        return part | self.roll(party)

    def rule(self):
        self.deck, self.cards = self.one(
            ({"ill": 1, "fair": 2, "odd": 1}, ["ill", "odd"]),
            ("1-4", ["1", "3-4"]),
            (["ill", "fair", "fair"], ["ill", "fair"]),
        )
        parts = {name: self.part() for name in ["march", "camp", "peril"][: self.one(1, 2, 2, 3)]}
        rule = {"parts": parts}
        if "endings" in self.themes:
            self.endings(parts)
        if "rations" in self.themes:
            parts["thirst"] = {"when": "water < need", "do": self.one("hp -= 1", "hp -= 1d2", "hp -= 1 + (no water)")}
        self.bring_to_life(parts)
        self.declare(rule)
        if "roles" in self.themes and self.maybe(0.3):
            parts["doom"] = {"enabled": False, "do": "die"}
        return rule

    def endings(self, parts):
        part = self.one(*parts.values())
        if part.get("who") == "party":
            part["ends"] = {self.one("arrived", "turned back", "camped"): self.one("rolls >= 2", "rolls >= 3")}
        else:
            part["ends"] = {self.one("hardened", "dead"): self.one("rolls >= 2", "rolls >= 2 and hp <= 2")}
        if mentions(parts, "progress") or self.maybe(0.4):
            parts["trail"] = {"who": "party", "start": {"progress": 0}, "roll": "1 in 2", "success": "progress += 1"}
            parts["trail"]["ends"] = {"arrived": "progress >= 2"}

    def bring_to_life(self, parts):
        """Gives each thing that is read something that changes it."""
        drivers = {"sky": "sky = rain", "arrows": "use arrows", "torches": "use torches", "scars": "scars += 1"}
        if self.shares_sky and mentions(parts, "sky"):
            parts["clouds"] = {"who": "party", "start": {"sky": SKIES}, "roll": "1 in 2", "failure": "sky = rain"}
        missing = [action for name, action in drivers.items() if mentions(parts, name) and action not in str(parts)]
        if missing:
            parts["wear"] = {"roll": "1 in 2", "failure": "; ".join(missing)}
        if mentions(parts, "omens") and "draw" not in str(parts):
            parts["augury"] = {"roll": "draw omens", "on": {self.cards[0]: "hp -= 1"}}

    def declare(self, rule):
        """Declares just the names that the rule uses."""
        arrows = self.one("Ud4", "Ud6", {"value": "d6", "chain": CHAIN})
        fields = {
            "start": {"scars": 0} | ({} if self.shares_sky else {"sky": SKIES}),
            "sheet": {"arrows": arrows},
            "conditions": {"stormy": False},
            "decks": {"omens": self.deck},
            "moves": {"shock": {"name": "Shock", "roll": "d4 + dex_bonus >= 3", "failure": "hp -= 1"}},
        }
        text = str(rule)
        for key, table in fields.items():
            if used := {name: value for name, value in table.items() if mentions(text, name)}:
                rule[key] = used
        if mentions(text, "torches"):
            rule["stores"] = ["torches"]
        if mentions(text, r"fatigue \+= 1"):
            rule["stages"] = {"Weary": {"when": "fatigue >= 1"} | self.one({"penalty": 1}, {"slowed": True})}

    def lone_rule(self):
        self.lone, self.shares_sky = True, False
        rule = self.rule()
        if len(rule["parts"]) == 1:
            rule |= rule.pop("parts")["march"]
        return rule | {"ends": {"spent": "hp <= 17"}}

    # The journey

    def scenario(self):
        rule = self.rule()
        party = [
            {"name": name, "count": count, "hp": self.rng.randint(2, 5)}
            for name, count in zip(self.names, self.counts, strict=True)
        ]
        if mentions(rule, "dex_bonus"):
            party[0]["dex"] = 12
        if rule.get("sheet", {}).get("arrows") == "Ud6" and self.maybe(0.5):
            party[-1]["arrows"] = "Ud4"
        scenario = {"duration": self.one("2 days", "60 hours", "3 days", "4 days"), "party": party}
        scenario["rules"] = {"trek": rule}
        if mentions(rule, "watch|watches"):
            self.one(scenario, rule)["units"] = {"watch": "6 hours"}
        if mentions(rule, "torches"):
            scenario["stores"] = {"torches": self.one("Ud4", "Ud6", "*d6", {"carried": "d6", "chain": CHAIN})}
        for theme, add in (("way", self.way), ("rations", self.rations), ("weather", self.weather)):
            if theme in self.themes:
                add(scenario)
        if self.themes & {"way", "rations"} or self.maybe(0.3):
            self.tactics(scenario, rule)
        return scenario

    def way(self, scenario):
        scenario |= {"pace": "24 miles a day", "duration": self.one("3 days", "4 days", "5 days")}
        if self.maybe(0.3):
            scenario["units"] = scenario.get("units", {}) | {"hex": "6 miles"}
            scenario |= {"pace": "4 hexes a day", "distance": f"{self.one(8, 10)} hexes"}
        elif self.maybe(0.4):
            scenario["distance"] = f"{self.one(42, 48, 60)} miles"
        else:
            scenario["legs"] = legs = [{"distance": f"{self.one(12, 18, 24)} miles"} for _ in range(self.one(2, 3))]
            if self.maybe(0.3):
                self.one(*legs)["pace"] = "12 miles a day"
            if self.maybe(0.4):
                self.one(*legs)["temperature"] = "95 F"
            if self.maybe(0.5):
                self.one(*legs)["events"] = [{"kind": "ambush"} | self.one({}, {"chance": "50%"})]
                scenario["rules"]["ambush"] = {"event": "ambush", "do": "hp -= 1"}

    def rations(self, scenario):
        scenario["water"] = {"carried": f"{self.rng.randint(1, 3) * sum(self.counts)} gallons"}
        if self.maybe(0.4):
            scenario["water"]["ration"] = "half"
        if self.maybe(0.3):
            scenario["rules"]["trek"]["needs"] = {"water": "if activity is inactive then 2 quarts else 1 gallon"}

    def weather(self, scenario):
        chances = self.one(("1 in 3", "25%"), ("1-2 on d6", "3-4 on d6"), ("2-4 on 2d4", "5-8 on 2d4"))
        storm = {"name": "Storm", "chance": chances[0]}
        heat = {"name": "Heat wave", "chance": chances[1], "temperature": "100 F"}
        for entry, other in ((storm, heat), (heat, storm)):
            if self.maybe(0.5):
                entry["duration"] = self.one("2 days", "1d2 days", "1d3 days")
            if self.maybe(0.4):
                entry["next"] = {other["name"]: self.one("50%", "25%", "100%")}
        if "way" in self.themes:
            storm |= self.one({}, {"pace": "half"}, {"pace": "18 miles a day"}, {"rest": True})
        scenario["weather"] = [storm, heat]

    def tactics(self, scenario, rule):
        scenario["tactics"] = [self.tactic(rule) for _ in range(self.one(1, 2, 2, 3))]
        for number, tactic in enumerate(scenario["tactics"]):
            if self.maybe(0.5):
                tactic["name"] = ["Press on", "Take care", "Last resort"][number]
            if mentions(tactic, "brink"):
                self.one(tactic, scenario)["knobs"] = {"brink": 2}

    def tactic(self, rule):
        if "rations" in self.themes and self.maybe(0.35):
            when = self.one("hp <= 2", "hp >= 3", "today = 2", *(["Weary"] if "stages" in rule else []))
            ration = self.one("full", "half", "none", "3 quarts", "double")
            return {"who": self.one("each", "each", *self.names), "when": when, "water": {"ration": ration}}

        gauges = [gauge for gauge in self.gauges() if "torches" not in gauge or "stores" in rule]
        gauges += ["worst hp <= 2", "worst hp <= brink", "today >= 2", "total hp < 4"]
        gauges += self.themed(rations=["water_left < 2 days", "water_left <= 1 day"])
        gauges += ["anyone is Weary", "nobody is Weary"] if "stages" in rule else []
        when = self.one(" and ", " or ").join(self.rng.sample(gauges, self.one(1, 1, 2)))
        choices = self.themed(
            way=[{"turn_back": True}] * 3 + [{"pace": pace} for pace in ("half", "double", "75%", "36 miles a day")],
            rations=[{"water": {"ration": ration}} for ration in ("half", "none", "full")] + [{"activity": "heavy"}],
        )
        choices += [{"water": {"forage": True}}] * 2 if mentions(rule, "forage_water") else []
        choices += [{"stormy": True}] if mentions(rule, "stormy") else []
        return {"when": when} | self.one({"rest": True}, *choices)
