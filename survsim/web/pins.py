"""Names for the pinned states of a journey."""

from survsim.analysis.knob_steps import knobs
from survsim.publish import names, words
from survsim.scenario.scenario import Scenario
from survsim.web.question import Document, Question

_MOST_SAID = 2  # differences that a name can hold


def named(question: Question, now: Scenario) -> dict[str, Scenario]:
    """Each pin, then the journey as it stands. Those with no name are called by what sets them apart."""
    pinned = [Document(name=question.name, text=pin.text).scenario() for pin in question.pins]
    scenarios = [one.set({"variants": None}) for one in (*pinned, now)]
    plain = [*(f"Pin {number}" for number in range(1, len(pinned) + 1)), "Now"]
    given = [*(pin.name.strip() for pin in question.pins), ""]
    found: dict[str, Scenario] = {}
    for own, place, apart, scenario in zip(given, plain, _differences(scenarios), scenarios, strict=True):
        name = own or (f"{apart} ({place.lower()})" if apart else place)
        while name in found:
            name += "′"
        found[name] = scenario
    return found


def _differences(scenarios: list[Scenario]) -> list[str]:
    rules = [names.of_rules(one.journey) for one in scenarios]
    if len(set(rules)) > 1:
        return rules
    values = [{knob.key: knob.value for knob in knobs(one)} for one in scenarios]
    every_key = dict.fromkeys(key for one in values for key in one)
    keys = [key for key in every_key if any(one.get(key) != values[0].get(key) for one in values)]
    if len(keys) > _MOST_SAID:
        keys = []
    labels = names.of_keys(keys, scenarios[-1])
    return [words.setting({key: one[key] for key in keys if key in one}, labels) for one in values]
