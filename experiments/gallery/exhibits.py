"""The gallery's charts, in order. Every figure in a sentence comes from the data drawn."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

import pandas as pd

import survsim
from survsim.analysis.transitions import transitions
from survsim.publish.tables import percent
from survsim.publish.words import duration

SCENARIOS = Path(__file__).parent / "scenarios"
RULESETS = "deadlands,wsg,afflictions,supply-dice,srd-2014,srd-2024,pathfinder-1e,pathfinder-2e,savage-worlds"
GAMES = {
    "Deadlands": "deadlands",
    "AD&D wilderness": "wsg",
    "Afflictions": "afflictions",
    "Supply dice": "supply-dice",
    "5e SRD (2014)": "srd-2014",
}
PARTIES, SEED = 50_000, 1
TIERS = ("I", "II", "III", "IV", "V", "VI")


@dataclass
class Exhibit:
    name: str  # of its files
    scenario: str  # a file in scenarios/, or else an example that ships
    thing: Any  # what `survsim.save` draws
    data: pd.DataFrame
    sentence: str
    options: dict[str, Any] = field(default_factory=dict)
    sampled: bool = False


def load(name: str) -> survsim.Scenario:
    return survsim.load(SCENARIOS / f"{name}.toml")


def solved_variants(name: str) -> dict[str, survsim.Result]:
    return {label: survsim.solve(variant) for label, variant in load(name).variants().items()}


def stacked(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, names=["name"]).reset_index("name")


def curves(results: Mapping[str, survsim.Result], at: Any = None) -> pd.DataFrame:
    return stacked({name: result.survival(at) for name, result in results.items()})


def listed(figures: Any, joint: str = "for") -> str:
    """As in "3 for a, 2 for b and 1 for c"."""
    *first, last = (" ".join(filter(None, (figure, joint, name))) for name, figure in figures.items())
    return f"{', '.join(first)} and {last}" if first else last


def shares(results: Mapping[str, survsim.Result]) -> str:
    return listed({f"“{name}”": percent(result.summary()["alive"]) for name, result in results.items()})


def rulesets() -> Iterator[Exhibit]:
    for name, title, rules in (
        ("crossing", "One desert crossing, five sets of rules", GAMES),
        ("every-ruleset", "The same crossing under every ruleset", RULESETS),
    ):
        comparison = survsim.compare(load("crossing"), rules=rules, method="simulate", parties=PARTIES, rng=SEED)
        table = comparison.table().set_index("name")
        alive, days = table["alive"], int(table["days"].max())
        sentence = (
            f"After {days} days, “{alive.idxmax()}” leaves the most alive, {percent(alive.max())}, and "
            f"“{alive.idxmin()}” the fewest, {percent(alive.min())}. The data has a row for each dawn."
        )
        data = curves(comparison.results, [f"{day} days" for day in range(days + 1)])
        yield Exhibit(name, "crossing", comparison, data, sentence, {"title": title}, sampled=True)


def rationing() -> Iterator[Exhibit]:
    results = solved_variants("rationing")
    safe = sum(result.summary()["alive"] == 1 for result in results.values())
    deadly = {name: result for name, result in results.items() if result.summary()["alive"] < 1}
    sentence = f"Nobody dies on {safe} of the {len(results)} rations. The chance to survive is {shares(deadly)}."
    yield Exhibit("rationing", "rationing", results, curves(results), sentence)
    for name in "Moderate (4 pints)", "Strict (2 pints)", "Extreme (1 pint)", "Survival (no water)":
        stages = results[name].stages()
        end = stages[(stages["day"] == stages["day"].max()) & (stages["share"] >= 0.0005)]
        sentence = f"{name} leaves {listed(end.set_index('stage')['share'].map(percent), '')}."
        options = {"kind": "stages", "rule": stages["rule"].iloc[0], "title": name}
        regime = name.split()[0].lower()
        yield Exhibit(f"rationing-{regime}", "rationing", results[name], stages, sentence, options)


def chains() -> Iterator[Exhibit]:
    for name, variant in load("chains").variants().items():
        knobs = variant.data["rules"]["supply-dice"]
        dice = knobs.get("chain", "d20, d12, d10, d8, d6, d4").split(", ")
        supplies = survsim.lasts(*dice, **knobs)
        data = stacked({one.name: one.distribution(one.percentile(0.999)) for one in supplies})
        means = listed({one.name: f"{one.mean:.1f}" for one in supplies})
        sentence = f"When dice step down on {knobs.get('steps_on', '1-3')} along this chain, the mean uses are {means}."
        file = f"chain-{name.lower().replace(' ', '-')}"
        yield Exhibit(file, "chains", supplies, data, sentence, {"title": name})
    results = solved_variants("chains")
    sentence = f"The same chains feed a caravan. The share alive at the end is {shares(results)}."
    yield Exhibit("caravan", "chains", results, curves(results), sentence)
    one = survsim.lasts(load("chains").data["supplies"]["carried"])
    sentence = f"A d20 gives {one.mean:.0f} uses on average. The 10th and 90th percentiles are {one.p10} and {one.p90}."
    yield Exhibit("d20", "chains", one, one.distribution(one.percentile(0.999)), sentence, {"kind": "exactly"})


def tiers() -> Iterator[Exhibit]:
    wound = load("tiers")
    for name, numbers, length in ("slow", (1, 2, 3), "5 weeks"), ("fast", (4, 5, 6), "14 hours"):
        results = {
            f"Tier {TIERS[n - 1]}": survsim.solve(wound.set({"events.wound.tier": n, "duration": length}))
            for n in numbers
        }
        deaths = listed({tier: duration(result.summary()["median_day"]) for tier, result in results.items()}, "at")
        sentence = f"Untreated, it kills in {deaths}."
        options = {"title": f"An infected wound: the {name} tiers"}
        yield Exhibit(f"tiers-{name}", "tiers", results, curves(results), sentence, options)
    result = survsim.solve(wound.set({"duration": "5 days"}))
    stages = result.stages()
    reached = stages[stages["share"] > 0].groupby("stage", sort=False)["day"].min()
    sentence = f"At tier II, it is {listed(reached[reached > 0].map(duration).rename({'dead': 'death'}), 'to')}."
    options = {"kind": "stages", "rule": stages["rule"].iloc[0]}
    yield Exhibit("tier-stages", "tiers", result, stages, sentence, options)


def balancing() -> Iterator[Exhibit]:
    scout = load("scout")
    comparison = survsim.compare(scout, method="exact")
    sentence = ". ".join(verdict.removesuffix(" (exact)") for verdict in comparison.verdicts) + "."
    yield Exhibit("difference", "scout", comparison, comparison.difference(), sentence, {"kind": "difference"})

    grid = survsim.sweep(scout, {"water.carried": "2..15 pints", "party.vigor": "d4..d12"}, method="exact")
    enough = grid[grid["alive"] >= 0.7].groupby("party.vigor", sort=False)["water.carried"].first()
    sentence = f"Seven chances in ten take {listed(enough, 'with Vigor')}."
    yield Exhibit("sweep", "scout", grid, grid, sentence)

    tuning = survsim.tune(scout, "water.carried", between=("2 pints", "20 pints"), target=0.9, method="exact")
    sentence = f"The scout needs {tuning.value}, and then lives {percent(tuning.achieved)} of the time."
    yield Exhibit("tuning", "scout", tuning, tuning.table(), sentence)

    ranked = survsim.sensitivity(scout, method="exact")
    top = ranked.iloc[0]
    sentence = f"Of {len(ranked)} knobs, `{top['knob']}` matters most: {100 * top['effect']:.1f} points."
    data = ranked.drop(columns="description").head(8)
    yield Exhibit("sensitivity", "scout", ranked, data, sentence, {"top": len(data)})

    grid = survsim.sweep(load("river"), {"events.swim.rounds": "1..8", "party.swords": "1..4"}, method="exact")
    best, worst = grid["alive"].max(), grid["alive"].min()
    sentence = f"The chance to reach the far bank runs from {percent(best, 0)} down to {percent(worst, 0)}."
    yield Exhibit("swim", "river", grid, grid, sentence, {"kind": "heat"})


def expeditions() -> Iterator[Exhibit]:
    mire = survsim.example("hexcrawl")
    plans = {"Every tactic": mire, "No tactics": mire.set({"tactics": None})}
    results = survsim.compare(plans, method="simulate", parties=PARTIES, rng=SEED).results
    ends = stacked({name: result.outcomes().reset_index() for name, result in results.items()})
    careful, careless = (result.outcomes().map(percent) for result in results.values())
    more, fewer = (percent(result.summary()["alive"]) for result in results.values())
    sentence = (
        f"When the players use their tactics, {more} of characters survive: {careful['arrived']} of parties arrive, "
        f"and {careful['turned back']} turn back and get home. With none, {careless['arrived']} arrive, and {fewer} of "
        "characters survive."
    )
    yield Exhibit("hexcrawl", "hexcrawl", results["Every tactic"], ends, sentence, {"kind": "outcomes"}, sampled=True)

    depth, torches = "rules.dungeon.depth", "stores.torches"
    values = {depth: "5..30 rooms by 5", torches: "Ud8,Ud20"}
    grid = survsim.sweep(survsim.example("delve"), values, method="simulate", parties=PARTIES, rng=SEED)
    home = grid[grid[depth] == "20 rooms"].set_index(torches)["turned back"].map(percent)
    sentence = f"From 20 rooms deep, the share of parties that get anyone home is {listed(home, 'with torches of')}."
    options = {"of": "turned back", "title": "How deep can a party go and still get back?"}
    data = grid[[depth, torches, "turned back", "wiped out", "alive", "all_alive"]]
    yield Exhibit("delve", "delve", grid, data, sentence, options, sampled=True)


def best_play() -> Iterator[Exhibit]:
    play = survsim.best(load("alone"), "water.ration=none,half,full", method="exact")
    plot = play.chart().plot
    cells = [
        (day, (low + high) / 2, choice)
        for (low, high), row in zip(pairwise(plot.y_edges), plot.cells, strict=True)
        for day, choice in enumerate(row, 1)
        if choice
    ]
    sentence = (
        f"On full rations, this traveller's chance to live is {percent(play.as_written)}. With the best choice each "
        f"dawn it is {percent(play.value)}."
    )
    yield Exhibit("best-play", "alone", play, pd.DataFrame(cells, columns=["day", "pints_left", "choice"]), sentence)


def journeys() -> Iterator[Exhibit]:
    boat = survsim.solve(load("boat"))
    causes = boat.causes()
    sentence = f"Of all castaways, {listed(causes.map(percent), 'die of')}."
    yield Exhibit("causes", "boat", boat, causes.reset_index(), sentence, {"kind": "causes"})

    dry = survsim.solve(load("dry"))
    people = dry.characters()
    halfway = people[people["alive"] <= 0.5].groupby("name", sort=False)["day"].min()
    sentence = f"In the dark style. The median life is {listed(halfway.map(duration), 'for the')}."
    yield Exhibit("characters", "dry", dry, people, sentence, {"kind": "characters", "style": "dark"})

    results = solved_variants("chains")
    stores = stacked({name: result.stores() for name, result in results.items()})
    empty = listed(stores.groupby("name", sort=False)["ran_dry"].last().map(percent).rename("“{}”".format))
    sentence = f"In the style for print. The share of caravans that run out is {empty}."
    yield Exhibit("stores", "chains", results, stores, sentence, {"kind": "stores", "style": "print"})

    drover = load("rationing")
    named = sorted((rule, before.name, after.name) for rule, before, after in transitions(drover))
    moves = pd.DataFrame(named, columns=["rule", "from", "to"])
    sentence = f"Under `deadlands`, {len(moves)} changes link the {len({*moves['from'], *moves['to']})} stages."
    options = {"title": "The stages of thirst"}
    yield Exhibit("diagram", "rationing", drover, moves, sentence, options)


SECTIONS = {
    "One crossing under every ruleset for thirst": rulesets,
    "Rationing regimes": rationing,
    "Usage-die chains": chains,
    "Affliction tiers": tiers,
    "Balancing": balancing,
    "A hexcrawl and a delve": expeditions,
    "Best play": best_play,
    "Other views of a journey": journeys,
}
