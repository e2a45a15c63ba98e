"""How long something lasts, exactly. Asking about dice loads no heavy library."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from survsim.analysis.lasting import distribution as lasting
from survsim.analysis.lasting.distribution import Several
from survsim.api.shown import Drawn
from survsim.errors import InputError, hint
from survsim.notation.names import find
from survsim.notation.text import Typed
from survsim.notation.usage import parse_usage

if TYPE_CHECKING:
    import pandas as pd

    from survsim.publish.kinds import Kinds
    from survsim.rule.base import Rule

EXAMPLE_RULES = Path(__file__).parents[1] / "scenario" / "examples" / "rules"
MAX_THINGS = 50
_COLUMNS = ("unit", "mean", "sd", "p10", "median", "p90", "never")


class Lasting(Drawn, lasting.Lasting):
    """The exact distribution of how long one thing lasts."""

    @property
    def sentence(self) -> str:
        from survsim.publish import words

        return words.lasts(self)

    def verdict(self, n: int, chance: Typed = 0.9) -> str:
        """Whether it lasts `n` or more at least that often, in a sentence."""
        from survsim.publish import conclusions

        return conclusions.enough(self, n, chance)

    def _repr_html_(self) -> str:
        return Lastings([self])._repr_html_()

    def _charts(self) -> "Kinds":
        return Lastings([self])._charts()


class Lastings(Drawn, tuple[Lasting, ...]):
    """Several things side by side."""

    def table(self) -> "pd.DataFrame":
        """A row for each, indexed by name."""
        import pandas as pd

        rows = [{column: getattr(one, column) for column in ("name", *_COLUMNS)} for one in self]
        return pd.DataFrame(rows).set_index("name")

    def to_dict(self) -> dict[str, Any]:
        return {"things": [one.to_dict() for one in self]}

    def _repr_html_(self) -> str:
        from survsim.publish import summaries, words

        sentences = [words.lasts(self[0])] if len(self) == 1 else []
        return self._answer(sentences, summaries.lifetimes(self), words.readings(self), len(self))

    def _charts(self) -> "Kinds":
        from survsim.publish import lifetimes
        from survsim.publish.kinds import kinds_of

        return kinds_of(self, lifetimes.at_least, lifetimes.exactly)


def lasts(
    *things: "str | os.PathLike[str] | Rule | type[Rule]",
    steps_on: Several = None,
    chain: Several = None,
    remove_on: Several = None,
    users: int = 1,
    set: Mapping[str, Any] | None = None,
) -> Any:
    """A `Lasting` for one thing, and `Lastings` for several: dice, rule files, rulesets by name, or Python rules.

    `steps_on`, `chain`, `remove_on` and `users` apply to dice. `set` applies to rules: it changes their keys
    ("start.failures"), the character ("con"), the day ("temperature") or a ration ("water").
    """
    if not 0 < len(things) <= MAX_THINGS:
        raise InputError(f'name from 1 to {MAX_THINGS} things, such as "d20" or "death-saves.toml".')
    rules = [as_rule(thing) for thing in things]
    if set and not any(rules):
        raise InputError("`set` changes a rule, and these are dice. For dice, give steps_on, chain or remove_on.")
    if all(rules) and (steps_on, chain, remove_on, users) != (None, None, None, 1):
        raise InputError("steps_on, chain, remove_on and users are for dice. Change a rule with `set`.")
    for file in (rule for rule in rules if isinstance(rule, str) and os.path.isfile(rule)):
        from survsim.api.run import is_rules

        if not is_rules(file):
            raise InputError(
                f"{file} is a scenario, and `lasts` plays one rule with no journey. Use `run` or `simulate`."
            )
    found = []
    for thing, rule in zip(things, rules, strict=True):
        if rule is None:
            found.append(lasting.supply_lasts(str(thing), steps_on, chain, remove_on, users))
        else:
            from survsim.analysis.lasting.rules import rule_lasts

            found.append(rule_lasts(rule, set or {}))
    shown = _shown(found)
    return shown if len(shown) > 1 else shown[0]


def dice_that_last(
    n: int,
    chance: Typed = 0.9,
    steps_on: Several = None,
    chain: Several = None,
    *,
    remove_on: Several = None,
    die: str | None = None,
) -> Lastings:
    """Supplies that last `n` uses at least that often, the fewest dice first.

    With `remove_on`, the least pool of each size of die that does, or of one `die`.
    """
    if remove_on is None and die is None:
        return _shown(lasting.dice_that_last(n, chance, steps_on, chain))
    if remove_on is None or steps_on is not None or chain is not None:
        raise InputError("a pool takes the faces that remove a die, and any size of die, but no chain to step down.")
    return _shown(lasting.pools_that_last(n, chance, remove_on, die))


def _shown(found: list[lasting.Lasting]) -> Lastings:
    return Lastings(Lasting(**vars(one)) for one in found)


def as_rule(thing: object) -> "str | Rule | type[Rule] | None":
    """None for dice."""
    if isinstance(thing, (str, os.PathLike)):
        text = str(thing).strip()
        return text if text.lower().endswith(".toml") else _named_rule(text)
    from survsim.rule.base import Rule

    if isinstance(thing, Rule) or (isinstance(thing, type) and issubclass(thing, Rule)):
        return thing
    raise InputError(f'expected dice such as "d20", a rule file, a ruleset\'s name or a Rule, not {thing!r}.')


def rule_names() -> dict[str, str]:
    """The rules that ship, each with its own name or its file."""
    from survsim.rules import catalog

    return {path.stem: str(path) for path in EXAMPLE_RULES.glob("*.toml")} | {name: name for name in catalog.names()}


def _named_rule(text: str) -> str | None:
    try:
        parse_usage(text)
    except InputError:
        known = {path.stem: str(path) for path in Path().glob("*.toml")}
        known = rule_names() | {name: path for name, path in known.items() if rule_names().get(name) != name}
        if (name := find(text, known)) is not None:
            return known[name]
        if (offer := hint(text, known)).startswith("Did you mean"):
            raise InputError(f'"{text}" is neither dice nor a rule. {offer}') from None
        raise
    return None
