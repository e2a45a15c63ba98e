"""Reads a whole rule file into a script."""

import difflib
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from survsim.errors import InputError, hint
from survsim.notation.names import find, match
from survsim.rule.base import Vocabulary
from survsim.rule.fields import Fields, KeyedError, at_key
from survsim.rule.stages import Rung, Stage
from survsim.rule.views import SCORES
from survsim.rule.written.actions import ending_name
from survsim.rule.written.amounts import as_amount
from survsim.rule.written.clauses import read_clause
from survsim.rule.written.declared import Declared, event_class, fields_class, kind_of
from survsim.rule.written.model import MAX_ENTRIES, Part, RuleFile, StageTable, Value
from survsim.rule.written.names import BODY, BUILT_IN, STAGE_TRACKS, STORES, Name, Scope, new_name
from survsim.rule.written.nodes import ALWAYS, DIE, NUMBER, TRUTH, Home, Node, Var, apply, constant, names_in, walk
from survsim.rule.written.reader import Reader, as_kind
from survsim.rule.written.saves import heeding
from survsim.rule.written.script import (
    DEAD,
    Clause,
    Level,
    Script,
    Side,
    is_death,
    names_used,
    rewritten,
    targets,
)

MAX_TERM = 100
# One letter swapped, left out, changed or added.
_SLIP_FOR_DEAD = re.compile(r"(edad|daed|deda|\w?ead|d\w?ad|de\w?d|dea\w?|\wdead|d\wead|de\wad|dea\wd|dead\w)( of .+)?")
_WORDS_NEAR_DEAD = ("dead", "deaf", "dread", "deal", "dear", "deed", "head", "lead", "mead", "read")


class Book:
    """`notes` are for whoever plays it on a journey."""

    def __init__(self, label: str, file: RuleFile) -> None:
        self.label, self.file = label, file
        self.notes: list[str] = []
        self.scope: Scope = dict(BUILT_IN)
        sheet = self._declare_fields("sheet", file.sheet, "character")
        conditions = self._declare_fields("conditions", file.conditions, "day")
        self._declare_others()
        tables = {"": file, **{f"parts.{name}": part for name, part in file.parts.items()}}
        self._parts = {key: _with_ladder(part) for key, part in tables.items()}
        characters = Reader(self._counters(False))
        self._readers = {False: characters, True: Reader(self._counters(True), True, characters)}
        self._declare_terms(self._readers[file.who == "party"])
        self.script = self._heeding_penalties(self._script(), sheet)
        self.needs = dict(self._needs())
        _check_script(self.script)
        self._check_used()
        if not (self.script.clauses or any(self.script.each) or any(self.script.party) or self.needs):
            raise InputError("it does nothing. A rule needs a `roll`, a `do`, `stages` or `ends`.")
        changed = frozenset(var.name for var in targets(self.script, "add", "set") if var.home == "character")
        events = (clause.event for clause in self.script.clauses if clause.event)
        with at_key("sheet"):
            sheet_class = fields_class(sheet, changed) if sheet else Fields
        with at_key("conditions"):
            conditions_class = fields_class(conditions, frozenset()) if conditions else Fields
        self.vocabulary = Vocabulary(sheet_class, conditions_class, tuple(dict.fromkeys(events)))

    def _declare_fields(self, key: str, values: Mapping[str, Value], home: Home) -> Declared:
        declared = []
        for typed, entry in values.items():
            with at_key(f"{key}.{typed}"):
                it = kind_of(entry.value, home)
                shared = find(typed, [name for name in BUILT_IN if BUILT_IN[name] == it == Name("character")])
                name = shared or new_name(typed, [*self.scope, "name", "carry", "source", "sheet", "rung"])
            self.scope[name] = it
            declared.append((name, it, None if it.choices else entry.value, entry.about))
        return tuple(declared)

    def _declare_others(self) -> None:
        for typed in self.file.tracks:
            with at_key(f"tracks.{typed}"):
                if BUILT_IN.get(find(typed, BUILT_IN) or "") not in (Name("character"), Name("party")):
                    self.scope[new_name(typed, self.scope)] = Name("track")
        for typed in self.file.stores:
            with at_key(f"stores.{typed}"):
                self.scope[new_name(typed, self.scope)] = Name("store")
        for typed, knob in self.file.knobs.items():
            with at_key(f"knobs.{typed}"):
                node = replace(Reader({}).read(knob.value), from_knob=True)
                self.scope[new_name(typed, [*self.scope, *RuleFile.model_fields])] = Name("knob", node.kind, node=node)

    def _declare_terms(self, reader: Reader) -> None:
        for typed, text in self.file.terms.items():
            with at_key(f"terms.{typed}"):
                node = reader.read(text)
                if len(list(walk(node))) > MAX_TERM:
                    raise InputError(f"written out in full, it has more than the limit of {MAX_TERM} pieces.")
                reader.scope[new_name(typed, reader.scope)] = Name("term", node.kind, node=node)

    def _is_for_party(self, part: Part) -> bool:
        return (part.who or self.file.who) == "party"

    def _counters(self, of_party: bool) -> Scope:
        scope = dict(self.scope)
        for key, part in self._parts.items():
            for typed in part.start if self._is_for_party(part) == of_party else ():
                with at_key(key), at_key(f"start.{typed}"):
                    scope[new_name(typed, scope)] = Name("party counter" if of_party else "counter")
        return scope

    def _script(self) -> Script:
        clauses: list[Clause] = []
        sides = {False: Side(), True: Side()}
        doubts = tuple(doubt for part in self._parts.values() for doubt in _slips_for_dead(part))
        for key, part in self._parts.items():
            of_party = self._is_for_party(part)
            with at_key(key):
                side = _side(part, self._readers[of_party])
                counters = tuple(counter.name for counter, _ in side.start)
                clauses += self._clauses(key.removeprefix("parts.") or self.label, part, of_party, counters)
            sides[of_party] = Side(*(old + new for old, new in zip(sides[of_party], side, strict=True)))  # type: ignore[arg-type]
        return Script(self.label, self.file.cause or self.label, tuple(clauses), sides[False], sides[True], doubts)

    def _clauses(self, name: str, part: Part, of_party: bool, counters: tuple[str, ...]) -> list[Clause]:
        with at_key("event"):
            event = event_class(part.event.strip(), counters) if part.event else None
        own = read_clause(Clause(name, name, of_party, event=event), part, self._readers[of_party])
        clauses = [own] if own.acts or own.onset or (event and counters) else []
        if not clauses and (part.event or (part.when is not None and not part.recovery)):
            raise KeyedError("event" if part.event else "when", "needs a `roll` or a `do` beside it.")
        if own.roll and own.every is None and not event:
            self.notes.append(f'"{name}" rolls only once, since it has `after` and no `every`.')
        if part.recovery:
            if part.recovery.when is None and own.when == ALWAYS:
                raise KeyedError("recovery", "needs a `when` of its own, since the rule's trigger always holds.")
            with at_key("recovery"):
                blank = Clause(f"{name} recovery", own.cause, of_party, apply("not", TRUTH, own.when))
                clauses.append(read_clause(blank, part.recovery, self._readers[of_party]))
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
                        if name not in steady or home in ("track", "store", "starting")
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
        used = {*names_used((self.script, *self.needs.values())), *targets(self.script, "add", "set", "stock", "fill")}
        in_play = {var.name for var in used}
        for name in (name for name in self.scope if name not in BUILT_IN and name not in {*in_play, *knobs}):
            raise InputError(f'"{name}" is declared, and nothing uses it. {hint(name, in_play - {name})}')
        for side in self.script.each, self.script.party:
            counters = [counter.name for counter, _ in side.start if counter in used]
            for name in (counter.name for counter, _ in side.start if counter not in used):
                offer = hint(name, counters) if counters else ""
                raise KeyedError(f"start.{name}", f"nothing reads or changes this counter. {offer}".strip())


