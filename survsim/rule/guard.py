"""Holds a rule written in Python to its contract. A step is worked out once and reused, so it must be pure.

Before the rule runs, all that its code can reach is searched for sources of chance. While it runs, each call must leave
all that as it was, and give the same answer if it is made again.
"""

import dis
import functools
import importlib
import random
import sys
import sysconfig
from collections import deque
from collections.abc import Callable, Iterator
from enum import Enum
from numbers import Real
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any, TypeVar

import numpy as np
from pydantic import ValidationError

from survsim.errors import RuleError
from survsim.rule.base import HOOKS, Rule
from survsim.rule.dice import Dice
from survsim.rule.fields import Fields
from survsim.rule.stages import Ended

MAX_STATE_SIZE = 1000  # values in one state, where a long number or text counts as several
REPEATED_CALLS, SPOT_CHECK = 2000, 50  # the first so many calls are made twice, and then one in so many
CALLED = (*HOOKS, "start", "sense", "befall", "stock", "interval", "water_need", "food_need", "parts")
CHANCY_MODULES = ("random", "_random", "numpy.random", "secrets", "uuid", "time")
CHANCY_FUNCTIONS = ("urandom", "getrandom", "datetime.now", "datetime.utcnow", "datetime.today", "date.today")
USE_DICE = "take all chance from `dice`"
USE_STATE = "keep all that changes in its State, and return a new one, as `state._replace(...)` does"

_LIBRARIES = tuple(sysconfig.get_path(kind) for kind in ("stdlib", "platstdlib", "purelib", "platlib"))
R = TypeVar("R", bound=Rule)


def guarded(rule: R) -> R:
    """A copy whose methods raise RuleError on a breach. A rule that ships with survsim comes back as it is."""
    if _ships(type(rule)):
        return rule
    reach, copy = Surroundings(rule), rule.model_copy()
    for name in (*CALLED, *rule.wiring().clocks):
        if rule.defines(name) or name == "parts":  # whose default would hand out the copy
            copy.__dict__[name] = functools.partial(_call, reach, name)
    return copy


def _call(reach: "Surroundings", name: str, *arguments: Any) -> Any:
    method, dice = getattr(reach.rule, name), arguments[-1] if arguments else None
    reach.calls += 1
    checked = reach.calls <= REPEATED_CALLS or reach.calls % SPOT_CHECK == 0
    again = (*arguments[:-1], dice.twin()) if checked and isinstance(dice, Dice) else arguments
    try:
        answer = method(*arguments)
    except (AttributeError, TypeError, ValidationError) as error:
        if any(words in str(error) for words in ("frozen", "can't set attribute", "cannot assign", "item assignment")):
            raise reach.fault(f"`{name}` tries to change its state or a knob in place; {USE_STATE}") from error
        raise
    if checked or not isinstance(dice, Dice) or all(taken + 1 == ways for taken, ways in dice._falls()):
        reach.check(name)  # at the least, once the dice of an act have fallen every way
    if isinstance(answer, (tuple, Fields)) and name != "parts" and _size(answer) > MAX_STATE_SIZE:
        raise reach.fault(f"its state grows without bound, or past the limit of {MAX_STATE_SIZE:,} values")
    if checked and name != "parts":
        # Other code may have drawn from a global generator, so only the second call can lay the blame.
        if moved := reach.generators_moved():
            reach.calls = 0
        repeated = method(*again)
        if moved and reach.generators_moved():
            raise reach.fault(f"`{name}` uses its own randomness, through a library; {USE_DICE}")
        differs = isinstance(answer, (tuple, Real, Ended)) and answer != repeated
        if differs or _effects(arguments) != _effects(again):
            raise reach.fault(f"`{name}` gives two answers to one question, so it has its own randomness or memory")
    return answer


def _effects(arguments: tuple[Any, ...]) -> list[object]:
    rolled = [dice for dice in arguments[-1:] if isinstance(dice, Dice)]
    return [(dice.probability, dice.wound, dice.changes, dice.counts, dice.sent) for dice in rolled]


def _global_generators() -> object:
    state: Any = np.random.get_state()
    return random.getstate(), state[1][0], *state[2:]


def _size(value: object) -> int:
    if isinstance(value, (tuple, frozenset)):
        return 1 + sum([1 if type(item) is int and item.bit_length() < 64 else _size(item) for item in value])
    if isinstance(value, Fields):
        return _size(tuple(value.__dict__.values()))
    return 1 + sys.getsizeof(value) // 100


