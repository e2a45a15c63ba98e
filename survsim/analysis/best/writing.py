"""Tactics as a file has them, and as a person would say them."""

from collections.abc import Mapping
from typing import Any

import tomli_w

from survsim.analysis.best.choices import Choices
from survsim.analysis.best.plans import KEEP, Step, Steps
from survsim.notation.names import fold, letters, listed
from survsim.scenario.overrides import parts_of
from survsim.scenario.tables import Table


def as_tactics(steps: Steps, choices: Choices) -> list[Table]:
    """With dotted keys. Each is named for what it does."""
    tactics, taken = [], [letters(tactic.name) for tactic in choices.scenario.journey.tactics]
    for step in steps:
        settings = _settings(step, choices)
        name = words = said(settings)[:150].capitalize() if step.box else "As a rule"
        while letters(name) in taken:
            name = f"{words} {taken.count(letters(words)) + 1}"
            taken.append(letters(words))
        taken.append(letters(name))
        when = " and ".join(choices.features[feature].condition(*ends) for feature, *ends in step.box)
        tactics.append({"name": name, **({"when": when} if when else {}), **settings})
    return tactics


def as_toml(tactics: list[Table]) -> str:
    def line(key: str, value: Any) -> str:
        *within, last = parts_of(key)
        return ".".join(
            [*(tomli_w.dumps({part: 0}).removesuffix(" = 0\n") for part in within), tomli_w.dumps({last: value})]
        )

    return "\n".join("[[tactics]]\n" + "".join(line(*item) for item in tactic.items()) for tactic in tactics)


def as_words(steps: Steps, choices: Choices) -> list[str]:
    """A sentence for each. A later one overrules an earlier."""
    sentences = []
    for step in steps:
        when = listed(choices.features[feature].said(*ends) for feature, *ends in step.box) if step.box else ""
        sentences.append(f"{f'But when {when}' if when else 'As a rule'}: {said(_settings(step, choices))}.")
    return sentences


def said(settings: Mapping[str, Any]) -> str:
    return listed(_said(key, value) for key, value in settings.items())


def _said(key: str, value: Any) -> str:
    *within, last = map(fold, parts_of(key))
    store, name, is_amount = "".join(within[-1:]), last.replace("_", " "), str(value)[:1].isdigit()
    if last == "ration" and (fold(str(value)) == "none" or str(value).split()[0] == "0"):
        return f"no {store}"
    if last == "ration":
        return f"{value} of {store} a head" if is_amount else f"{value} rations of {store}"
    if isinstance(value, bool):
        doing = {"forage": f"foraging for {store}", "turn_back": "turning back", "boil": "boiling"}.get(last, name)
        return doing if value else f"no {doing}"
    return f"{value} {name}" if last in ("pace", "travel", "activity") and not is_amount else f"{name} “{value}”"


def _settings(step: Step, choices: Choices) -> Table:
    pairs = zip(choices.options.items(), step.sets, strict=True)
    return {key: values[place] for (key, values), place in pairs if place != KEEP}
