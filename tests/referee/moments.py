"""The order of a moment: rolls, weather, legs, events and the ration."""

import math
from functools import partial

from referee import day, rations, tactics, way
from referee.acts import deliver, judge, take_turn
from referee.dice import happens
from referee.evaluate import Scope
from referee.journey import is_timed
from referee.rules import DAY, HOUR
from survsim.notation.quantities import parse_chance


def steps(journey, now):
    """What happens at this moment, in order: pairs of whether a game takes the step, and the step."""
    for part in journey.parts:
        for place in [None] if part.for_party else range(len(journey.sheets)):
            yield partial(_is_due, part=part, place=place), partial(_roll, part=part, place=place)

    is_dawn = now % DAY == 0 and now < journey.end
    if is_dawn:
        yield _always, _begin_day
    elif journey.judges_the_hour and now < journey.end:
        yield _always, _strike_hour
    if now == 0:
        yield _always, _set_out
    yield _may_leave_leg, _change_legs
    for event in journey.timed.get(now, []):
        yield _always, partial(_befall, event=event)
    if is_dawn:
        yield _has_daily_events, _roll_daily_events
        yield _minds_the_day, _choose_tactics
        yield _always, _issue_ration
    yield _is_held, _let_conditions_tell
    if journey.by_distance:  # events and onsets may have lost or gained time
        yield _may_leave_leg, _change_legs
        yield _is_held, _let_conditions_tell


def _always(game):
    return True


def advance(game):
    """Moves on to the next moment at which anything happens."""
    journey, speed = game.journey, way.speed(game)
    times = [journey.end, (game.now // DAY + 1) * DAY]
    times += [time for time in journey.timed if time > game.now]
    times += [clock.due for each in game.everybody() for clock in each.clocks.values() if clock.status == "running"]
    if journey.judges_the_hour:
        times.append((game.now // HOUR + 1) * HOUR)
    if speed:
        times.append(game.now + math.ceil(game.left / speed))
    way.move(game, speed * (min(times) - game.now))
    game.now = min(times)
    game.day_is_ending = game.now % DAY == 0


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


def _begin_day(game, dice):
    game.day_is_ending, game.hour = False, 0
    day.begin(game, dice)
    day.count_days_left(game)


def _strike_hour(game, dice):
    game.hour = game.now % DAY // HOUR
    judge(game, dice)


def _minds_the_day(game):
    return game.journey.tactics or game.days_left is not None


def _choose_tactics(game, dice):
    day.count_days_left(game)
    tactics.choose(game, dice)
    if game.turned_back and game.left == 0:  # it turned where a leg begins, or at the very start
        _change_legs(game, dice)


def _set_out(game, dice):
    _stock_up(game)
    rations.foresee(game)
    for rule in game.journey.rules:
        for each in game.everybody():
            for counter, start in rule.side(each.is_party).start.items():
                value = dice.settle(partial(Scope(game, rule, each).value, start))
                each.counters[rule, counter] = value if isinstance(value, str) else math.trunc(value)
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
            way.take_delay(game)
        if game.left > 0:
            return
        if journey.by_distance and not game.dawned_on_leg:
            for event in _daily_events(leg.table):
                _befall(game, dice, event)
        if game.over:
            return
        if not way.legs_ahead(game):
            if journey.by_distance:
                game.outcome = "turned back" if game.turned_back else "arrived"
            return
        game.leg = way.legs_ahead(game)[0]
        game.left, game.dawned_on_leg = journey.legs[game.leg].seconds, False
        day.set_conditions(game, dice)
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
            for place in [None] if part.for_party else [place for place in places if part.is_for(game, place)]:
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
