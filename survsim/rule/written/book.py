"""Reads a whole rule file into a script."""

import difflib
import re
from collections.abc import Iterator, Mapping
from functools import partial

from survsim.errors import InputError, hint
from survsim.notation.names import find, match
from survsim.notation.own_units import OwnUnits, using
from survsim.rule.base import Vocabulary
from survsim.rule.fields import Fields, KeyedError, at_key
from survsim.rule.stages import Rung, Stage
from survsim.rule.units import read_units
from survsim.rule.views import SCORES
from survsim.rule.written.actions import ending_name, receivers
from survsim.rule.written.amounts import as_amount
from survsim.rule.written.clauses import Clauses
from survsim.rule.written.declared import Declared, event_class, fields_class
from survsim.rule.written.measures import as_kind
from survsim.rule.written.model import MAX_ENTRIES, Part, Rolling, RuleFile, StageTable
from survsim.rule.written.names import BODY, BUILT_IN, STAGE_TRACKS, STORES
from survsim.rule.written.nodes import (
    ALWAYS,
    COMPARISONS,
    DIE,
    DISTANCE,
    NUMBER,
    TRUTH,
    Node,
    Var,
    apply,
    constant,
    is_closed,
    joined,
    named,
    names_in,
    replaced,
    walk,
)
from survsim.rule.written.reader import Reader
from survsim.rule.written.saves import heeding
from survsim.rule.written.scopes import Scopes
from survsim.rule.written.script import (
    CHANGES,
    DEAD,
    Clause,
    Level,
    Script,
    Side,
    is_death,
    judged,
    names_used,
    rewritten,
    targets,
)

ROLLS = Var("roll", "rolls")
# One letter swapped, left out, changed or added.
_SLIP_FOR_DEAD = re.compile(r"(edad|daed|deda|\w?ead|d\w?ad|de\w?d|dea\w?|\wdead|d\wead|de\wad|dea\wd|dead\w)( of .+)?")
_WORDS_NEAR_DEAD = ("dead", "deaf", "dread", "deal", "dear", "deed", "head", "lead", "mead", "read")


