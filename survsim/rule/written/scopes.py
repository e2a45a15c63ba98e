"""The names that a rule file declares, and which of them its characters and its party can use."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from survsim.errors import InputError
from survsim.notation.names import find, fold
from survsim.rule.fields import at_key
from survsim.rule.written.decks import read_deck
from survsim.rule.written.declared import Declared, kind_of
from survsim.rule.written.model import KEYS, Part, RuleFile, Value
from survsim.rule.written.names import BUILT_IN, YIELDING, Name, Scope, new_name
from survsim.rule.written.nodes import WORD, Home, walk
from survsim.rule.written.reader import Reader, of_each_character

MAX_TERM = 100


def knob(value: Any) -> Name:
    node = replace(Reader({}).read(value), from_knob=True)
    return Name("knob", node.kind, node=node)


class Scopes:
    """`shared` is all but the counters and the terms. `readers` are for the characters (False) and for the party."""

    def __init__(self, file: RuleFile, parts: Mapping[str, Part]) -> None:
        self.file, self._parts = file, parts
        self.shared: Scope = dict(BUILT_IN)
        self.sheet = self._declare_fields("sheet", file.sheet, "character")
        self.conditions = self._declare_fields("conditions", file.conditions, "day")
        self._declare_others()
        own, party = self._counters(False), self._counters(True)
        characters = Reader(party | own)
        self.readers = {False: characters, True: Reader(party, True, characters)}
        self.readers[True].elsewhere |= {name: of_each_character(name, it) for name, it in own.items()}
        self._declare_terms()
        for name in (fold(name) for part in parts.values() for name in (*part.stages, *part.ends)):
            for reader in self.readers.values() if name not in YIELDING else ():
                reader.elsewhere[name] = "is a stage or an ending. Write its condition here, or name that in `terms`."

    def is_for_party(self, part: Part) -> bool:
        return find(part.who or self.file.who or "", ["party"]) is not None

    def _declare_fields(self, key: str, values: Mapping[str, Value], home: Home) -> Declared:
        declared = []
        for typed, entry in values.items():
            with at_key(f"{key}.{typed}"):
                it = kind_of(entry, home)
                shared = find(typed, [name for name in BUILT_IN if BUILT_IN[name] == it == Name("character")])
                name = shared or new_name(typed, [*self.shared, "name", "carry", "source", "sheet", "rung"])
            self.shared[name] = it
            declared.append((name, it, None if it.choices else entry.value, entry.about))
        return tuple(declared)

    def _declare_others(self) -> None:
        for typed in self.file.tracks:
            with at_key(f"tracks.{typed}"):
                if BUILT_IN.get(find(typed, BUILT_IN) or "") not in (Name("character"), Name("party")):
                    self.shared[new_name(typed, self.shared)] = Name("track")
        for typed in self.file.stores:
            with at_key(f"stores.{typed}"):
                self.shared[new_name(typed, self.shared)] = Name("store")
        for typed, cards in self.file.decks.items():
            with at_key(f"decks.{typed}"):
                self.shared[new_name(typed, self.shared)] = Name("deck", deck=read_deck(cards))
        for typed, entry in self.file.knobs.items():
            with at_key(f"knobs.{typed}"):
                self.shared[new_name(typed, [*self.shared, *KEYS])] = knob(entry.value)

    def _declare_terms(self) -> None:
        """A term is read as the file's own `who` sees it. The other side has it too, where it can."""
        first = self.is_for_party(self.file)
        for typed, text in self.file.terms.items():
            with at_key(f"terms.{typed}"):
                name = new_name(typed, self.readers[first].scope)
                self._declare_term(name, text, self.readers[first])
            other = self.readers[not first]
            try:
                if not find(name, other.scope):
                    self._declare_term(name, text, other)
            except InputError as error:
                other.elsewhere[name] = f"is a term that this part cannot use, since {error}"

    def _declare_term(self, name: str, text: Any, reader: Reader) -> None:
        node = reader.read(text)
        if len(list(walk(node))) > MAX_TERM:
            raise InputError(f"written out in full, it has more than the limit of {MAX_TERM} pieces.")
        reader.scope[name] = Name("term", node.kind, node=node)

    def _counters(self, of_party: bool) -> Scope:
        scope, home = dict(self.shared), "party counter" if of_party else "counter"
        for key, part in self._parts.items():
            for typed, first in part.start.items() if self.is_for_party(part) == of_party else ():
                with at_key(key), at_key(f"start.{typed}"):
                    words = self._words(typed, first, scope)
                    scope[new_name(typed, scope)] = Name(home, WORD, words) if words else Name(home)  # type: ignore[arg-type]
        return scope

    def _words(self, counter: str, first: Any, scope: Scope) -> tuple[str, ...]:
        """Those that a counter can hold: a list of them, or its first word and all that it is set to."""
        if isinstance(first, list):
            return kind_of(Value.read({"value": first}), "day").choices
        counters = [name for part in self._parts.values() for name in part.start]
        known = [*scope, *YIELDING, *counters, *self.file.terms, "true", "false", "df"]
        if not re.fullmatch(r"[^\W\d]+", str(first)) or find(str(first), known):
            return ()
        word, others = r"(?!(?:if|else)\b)[^\W\d][\w-]*", []
        for text in re.findall(
            rf"(?i)(?:['\";:]|\\n) *{fold(counter).replace('_', '[-_ ]')} *= *([^;\"']+)", repr(self.file)
        ):
            others += re.findall(rf"(?:^|then |else )({word}(?: {word})*)", text.casefold())
        return tuple(dict.fromkeys([str(first).casefold(), *others])) if others else ()
