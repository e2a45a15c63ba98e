"""The order of a moment: rolls, weather, legs, events and the ration."""

import math
from fractions import Fraction
from functools import partial

from referee import rations
from referee.acts import deliver, judge, take_turn
from referee.dice import happens
from referee.evaluate import Scope
from referee.journey import field_value, is_timed
from referee.rules import DAY
from survsim.notation.quantities import parse_chance


def steps(journey, now):
    """What happens at this moment, in order: pairs of whether a game takes the step, and the step."""
    for part in journey.parts:
        for place in [None] if part.for_party else range(len(journey.sheets)):
            yield partial(_is_due, part=part, place=place), partial(_roll, part=part, place=place)

    is_dawn = now % DAY == 0 and now < journey.end
    if is_dawn:
        yield _always, _roll_weather
    if now == 0:
        yield _always, _set_out
    yield _may_leave_leg, _change_legs
    for event in journey.timed.get(now, []):
        yield _always, partial(_befall, event=event)
    if is_dawn:
        yield _has_daily_events, _roll_daily_events
        yield _always, _issue_ration
    yield _is_held, _let_conditions_tell
    if journey.by_distance:  # events and onsets may have lost or gained time
        yield _may_leave_leg, _change_legs
        yield _is_held, _let_conditions_tell


def _always(game):
    return True


