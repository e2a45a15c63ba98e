"""One turn of one part, and the judging that follows it."""

import math
from typing import NamedTuple

from referee import day, rations, way
from referee.evaluate import OPERATORS, Scope
from referee.expressions import FLIPPED, ORDERINGS, SCORES, has_dice, in_range, names_in, nodes
from referee.rules import penalties_on
from referee.state import AtStage, Clock

PATIENCE = 100  # rounds of judging, or onsets, in a row
MORTAL = ("hp", *SCORES)
OUTCOMES = ("arrived", "turned back")


class Endless(Exception):
    """The rules set each other off for ever, within one moment."""


class Roll(NamedTuple):
    success: bool | None  # None for plain dice
    result: int = 0
    natural: int = 0
    margin: int = 0
    roll: tuple = ()  # its faces, as a tree, if the part reads them


# Clocks


def take_turn(game, part, actor, dice):
    """The act of a clock that is due."""
    rolls = actor.clocks[part].rolls
    actor.clocks[part] = acting = Clock("acting", rolls=rolls)
    scope = Scope(game, part.rule, actor, part)
    actions = _roll(scope, dice) if part.roll else []
    _do_all(scope, [*actions, *part.do], dice)
    if actor.clocks.get(part) == acting:  # it has neither stopped nor lapsed in the meantime
        if part.acts_once:
            actor.clocks[part] = Clock("stopped")
        else:
            actor.clocks[part] = acting._replace(rolls=rolls + 1)
            actor.clocks[part] = Clock("running", game.now + _interval(scope, dice), rolls + 1)
    judge(game, dice, part, actor)


def deliver(game, part, actor, event, dice):
    """An event reaches a part. Its gate sees the conditions as they are."""
    if game.over or not actor.is_under(part.rule) or not _is_triggered(game, part, actor, game.conditions):
        return
    for counter in part.event_sets:
        if counter in event:
            actor.counters[part.rule, counter] = event[counter]
    _play_onset(game, part, actor, dice)
    _play_waiting_onsets(game, dice)


def _play_onset(game, part, actor, dice):
    game.in_onset = True
    if actor.clocks.get(part) != Clock("at once"):
        actor.clocks[part] = Clock("acting")
        _do_all(Scope(game, part.rule, actor, part), part.onset, dice)
        if actor.clocks.get(part) == Clock("acting"):
            _start_clock(game, part, actor, dice)
        judge(game, dice, part, actor)
    if actor.clocks.get(part) == Clock("at once") and not game.over:
        take_turn(game, part, actor, dice)
    game.in_onset = False


def _start_clock(game, part, actor, dice):
    if not part.roll and not part.do:
        actor.clocks[part] = Clock("stopped")
        return
    scope = Scope(game, part.rule, actor, part)
    wait = max(0, math.ceil(_settle(scope, part.after, dice)))
    if not part.acts_once:
        wait += _interval(scope, dice)
    actor.clocks[part] = Clock("running", game.now + wait) if wait else Clock("at once")


def _interval(scope, dice):
    return max(1, math.ceil(_settle(scope, scope.part.every, dice)))


def _settle(scope, tree, dice):
    if tree[0] == "number":
        return tree[1]
    return dice.settle(lambda dice: scope.value(tree, dice))


# Rolls


def _roll(scope, dice):
    """Makes the part's roll, and gives the actions that it calls for."""
    part = scope.part
    if part.roll[0] == "draw":
        return _draw(scope, part.roll[1], dice)
    edge = bool(_settle(scope, part.advantage, dice)) - bool(_settle(scope, part.disadvantage, dice))

    def once(dice):
        roll = _throw(scope, dice)
        if "roll" in part.reads_of_roll:
            roll = roll._replace(roll=("word", tuple(sorted(scope.faces))))
        return roll if part.on or part.margin or part.reads_of_roll else Roll(roll.success)

    def effect(dice):
        """Only what matters of the roll, so that falls with the same effect count as one."""
        roll = dice.settle(once)
        if edge:
            better = max if edge > 0 else min
            roll = better(roll, dice.settle(once), key=lambda roll: (roll.success, roll.margin, roll.result))
        face = roll.result if roll.success is None else roll.natural
        rows = [actions for faces, actions in part.on.items() if in_range(faces, face)]
        rows += [actions for margins, actions in part.margin.items() if in_range(margins, roll.margin)]
        rows.append({True: part.success, False: part.failure, None: []}[roll.success])
        return tuple(rows[0]), tuple((("name", name), getattr(roll, name)) for name in part.reads_of_roll)

    actions, known = dice.settle(effect)
    scope.known = dict(known)
    return actions


