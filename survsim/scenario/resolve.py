"""From a scenario's tables to a journey."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from survsim.errors import InputError, hint
from survsim.notation.names import find, fold, letters, match
from survsim.notation.own_units import in_force
from survsim.notation.usage import Chain
from survsim.notation.usage_store import UsageStore
from survsim.rule.base import Rule
from survsim.rule.events import Event
from survsim.rule.fields import KeyedError, at_key, known_keys
from survsim.rule.guard import guarded
from survsim.rule.setup import Setup, Stock
from survsim.rule.views import Day, Who
from survsim.rule.written import slips
from survsim.rule.written.actions import receivers
from survsim.rule.written.names import WEATHER, entry_of
from survsim.rule.written.nodes import Var, names_in
from survsim.rule.written.ruleset import WrittenRule
from survsim.rule.written.script import names_used
from survsim.rules.supply_dice.chain import parse_load
from survsim.scenario.checks import check_asked, idle_tactics
from survsim.scenario.journey import PACE, RATIONED, Group, Journey, Occasion, Schedule, as_at_start, needs
from survsim.scenario.keys import unknown_at_top
from survsim.scenario.notes import Unused
from survsim.scenario.possible_days import day_changes, possible_days
from survsim.scenario.provisions import (
    is_endless,
    load_limit,
    overload,
    read_animals,
    read_stocks,
    read_store,
    usage_stock,
    weight,
)
from survsim.scenario.route import STORES, Route
from survsim.scenario.tables import FORMAT, MAX_CHARACTERS, Character, Store, Table, Top
from survsim.scenario.tactic_scope import read_tactics
from survsim.scenario.tactics import Draft, read_drafts
from survsim.scenario.words import Words


def resolve(top: Top, rulesets: tuple[Rule, ...], swapped_out: Sequence[Rule], name: str) -> Journey:
    words = Words(rulesets, swapped_out)
    scripts = [rule.book.script for rule in rulesets if isinstance(rule, WrittenRule)]
    drafts, by_rules = read_drafts(top.tactics, words), day_changes(scripts)
    roles = {var: f"rules.{script.label}" for script in scripts for var in names_used(script) if entry_of(var)}
    roles |= {var: f"{one.where}.who" for one in drafts for var in names_in(receivers(one.table.who)[1])}
    groups = _with_roles(_read_party(top.party, words), roles)
    animals = read_animals(top.animals)
    tables = {store: Store.read(getattr(top, store), store) for store in STORES}
    if tables["supplies"].capacity is not None:
        raise KeyedError("supplies.capacity", "only water and food have a capacity; leave it out")
    weathers = {letters(word) for action in by_rules if action.target == WEATHER for word in action.words}
    route = Route(top, tables, groups, words, weathers)
    days = possible_days(route.legs, (draft.conditions for draft in drafts), by_rules)
    limit = load_limit(groups, animals)
    stocks = read_stocks(tables, route.rations, sum(group.size for group in groups), limit)
    restocked = {store: 0 for occasion in route.occasions for store, _ in occasion.restock if store not in RATIONED}
    with at_key("stores"):
        counted = restocked | known_keys(top.stores, [fold(store) for store in top.stores])
    if misplaced := [store for store in counted if store in STORES]:
        raise KeyedError(f"stores.{misplaced[0]}", f"belongs in a table of its own, [{misplaced[0]}]")
    stocks |= _other_stocks(counted, route.occasions)

    def daily_need(store: str, who: Who, day: Day) -> Fraction:
        food = needs(rulesets, "food", who, day)[0]
        return needs(rulesets, store, who, Day({**day._values, "food": food, "food_need": food}))[0]

    def is_enough(store: str) -> bool:
        rations = {ration for leg in route.legs for ration in leg.rations[store].rations}
        rations |= {ration for draft in drafts for ration in dict(draft.rations).get(store, Schedule(())).rations}
        if any(day.source for day in setup.days) or any(occasion.slakes for occasion in route.occasions):
            return True
        wanted = (daily_need(store, as_at_start(group.sheet), day) for group in groups for day in setup.days)
        return any(ration.of(need) >= need for need in wanted for ration in rations)

    setup = Setup(
        members=tuple(as_at_start(group.sheet) for group in groups for _ in range(group.size)),
        days=tuple(Day(dict(scene)) for scene in days),
        stores=dict(stocks),
        supplies=None if is_endless(tables["supplies"].carried) else tables["supplies"].carried,
        supplies_are_listed=tables["supplies"].carried is not None,
        animals=animals,
        events=(*(event for occasion in route.occasions for event in occasion.events), *_attached(rulesets, words)),
        by_distance=route.by_distance,
        rulesets=tuple(rule.label for rule in rulesets),
        read_event=words.events,
        daily_need=daily_need,
        is_enough=is_enough,
    )
    parts = _parts(rulesets, setup)
    used = Used(rulesets, parts)
    for store in counted:
        if store not in used.stores and not swapped_out:
            # A ruleset made of parts names in its own `changes` the stores that they would draw on.
            known = used.stores.union(*(rule.changes for part, rule in parts if part is not rule))
            offer = hint(store, known) if known else ""
            raise KeyedError(f"stores.{store}", f"none of this scenario's rulesets can use it. {offer}".strip())
    stocks = {store: read_store(0) for store in sorted(used.stores)} | stocks
    if "supplies" in used.stores or (drafts and used.mentions("supplies")):
        with at_key("supplies.carried"):
            stocks["supplies"] = _supplies(setup, parts)
    issued = {
        store for store in RATIONED if used.has(store) or (store == "water" and animals and "water" in route.drawn)
    }

    asked = {"rest"} if route.by_distance and any(dict(day)[PACE] == 0 for day in days) else set()
    asked |= {key for key in words.given for draft in drafts if key in fold(str(draft.table.when))}
    unused = words.set_aside + [where for key, where in words.given.items() if not used.has(key) and key not in asked]
    unused += [
        f"[{store}]" for store in STORES if store in route.drawn and not (used.has(store) or used.mentions(store))
    ]
    unused += [f"stores.{store}" for store in counted if store not in used.stores]
    for store in STORES:
        if not used.mentions(key := f"forage_{store}"):
            is_planned = any(dict(scene)[key] for leg in route.legs for scene, _ in leg.weather)
            unused += [f"{store}.forage"] if is_planned and f"[{store}]" not in unused else []
            unused += [f"{draft.where}.{store}.forage" for draft in drafts if dict(draft.conditions).get(key)]
    for occasion in route.occasions:
        if any(store in RATIONED and store not in issued for store, _ in occasion.restock):
            unused.append(f'the "{occasion.kind}" event')
    for draft in drafts:
        unused += [f"{draft.where}.{store}.ration" for store, _ in draft.rations if store not in issued]
        keys = {PACE: "pace"} if not route.by_distance else {}
        keys |= {} if used.mentions("supplies") else {"supplies_ration": "supplies.ration"}
        unused += [f"{draft.where}.{keys[key]}" for key, _ in draft.conditions if key in keys]
    notes = [*setup.notes, *overload(stocks, limit)]
    notes += [
        f"No {store} is listed as carried, so it never runs out."
        for store in sorted(issued)
        if tables[store].carried is None
    ]
    notes += Unused.of(f"by {' + '.join(setup.rulesets)}", unused)
    notes += Unused.of("on any day, since the legs or the weather set their own", route.overridden)
    has_load = any(stocks[store].carried is not None for store in RATIONED)
    if animals and not has_load and not used.mentions("animals_lost"):
        notes.append("The [[animals]] make no difference: no water or food is carried, and no rule acts on them.")
    if "halt_when" in top.model_fields_set and not route.by_distance:
        notes += Unused.of("without a `distance`", ["halt_when"])
    journey = Journey(
        name=top.name or name,
        rulesets=rulesets,
        parts=parts,
        groups=groups,
        animals=animals,
        stores={store: stock for store, stock in stocks.items() if store in issued or store not in RATIONED},
        legs=tuple(route.legs),
        occasions=tuple(route.occasions),
        end=int(route.end),
        halt_when=top.halt_when,
        load={"weight": weight(stocks), "limit": limit},
        notes=(),
        days=days,
        units=tuple(
            dict.fromkeys(
                [*in_force(), *(unit for rule in rulesets if isinstance(rule, WrittenRule) for unit in rule.book.units)]
            )
        ),
    )
    if swapped_out and (stranded := [one for one in drafts if not _can_read(one, top.knobs, journey)]):
        notes += Unused.of(f"by {' + '.join(setup.rulesets)}", (f'the tactic "{one.name}"' for one in stranded))
        drafts = [one for one in drafts if one not in stranded]
    journey = replace(journey, tactics=read_tactics(drafts, top.knobs, journey, checks_knobs=not swapped_out))
    check_asked(journey, route.climate.names)
    notes += idle_tactics(journey) if drafts else ()
    of_files = (
        slips.notes(journey.links(), route.by_distance)
        if any(isinstance(rule, WrittenRule) for rule in rulesets)
        else ()
    )
    return replace(journey, notes=tuple(dict.fromkeys([*of_files, *notes])))


def _can_read(draft: Draft, knobs: Mapping[str, Any], journey: Journey) -> bool:
    """Its `when` may name what only rules that have been swapped out have."""
    try:
        read_tactics([draft], knobs, journey, checks_knobs=False)
    except InputError:
        return False
    return True


def _attached(rulesets: Sequence[Rule], words: Words) -> list[Event]:
    events: list[Event] = []
    for rule in rulesets:
        for knob, table in rule.attached_events().items():
            with at_key(f"rules.{rule.label}.{knob}"):
                events += words.events(table)
    return events


def _other_stocks(typed: Mapping[str, Any], occasions: Sequence[Occasion]) -> dict[str, Stock]:
    stocks = {}
    for name, value in typed.items():
        with at_key(f"stores.{name}"):
            stocks[name] = read_store(value)
            if stocks[name].usage and any(store == name and added for one in occasions for store, added in one.restock):
                raise InputError(f'a number cannot be added to a usage die. Resupply it with {name} = "fill"')
    return stocks


def _supplies(setup: Setup, parts: Sequence[tuple[Rule, Rule]]) -> Stock:
    """The dice of `[supplies]`, as rule files and tactics see them. A ruleset that keeps them holds them itself."""
    if keeper := next((part for part, _ in parts if part.wiring().keeps == "supplies"), None):
        chain = getattr(keeper, "chain", None)
        return Stock(None, None, Fraction(0), chain and UsageStore(Chain(chain.links, chain.steps_on), ()))
    if setup.supplies is None:
        setup.note_no_supplies()
        return Stock(None, None, Fraction(0))
    usage, each = parse_load(setup.supplies)
    return usage_stock(UsageStore.read(replace(usage, dice=usage.dice * (len(setup.members) if each else 1))))


def _with_roles(groups: tuple[Group, ...], roles: Mapping[Var, str]) -> tuple[Group, ...]:
    """Each sheet says whether it is of the entries that rules and tactics name."""
    names = [group.name for group in groups]
    for var, where in sorted(roles.items()):
        with at_key(where):
            meant = match(entry_of(var) or "", [*names, "party", "each", "everyone", "someone", "weakest"], "character")
        groups = tuple(one._replace(sheet=(*one.sheet, (var.name, one.name == meant))) for one in groups)
    return groups


def _read_party(tables: Sequence[Table], words: Words) -> tuple[Group, ...]:
    groups: dict[str, Group] = {}
    for number, table in enumerate(tables, 1):
        name = next((value for key, value in table.items() if fold(key) == "name"), None)
        with at_key(f"party.{name if name and isinstance(name, str) else number}"):
            typed = words.spell("sheet", Character, table)
            sheet = words.read("sheet", Character, ({"name": "Traveller"} if len(tables) == 1 else {}) | typed, "party")
            name, count = sheet.pop("name"), sheet.pop("count")
            if fold(name) in map(fold, groups):
                raise InputError("two entries have this name; give each its own, or use `count`")
            groups[name] = Group(name, count, tuple(sheet.items()))
            if sum(group.size for group in groups.values()) > MAX_CHARACTERS:
                raise InputError(f"takes the party past the limit of {MAX_CHARACTERS} characters")
    return tuple(groups.values())


def _parts(rulesets: Sequence[Rule], setup: Setup) -> tuple[tuple[Rule, Rule], ...]:
    parts: dict[str, tuple[Rule, Rule]] = {}
    for rule in rulesets:
        with at_key(f"rules.{rule.label}"):
            for part in guarded(rule).parts(setup):
                if part.label in parts:
                    raise InputError(f'two rules are called "{part.label}"')
                parts[part.label] = (part, rule)
    return tuple(parts.values())


class Used:
    """What the rules in play look at, so that the rest of a scenario can be reported as unused."""

    def __init__(self, rulesets: Sequence[Rule], parts: Sequence[tuple[Rule, Rule]]) -> None:
        wirings = [rule.wiring() for rule in (*rulesets, *(part for part, _ in parts))]
        self.anything = any(part.wiring().reads is None for part, _ in parts)
        read = {name.split()[-1] for wiring in wirings for name in (wiring.reads or ())}
        self.stores = {name.removesuffix("_left") for name in read if name.endswith("_left")} - set(RATIONED)
        self.names = {name.removesuffix("_bonus").removesuffix("_need").removesuffix("_left") for name in read}
        self.names |= {name for wiring in wirings for name in (*wiring.changes, wiring.keeps) if name}
        self.names |= {store for store in RATIONED for rule in rulesets if rule.defines(f"{store}_need")}

    def mentions(self, name: str) -> bool:
        return name in self.names or f"{name}_carried" in self.names

    def has(self, name: str) -> bool:
        if name in ("name", "count", "carry") or (name == "source" and self.has("water")):
            return True
        if name == "rest" and self.has("activity"):  # those who rest are inactive
            return True
        return name in self.names or (self.anything and name != "supplies")


def top_level(data: Mapping[str, Any]) -> Top:
    version = next((value for key, value in data.items() if fold(key) == "format"), FORMAT)
    if isinstance(version, int) and version > FORMAT:
        raise KeyedError("format", f"version {version} needs a newer survsim; this one reads up to {FORMAT}")
    for key in data:
        if not find(key, tuple(Top.model_fields)):
            raise unknown_at_top(str(key))
    return Top.read(data)