def advance(game):
    """Moves on to the next moment at which anything happens."""
    journey, speed = game.journey, _speed(game)
    times = [journey.end, (game.now // DAY + 1) * DAY]
    times += [time for time in journey.timed if time > game.now]
    times += [clock.due for each in game.everybody() for clock in each.clocks.values() if clock.status == "running"]
    if speed:
        times.append(game.now + math.ceil(game.left / speed))
    game.left = max(0, game.left - speed * (min(times) - game.now))
    game.now = min(times)


def _speed(game):
    if not game.journey.legs[game.leg].by_distance:
        return 1
    down = len(game.living()) - len(game.standing())
    halts = {"all down": not game.standing(), "any down": down > 0, "never": False}
    if game.party.values["halted"] or halts[game.journey.scenario.get("halt_when", "all down")]:
        return 0
    return Fraction(1, 2) if any(each.track("slowed") for each in game.living()) else 1


# Rolls


def _actor(game, place):
    return game.party if place is None else game.characters[place]


def _is_due(game, part, place):
    clock = _actor(game, place).clocks.get(part)
    return clock is not None and clock.due == game.now


def is_any_roll_due(game):
    return any(clock.due == game.now for each in game.everybody() for clock in each.clocks.values())


def _roll(game, dice, part, place):
    take_turn(game, part, _actor(game, place), dice)


# The day


def _roll_weather(game, dice):
    scenario = game.journey.scenario
    usual = game.journey.default_conditions | scenario.get("water", {}) | _resting(scenario.get("conditions", {}))
    game.usual_day = _rolled(game, usual, dice) | {"today": game.now // DAY + 1}
    game.weather = _rolled(game, _pick_weather(scenario, dice), dice)
    _set_conditions(game, dice)


def _set_conditions(game, dice):
    """A leg's conditions stand over the journey's weather, and its own weather replaces that."""
    if game.held_conditions is None and game.first_ration_issued:
        game.held_conditions = game.conditions
    leg = game.journey.legs[game.leg].table
    weather = {} if "weather" in leg else game.weather
    own = leg.get("water", {}) | _resting(leg) | _pick_weather(leg, dice)
    game.conditions = game.usual_day | weather | _rolled(game, own, dice)


def _pick_weather(table, dice):
    entries = table.get("weather", [])
    chances = [parse_chance(entry["chance"]) for entry in entries]
    return _resting([*entries, {}][dice.weighted(dict(enumerate([*chances, 1 - sum(chances)])))])


def _resting(table):
    return {"activity": "inactive"} | table if table.get("rest") else table


def _rolled(game, table, dice):
    """The conditions among a table's keys, with their dice rolled."""
    conditions = {}
    for name, default in game.journey.default_conditions.items():
        if name in table:
            value = field_value(table[name], default)
            conditions[name] = Scope(game, None, None).value(value, dice) if isinstance(value, tuple) else value
    return conditions


def _set_out(game, dice):
    _stock_up(game)
    rations.foresee(game)
    for rule in game.journey.rules:
        for each in game.everybody():
            for counter, start in rule.side(each.is_party).start.items():
                each.counters[rule, counter] = math.trunc(dice.settle(partial(Scope(game, rule, each).value, start)))
    _enter_leg(game, dice)


def _issue_ration(game, dice):
    rations.issue(game)
    game.held_conditions = None
    judge(game, dice)


def _is_held(game):
    return game.held_conditions is not None


def _let_conditions_tell(game, dice):
    """After a leg has begun between dawns, and its events are done."""
    game.held_conditions = None
    judge(game, dice)


# Legs


def _may_leave_leg(game):
    return game.left == 0 or game.delay != 0


def _change_legs(game, dice):
    journey = game.journey
    while not game.over:
        leg = journey.legs[game.leg]
        if leg.by_distance:
            left = game.left + game.delay
            game.left, game.delay = max(0, left), min(0, left)  # a gain that is not used up carries on
        if game.left > 0:
            return
        if journey.by_distance and not game.dawned_on_leg:
            for event in _daily_events(leg.table):
                _befall(game, dice, event)
        if game.over:
            return
        if game.leg == len(journey.legs) - 1:
            game.arrived = journey.by_distance
            return
        game.leg += 1
        game.left, game.dawned_on_leg = journey.legs[game.leg].seconds, False
        _set_conditions(game, dice)
        _stock_up(game)
        _enter_leg(game, dice)


def _stock_up(game):
    leg = game.journey.legs[game.leg].table
    for store in ("food", "water"):
        if "resupply" in leg.get(store, {}):
            rations.resupply(game, store, leg[store]["resupply"])
    if "source" in leg.get("water", {}) | leg and rations.at_source(game):
        rations.fill(game, "water")


def _enter_leg(game, dice):
    journey = game.journey
    leg = journey.legs[game.leg]
    judge(game, dice)
    next_dawn = math.ceil(game.now / DAY) * DAY
    has_no_dawn = not journey.by_distance and next_dawn >= min(game.now + leg.seconds, journey.end)
    for event in leg.table.get("events", []):
        if not is_timed(event) and ("chance" not in event or has_no_dawn):
            _befall(game, dice, event)


# Events


def _daily_events(table):
    return [event for event in table.get("events", []) if "chance" in event and not is_timed(event)]


def _has_daily_events(game):
    return _daily_events(game.journey.scenario) or _daily_events(game.journey.legs[game.leg].table)


def _roll_daily_events(game, dice):
    game.dawned_on_leg = True
    for event in _daily_events(game.journey.legs[game.leg].table) + _daily_events(game.journey.scenario):
        _befall(game, dice, event)


def _befall(game, dice, event):
    chance = parse_chance(event.get("chance", 1))
    if game.over or not (event.get("each") or happens(dice, chance)):
        return
    if event["kind"] in ("rain", "resupply"):
        _replenish(game, event)
        judge(game, dice)
        return
    places = dice.settle(lambda dice: _victims(game, event, chance if event.get("each") else 1, dice))
    for part in game.journey.parts:
        if part.event == event["kind"] and places:
            for place in [None] if part.for_party else places:
                deliver(game, part, _actor(game, place), event, dice)


def _victims(game, event, chance, dice):
    who = event.get("who")
    places = [each.place for each in game.living()]
    if isinstance(who, int):
        places = sorted(places.pop(dice.pick(range(len(places)))) for _ in range(min(who, len(places))))
    elif who:
        places = [place for place in places if game.journey.names[place] in ([who] if isinstance(who, str) else who)]
    return tuple(place for place in places if happens(dice, chance))


def _replenish(game, event):
    if event["kind"] == "resupply":
        for store in ("food", "water"):
            if store in event:
                rations.resupply(game, store, event[store])
        for store, amount in event.get("stores", {}).items():
            rations.add(game, store, amount)
    elif "amount" in event:
        rations.resupply(game, "water", event["amount"])
    else:
        rations.fill(game, "water")
        game.rained = True
