"""Exact and Monte Carlo odds for tabletop survival rules. Each name loads its module on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from survsim.api.audit import Audit as Audit, audit as audit
    from survsim.api.best import BestPlay as BestPlay, best as best
    from survsim.api.chase import Chase as Chase, chase as chase
    from survsim.api.check import check_rule as check_rule
    from survsim.api.compare import Comparison as Comparison, compare as compare
    from survsim.api.explore import explore as explore
    from survsim.api.lasts import dice_that_last as dice_that_last, lasts as lasts
    from survsim.api.odds import odds as odds
    from survsim.api.plot import plot as plot, save as save
    from survsim.api.referee import referee_table as referee_table
    from survsim.api.report import report as report
    from survsim.api.result import Result as Result
    from survsim.api.run import simulate as simulate, solve as solve
    from survsim.api.say import say as say
    from survsim.api.sensitivity import sensitivity as sensitivity
    from survsim.api.story import Story as Story, story as story
    from survsim.api.sweep import sweep as sweep
    from survsim.api.tune import Tuning as Tuning, tune as tune
    from survsim.errors import (
        InputError as InputError,
        RuleError as RuleError,
        SurvsimError as SurvsimError,
        TooLargeError as TooLargeError,
    )
    from survsim.rule.base import PartyRule as PartyRule, Rule as Rule
    from survsim.rule.dice import Dice as Dice
    from survsim.rule.events import Delay as Delay, Event as Event
    from survsim.rule.fields import (
        Chance as Chance,
        DiceRoll as DiceRoll,
        Die as Die,
        Duration as Duration,
        Fahrenheit as Fahrenheit,
        Fields as Fields,
        Pints as Pints,
        Pounds as Pounds,
    )
    from survsim.rule.stages import FINE as FINE, Dead as Dead, Ended as Ended, Rung as Rung, Stage as Stage
    from survsim.scenario.scenario import Scenario as Scenario, example as example, examples as examples, load as load

_HOMES = {
    "api.audit": ["Audit", "audit"],
    "api.best": ["BestPlay", "best"],
    "api.chase": ["Chase", "chase"],
    "api.check": ["check_rule"],
    "api.compare": ["Comparison", "compare"],
    "api.explore": ["explore"],
    "api.lasts": ["dice_that_last", "lasts"],
    "api.odds": ["odds"],
    "api.plot": ["plot", "save"],
    "api.referee": ["referee_table"],
    "api.report": ["report"],
    "api.result": ["Result"],
    "api.run": ["simulate", "solve"],
    "api.say": ["say"],
    "api.sensitivity": ["sensitivity"],
    "api.story": ["Story", "story"],
    "api.sweep": ["sweep"],
    "api.tune": ["Tuning", "tune"],
    "errors": ["InputError", "RuleError", "SurvsimError", "TooLargeError"],
    "rule.base": ["PartyRule", "Rule"],
    "rule.dice": ["Dice"],
    "rule.events": ["Delay", "Event"],
    "rule.fields": ["Chance", "DiceRoll", "Die", "Duration", "Fahrenheit", "Fields", "Pints", "Pounds"],
    "rule.stages": ["FINE", "Dead", "Ended", "Rung", "Stage"],
    "scenario.scenario": ["Scenario", "example", "examples", "load"],
}
__all__ = sorted(name for names in _HOMES.values() for name in names)


def __dir__() -> list[str]:
    return __all__


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"survsim.{module}"), name)
    if name == "__version__":
        return import_module("importlib.metadata").version("survsim")
    raise AttributeError(f"module 'survsim' has no attribute {name!r}")