def _side(part: Part, reader: Reader) -> Side:
    def var(typed: str, what: str) -> Var:
        name = match(typed, reader.scope, what)
        return Var(reader.scope[name].home, name)

    start, limits, levels, ends = [], [], [], []
    for typed, text in part.start.items():
        with at_key(f"start.{typed}"):
            start.append((var(typed, "counter"), as_kind(as_amount(reader.read(text)), NUMBER)))
    for typed, text in part.limits.items():
        with at_key(f"limits.{typed}"):
            limits.append((var(typed, "counter or track"), reader.read(text, NUMBER, fixed=True)))
    for typed, table in part.stages.items():
        with at_key(f"stages.{typed}"):
            when, effects = reader.read(table.when, TRUTH, fixed=True), _effects(table, reader)
        if table.rung == "dead" or is_death(ending_name(typed)):
            ends.append((ending_name(typed if is_death(ending_name(typed)) else f"dead of {typed}"), when))
        else:
            levels.append(Level(Stage(typed, Rung[table.rung.upper()]), when, effects))
    for typed, text in part.ends.items():
        with at_key(f"ends.{typed}"):
            ends.append((ending_name(typed), reader.read(text, TRUTH, fixed=True)))
    if reader.of_party and any(is_death(ending) for ending, _ in ends):
        raise KeyedError("ends", 'a party cannot die as one. Use the action "everyone: die".')
    return Side(tuple(start), tuple(limits), tuple(levels), tuple(ends))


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
    actions = [part.success, part.failure, part.do, *part.on.values(), *part.margin.values()]
    if not any(re.search(r"(?i)\bstage *[-+]?=", text) for texts in actions for text in texts):
        key = "do" if part.roll is None else "failure"
        added[key] = ["stage += 1", *getattr(part, key)]
    return part.model_copy(update=added)


def _check_script(script: Script) -> None:
    for var in names_used((script.each, script.party)):
        if var.home == "roll":
            raise InputError(f'"{var.name}" is known only to the roll and its own actions. Keep it in a counter.')
    for of_party in (False, True):
        side, actions = script.side(of_party), tuple(script.actions(of_party))
        for var, _ in side.limits:
            if not any(action.target == var and action.verb in ("add", "set") for action in actions):
                raise KeyedError(f"limits.{var.name}", "this rule does not change it.")
        declared = [DEAD, *(name.casefold() for name, _ in side.ends)]
        for ending in (action.ending for action in actions if action.verb == "end"):
            near = difflib.get_close_matches(ending, declared, n=1, cutoff=0.75)
            if near and not (find(ending, declared) or is_death(ending) or near[0] in ending):
                raise InputError(f'unknown ending "{ending}". {hint(ending, near)} If not, list it in `ends` as false.')