class Book:
    """`notes` are for whoever plays it on a journey. `units` are the scenario's."""

    def __init__(self, label: str, file: RuleFile, units: OwnUnits = ()) -> None:
        self.label, self.file, self.units = label, file, read_units(file.units, units)
        self.notes: list[str] = []
        with using(self.units):
            self._read(file)

    def _read(self, file: RuleFile) -> None:
        tables = {"": file, **{f"parts.{name}": part for name, part in file.parts.items()}}
        parts = {key: _with_ladder(part) for key, part in tables.items()}
        self._scopes = scopes = Scopes(file, parts)
        self.scope, self._readers = scopes.shared, scopes.readers
        self.script = self._script(parts)
        self.needs = dict(self._needs())
        _check_script(self.script)
        self._check_used()
        if not (self.script.clauses or any(self.script.each) or any(self.script.party) or self.needs):
            raise InputError("it does nothing. A rule needs a `roll`, a `do`, `stages` or `ends`.")
        changed = frozenset(var.name for var in targets(self.script, "add", "set") if var.home == "character")
        events = (clause.event for clause in self.script.clauses if clause.event)
        with at_key("sheet"):
            sheet = fields_class(scopes.sheet, changed, self.units) if scopes.sheet else Fields
        with at_key("conditions"):
            conditions = fields_class(scopes.conditions, frozenset(), self.units) if scopes.conditions else Fields
        self.vocabulary = Vocabulary(sheet, conditions, tuple(dict.fromkeys(events)))
        if not all(part.enabled for part in parts.values()):  # it was checked whole
            self.notes.clear()
            self.script = self._script({key: _left_out(part) for key, part in parts.items()})

    def _script(self, parts: Mapping[str, Part]) -> Script:
        reading, clauses, sides = Clauses(self._readers, self.file.moves), list[Clause](), {False: Side(), True: Side()}
        doubts = tuple(doubt for part in parts.values() for doubt in _slips_for_dead(part))
        for key, part in parts.items():
            of_party = self._scopes.is_for_party(part)
            with at_key(key):
                only = _only_for(part.who or self.file.who)
                side = _side(part, self._readers[of_party], only)
                counters = tuple(counter.name for counter, _ in side.start)
                own = self._clauses(reading, key.removeprefix("parts.") or self.label, part, counters)
                if own and own[0].acts:
                    side = rewritten(side, partial(replaced, var=ROLLS, by=named(Var("rolls", len(clauses)))))
            clauses += [one._replace(when=_and(only, one.when)) for one in own]
            sides[of_party] = Side(*(old + new for old, new in zip(sides[of_party], side, strict=True)))  # type: ignore[arg-type]
        if all(part.enabled for part in self.file.parts.values()):
            reading.check_moves()
        words = {Var(it.home, name) for one in self._readers.values() for name, it in one.scope.items() if it.choices}
        decks = tuple((name, it.deck) for name, it in self.scope.items() if it.deck)
        cause, clauses = self.file.cause or self.label, clauses + reading.called
        script = Script(self.label, cause, tuple(clauses), sides[False], sides[True], doubts, frozenset(words), decks)
        return self._heeding_penalties(script, self._scopes.sheet)

    def _clauses(self, reading: Clauses, name: str, part: Part, counters: tuple[str, ...]) -> list[Clause]:
        of_party = self._scopes.is_for_party(part)
        with at_key("event"):
            event = event_class(part.event.strip(), counters) if part.event else None
        own = reading.timed(Clause(name, name, of_party, event=event), part)
        clauses = [own] if own.acts or own.onset or (event and counters) else []
        if not clauses and (part.event or (part.when is not None and not part.recovery)):
            raise KeyedError("event" if part.event else "when", "needs a `roll` or a `do` beside it.")
        if own.roll and own.every is None and not event and part.when is None:
            self.notes.append(f'"{name}" rolls only once, since it has `after` and no `every`.')
        if idle := [row.name for row in part.on.values() if row.model_fields_set == {"name"}]:
            listed = ", ".join(idle[:5]) + f" and {len(idle) - 5} more" * (len(idle) > 5)
            self.notes.append(f'These rows of "{name}" have no action, and are only counted: {listed}.')
        if part.recovery:
            if part.recovery.when is None and own.when == ALWAYS:
                raise KeyedError("recovery", "needs a `when` of its own, since the rule's trigger always holds.")
            with at_key("recovery"):
                blank = Clause(f"{name} recovery", own.cause, of_party, apply("not", TRUTH, own.when))
                clauses.append(reading.timed(blank, part.recovery))
        return clauses

    def _heeding_penalties(self, script: Script, sheet: Declared) -> Script:
        """A save is a save wherever it stands. A `roll` that is a check has its penalties already."""
        fields = {Var("character", name) for name, it, *_ in sheet if it.kind in (NUMBER, DIE) and name not in BUILT_IN}
        own = {Var("character", score) for score in SCORES} | fields - set(targets(script, "add", "set"))

        def heed(clause: Clause) -> Clause:
            heeded: Clause = rewritten(clause, partial(heeding, own=own))
            return heeded._replace(roll=clause.roll) if clause.has_target else heeded

        return script._replace(clauses=tuple(heed(one) if one.heeds_penalties else one for one in script.clauses))

    def _needs(self) -> Iterator[tuple[str, Node]]:
        steady = ("temperature", "activity", "rest", *(name for name in self.scope if name not in BUILT_IN), *BODY)
        for store, kind in STORES.items():
            if (text := getattr(self.file.needs, store)) is not None:
                with at_key(f"needs.{store}"):
                    node = self._readers[False].read(text, kind, fixed=True)
                    polls = [f"{part.value.how} {part.value.of.name}" for part in walk(node) if part.op == "poll"]
                    moving = [
                        name
                        for home, name in names_in(node)
                        if name not in steady or home in ("track", "store", "starting", "deck")
                    ]
                    for name in polls + moving:
                        raise InputError(f'a need may rest on the sheet and the conditions, and not on "{name}".')
                yield store, node

    def _check_used(self) -> None:
        """A knob, term or counter that nothing uses is a slip, often in a dotted key."""
        knobs = self._readers[False].knobs_used | self._readers[True].knobs_used
        for name, it in (self._readers[False].scope | self._readers[True].scope).items():
            if it.home in ("knob", "term") and name not in knobs:
                raise KeyedError(
                    f"{it.home}s.{name}", f"nothing uses this {it.home}. {hint(name, knobs) if knobs else ''}".strip()
                )
        used = {*names_used((self.script, *self.needs.values())), *targets(self.script, *CHANGES)}
        in_play = {var.name for var in used} | {var.name[0] for var in used if var.home == "worth"}
        for name in (name for name in self.scope if name not in BUILT_IN and name not in {*in_play, *knobs}):
            offer = hint(name, in_play - {name})
            offer = offer if offer.startswith("Did you") else "Use it, or leave it out."
            raise InputError(f'"{name}" is declared, and nothing uses it. {offer}')
        for side in self.script.each, self.script.party:
            counters = [counter.name for counter, _ in side.start if counter in used]
            for name in (counter.name for counter, _ in side.start if counter not in used):
                offer = hint(name, counters) if counters else ""
                raise KeyedError(f"start.{name}", f"nothing reads or changes this counter. {offer}".strip())