def _draw(scope, deck, dice):
    cards = list(scope.game.decks[scope.rule, deck] or scope.rule.decks[deck])
    card = dice.weighted({card: cards.count(card) / len(cards) for card in cards})
    cards.remove(card)
    scope.game.decks[scope.rule, deck] = tuple(cards)
    scope.known = {("name", "result"): card}
    for key, actions in scope.part.on.items():
        if key == card if isinstance(card, str) else in_range(key, card):
            return actions
    return []


def _throw(scope, dice):
    tree = scope.part.roll
    scope.thrown, scope.faces = [], []
    if tree[0] != "compare":
        result = scope.value(tree, dice)
        is_check = tree[0] in ("chance", "and", "or", "not")
        return Roll(bool(result) if is_check else None, result, _natural(scope.thrown))

    _, symbol, rolled, target = tree
    if has_dice(target) and not has_dice(rolled):
        symbol, rolled, target = FLIPPED[symbol], target, rolled
    result = scope.value(rolled, dice)
    natural = _natural(scope.thrown)
    target = scope.value(target, dice)
    rolls_under = symbol in ("<", "<=")
    if symbol in ORDERINGS and scope.part.heeds_penalties and not scope.actor.is_party:
        penalty = scope.value(penalties_on(tree))
        result += penalty if rolls_under else -penalty
    return Roll(OPERATORS[symbol](result, target), result, natural, target - result if rolls_under else result - target)


def _natural(thrown):
    """The total of the first kind of dice."""
    return sum(total for sides, total in thrown if sides == thrown[0][0])


# Actions


def _do_all(scope, actions, dice):
    for deed, condition in actions:
        if scope.game.over or not scope.actor.is_under(scope.rule):
            return
        if _settle(scope, condition, dice):
            _do(scope, deed, dice)


def _do(scope, deed, dice):
    game, actor = scope.game, scope.actor
    match deed:
        case ("change", name, symbol, amount) if name == "weather" or name in game.journey.default_conditions:
            day.change(game, name, symbol, _settle(scope, amount, dice), dice)
        case ("change", name, symbol, amount):
            _change(scope, name, symbol, _settle(scope, amount, dice))
        case ("use", name, times) if name in game.stores:
            rations.add(game, name, -times)
        case ("use", name, times):
            held = _usage_dice(scope, name)
            for _ in range(times):
                held[name] = held[name].used(dice)
        case ("step", name, direction):
            held = _usage_dice(scope, name)
            held[name] = held[name].stepped(direction)
        case ("fill", name) if name in actor.values:
            actor.values[name] = actor.values[name].filled()
        case ("shuffle", deck):
            game.decks[scope.rule, deck] = scope.rule.decks[deck]
        case ("turn_back",):
            way.turn_back(game)
        case ("row", row):
            _play_row(scope, row, dice)
        case ("fill", store):
            rations.fill(game, store)
        case ("delay", seconds):
            game.delay += _settle(scope, seconds, dice)
        case ("die", cause):
            _kill(actor, cause or scope.part.cause)
        case ("end", name):
            _end(game, actor, scope.rule, name)
        case ("stop",):
            actor.clocks[scope.part.owner] = Clock("stopped")
        case ("send", whom, sent):
            _send(scope, sent, _receivers(game, whom, dice), dice)


def _usage_dice(scope, name):
    """The table that holds this die: the party's stores, or the character's sheet."""
    return scope.game.usage_dice if name in scope.game.usage_dice else scope.actor.values


def _receivers(game, whom, dice):
    if whom not in ("someone", "weakest"):
        return game.called(whom)
    living = game.living()
    if whom == "weakest":
        living = [each for each in living if each.values["hp"] == min(other.values["hp"] for other in living)]
    return [living[dice.pick(range(len(living)))]]


def _play_row(sender, row, dice):
    game = sender.game
    if row.name:
        game.tally("counts", row.name)
    if not row.is_an_act:
        _do_all(sender, row.do, dice)
        return
    actions_of_all = row.do
    for actor in _receivers(game, row.sent_to, dice) if row.sent_to else [sender.actor]:
        if actor.is_under(row.rule) and not game.over:
            scope = Scope(game, row.rule, actor, row)
            actions = _roll(scope, dice) if row.roll else []
            _do_all(scope, [*actions, *actions_of_all], dice)
            judge(game, dice, row, actor)
            actions_of_all = [action for action in row.do if action.deed[0] != "delay"]  # time is lost only once


def _send(sender, deed, receivers, dice):
    game, known = sender.game, dict(sender.known)
    for node in nodes(deed):
        if node[0] == "poll":
            known[node] = sender.value(node)
        elif node[0] == "name" and node not in known and (value := sender.read(node[1])) is not None:
            known[node] = value
    for receiver in receivers:
        if receiver.is_under(sender.rule) and not game.over:
            scope = Scope(game, sender.rule, receiver, sender.part)
            scope.known = known
            _do(scope, deed, dice)
            judge(game, dice, sender.part, receiver)