class Surroundings:
    """All that a rule's code can get at: knobs, globals, closures, helper functions and what they can get at."""

    def __init__(self, rule: Rule) -> None:
        self.rule, self.calls = rule, 0
        self._generators = _global_generators()
        self._seen: dict[int, object] = {}
        self._watched: list[tuple[str, Callable[[], object], object]] = []
        self._todo: list[tuple[str, Any]] = [("self", rule)]
        while self._todo:
            name, value = self._todo.pop()
            if id(value) not in self._seen:
                self._seen[id(value)] = value
                self._visit(name, value)

    def fault(self, cause: str) -> RuleError:
        return RuleError(f'rule "{self.rule.label}": {cause}')

    def check(self, method: str) -> None:
        for name, look, before in self._watched:
            if look() != before:
                raise self.fault(f"`{method}` changes `{name}` in place; {USE_STATE}")

    def generators_moved(self) -> bool:
        before, self._generators = self._generators, _global_generators()
        return before != self._generators

    def _watch(self, name: str, look: Callable[[], object]) -> None:
        self._watched.append((name, look, look()))

    def _follow(self, name: str, look: Callable[[], object], attributes: frozenset[str] = frozenset()) -> None:
        """A name that may come to stand for something else, and what it stands for."""
        self._watch(name, lambda: id(look()))
        self._add(name, look(), attributes)

    def _add(self, name: str, value: object, attributes: frozenset[str]) -> None:
        """Of a library's module or class, only the `attributes` that the code names are within reach."""
        self._todo.append((name, value))
        if isinstance(value, (ModuleType, type)) and not _ships(value) and not _is_chancy(value):
            for attribute in sorted(attributes):
                if attribute in vars(value) or (value, attribute) == (np, "random"):
                    look = functools.partial(getattr, value, attribute, None)
                    if isinstance(value, ModuleType):
                        self._follow(f"{name}.{attribute}", look, attributes - {attribute})
                    else:
                        self._todo.append((f"{name}.{attribute}", look()))

    def _visit(self, name: str, value: Any) -> None:
        if _is_chancy(value):
            raise self.fault(f"it uses its own randomness or the clock (`{name}`); {USE_DICE}")
        if isinstance(value, Iterator) and not hasattr(value, "write"):
            raise self.fault(f"it uses the iterator `{name}`, which changes in place as it is read; {USE_STATE}")
        if isinstance(value, (list, dict, set, deque, bytearray)):
            self._watch(name, value.copy)
        if isinstance(value, (list, dict, set, deque, tuple, frozenset)):
            self._todo += [(name, item) for item in (value.values() if isinstance(value, dict) else value)]
        elif isinstance(value, np.ndarray):
            self._watch(name, value.tobytes)
        elif hasattr(type(value), "__array__"):  # such as a DataFrame
            self._watch(name, lambda: str(np.asarray(value).tolist()))
        elif isinstance(value, FunctionType) and self._is_users(value):
            self._visit_function(value)
        elif isinstance(value, type):
            for base in filter(self._is_users, value.__mro__):
                self._visit_attributes(base.__name__, base)
        elif not isinstance(value, (ModuleType, Enum)):
            self._visit_object(name, value)

    def _visit_object(self, name: str, value: Any) -> None:
        if isinstance(value, functools.partial):
            self._todo += [(name, part) for part in (value.func, value.args, value.keywords)]
        elif isinstance(value, (MethodType, property, functools.cached_property)) or callable(value):
            parts = (getattr(value, part, None) for part in ("__self__", "__func__", "__wrapped__", "fget", "func"))
            self._todo += [(name, part) for part in parts]
        elif isinstance(value, classmethod):
            self._todo.append((name, value.__func__))
        if self._is_users(type(value)) or type(value).__name__ == "SimpleNamespace":
            self._todo += [(name, type(value)), (name, getattr(value, "__pydantic_private__", None))]
            self._visit_attributes(name, value)

    def _visit_attributes(self, name: str, owner: Any) -> None:
        def is_data(key: str) -> bool:
            is_cache = isinstance(getattr(type(owner), key, None), functools.cached_property)
            return key in ("__call__", "__init__") or not (is_cache or key.startswith(("__", "_abc_", "model_")))

        held = getattr(owner, "__dict__", {}).keys()  # a view, which shows any that are added
        known = {*held, *getattr(type(owner), "__slots__", ())}
        self._watch(name, lambda: not known.issuperset(held) and any(map(is_data, held - known)))
        for key in filter(is_data, sorted(known)):
            look = vars(owner).get if key in getattr(owner, "__dict__", ()) else functools.partial(getattr, owner)
            self._follow(f"{name}.{key}", functools.partial(look, key, None))

    def _visit_function(self, function: FunctionType) -> None:
        codes = list(_nested(function.__code__))
        attributes = frozenset(name for code in codes for name in code.co_names)
        used = {
            (op.opname, op.argval) for code in codes for op in dis.get_instructions(code) if op.opcode in dis.hasname
        }
        for opname, name in sorted(used):
            if opname.endswith("_GLOBAL"):
                self._follow(name, functools.partial(function.__globals__.get, name), attributes)
            elif opname == "IMPORT_NAME" and name and (name in sys.modules or name.startswith(CHANCY_MODULES)):
                self._add(name, importlib.import_module(name), attributes)
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
            self._follow(name, functools.partial(getattr, cell, "cell_contents"), attributes)
        self._todo += [(function.__name__, held) for held in (function.__defaults__, function.__kwdefaults__)]
        self._visit_attributes(function.__name__, function)

    def _is_users(self, thing: type | FunctionType) -> bool:
        """Whether it is the rule's author's, and neither survsim's nor an installed library's."""
        if _ships(thing):
            return False
        package = (thing.__module__ or "").partition(".")[0]
        if package == type(self.rule).__module__.partition(".")[0] or package == "__main__":
            return package != "builtins" or not isinstance(thing, type) or issubclass(thing, Rule)
        path = getattr(sys.modules.get(package), "__file__", None) or ""
        return package not in sys.stdlib_module_names and not path.startswith(_LIBRARIES)


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _home(value: object) -> str:
    """The name of the module that it comes from."""
    if isinstance(value, ModuleType):
        return value.__name__
    return getattr(value if callable(value) else type(value), "__module__", None) or ""


def _ships(value: object) -> bool:
    return _home(value).partition(".")[0] == "survsim"


def _is_chancy(value: object) -> bool:
    by_module = f"{_home(value)}.".startswith(tuple(f"{module}." for module in CHANCY_MODULES))
    return by_module or (callable(value) and getattr(value, "__qualname__", None) in CHANCY_FUNCTIONS)