def _only_for(who: str | None) -> Node:
    verb, only = receivers(who or "each")
    if verb != "everyone":
        raise KeyedError("who", f'a part is for "each", the "party" or one entry. Begin its actions with "{verb}:".')
    return only


def _and(only: Node, condition: Node) -> Node:
    return condition if only == ALWAYS else only if condition == ALWAYS else joined("and", [only, condition])


def _left_out(part: Part) -> Part:
    """A part that is not enabled keeps only its counters, which the others may use."""
    return part if part.enabled else Part.read({"who": part.who, "start": part.start})


def _side(part: Part, reader: Reader, only: Node) -> Side:
    """Its stages and endings hold `only` for those whom the part is for."""

    def var(typed: str, what: str) -> Var:
        name = match(typed, reader.scope, what)
        return Var(reader.scope[name].home, name)

    start, limits, levels, ends = [], [], [], []
    for typed, text in part.start.items():
        with at_key(f"start.{typed}"):
            is_word = reader.look_up(typed)[1].choices
            start.append(
                (var(typed, "counter"), constant(0) if is_word else as_kind(as_amount(reader.read(text)), NUMBER))
            )
    for typed, text in part.limits.items():
        with at_key(f"limits.{typed}"):
            limits.append((var(typed, "counter or track"), reader.read(text, NUMBER, fixed=True)))
    for typed, table in part.stages.items():
        with at_key(f"stages.{typed}"):
            _check_not_a_party_death(reader, DEAD if table.rung == "dead" else typed)
            when, effects = _and(only, reader.read(table.when, TRUTH, fixed=True)), _effects(table, reader)
        if table.rung == "dead" or is_death(ending_name(typed)):
            ends.append((ending_name(typed if is_death(ending_name(typed)) else f"dead of {typed}"), when))
        else:
            levels.append(Level(Stage(typed, Rung[table.rung.upper()]), when, effects))
    for typed, text in part.ends.items():
        with at_key(f"ends.{typed}"):
            _check_not_a_party_death(reader, typed)
            ends.append((ending_name(typed), _and(only, reader.read(text, TRUTH, fixed=True))))
    return Side(tuple(start), tuple(limits), tuple(levels), tuple(ends))


def _check_not_a_party_death(reader: Reader, ending: str) -> None:
    if reader.of_party and is_death(ending_name(ending)):
        raise InputError(
            'a party cannot die as one. Move this to a rule or a part of its own, without `who = "party"`, so that it '
            'is judged for each character. To kill them all, use the action "everyone: die".'
        )