def _change(scope, name, symbol, amount):
    game, rule, actor = scope.game, scope.rule, scope.actor
    if (rule, name) in actor.counters:
        table, key = actor.counters, (rule, name)
    elif (rule, name) in game.party.counters:
        table, key = game.party.counters, (rule, name)
    elif name in game.party.values:
        table, key = game.party.values, name
    elif name in game.stores:
        rations.add(game, name, amount if symbol == "+=" else -amount)
        return
    else:
        table, key = actor.values, name

    if isinstance(amount, str):
        table[key] = amount
        return
    old, amount = table[key], math.trunc(amount)
    new = {"+=": old + amount, "-=": old - amount, "=": amount}[symbol]
    if name in rule.limits:
        new = min(new, max(old, math.trunc(scope.value(rule.limits[name]))))
    elif key in MORTAL:
        new = min(new, max(old, game.journey.sheets[actor.place][name]))
    table[key] = new if key in game.journey.signed else max(0, new)


def _kill(actor, cause):
    """Of the dead, only the cause and the counts are kept."""
    actor.cause = cause
    actor.counters = {(rule, name): value for (rule, name), value in actor.counters.items() if name in rule.counts}
    for table in (actor.values, actor.stages, actor.ended, actor.clocks, actor.rations, actor.needs):
        table.clear()


def _end(game, actor, rule, name):
    if actor.is_party and name in OUTCOMES:
        game.outcome = name
    rungs = {stage.name.lower(): stage.rung for stage in rule.side(actor.is_party).stages}
    actor.ended[rule] = name
    actor.stages[rule] = AtStage(name, rungs.get(name.lower(), "fine"))
    for part in rule.parts:
        actor.clocks.pop(part, None)


# Judging


def judge(game, dice, part=None, actor=None):
    """Follows every act, which was `actor`'s under `part`, and every other change."""
    if not game.first_ration_issued:
        rations.foresee(game)
    seen = game.held_conditions or game.conditions
    for _ in range(PATIENCE):
        if not _judge_endings_and_stages(game, seen, part, actor):
            break
    else:
        raise Endless
    if game.first_ration_issued and not game.over:
        _judge_triggers(game, seen, dice)
        _play_waiting_onsets(game, dice)


def _judge_endings_and_stages(game, seen, part, actor):
    """One round. Says whether anything changed."""
    changed = False
    for rule in game.journey.rules:
        for each in game.everybody():
            side = rule.side(each.is_party)
            if not (side.endings or side.stages) or not each.is_under(rule) or not game.living():
                continue
            scope = Scope(game, rule, each, conditions=seen)
            if ending := next((ending for ending in side.endings if scope.value(ending.when)), None):
                if ending.kills:
                    _kill(each, _cause(ending, rule, part, actor))
                else:
                    _end(game, each, rule, ending.name)
                changed = True
            elif (stage := _stage(scope, side)) != each.stages.get(rule):
                each.stages[rule] = stage
                changed = True
        # Everyone starts above 0, so one who is found there has just been brought there by this act.
        for each in game.living() if part and part.rule is rule else ():
            if any(each.values[name] <= 0 and name not in game.journey.spared for name in MORTAL):
                _kill(each, part.cause)
                changed = True
    return changed


def _stage(scope, side):
    for stage in reversed(side.stages):
        if scope.value(stage.when):
            effects = tuple((track, math.trunc(scope.value(size))) for track, size in stage.effects.items())
            return AtStage(stage.name, stage.rung, effects)
    return AtStage("fine", "fine")


def _cause(ending, rule, part, actor):
    if ending.cause:
        return ending.cause
    if part and ((part.rule is rule and not actor.is_party) or "hp" in names_in(ending.when)):
        return part.cause
    return rule.cause


def _is_triggered(game, part, actor, conditions):
    if part in game.journey.resting and not game.standing():
        return False
    return Scope(game, part.rule, actor, part, conditions).value(part.when)


def _judge_triggers(game, seen, dice):
    for part in game.journey.parts:
        if part.event and game.held_conditions:
            continue
        for actor in game.actors(part):
            if not actor.is_under(part.rule):
                continue
            if not _is_triggered(game, part, actor, seen):
                actor.clocks.pop(part, None)
            elif part not in actor.clocks and not part.event:
                if part.onset:
                    actor.clocks[part] = Clock("waiting")
                else:
                    _start_clock(game, part, actor, dice)


def _play_waiting_onsets(game, dice):
    if game.in_onset:
        return
    for _ in range(PATIENCE):
        waiting = [
            (part, actor)
            for part in game.journey.parts
            for actor in game.actors(part)
            if part in actor.clocks and actor.clocks[part].status in ("waiting", "at once")
        ]
        if not waiting or game.over:
            return
        _play_onset(game, *waiting[0], dice)
    raise Endless