def _effects(table: StageTable, reader: Reader) -> tuple[Node, ...]:
    """What a stage adds to each of STAGE_TRACKS. "-2" and "2" are the same penalty."""
    sizes = {
        key: apply("abs", NUMBER, reader.read(getattr(table, key), NUMBER, fixed=True))
        for key in (*STAGE_TRACKS, "bonus")
    }
    if reader.of_party and any(size != constant(0) for size in sizes.values()):
        raise InputError("a party's stage has no penalty. Give it to a part for each character.")
    if (bonus := sizes.pop("bonus")) != constant(0):
        sizes["penalty"] = apply("-", NUMBER, sizes["penalty"], bonus)
    return tuple(sizes.values())


def _slips_for_dead(part: Part) -> Iterator[str]:
    """A stage that is given its rung is meant as it stands."""
    stages = [name for name, table in part.stages.items() if "rung" not in table.model_fields_set]
    for name in (*stages, *part.ends):
        if _SLIP_FOR_DEAD.fullmatch(name.casefold()) and name.casefold().split()[0] not in _WORDS_NEAR_DEAD:
            other = f'give it a rung, as in "{name} (impaired)"' if name in stages else "give it another name"
            yield f'"{name}" does not kill. Did you mean "dead"? If not, {other}.'


def _with_ladder(part: Part) -> Part:
    """Stages given as a list bring the counter `stage`, which each failure raises unless the rule says otherwise."""
    if len(part.stages) > MAX_ENTRIES:
        raise KeyedError("stages", f"has more than the limit of {MAX_ENTRIES} entries.")
    if not part.stages or any(table.when != f"stage >= {n}" for n, table in enumerate(part.stages.values(), 1)):
        return part
    added: dict[str, object] = {"limits": {"stage": len(part.stages)} | part.limits}
    if not find("stage", part.start):
        added["start"] = {"stage": 0} | part.start
    if not any(re.search(r"(?i)\bstage *[-+]?=", text) for text in _action_texts(part)):
        key = "do" if part.roll is None else "failure"
        added[key] = ["stage += 1", *getattr(part, key)]
    return part.model_copy(update=added)


def _action_texts(table: Rolling) -> Iterator[str]:
    for deed in (*table.success, *table.failure, *table.do, *table.on.values(), *table.margin.values()):
        yield from [deed] if isinstance(deed, str) else _action_texts(deed)


def _is_distance(node: Node) -> bool:
    return node.op == "name" and node.value.home == "gauge" and node.kind == DISTANCE


def _check_script(script: Script) -> None:
    for var in names_used((script.each, script.party)):
        if var == ROLLS:
            raise InputError('"rolls" belongs to one part. Write this stage or ending in the part that rolls.')
        if var.home == "roll":
            name = var.name if isinstance(var.name, str) else "roll"
            raise InputError(f'"{name}" is known only to the roll and its own actions. Keep it in a counter.')
    fixed = [node for node in judged(script) if node.op in COMPARISONS and any(map(is_closed, node.args))]
    marked = sum(_is_distance(arg) for node in fixed for arg in node.args)
    if marked < sum(map(_is_distance, judged(script))):
        raise InputError(
            'in `when`, `stages` and `ends`, compare a distance with a fixed one, as in "distance_gone >= 10 miles". '
            "In the `if` of an action, it may be compared with anything."
        )
    for of_party in (False, True):
        side, actions = script.side(of_party), tuple(script.actions(of_party))
        for var, _ in side.limits:
            if var not in targets(script if var.home != "counter" else actions, "add", "set"):
                raise KeyedError(f"limits.{var.name}", "this rule does not change it.")
        declared = [DEAD, *(name.casefold() for name, _ in side.ends)]
        for ending in (action.ending for action in actions if action.verb == "end"):
            near = difflib.get_close_matches(ending, declared, n=1, cutoff=0.75)
            if near and not (find(ending, declared) or is_death(ending) or near[0] in ending):
                raise InputError(f'unknown ending "{ending}". {hint(ending, near)} If not, list it in `ends` as false.')
